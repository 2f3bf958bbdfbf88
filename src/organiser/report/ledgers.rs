//! The source's own figures: its grades, and what the runs cost. The two are never merged.

use std::collections::HashMap;

use itertools::Itertools;
use serde::Serialize;

use crate::organiser::grading::{Reading, Score};
use crate::organiser::key::RunRef;
use crate::organiser::results::Results;
use crate::organiser::stats::{Difference, Lean, Rate, mean};
use crate::organiser::study::{Arm, ByArm, RunFacts};

type Figure = fn(&RunFacts) -> Option<f64>;

/// Each arm's mean of a figure over those of the runs that have it.
pub fn means<'a>(
    runs: impl Iterator<Item = RunRef<'a>> + Clone,
    figure: Figure,
) -> ByArm<Option<f64>> {
    let runs = || runs.clone().map(|run| &run.record().facts);
    ByArm::from_fn(|arm| mean(runs().filter(|run| run.arm == arm).filter_map(figure)))
}

/// Over every run in the source, paired or not.
fn overall(results: &Results, figure: Figure) -> Option<ByArm<Option<f64>>> {
    let means = means(results.index.runs(), figure);
    (means.treatment.is_some() || means.baseline.is_some()).then_some(means)
}

/// For each case in which both arms have the figure.
fn by_case(results: &Results, figure: Figure) -> Vec<ByArm<f64>> {
    let means = results.index.cases().map(|case| means(case.runs(), figure));
    means.filter_map(|means| ByArm::try_from_fn(|arm| means[arm].ok_or(())).ok()).collect()
}

#[derive(Debug, Serialize)]
pub struct Graders {
    pub pass_rate: Option<ByArm<Option<f64>>>,
    pub score: Option<ByArm<Option<f64>>>,
    /// The treatment's pass rate less the baseline's.
    pub lift: Option<Rate>,
    pub lift_p_value: Option<f64>,
    pub ungraded_runs: usize,
    pub ungraded_assertions: usize,
    /// The widest gap first.
    pub assertions: Vec<Graded>,
}

#[derive(Debug, Serialize)]
pub struct Graded {
    pub text: String,
    #[serde(flatten)]
    pub score: Score,
    pub reading: Reading,
    /// Both arms pass it equally often.
    pub tells_nothing: bool,
    /// No run of either arm passes it, so it is work still to do.
    pub both_fail: bool,
}

impl Graded {
    pub fn is_always_passed(&self) -> bool {
        let tallies = Arm::BOTH.map(|arm| self.score.0[arm]);
        tallies.iter().all(|tally| tally.total > 0 && tally.passed == tally.total)
    }
}

impl Graders {
    pub fn new(results: &Results) -> Self {
        let lift = Lean::of_pass_rates(&by_case(results, RunFacts::pass_rate));
        let runs = || results.index.runs().map(|run| &run.record().facts);
        let grades = || runs().flat_map(|run| run.grades.iter().map(|grade| (run.arm, grade)));
        let mut scores = HashMap::<_, (usize, Score)>::new();
        for (order, (arm, grade)) in grades().enumerate() {
            if let Some(passed) = grade.passed {
                scores.entry(&grade.text).or_insert((order, Score::default())).1.0[arm].add(passed);
            }
        }
        let assertions =
            scores.into_iter().sorted_by_key(|(_, (order, _))| *order).map(|(text, (_, score))| {
                Graded {
                    text: text.clone(),
                    score,
                    reading: score.reading(),
                    tells_nothing: score.gap() == Some(0.0),
                    both_fail: Arm::BOTH
                        .iter()
                        .all(|&arm| score.0[arm].total > 0 && score.0[arm].passed == 0),
                }
            });
        let width = |graded: &Graded| graded.score.gap().map_or(-1.0, f64::abs);
        Self {
            pass_rate: overall(results, RunFacts::pass_rate),
            score: overall(results, |run| run.score),
            lift: lift.map(|lean| lean.rate.signed()),
            lift_p_value: lift.map(|lean| lean.p_value),
            ungraded_runs: runs().filter(|run| run.succeeded().is_none()).count(),
            ungraded_assertions: grades().filter(|(_, grade)| grade.passed.is_none()).count(),
            assertions: assertions
                .sorted_by(|one, other| width(other).total_cmp(&width(one)))
                .collect(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Measures<T> {
    pub tokens: T,
    pub seconds: T,
    pub usd: T,
}

impl<T> Measures<T> {
    fn of(measure: impl Fn(Figure) -> T) -> Self {
        Self {
            tokens: measure(|run| run.cost.tokens.map(|tokens| tokens as f64)),
            seconds: measure(|run| run.cost.seconds),
            usd: measure(|run| run.cost.usd),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Costs {
    #[serde(flatten)]
    pub means: Measures<Option<ByArm<Option<f64>>>>,
    pub differences: Measures<Option<Difference>>,
}

impl Costs {
    pub fn new(results: &Results) -> Self {
        Self {
            means: Measures::of(|figure| overall(results, figure)),
            differences: Measures::of(|figure| Difference::of(&by_case(results, figure))),
        }
    }
}
