//! Which runs of a case are set side by side, and why the others are not.

use std::collections::{HashMap, VecDeque};

use crate::base::document::{Content, Document};
use crate::organiser::study::{Arm, BlindRun, ByArm, LeftOut, RunFacts};

/// Pairs equal labels, then the rest in order. Takes and gives indexes in the case's runs.
pub fn pair<'a>(runs: impl Iterator<Item = (usize, &'a RunFacts)>) -> Vec<ByArm<usize>> {
    let (treatments, baselines): (Vec<_>, Vec<_>) =
        runs.partition(|(_, run)| run.arm == Arm::Treatment);
    let mut waiting: HashMap<_, _> =
        treatments.iter().map(|(index, run)| (&run.label, *index)).collect();
    let mut partners = HashMap::new();
    let mut spare = VecDeque::new();
    for (baseline, run) in baselines {
        match waiting.remove(&run.label) {
            Some(treatment) => partners.extend([(treatment, baseline)]),
            None => spare.push_back(baseline),
        }
    }
    let paired = treatments.iter().filter_map(|&(treatment, _)| {
        let baseline = partners.remove(&treatment).or_else(|| spare.pop_front())?;
        Some(ByArm { treatment, baseline })
    });
    paired.collect()
}

/// Makes two runs a pair, unless scrubbing has left nothing to compare.
pub fn admit(runs: &mut [BlindRun], pair: &ByArm<usize>) -> bool {
    let faults = ByArm::from_fn(|arm| fault(&runs[pair[arm]], &runs[pair[arm.other()]]));
    for arm in Arm::BOTH {
        runs[pair[arm]].left_out = faults[arm];
    }
    faults.treatment.is_none()
}

fn fault(run: &BlindRun, partner: &BlindRun) -> Option<LeftOut> {
    let is_reviewable = |run: &BlindRun| run.files.iter().any(|file| file.shown.is_reviewable());
    let is_same = run.files.len() == partner.files.len()
        && run
            .files
            .iter()
            .zip(&partner.files)
            .all(|(one, other)| are_same(&one.shown, &other.shown));
    if !is_reviewable(run) {
        Some(LeftOut::NothingToRead)
    } else if !is_reviewable(partner) {
        Some(LeftOut::NoPartner)
    } else {
        is_same.then_some(LeftOut::Identical)
    }
}

/// Two documents with the same words may still look different, so only plain text is compared by
/// its lines.
fn are_same(one: &Document, other: &Document) -> bool {
    one.path == other.path
        && match (&one.content, &other.content) {
            (Content::Text(one), Content::Text(other)) => {
                one.trim().lines().eq(other.trim().lines())
            }
            (one, other) => one == other,
        }
}
