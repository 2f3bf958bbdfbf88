//! What the reviewers said besides their choice: faults, comments and reasons for skipping.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::organiser::assertions::{Finding, Outcome};
use crate::organiser::key::PairRef;
use crate::organiser::results::{self, Results};
use crate::organiser::stats::Vote;
use crate::organiser::study::{Arm, ByArm};
use crate::reviewer::PairId;

/// A finding as it bears on the treatment, with one of its flaws as evidence.
#[derive(Debug, Serialize)]
pub struct TreatmentFault {
    pub note: String,
    /// Whether it was serious in the treatment, whatever it was in the baseline.
    pub serious: bool,
    pub quote: String,
    pub path: String,
    /// Whose output holds the quote. `None` is the task.
    pub quoted_from: Option<Arm>,
    pub touches_cut: bool,
    /// How many runs of each arm it was cited against.
    pub runs: ByArm<usize>,
    /// The cases in which it was cited against the treatment, that of the quote first.
    pub cases: Vec<String>,
    /// How many of the treatment's runs with this fault passed every assertion.
    pub missed_by_graders: usize,
    /// The index of the quoted flaw in [`Results::flaws`].
    #[serde(skip)]
    pub flaw: usize,
}

impl TreatmentFault {
    /// Serious faults come first, and then those that the baseline does not share. A finding that
    /// the organiser has dismissed is no fault.
    pub fn all(results: &Results, findings: &[Finding]) -> Vec<Self> {
        let standing = findings.iter().filter(|it| it.outcome != Some(Outcome::Dismissed));
        let faults = standing.filter_map(|finding| Self::new(results, finding));
        faults.sorted_by_key(|fault| (!fault.serious, fault.runs.baseline > 0)).collect()
    }

    fn new(results: &Results, finding: &Finding) -> Option<Self> {
        let flaws = finding.flaws.iter().map(|&index| (index, &results.flaws[index]));
        let own = flaws.filter(|(_, flaw)| flaw.against.treatment).collect_vec();
        let uses = own.iter().counts_by(|(_, flaw)| flaw.note.as_str());
        let &(index, best) = own.iter().min_by_key(|(_, flaw)| {
            (!flaw.serious, flaw.touches_cut, Reverse(uses[flaw.note.as_str()]), flaw.pair)
        })?;
        let pairs_against = |arm| {
            let flaws = finding.cited(results).filter(|flaw| flaw.against[arm]);
            let pairs = flaws.map(|flaw| flaw.pair).sorted().dedup();
            pairs.map(|pair| results.index.pair(pair)).collect_vec()
        };
        let pairs = ByArm::from_fn(pairs_against);
        let cited = [results.pair_of(best)].into_iter().chain(pairs.treatment.iter().copied());
        let passed = |pair: &&PairRef| pair.run(Arm::Treatment).facts.succeeded() == Some(true);
        Some(Self {
            note: best.note.as_str().to_owned(),
            serious: best.serious,
            quote: best.quote.text().to_owned(),
            path: best.quote.path().to_owned(),
            quoted_from: best.within,
            touches_cut: best.touches_cut,
            runs: ByArm::from_fn(|arm| pairs[arm].len()),
            cases: cited.map(|pair| pair.case().id()).unique().map(str::to_owned).collect(),
            missed_by_graders: pairs.treatment.iter().filter(passed).count(),
            flaw: index,
        })
    }
}

#[derive(Debug, Serialize)]
pub struct FaultCounts {
    pub flaws: usize,
    pub serious_flaws: usize,
    /// How many outputs at least one reviewer marked as unacceptable.
    pub unacceptable: usize,
}

impl FaultCounts {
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

#[derive(Debug, Serialize)]
pub struct Comment {
    pub case: String,
    pub pair: PairId,
    pub reviewer: String,
    /// The name of the arm that this reviewer chose, or "tie".
    pub winner: String,
    pub comment: String,
    #[serde(skip)]
    pub vote: Vote<Arm>,
}

impl Comment {
    /// Those that went against the treatment come first.
    pub fn all(results: &Results) -> Vec<Self> {
        let comments = results.index.pairs().flat_map(|pair| Self::on(results, pair));
        let score = |comment: &Self| comment.vote.score(Arm::Treatment);
        comments.sorted_by(|one, other| score(one).total_cmp(&score(other))).collect()
    }

    pub fn on(results: &Results, pair: PairRef) -> Vec<Self> {
        // An answer in a discussion starts from the verdict, and so may repeat its comment.
        let verdicts = results.verdicts_and_answers(pair.number);
        let verdicts = verdicts.unique_by(|&(review, verdict)| (review.reviewer, &verdict.comment));
        let commented = verdicts.filter(|(_, verdict)| !verdict.comment.trim().is_empty());
        let comments = commented.map(|(review, verdict)| Self {
            case: pair.case().id().to_owned(),
            pair: pair.id.clone(),
            reviewer: results.name(review.reviewer),
            winner: results.name_vote(verdict.vote).to_owned(),
            comment: verdict.comment.clone(),
            vote: verdict.vote,
        });
        comments.collect()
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
            if let results::Outcome::Skip(skip) = &review.outcome {
                skips.total += 1;
                skips.no_flaws_found += usize::from(skip.is_no_flaws_found());
                *skips.reasons.entry(skip.reason().to_owned()).or_default() += 1;
            }
        }
        skips
    }
}
