//! What a round that was made with `--since` adds: old findings, and outputs that were known.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::checks::BlindCheck;
use crate::organiser::results::{Flaw, Results};
use crate::organiser::stats::{Pair, Sample};
use crate::organiser::study::{FindingState, FollowedFinding};

#[derive(Debug, Serialize)]
pub struct Since {
    pub session: String,
    /// How many pairs were unchanged, and kept their verdicts.
    pub carried: usize,
    pub findings: Vec<FollowedFinding>,
    /// `None` unless a returning reviewer had a pair with an output from the earlier review.
    pub familiar: Option<Familiar>,
}

/// Whether knowing one output from before told returning reviewers the arm.
#[derive(Debug, Serialize)]
pub struct Familiar {
    pub pairs: usize,
    /// From the returning reviewers' guesses on those pairs.
    pub blind: BlindCheck,
    /// From all other guesses that were made in this round.
    pub blind_elsewhere: BlindCheck,
}

impl Since {
    pub fn new(results: &Results, sample: &Sample) -> Result<Option<Self>> {
        let Some(since) = results.key.since()? else {
            return Ok(None);
        };
        let carried = results.store.carried()?;
        let familiar_ids: HashSet<_> = since.familiar_pairs.iter().collect();
        let (mut familiar, mut elsewhere) = (Vec::new(), Vec::new());
        for (keyed, pair) in results.index.pairs().zip(&sample.0) {
            if carried.contains(&keyed.id) {
                continue;
            }
            let is_familiar = familiar_ids.contains(&keyed.id.to_string());
            let (known, unknown): (Vec<_>, Vec<_>) = pair
                .reviews
                .iter()
                .partition(|it| is_familiar && since.returning.contains(&results.name(it.rater)));
            let with = |reviews| Pair { case: pair.case, reviews, ..Pair::default() };
            if !known.is_empty() {
                familiar.push(with(known));
            }
            elsewhere.push(with(unknown));
        }
        let familiar = (!familiar.is_empty()).then(|| Familiar {
            pairs: familiar.len(),
            blind: BlindCheck::new(&Sample(familiar)),
            blind_elsewhere: BlindCheck::new(&Sample(elsewhere)),
        });
        let findings = with_those_cited_again(since.findings, &results.flaws);
        Ok(Some(Self { session: since.session, carried: carried.len(), findings, familiar }))
    }
}

/// A reviewer who gives the same note again outweighs any pattern.
fn with_those_cited_again(
    mut findings: Vec<FollowedFinding>,
    flaws: &[Flaw],
) -> Vec<FollowedFinding> {
    let words = |note: &str| note.trim_end_matches('.').to_lowercase().split_whitespace().join(" ");
    let cited: HashSet<_> = flaws
        .iter()
        .flat_map(|flaw| flaw.arms().map(|arm| (arm, words(flaw.note.as_str()))))
        .collect();
    for finding in &mut findings {
        if cited.contains(&(finding.arm, words(&finding.note))) {
            finding.state = FindingState::StillThere;
        }
    }
    findings
}
