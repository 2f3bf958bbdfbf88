//! A finding that was dismissed stays dismissed where its flaws are carried into a later round.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::finding::{Finding, Outcome};
use crate::organiser::results::Results;

/// The notes of the dismissed findings, without any that a standing finding has too.
pub fn dismissed_notes(results: &Results, findings: &[Finding]) -> Vec<String> {
    let (dismissed, standing): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.outcome == Some(Outcome::Dismissed));
    let notes = |findings: Vec<&Finding>| -> HashSet<_> {
        let flaws = findings.into_iter().flat_map(|finding| &finding.flaws);
        flaws.map(|&flaw| results.flaws[flaw].note.as_str()).collect()
    };
    (&notes(dismissed) - &notes(standing)).into_iter().sorted().map(str::to_owned).collect()
}

/// Takes out of `ungrouped` the carried flaws that the earlier round dismissed, as a finding for
/// each note. The same note on a new output is new evidence, and is left.
pub(super) fn dismissed_earlier(
    results: &Results,
    ungrouped: &mut BTreeSet<usize>,
) -> Result<Vec<Finding>> {
    let Some(since) = results.key.since()? else {
        return Ok(Vec::new());
    };
    let carried = results.store.carried()?;
    let note = |flaw: usize| results.flaws[flaw].note.as_str();
    let was_dismissed = |&flaw: &usize| {
        since.dismissed_notes.iter().any(|dismissed| dismissed == note(flaw))
            && carried.contains(&results.pair_of(&results.flaws[flaw]).id)
    };
    let by_note = ungrouped.extract_if(.., was_dismissed).into_group_map_by(|&flaw| note(flaw));
    let outcome = Some(Outcome::Dismissed);
    Ok(by_note.into_values().map(|flaws| Finding { flaws, outcome }).collect())
}
