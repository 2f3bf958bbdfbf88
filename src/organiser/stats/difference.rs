//! The difference in a cost between the arms, paired by case.

use itertools::Itertools;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Interval;
use crate::organiser::study::ByArm;

/// Differences that vary by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// Treatment less baseline.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Difference {
    /// Each arm's mean over these cases, which is what `mean` and `ratio` compare.
    pub arms: ByArm<f64>,
    pub mean: f64,
    pub median: f64,
    /// The paired t interval, which is only approximate because costs are skewed.
    pub interval: Option<Interval>,
    pub ratio: Option<f64>,
    pub cases: usize,
}

impl Difference {
    /// From each arm's mean in the cases that have both.
    pub fn of(cases: &[ByArm<f64>]) -> Option<Self> {
        let gaps = cases.iter().map(|case| case.treatment - case.baseline);
        let gaps = gaps.sorted_by(f64::total_cmp).collect_vec();
        let centre = mean(gaps.iter().copied())?;
        let totals = ByArm::from_fn(|arm| cases.iter().map(|case| case[arm]).sum::<f64>());
        let freedom = (gaps.len() - 1) as f64;
        let squares: f64 = gaps.iter().map(|gap| (gap - centre).powi(2)).sum();
        let error = (squares / freedom / gaps.len() as f64).sqrt();
        let varies = error > ROUNDING * centre.abs();
        let around = |t: f64| Interval { low: centre - t * error, high: centre + t * error };
        let interval = if varies { t_quantile(freedom).map(around) } else { None };
        Some(Self {
            arms: totals.map(|total| total / gaps.len() as f64),
            mean: centre,
            median: gaps[(gaps.len() - 1) / 2].midpoint(gaps[gaps.len() / 2]),
            interval,
            ratio: (totals.baseline != 0.0).then(|| totals.treatment / totals.baseline),
            cases: gaps.len(),
        })
    }
}

/// How many standard errors a 95% interval reaches each way.
pub(super) fn t_quantile(freedom: f64) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.975))
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let add = |(sum, count), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
impl Difference {
    pub fn between(treatment: &[f64], baseline: &[f64]) -> Self {
        let case = |(&treatment, &baseline)| ByArm { treatment, baseline };
        Self::of(&treatment.iter().zip(baseline).map(case).collect_vec()).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_the_paired_t() {
        let found = Difference::between(
            &[1200., 3400., 900., 15000., 2200., 4100.],
            &[1000., 2500., 950., 9000., 2100., 3000.],
        );
        assert_eq!((found.mean, found.median), (1375.0, 550.0));
        assert!((found.interval.unwrap().high - 3_801.387_341_044_115).abs() < 1e-9);
        assert!((found.ratio.unwrap() - 1.444_743_935_31).abs() < 1e-9);
    }

    #[test]
    fn what_cannot_be_known_is_missing() {
        assert_eq!(Difference::between(&[5.0], &[3.0]).interval, None);
        assert_eq!(Difference::between(&[0.2, 0.3], &[0.1, 0.2]).interval, None);
        assert_eq!(Difference::between(&[1.0, 2.0], &[0.0, 0.0]).ratio, None);
        assert!(Difference::of(&[]).is_none());
    }
}
