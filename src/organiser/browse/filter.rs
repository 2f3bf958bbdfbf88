//! Which pairs are listed.

use super::outcomes::{Outcomes, PairOutcome, name_winner};
use crate::organiser::results::Results;
use crate::organiser::stats::Vote;
use crate::organiser::study::{Arm, CaseNumber};

/// A pair must pass every part. The default passes all pairs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Filter {
    pub case: Option<CaseNumber>,
    pub winner: Option<Vote<Arm>>,
    pub only_splits: bool,
    /// The judge who must disagree with the reviewers, by its index in [`Outcomes::judges`].
    pub dissenter: Option<usize>,
}

impl Filter {
    pub fn admits(&self, case: CaseNumber, outcome: &PairOutcome) -> bool {
        self.case.is_none_or(|wanted| wanted == case)
            && self.winner.is_none_or(|wanted| outcome.winner == Some(wanted))
            && (outcome.is_split || !self.only_splits)
            && self.dissenter.is_none_or(|judge| outcome.is_contradicted_by(judge))
    }

    /// This filter with each of the winners that come after its own.
    pub fn with_later_winners(self) -> Vec<Self> {
        const WINNERS: [Vote<Arm>; 3] =
            [Vote::For(Arm::Treatment), Vote::For(Arm::Baseline), Vote::Tie];
        let own = WINNERS.iter().position(|&winner| Some(winner) == self.winner);
        let later = &WINNERS[own.map_or(0, |index| index + 1)..];
        later.iter().map(|&winner| Self { winner: Some(winner), ..self }).collect()
    }

    /// This filter with each of the judges that come after its own.
    pub fn with_later_dissenters(self, judges: usize) -> Vec<Self> {
        let later = self.dissenter.map_or(0, |index| index + 1)..judges;
        later.map(|judge| Self { dissenter: Some(judge), ..self }).collect()
    }

    /// Such as "case retry, splits". It is empty for the filter that passes all.
    pub fn describe(&self, results: &Results, outcomes: &Outcomes) -> String {
        let mut parts = Vec::new();
        if let Some(case) = self.case {
            parts.push(format!("case {}", results.index.case(case).id()));
        }
        if self.winner.is_some() {
            parts.push(name_winner(results, self.winner));
        }
        if self.only_splits {
            parts.push("splits".to_owned());
        }
        if let Some(judge) = self.dissenter {
            parts.push(format!("disputed by {}", outcomes.judges[judge]));
        }
        parts.join(", ")
    }
}
