//! Flaws that say the same thing, and how much they matter.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::organiser::grading::AssertionId;
use crate::organiser::key::RunRef;
use crate::organiser::results::{Flaw, Results};
use crate::organiser::study::{Arm, ByArm, RunNumber};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// Indexes into [`Results::flaws`], in order. There is always at least one.
    pub flaws: Vec<usize>,
    pub outcome: Option<Outcome>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[strum(to_string = "assertion {0}")]
    Assertion(AssertionId),
    #[strum(to_string = "already covered")]
    Covered,
    #[strum(to_string = "the grader got this wrong")]
    GraderWrong,
    #[strum(to_string = "dismissed")]
    Dismissed,
}

/// A finding in figures.
#[derive(Debug, Clone, Serialize)]
pub struct Digest {
    /// The commonest note.
    pub note: String,
    pub flaws: usize,
    /// How many runs of each arm it was cited against.
    pub runs: ByArm<usize>,
    pub reviewers: Vec<String>,
    pub cases: BTreeSet<String>,
    pub serious: bool,
    /// How many of those runs passed every assertion that they have now.
    pub missed_by_graders: usize,
    /// In how many of its pairs the graders and the citing reviewer chose differently.
    pub disputed_pairs: usize,
    pub touches_cut: bool,
    pub outcome: Option<Outcome>,
}

impl Finding {
    pub fn cited<'a>(&'a self, results: &'a Results) -> impl Iterator<Item = &'a Flaw> + Clone {
        self.flaws.iter().map(|&flaw| &results.flaws[flaw])
    }

    /// The first of the flaws that have the commonest note.
    pub fn typical_flaw<'a>(&self, results: &'a Results) -> &'a Flaw {
        let note = |flaw: usize| results.flaws[flaw].note.as_str();
        let uses = self.flaws.iter().copied().counts_by(note);
        let typical = self.flaws.iter().min_by_key(|&&flaw| Reverse(uses[note(flaw)]));
        &results.flaws[*typical.unwrap_or(&self.flaws[0])]
    }

    pub fn runs_at_fault(&self, results: &Results) -> BTreeSet<RunNumber> {
        let runs = self.cited(results).flat_map(|flaw| results.runs_at_fault(flaw));
        runs.map(|run| run.number).collect()
    }

    pub fn digest(&self, results: &Results) -> Digest {
        let cited = || self.cited(results);
        let runs = self.runs_at_fault(results);
        let runs = || runs.iter().map(|&run| results.index.run(run));
        let reviewers: BTreeSet<_> = cited().map(|flaw| flaw.reviewer).collect();
        let cases: BTreeSet<_> = cited().map(|flaw| results.pair_of(flaw).case().id()).collect();
        let disputed = cited().filter(|flaw| is_disputed(flaw, results));
        Digest {
            note: self.typical_flaw(results).note.as_str().to_owned(),
            flaws: self.flaws.len(),
            runs: ByArm::from_fn(|arm| runs().filter(|run| run.arm() == arm).count()),
            reviewers: reviewers.into_iter().map(|reviewer| results.name(reviewer)).collect(),
            cases: cases.into_iter().map(str::to_owned).collect(),
            serious: cited().any(|flaw| flaw.serious),
            missed_by_graders: runs().filter(|run| run.facts.succeeded() == Some(true)).count(),
            disputed_pairs: disputed.unique_by(|flaw| flaw.pair).count(),
            touches_cut: cited().any(|flaw| flaw.touches_cut),
            outcome: self.outcome,
        }
    }

    pub(super) fn importance(&self, results: &Results) -> Importance {
        let mut run_weights = BTreeMap::<RunNumber, usize>::new();
        for flaw in self.cited(results) {
            for run in results.runs_at_fault(flaw) {
                let heaviest = run_weights.entry(run.number).or_default();
                *heaviest = weight(flaw, run, results).max(*heaviest);
            }
        }
        Importance {
            is_serious: self.cited(results).any(|flaw| flaw.serious),
            weight: run_weights.values().sum(),
        }
    }
}

/// A serious finding outranks all others, whatever their weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Importance {
    is_serious: bool,
    weight: usize,
}

/// A cited run weighs more if the skill may have caused the flaw, or the eval is blind to it.
fn weight(flaw: &Flaw, run: RunRef, results: &Results) -> usize {
    let mut weight = 3;
    if run.arm() == Arm::Treatment && !flaw.against.baseline {
        weight += 3;
    }
    if run.facts.succeeded() == Some(true) {
        weight += 2;
    }
    if is_disputed(flaw, results) {
        weight += 1;
    }
    weight
}

/// Whether the source's graders and the reviewer who cited the flaw chose differently on its pair.
fn is_disputed(flaw: &Flaw, results: &Results) -> bool {
    let own = results.verdicts(flaw.pair).find(|(review, _)| review.reviewer == flaw.reviewer);
    match (own, results.graders_vote(flaw.pair)) {
        (Some((_, verdict)), Some(graders)) => verdict.vote != graders,
        _ => false,
    }
}
