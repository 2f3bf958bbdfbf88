//! Whether something other than quality had a part in the verdicts: length, or knowing the arms.

use serde::Serialize;

use crate::organiser::stats::{Blind, LengthEffect, Rate, Sample, Vote};
use crate::organiser::study::Arm;

/// An arm that is the longer in more than this share of the pairs cannot be told from its length.
const NEARLY_ALWAYS: f64 = 0.9;

#[derive(Debug, Serialize)]
pub struct Length {
    #[serde(flatten)]
    pub effect: LengthEffect,
    /// The arm that is nearly always the longer.
    pub goes_with: Option<Arm>,
}

impl Length {
    pub fn new(sample: &Sample) -> Self {
        let share_longer = |arm| {
            let longer = sample.0.iter().filter(|pair| pair.longer == Some(arm));
            longer.count() as f64 / sample.0.len() as f64
        };
        Self {
            effect: sample.length(),
            goes_with: Arm::BOTH.into_iter().find(|&arm| share_longer(arm) > NEARLY_ALWAYS),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct BlindCheck {
    #[serde(flatten)]
    pub overall: Blind,
    /// The index among verdicts for the treatment, ties, and verdicts for the baseline.
    pub by_verdict: [Option<Rate>; 3],
    pub guesses: Guesses,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Guesses {
    pub right: usize,
    pub wrong: usize,
    pub unsure: usize,
}

impl Guesses {
    pub fn total(self) -> usize {
        self.right + self.wrong + self.unsure
    }

    pub fn are_all_right(self) -> bool {
        self.right == self.total()
    }
}

impl BlindCheck {
    pub fn new(sample: &Sample) -> Self {
        let (treatment, baseline) = (Vote::For(Arm::Treatment), Vote::For(Arm::Baseline));
        let guessed = |vote| sample.reviews().filter(|review| review.guess == Some(vote)).count();
        let index_among = |vote| sample.blind(|review| review.vote == vote).index;
        Self {
            overall: sample.blind(|_| true),
            by_verdict: [treatment, Vote::Tie, baseline].map(index_among),
            guesses: Guesses {
                right: guessed(treatment),
                wrong: guessed(baseline),
                unsure: guessed(Vote::Tie),
            },
        }
    }
}
