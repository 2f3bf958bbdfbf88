//! Whether case scores lean away from one half: an exact sign-flip test.

use std::f64::consts::SQRT_2;

use itertools::Itertools;
use statrs::function::erf::erfc;

use super::{Rate, Scores};
use crate::organiser::study::ByArm;

const SIGNIFICANCE: f64 = 0.05;

/// Leans are rounded to this many steps, which makes the exact sum a small table.
const STEPS: f64 = 120.0;

/// Past this many leaning cases the normal curve is as good, and the table is slow.
const MOST_EXACT_CASES: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lean {
    pub rate: Rate,
    pub p_value: f64,
    /// The cases that are not even.
    pub leaning_cases: usize,
}

impl Lean {
    /// With fewer, even a clean sweep has p above 0.05.
    pub const FEWEST_CASES: usize = 6;

    pub fn of(scores: &Scores) -> Option<Self> {
        let leans = scores.case_means().map(steps).filter(|&lean| lean != 0);
        let leans = leans.collect_vec();
        Some(Self {
            rate: scores.per_case()?,
            p_value: sign_flip(&leans),
            leaning_cases: leans.len(),
        })
    }

    /// From each arm's pass rate in the cases that have both. [`Rate::signed`] turns the rate
    /// into the lift: the treatment's pass rate less the baseline's.
    pub fn of_pass_rates(cases: &[ByArm<f64>]) -> Option<Self> {
        let scores = cases.iter().map(|rates| (1.0 + rates.treatment - rates.baseline) / 2.0);
        Self::of(&scores.enumerate().collect())
    }

    pub fn is_significant(&self) -> bool {
        self.p_value <= SIGNIFICANCE
    }

    /// The test and the interval can differ in a small study, so a winner needs both.
    pub fn is_decisive(&self) -> bool {
        self.is_significant() && self.rate.excludes(0.5)
    }
}

fn steps(score: f64) -> isize {
    let lean = 2.0 * score - 1.0;
    // The nudge rounds an exact half away from zero, whatever the float error.
    (STEPS * lean.abs() + 0.5 + 1e-9).floor().copysign(lean) as isize
}

/// The chance of a total this far from zero if each lean's sign were a fair coin.
fn sign_flip(leans: &[isize]) -> f64 {
    let unit = leans.iter().map(|lean| lean.unsigned_abs()).fold(0, gcd);
    let Some(observed) = leans.iter().sum::<isize>().unsigned_abs().checked_div(unit) else {
        return 1.0;
    };
    let sizes = leans.iter().map(|lean| lean.unsigned_abs() / unit);
    if leans.len() > MOST_EXACT_CASES {
        let deviation = sizes.map(|size| (size * size) as f64).sum::<f64>().sqrt();
        return erfc((observed as f64 - 1.0) / deviation / SQRT_2).min(1.0);
    }
    // chances[sum]: that the leans which come up positive add up to `sum`.
    let mut chances = vec![1.0];
    for size in sizes.sorted() {
        let mut next = vec![0.0; size];
        next.extend(chances.iter().map(|chance| chance / 2.0));
        for (next, chance) in next.iter_mut().zip(&chances) {
            *next += chance / 2.0;
        }
        chances = next;
    }
    let all = chances.len() - 1;
    let extreme = (0..=all).filter(|sum| (2 * sum).abs_diff(all) >= observed);
    extreme.map(|sum| chances[sum]).sum::<f64>().min(1.0)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lean(scores: &[f64]) -> Lean {
        Lean::of(&scores.iter().copied().enumerate().collect()).unwrap()
    }

    #[test]
    fn five_wins_cannot_make_a_winner_and_six_can() {
        assert_eq!(lean(&[1.0; Lean::FEWEST_CASES - 1]).p_value, 0.0625);
        assert!(!lean(&[1.0; Lean::FEWEST_CASES - 1]).is_decisive());
        assert!(lean(&[1.0; Lean::FEWEST_CASES]).is_decisive());
        assert!(lean(&[0.0; Lean::FEWEST_CASES]).is_decisive());
    }

    #[test]
    fn ties_are_no_evidence() {
        assert_eq!(lean(&[0.5; 8]).p_value, 1.0);
        assert_eq!(lean(&[[1.0; 6], [0.5; 6]].concat()).p_value, 0.03125);
    }

    #[test]
    fn a_case_counts_by_how_far_it_leans() {
        let scores = [1., 0.75, 0.75, 0.5, 1., 0.25, 1., 0.75, 0., 1., 0.75, 1.];
        assert_eq!(lean(&scores).p_value, 0.060_546_875);
    }

    #[test]
    fn slight_leans_pass_the_test_and_name_no_winner() {
        let lean = Lean::of(&Scores::of(&[[0.5, 0.5, 0.75]; 6])).unwrap();
        assert!(lean.is_significant() && !lean.is_decisive());
    }

    #[test]
    fn the_normal_curve_takes_over_without_a_jump() {
        let p_value = |wins, cases| Lean::of(&Scores::of_hits(wins, cases)).unwrap().p_value;
        assert!((p_value(530, 1000) - p_value(531, 1002)).abs() < 1e-3);
    }
}
