//! Flaws that say the same thing, and what becomes of them.

mod board;
mod draft;
mod group;
mod recheck;
pub mod screen;
mod stored_runs;
mod tested;
pub mod writeback;

use std::collections::BTreeSet;

pub use board::Board;
use itertools::Itertools;
pub use recheck::{Recheck, recheck};
use serde::{Deserialize, Serialize};
pub use stored_runs::{BackTest, StoredRuns};
pub use tested::{Tested, test_all};

use crate::organiser::grading::AssertionId;
use crate::organiser::results::{Flaw, Results};
use crate::organiser::study::{Arm, ByArm, RunNumber};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// Places in [`Results::flaws`], in order. Never empty.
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

/// Whether the complaint is about something that is there or something that is not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fault {
    Present,
    Missing,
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

    pub fn runs_at_fault(&self, results: &Results) -> BTreeSet<RunNumber> {
        self.cited(results)
            .flat_map(|flaw| results.runs_at_fault(flaw))
            .map(|run| run.number)
            .collect()
    }

    pub fn digest(&self, results: &Results) -> Digest {
        let cited = || self.cited(results);
        let runs = self.runs_at_fault(results);
        let runs = || runs.iter().map(|&run| &results.index.run(run).record().facts);
        let uses = cited().counts_by(|flaw| flaw.note.as_str());
        let commonest = cited().min_by_key(|flaw| usize::MAX - uses[flaw.note.as_str()]);
        let reviewers: BTreeSet<_> = cited().map(|flaw| flaw.reviewer).collect();
        let cases: BTreeSet<_> = cited().map(|flaw| results.pair_of(flaw).case().id()).collect();
        Digest {
            note: commonest.map(|flaw| flaw.note.as_str().to_owned()).unwrap_or_default(),
            flaws: self.flaws.len(),
            runs: ByArm::from_fn(|arm| runs().filter(|run| run.arm == arm).count()),
            reviewers: reviewers.into_iter().map(|reviewer| results.name(reviewer)).collect(),
            cases: cases.into_iter().map(str::to_owned).collect(),
            serious: cited().any(|flaw| flaw.serious),
            missed_by_graders: runs().filter(|run| run.succeeded() == Some(true)).count(),
            disputed_pairs: cited()
                .filter(|flaw| is_disputed(flaw, results))
                .unique_by(|flaw| flaw.pair)
                .count(),
            touches_cut: cited().any(|flaw| flaw.touches_cut),
            outcome: self.outcome,
        }
    }

    /// Serious findings come first. Then each cited run counts once, and more if it is the
    /// treatment's alone, passed every assertion, or is in a pair that the graders got wrong.
    fn importance(&self, results: &Results) -> (bool, usize) {
        let weights = self.cited(results).flat_map(|flaw| {
            results.runs_at_fault(flaw).map(move |run| {
                let facts = &run.facts;
                let is_caused = facts.arm == Arm::Treatment && !flaw.against.baseline;
                let was_missed = facts.succeeded() == Some(true);
                (
                    run.number,
                    3 + 3 * usize::from(is_caused)
                        + 2 * usize::from(was_missed)
                        + usize::from(is_disputed(flaw, results)),
                )
            })
        });
        let heaviest = weights.sorted_unstable().rev().dedup_by(|one, other| one.0 == other.0);
        (self.cited(results).any(|flaw| flaw.serious), heaviest.map(|(_, weight)| weight).sum())
    }
}

fn is_disputed(flaw: &Flaw, results: &Results) -> bool {
    let review = results.reviews(flaw.pair).iter().find(|review| review.reviewer == flaw.reviewer);
    let vote = review.and_then(|review| Some(review.verdict()?.vote));
    vote.zip(results.graders_vote(flaw.pair)).is_some_and(|(human, graders)| human != graders)
}
