//! Which runs of a case are set side by side, and why the others are not.

use std::collections::{HashMap, VecDeque};

use crate::organiser::study::{Arm, BlindRun, ByArm, LeftOut, RunFacts};

/// Pairs equal labels, then the rest in order. Takes and gives places in the case's runs.
pub fn pair<'a>(runs: impl Iterator<Item = (usize, &'a RunFacts)>) -> Vec<ByArm<usize>> {
    let (treatments, baselines): (Vec<_>, Vec<_>) =
        runs.partition(|(_, run)| run.arm == Arm::Treatment);
    let mut waiting: HashMap<_, _> =
        treatments.iter().map(|(place, run)| (&run.label, *place)).collect();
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

/// Why a run leaves its pair, now that both sides are scrubbed.
pub fn fault(run: &BlindRun, partner: &BlindRun) -> Option<LeftOut> {
    let has_text = |run: &BlindRun| run.files.iter().any(|file| file.shown.is_readable());
    let is_same = run.files.len() == partner.files.len()
        && run.files.iter().zip(&partner.files).all(|(one, other)| {
            let (one, other) = (&one.shown, &other.shown);
            one.path == other.path
                && match (one.text(), other.text()) {
                    (Some(one), Some(other)) => one.trim().lines().eq(other.trim().lines()),
                    _ => one.content == other.content,
                }
        });
    if !has_text(run) {
        Some(LeftOut::NothingToRead)
    } else if !has_text(partner) {
        Some(LeftOut::NoPartner)
    } else {
        is_same.then_some(LeftOut::Identical)
    }
}
