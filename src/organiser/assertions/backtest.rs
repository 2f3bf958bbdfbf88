//! How the runs of each arm do on an assertion, and what that tells.

use std::fmt;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{DiscreteCDF, Hypergeometric};

use super::{Pattern, PatternError};
use crate::base::document::Document;
use crate::organiser::study::{Arm, ByArm};

pub const FITTED: &str =
    "Assertions are fitted on these very runs, so only new runs can confirm them.";

/// Whether each run passes, in order. Gives up once `patience` is spent.
pub fn decide<R: AsRef<[Document]> + Sync>(
    pattern: &Pattern,
    runs: &[R],
    patience: Duration,
) -> Result<Vec<bool>, PatternError> {
    let started = Instant::now();
    let passes = |files: &R| match started.elapsed() > patience {
        true => Err(PatternError::TooSlow),
        false => pattern.passes(files.as_ref()),
    };
    runs.par_iter().map(passes).collect()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub total: usize,
}

impl Tally {
    pub fn add(&mut self, passed: bool) {
        self.passed += usize::from(passed);
        self.total += 1;
    }

    /// Whether a smaller share passed. Nothing is below or above an empty tally.
    pub fn is_below(self, other: Self) -> bool {
        self.passed * other.total < other.passed * self.total
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.passed, self.total)
    }
}

/// Passes out of runs, for each arm.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Score(pub ByArm<Tally>);

impl FromIterator<(Arm, bool)> for Score {
    fn from_iter<I: IntoIterator<Item = (Arm, bool)>>(runs: I) -> Self {
        let mut score = Self::default();
        for (arm, passed) in runs {
            score.0[arm].add(passed);
        }
        score
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ByArm { treatment, baseline } = self.0;
        write!(formatter, "treatment {treatment}, baseline {baseline}")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    #[strum(to_string = "separates the arms")]
    Separates,
    #[strum(to_string = "favours the baseline")]
    FavoursBaseline,
    #[strum(to_string = "tells nothing about the arms")]
    TellsNothing,
    #[strum(to_string = "too few runs to tell")]
    TooFew,
}

impl Score {
    const FEWEST_RUNS: usize = 3;

    /// The treatment's pass rate less the baseline's.
    pub fn gap(self) -> Option<f64> {
        let rates = self.0.map(|tally| tally.passed as f64 / tally.total as f64);
        Some(rates.treatment - rates.baseline).filter(|gap| gap.is_finite())
    }

    pub fn reading(self) -> Reading {
        let ByArm { treatment, baseline } = self.0;
        if treatment.total.min(baseline.total) < Self::FEWEST_RUNS {
            Reading::TooFew
        } else if is_clearly_ahead(treatment, baseline) {
            Reading::Separates
        } else if is_clearly_ahead(baseline, treatment) {
            Reading::FavoursBaseline
        } else {
            Reading::TellsNothing
        }
    }
}

/// Ten points ahead, and Fisher's one-sided test at 5%, which three runs to none just meets.
fn is_clearly_ahead(leader: Tally, other: Tally) -> bool {
    const ROUNDING: f64 = 1e-9;
    let rate = |tally: Tally| tally.passed as f64 / tally.total as f64;
    let luck = Hypergeometric::new(
        (leader.total + other.total) as u64,
        (leader.passed + other.passed) as u64,
        leader.total as u64,
    );
    rate(leader) - rate(other) >= 0.1 - ROUNDING
        && luck.is_ok_and(|luck| luck.sf(leader.passed as u64 - 1) <= 0.05 + ROUNDING)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::organiser::assertions::Kind;

    fn reading(treatment: (usize, usize), baseline: (usize, usize)) -> Reading {
        let arms = ByArm { treatment, baseline };
        Score(arms.map(|(passed, total)| Tally { passed, total })).reading()
    }

    #[test]
    fn only_a_gap_that_chance_does_not_explain_tells_the_arms_apart() {
        assert_eq!(reading((3, 3), (0, 3)), Reading::Separates);
        assert_eq!(reading((3, 3), (1, 3)), Reading::TellsNothing);
        assert_eq!(reading((0, 3), (0, 3)), Reading::TellsNothing);
        assert_eq!(reading((18, 40), (31, 37)), Reading::FavoursBaseline);
        assert_eq!(reading((2, 2), (0, 9)), Reading::TooFew);
        assert_eq!(reading((9000, 10000), (2000, 10000)), Reading::Separates);
        assert_eq!(reading((9000, 10000), (8700, 10000)), Reading::TellsNothing);
    }

    #[test]
    fn a_search_that_outlasts_its_time_is_stopped() {
        let pattern = Pattern::new(Kind::NotContains, "b", None).unwrap();
        let runs = ["a", "b"].map(|text| vec![Document::new("answer.md", text)]);
        let decided = decide(&pattern, &runs, Duration::MAX);
        assert_eq!(decided, Ok(vec![true, false]));
        let many = vec![runs[0].clone(); 1000];
        let decided = decide(&pattern, &many, Duration::ZERO);
        assert_eq!(decided, Err(PatternError::TooSlow));
    }
}
