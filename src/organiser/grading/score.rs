//! How the runs of each arm do on an assertion, and what that tells.

use std::fmt;

use serde::Serialize;
use statrs::distribution::{DiscreteCDF, Hypergeometric};

use crate::organiser::study::{Arm, ByArm};

pub const FITTED: &str =
    "Assertions are fitted on these very runs, so only new runs can confirm them.";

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

    fn rate(self) -> Option<f64> {
        (self.total > 0).then(|| self.passed as f64 / self.total as f64)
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
    #[strum(to_string = "leans to the treatment; too few runs")]
    LeansToTreatment,
    #[strum(to_string = "leans to the baseline; too few runs")]
    LeansToBaseline,
    #[strum(to_string = "both arms fail it, so it is work to do")]
    BothFail,
    #[strum(to_string = "tells nothing about the arms")]
    TellsNothing,
    #[strum(to_string = "too few runs to tell")]
    TooFew,
}

impl Score {
    const FEWEST_RUNS: usize = 3;

    /// The treatment's pass rate less the baseline's.
    pub fn gap(self) -> Option<f64> {
        Some(self.0.treatment.rate()? - self.0.baseline.rate()?)
    }

    pub fn reading(self) -> Reading {
        let ByArm { treatment, baseline } = self.0;
        if treatment.total.min(baseline.total) < Self::FEWEST_RUNS {
            return Reading::TooFew;
        }
        match (lead(treatment, baseline), lead(baseline, treatment)) {
            (Some(Lead::BeyondChance), _) => Reading::Separates,
            (_, Some(Lead::BeyondChance)) => Reading::FavoursBaseline,
            (Some(Lead::WithinChance), _) => Reading::LeansToTreatment,
            (_, Some(Lead::WithinChance)) => Reading::LeansToBaseline,
            (None, None) if treatment.passed + baseline.passed == 0 => Reading::BothFail,
            (None, None) => Reading::TellsNothing,
        }
    }
}

enum Lead {
    /// Fisher's one-sided test is met at 5%, which three runs to none just does.
    BeyondChance,
    WithinChance,
}

/// A tally leads another when its pass rate is at least ten points higher.
fn lead(leader: Tally, other: Tally) -> Option<Lead> {
    const ROUNDING: f64 = 1e-9;
    if leader.rate()? - other.rate()? < 0.1 - ROUNDING {
        return None;
    }
    let passes_by_chance = Hypergeometric::new(
        (leader.total + other.total) as u64,
        (leader.passed + other.passed) as u64,
        leader.total as u64,
    );
    let p_value = passes_by_chance.ok()?.sf(leader.passed as u64 - 1);
    Some(if p_value <= 0.05 + ROUNDING { Lead::BeyondChance } else { Lead::WithinChance })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(treatment: (usize, usize), baseline: (usize, usize)) -> Reading {
        let arms = ByArm { treatment, baseline };
        Score(arms.map(|(passed, total)| Tally { passed, total })).reading()
    }

    #[test]
    fn only_a_gap_that_chance_does_not_explain_tells_the_arms_apart() {
        assert_eq!(reading((3, 3), (0, 3)), Reading::Separates);
        assert_eq!(reading((3, 3), (1, 3)), Reading::LeansToTreatment);
        assert_eq!(reading((6, 6), (2, 5)).to_string(), "leans to the treatment; too few runs");
        assert_eq!(reading((1, 4), (3, 4)), Reading::LeansToBaseline);
        assert_eq!(reading((0, 3), (0, 3)), Reading::BothFail);
        assert_eq!(reading((3, 3), (3, 3)), Reading::TellsNothing);
        assert_eq!(reading((18, 40), (31, 37)), Reading::FavoursBaseline);
        assert_eq!(reading((2, 2), (0, 9)), Reading::TooFew);
        assert_eq!(reading((9000, 10000), (2000, 10000)), Reading::Separates);
        assert_eq!(reading((9000, 10000), (8700, 10000)), Reading::TellsNothing);
    }
}
