//! What the reviewers decided: overall, case by case, and what they would not accept.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::organiser::key::PairRef;
use crate::organiser::results::{Outcome, Results};
use crate::organiser::stats::{Lean, Rate, Sample, Vote};
use crate::organiser::study::{Arm, ByArm};
use crate::reviewer::Role;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub treatment: usize,
    pub baseline: usize,
    pub tie: usize,
}

impl Tally {
    fn add(&mut self, vote: Vote<Arm>) {
        match vote {
            Vote::For(Arm::Treatment) => self.treatment += 1,
            Vote::For(Arm::Baseline) => self.baseline += 1,
            Vote::Tie => self.tie += 1,
        }
    }

    pub fn total(self) -> usize {
        self.treatment + self.baseline + self.tie
    }
}

impl FromIterator<Vote<Arm>> for Tally {
    fn from_iter<I: IntoIterator<Item = Vote<Arm>>>(votes: I) -> Self {
        let mut tally = Self::default();
        votes.into_iter().for_each(|vote| tally.add(vote));
        tally
    }
}

#[derive(Debug, Serialize)]
pub struct Preference {
    #[serde(flatten)]
    pub verdicts: Tally,
    pub win_rate: Option<Rate>,
    pub p_value: Option<f64>,
    pub winner: Option<String>,
    /// The cases that lean either way.
    pub decided_cases: usize,
    /// By majority, with tie-breaks. A pair with none counts as a tie.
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
        let reviews = || sample.0.iter().flat_map(|pair| &pair.reviews);
        let lean = Lean::of(&sample.wins());
        let leader =
            |lean: Lean| if lean.rate.value > 0.5 { Arm::Treatment } else { Arm::Baseline };
        let reviewed = sample.0.iter().filter(|pair| !pair.reviews.is_empty());
        let regulars =
            results.reviewers.iter().positions(|reviewer| reviewer.role == Role::Reviewer);
        let by_reviewer = regulars.map(|rater| {
            let rate = |whose: fn(Arm) -> Arm| {
                sample
                    .review_scores(|it| (it.rater == rater).then(|| it.vote.score(whose(it.left))))
                    .per_case()
            };
            ReviewerResult {
                name: results.name(rater),
                verdicts: reviews()
                    .filter(|review| review.rater == rater)
                    .map(|review| review.vote)
                    .collect(),
                win_rate: rate(|_| Arm::Treatment),
                left_rate: rate(|left| left),
            }
        });
        Self {
            verdicts: reviews().map(|review| review.vote).collect(),
            win_rate: lean.map(|lean| lean.rate),
            p_value: lean.map(|lean| lean.p_value),
            winner: lean.filter(Lean::is_decisive).map(|lean| results.arms()[leader(lean)].clone()),
            decided_cases: lean.map_or(0, |lean| lean.leaning_cases),
            pairs: reviewed.map(|pair| pair.item().majority(1).unwrap_or(Vote::Tie)).collect(),
            tie_breaks: sample.0.iter().map(|pair| pair.tie_breaks.len()).sum(),
            by_reviewer: by_reviewer.collect(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct CaseResult {
    pub case: String,
    pub skill: Option<String>,
    /// The treatment's share of the wins.
    pub score: Option<f64>,
    pub worse: bool,
    #[serde(flatten)]
    pub verdicts: Tally,
    pub pass_rate: ByArm<Option<f64>>,
}

impl CaseResult {
    pub fn all(results: &Results, sample: &Sample) -> Vec<Self> {
        let wins = sample.wins();
        let mut tallies = vec![Tally::default(); results.index.cases().len()];
        for pair in &sample.0 {
            pair.reviews.iter().for_each(|review| tallies[pair.case].add(review.vote));
        }
        let cases = results.index.reviewed_cases().map(|case| Self {
            case: case.facts.id.clone(),
            skill: case.facts.skill.clone(),
            score: wins.case_mean(case.number.0),
            worse: wins.case_mean(case.number.0).is_some_and(|score| score < 0.5 - 1e-9),
            verdicts: tallies[case.number.0],
            pass_rate: super::ledgers::means(case.runs(), |run| run.pass_rate()),
        });
        let rank = |case: &Self| case.score.unwrap_or(f64::INFINITY);
        cases.sorted_by(|one, other| rank(one).total_cmp(&rank(other))).collect()
    }
}

#[derive(Debug, Serialize)]
pub struct Faults {
    pub flaws: usize,
    pub serious_flaws: usize,
    /// Outputs that at least one reviewer marked so.
    pub unacceptable: usize,
}

impl Faults {
    pub fn new(results: &Results, arm: Arm) -> Self {
        let flaws = || results.flaws.iter().filter(|flaw| flaw.against[arm]);
        let is_refused = |pair: &PairRef| {
            results.verdicts(pair.number).any(|(_, verdict)| verdict.unacceptable[arm])
        };
        Self {
            flaws: flaws().count(),
            serious_flaws: flaws().filter(|flaw| flaw.serious).count(),
            unacceptable: results.index.pairs().filter(is_refused).count(),
        }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Skips {
    pub total: usize,
    pub no_flaws_found: usize,
    pub reasons: BTreeMap<String, usize>,
}

impl Skips {
    pub fn new(results: &Results) -> Self {
        let mut skips = Self::default();
        for review in results.index.pairs().flat_map(|pair| results.reviews(pair.number)) {
            if let Outcome::Skip(skip) = &review.outcome {
                skips.total += 1;
                skips.no_flaws_found += usize::from(skip.is_no_flaws_found());
                *skips.reasons.entry(skip.reason().to_owned()).or_default() += 1;
            }
        }
        skips
    }
}
