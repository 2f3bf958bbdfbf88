//! A first assertion for a finding, made with no model.
//!
//! The wording is the reviewer's own note inside a fixed frame. A pattern is added only where the
//! note condemns the quoted text itself, since most quotes only show where a fault is.

mod ban;
mod excerpt;
#[cfg(test)]
mod tests;
mod wording;

use anyhow::Result;
use ban::Ban;
use excerpt::Excerpt;
use itertools::Itertools;
use wording::QuoteRole;

use super::finding::Finding;
use super::stored_runs::{self, StoredRun};
use crate::base::words::{clip, count, list};
use crate::organiser::grading::{Assertion, Pattern, Rule};
use crate::organiser::results::{Flaw, Results};

/// How many of a finding's flaws, and how many runs, a draft looks at.
const MOST_FLAWS: usize = 12;
const MOST_RUNS: usize = 300;

pub fn draft(results: &Results, finding: &Finding) -> Result<Assertion> {
    let digest = finding.digest(results);
    let typical = finding.typical_flaw(results);
    let role = match typical.within {
        None => QuoteRole::Task,
        Some(_) if typical.is_missing() => QuoteRole::BetterOutput,
        Some(_) => QuoteRole::Fault,
    };
    let quote = typical.quote.text();
    Ok(Assertion {
        wording: wording::frame(typical.note.as_str(), quote, role),
        rule: pattern(results, finding)?.map_or_else(Rule::default, Rule::Pattern),
        origin: Some(format!(
            "{} cited by {}: {}",
            count(digest.flaws, "flaw"),
            list(&digest.reviewers),
            clip(&digest.note, 120)
        )),
        cases: digest.cases.into_iter().collect(),
        replaces: None,
    })
}

/// The first ban that a flaw calls for and that fails every cited run.
fn pattern(results: &Results, finding: &Finding) -> Result<Option<Pattern>> {
    let own_faults = finding.cited(results).filter(|flaw| !flaw.is_missing());
    let distinct = own_faults.unique_by(|flaw| (flaw.quote.text(), flaw.note.as_str()));
    let mut bans = Vec::new();
    for flaw in distinct.take(MOST_FLAWS) {
        bans.extend(ban_for(results, flaw)?);
    }
    if bans.is_empty() {
        return Ok(None);
    }
    let cited = finding.runs_at_fault(results).into_iter().map(|run| results.index.run(run));
    let cited = stored_runs::load(results, cited.take(MOST_RUNS))?;
    let sample = stored_runs::load(results, results.index.runs().take(MOST_RUNS))?;
    let texts = sample.iter().flat_map(|run| &run.files).filter_map(|file| file.text());
    let texts = texts.collect_vec();
    let fails_all = |pattern: &Pattern| {
        cited.iter().all(|run: &StoredRun| pattern.passes(&run.files) == Ok(false))
    };
    Ok(bans.iter().filter_map(|ban| ban.pattern(&texts)).find(fails_all))
}

fn ban_for(results: &Results, flaw: &Flaw) -> Result<Option<Ban>> {
    let quoted = results.quoted(flaw)?;
    if quoted.file.is_extracted() {
        return Ok(None);
    }
    let text = quoted.file.text().unwrap_or_default();
    let excerpt = Excerpt::new(&quoted.file.path, text, quoted.range);
    Ok(excerpt.and_then(|excerpt| Ban::called_for(flaw.note.as_str(), &excerpt)))
}
