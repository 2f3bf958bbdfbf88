//! Which arm a set of verdicts prefers, and how sure that is.

use serde::Serialize;

use crate::organiser::results::Results;
use crate::organiser::stats::{Lean, Rate, Sample, Vote};
use crate::organiser::study::Arm;
use crate::reviewer::Role;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub treatment: usize,
    pub baseline: usize,
    pub tie: usize,
}

impl Tally {
    pub fn add(&mut self, vote: Vote<Arm>) {
        match vote {
            Vote::For(Arm::Treatment) => self.treatment += 1,
            Vote::For(Arm::Baseline) => self.baseline += 1,
            Vote::Tie => self.tie += 1,
        }
    }

    pub fn wins(self, arm: Arm) -> usize {
        match arm {
            Arm::Treatment => self.treatment,
            Arm::Baseline => self.baseline,
        }
    }

    pub fn total(self) -> usize {
        self.treatment + self.baseline + self.tie
    }
}

impl FromIterator<Vote<Arm>> for Tally {
    fn from_iter<I: IntoIterator<Item = Vote<Arm>>>(votes: I) -> Self {
        let mut tally = Self::default();
        for vote in votes {
            tally.add(vote);
        }
        tally
    }
}

/// The arm that the treatment's share of the wins favours.
pub fn leaning(score: f64) -> Vote<Arm> {
    /// A mean of halves and thirds can miss one half by this much.
    const ROUNDING: f64 = 1e-9;
    if score > 0.5 + ROUNDING {
        Vote::For(Arm::Treatment)
    } else if score < 0.5 - ROUNDING {
        Vote::For(Arm::Baseline)
    } else {
        Vote::Tie
    }
}

#[derive(Debug, Serialize)]
pub struct Preference {
    #[serde(flatten)]
    pub verdicts: Tally,
    pub win_rate: Option<Rate>,
    pub p_value: Option<f64>,
    pub winner: Option<String>,
    /// How many cases lean either way.
    pub decided_cases: usize,
    /// The cases that have a verdict, by the way that each leans.
    pub cases: Tally,
    /// The pairs by their majority, tie-breakers included. A pair with none counts as a tie.
    pub pairs: Tally,
    pub tie_breaks: usize,
    pub by_reviewer: Vec<ReviewerResult>,
}

#[derive(Debug, Serialize)]
pub struct ReviewerResult {
    pub name: String,
    #[serde(flatten)]
    pub verdicts: Tally,
    pub win_rate: Option<Rate>,
    pub left_rate: Option<Rate>,
}

impl Preference {
    pub fn new(results: &Results, sample: &Sample) -> Self {
        let wins = sample.wins();
        let lean = Lean::of(&wins);
        let reviewed = sample.0.iter().filter(|pair| !pair.reviews.is_empty());
        Self {
            verdicts: sample.reviews().map(|review| review.vote).collect(),
            win_rate: lean.map(|lean| lean.rate),
            p_value: lean.map(|lean| lean.p_value),
            winner: lean.filter(Lean::is_decisive).and_then(|lean| leader(results, lean)),
            decided_cases: lean.map_or(0, |lean| lean.leaning_cases),
            cases: wins.case_means().map(leaning).collect(),
            pairs: reviewed.map(|pair| pair.item().majority(1).unwrap_or(Vote::Tie)).collect(),
            tie_breaks: sample.0.iter().map(|pair| pair.tie_breaks.len()).sum(),
            by_reviewer: ReviewerResult::all(results, sample),
        }
    }
}

impl ReviewerResult {
    /// Tie-breakers are left out, since they see only the splits.
    pub fn all(results: &Results, sample: &Sample) -> Vec<Self> {
        let reviewers = results.reviewers.iter().enumerate();
        let regulars = reviewers.filter(|(_, reviewer)| reviewer.role == Role::Reviewer);
        regulars.map(|(rater, _)| Self::new(results, sample, rater)).collect()
    }

    fn new(results: &Results, sample: &Sample, rater: usize) -> Self {
        let own = sample.reviews().filter(|review| review.rater == rater);
        let wins = sample.review_scores(|review| {
            (review.rater == rater).then(|| review.vote.score(Arm::Treatment))
        });
        let lefts = sample.review_scores(|review| {
            (review.rater == rater).then(|| review.vote.score(review.left))
        });
        Self {
            name: results.name(rater),
            verdicts: own.map(|review| review.vote).collect(),
            win_rate: wins.per_case(),
            left_rate: lefts.per_case(),
        }
    }
}

/// Whether new runs of these very cases would go the same way.
#[derive(Debug, Serialize)]
pub struct OnTheseCases {
    pub p_value: Option<f64>,
    pub winner: Option<String>,
    /// How many pairs lean either way.
    pub decided_pairs: usize,
}

impl OnTheseCases {
    pub fn new(results: &Results, sample: &Sample) -> Self {
        let lean = sample.lean_of_pairs();
        Self {
            p_value: lean.map(|lean| lean.p_value),
            winner: lean.filter(Lean::is_significant).and_then(|lean| leader(results, lean)),
            decided_pairs: lean.map_or(0, |lean| lean.leaning_cases),
        }
    }
}

fn leader(results: &Results, lean: Lean) -> Option<String> {
    Some(results.arms()[leaning(lean.rate.value).winner()?].clone())
}
