//! Whether reviewers could tell the arms apart: Bang's index.

use serde::Serialize;

use super::{Rate, Scores};

/// An index known to lie this near to 0 counts as guessing.
const HELD_WITHIN: f64 = 0.2;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Blind {
    /// 1 is always right, 0 is chance and -1 always wrong.
    pub index: Option<Rate>,
    pub state: BlindState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BlindState {
    Held,
    Identifiable,
    NoEvidence,
    NotMeasured,
}

impl Blind {
    /// A right guess scores 1, "unsure" a half and a wrong one 0.
    pub fn of(guesses: &Scores) -> Self {
        let index = guesses.per_case().map(Rate::signed);
        let state = match index {
            None => BlindState::NotMeasured,
            Some(index) if -HELD_WITHIN <= index.low && index.high <= HELD_WITHIN => {
                BlindState::Held
            }
            Some(index) if index.excludes(0.0) => BlindState::Identifiable,
            Some(_) => BlindState::NoEvidence,
        };
        Self { index, state }
    }
}

#[cfg(test)]
impl Blind {
    /// One guess a case.
    pub fn of_counts(right: usize, wrong: usize, unsure: usize) -> Self {
        let guesses = [vec![1.0; right], vec![0.0; wrong], vec![0.5; unsure]].concat();
        Self::of(&guesses.into_iter().enumerate().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_sure_index_held_even_where_it_excludes_zero() {
        let blind = Blind::of_counts(48, 4, 330);
        let index = blind.index.unwrap();
        index.assert_is([0.115_183_246_073, 0.079_260_996_919, 0.150_806_737_096]);
        assert_eq!(blind.state, BlindState::Held);
    }

    #[test]
    fn few_guesses_cannot_show_that_it_held() {
        assert_eq!(Blind::of_counts(0, 0, 10).state, BlindState::NoEvidence);
        assert_eq!(Blind::of_counts(0, 10, 0).state, BlindState::Identifiable);
        assert_eq!(Blind::of_counts(0, 0, 0).state, BlindState::NotMeasured);
    }
}
