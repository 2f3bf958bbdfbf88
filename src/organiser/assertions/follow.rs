//! What has become of a session's findings in newer results.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use itertools::Itertools;

use super::board::Board;
use super::comparison::{Compared, Comparison, Counts};
use super::finding::{Finding, Outcome};
use super::graders::Graders;
use super::newer_runs;
use crate::base::document::Document;
use crate::organiser::results::Results;
use crate::organiser::sources::Source;
use crate::organiser::study::{Arm, CaseNumber, FindingState, FollowedFinding};

/// Every finding that was not dismissed, the most important first, and then every assertion that
/// came from no finding and that the treatment fails or failed. No command is run.
///
/// A finding is followed in the treatment, unless it was cited against the baseline alone. It is
/// still there if a cited output has not changed. Otherwise its assertion decides, by its pattern
/// or by the grades that the newer results have for it.
pub fn follow_findings(earlier: &Results, newer: Source) -> Result<Vec<FollowedFinding>> {
    let graders = Graders::patterns_only();
    let mut comparison = Comparison::new(earlier, &graders)?;
    let mut newer_outputs = HashSet::new();
    let no_renaming = BTreeMap::new();
    for cases in newer_runs::in_batches(&earlier.index, newer, &no_renaming) {
        let cases = cases?;
        comparison.add_newer(&cases)?;
        for case in &cases {
            let Some(number) = case.earlier else { continue };
            let outputs =
                case.runs.iter().map(|run| Output::new(number, run.facts.arm, &run.files));
            newer_outputs.extend(outputs);
        }
    }
    comparison.add_stored()?;

    let board = Board::load(earlier)?;
    let mut followed = Vec::new();
    for finding in board.findings() {
        if finding.outcome != Some(Outcome::Dismissed) {
            let assertion = comparison.assertions.iter().find(|it| is_assertion_of(finding, it));
            followed.push(follow_finding(earlier, finding, assertion, &newer_outputs)?);
        }
    }
    let has_finding = |compared| board.findings().iter().any(|it| is_assertion_of(it, compared));
    let others = comparison.assertions.iter().filter(|compared| !has_finding(compared));
    followed.extend(others.filter_map(|compared| follow_assertion(earlier, compared)));
    Ok(followed)
}

/// An output, as far as it takes to know it again.
#[derive(PartialEq, Eq, Hash)]
struct Output {
    case: CaseNumber,
    arm: Arm,
    hash: u64,
}

impl Output {
    /// Of a file that has no text, a session knows only the type and the size.
    fn new(case: CaseNumber, arm: Arm, files: &[Document]) -> Self {
        let mut hasher = DefaultHasher::new();
        for file in files.iter().sorted_by_key(|file| &file.path) {
            (&file.path, file.readable()).hash(&mut hasher);
        }
        Self { case, arm, hash: hasher.finish() }
    }
}

fn is_assertion_of(finding: &Finding, compared: &Compared) -> bool {
    finding.outcome == Some(Outcome::Assertion(compared.saved.id))
}

fn follow_finding(
    earlier: &Results,
    finding: &Finding,
    assertion: Option<&Compared>,
    newer_outputs: &HashSet<Output>,
) -> Result<FollowedFinding> {
    let cited = finding.runs_at_fault(earlier).into_iter().map(|run| earlier.index.run(run));
    let mut cited = cited.collect_vec();
    let is_treatments = cited.iter().any(|run| run.arm() == Arm::Treatment);
    let arm = if is_treatments { Arm::Treatment } else { Arm::Baseline };
    cited.retain(|run| run.arm() == arm);

    let mut is_unchanged = false;
    for &run in &cited {
        let output = Output::new(run.case, arm, &earlier.original_files(run)?);
        is_unchanged |= newer_outputs.contains(&output);
    }
    let state = match assertion {
        _ if is_unchanged => FindingState::StillThere,
        Some(compared) => state_in(&cited.iter().map(|run| run.case).collect_vec(), arm, compared),
        None => FindingState::Unknown,
    };
    Ok(FollowedFinding {
        note: finding.typical_flaw(earlier).note.as_str().to_owned(),
        serious: finding.cited(earlier).any(|flaw| flaw.serious && flaw.against[arm]),
        state,
        arm,
    })
}

/// `None` if the treatment is known to pass it both then and now, since it marks no fault.
fn follow_assertion(earlier: &Results, compared: &Compared) -> Option<FollowedFinding> {
    let (assertion, arm) = (&compared.saved.assertion, Arm::Treatment);
    let failed_then = compared.then.iter().filter(|(_, counts)| counts.has_failure(arm));
    let failed_then = failed_then.map(|(&case, _)| case).collect_vec();
    let fails_now = compared.now.values().any(|counts| counts.has_failure(arm));
    let state = if fails_now {
        FindingState::StillThere
    } else if !failed_then.is_empty() {
        state_in(&failed_then, arm, compared)
    } else if compared.then.is_empty() || compared.now.is_empty() {
        let cases = earlier.index.cases().filter(|case| assertion.cases.include(case.id()));
        state_in(&cases.map(|case| case.number).collect_vec(), arm, compared)
    } else {
        return None;
    };
    Some(FollowedFinding { note: assertion.wording.clone(), state, arm, serious: false })
}

/// What an assertion shows of a fault that `arm` had in these cases.
fn state_in(cases: &[CaseNumber], arm: Arm, compared: &Compared) -> FindingState {
    let has_failure = |counts: &Counts| counts.has_failure(arm);
    let then = cases.iter().filter_map(|case| compared.then.get(case)).collect_vec();
    let now = cases.iter().map(|case| compared.now.get(case)).collect_vec();
    // A pattern that passed the very runs which had the fault cannot tell whether it has gone.
    let misses_the_fault = !then.is_empty() && !then.into_iter().any(has_failure);
    let is_decided = now.iter().all(|counts| counts.is_some_and(|it| it.is_decided(arm)));
    if now.into_iter().flatten().any(has_failure) {
        FindingState::StillThere
    } else if is_decided && !misses_the_fault {
        FindingState::Gone
    } else {
        FindingState::Unknown
    }
}
