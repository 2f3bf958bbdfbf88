//! Whether the treatment has got worse on a session's assertions, in newer results.

use std::fmt;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::case_map::{self, Mapping};
use super::comparison::{Compared, Comparison, Counts};
use super::graders::Graders;
use super::newer_runs;
use crate::base::words::{clip, count, list_first, shell_word};
use crate::organiser::grading::{AssertionId, Cases, Rule, Score};
use crate::organiser::results::Results;
use crate::organiser::sources::Source;

/// How many cases a message names.
const MOST_NAMED: usize = 12;

pub struct Rechecks {
    pub assertions: Vec<Recheck>,
    /// The ids of the newer cases that are not the session's.
    new_cases: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Recheck {
    pub id: AssertionId,
    pub text: String,
    /// Then and now are over the same cases, unless the two have none in common.
    pub then: Option<Score>,
    pub now: Option<Score>,
    /// Whether a smaller share of the treatment's runs pass.
    pub worse: bool,
    /// Why the check is not whole. There may still be figures for a part of it.
    pub not_checked: Option<Unchecked>,
    /// Its cases of which the results have no run of the treatment.
    pub missing_cases: Vec<String>,
    /// For an assertion about all cases, the runs of those that the session did not have.
    pub new_cases: Option<Score>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unchecked {
    NoCases,
    SomeCases,
    NeedsCommand,
    NeedsRunScripts,
    NothingToCompare,
    Undecided { runs: usize, obstacle: String },
}

impl fmt::Display for Unchecked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoCases => "the results have none of its cases",
            Self::SomeCases => "the results lack some of its cases",
            Self::NeedsCommand => "it has no pattern, so it needs --command",
            Self::NeedsRunScripts => "it is a script, so it needs --run-scripts",
            Self::NothingToCompare => "the session has no run of the treatment to compare with",
            Self::Undecided { runs, obstacle } => {
                let (runs, obstacle) = (count(*runs, "run"), clip(obstacle, 300));
                return write!(formatter, "{runs} of the treatment got no verdict ({obstacle})");
            }
        })
    }
}

impl Serialize for Unchecked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub fn recheck(
    results: &Results,
    source: Source,
    map: &[Mapping],
    graders: &Graders,
) -> Result<Rechecks> {
    let mut comparison = Comparison::new(results, graders)?;
    ensure!(
        !comparison.assertions.is_empty(),
        "this session has no assertions; draft some with `blindpair findings`"
    );
    let map = case_map::resolve(&results.index, map)?;
    let mut unseen_ids = map.values().copied().collect_vec();
    for cases in newer_runs::in_batches(&results.index, source, &map) {
        let cases = cases?;
        unseen_ids.retain(|id| !cases.iter().any(|case| newer_runs::is_called(&case.facts, id)));
        comparison.add_newer(&cases)?;
    }
    if let Some(id) = unseen_ids.first() {
        match comparison.new_cases.as_slice() {
            [] => bail!("the results have no case {id:?}"),
            new => bail!("the results have no case {id:?}; their new cases are {}", some_of(new)),
        }
    }
    comparison.add_stored()?;
    let check = |compared| Recheck::new(results, graders, &comparison, compared);
    let assertions = comparison.assertions.iter().map(check).collect();
    Ok(Rechecks { assertions, new_cases: comparison.new_cases })
}

impl Recheck {
    fn new(
        results: &Results,
        graders: &Graders,
        comparison: &Comparison,
        compared: &Compared,
    ) -> Self {
        let assertion = &compared.saved.assertion;
        let shared = &comparison.shared_cases;
        let then = Counts::total(compared.then.values());
        let (now, in_new_cases) = if shared.is_empty() {
            (compared.in_new_cases, Counts::default())
        } else {
            let now = Counts::total(shared.iter().filter_map(|case| compared.now.get(case)));
            (now, compared.in_new_cases)
        };
        let own_cases = results.index.cases().filter(|case| assertion.cases.include(case.id()));
        let missing = own_cases.filter(|case| !shared.contains(&case.number));
        let missing_cases = missing.map(|case| case.id().to_owned()).collect_vec();

        // An eval may drop a case without escaping an assertion about all of them, but a case
        // that is missing beside one that is new may only have been renamed.
        let may_be_renamed = !shared.is_empty() && !comparison.new_cases.is_empty();
        let needs_every_case = assertion.cases != Cases::All || may_be_renamed;
        let has_runs = now.score.0.treatment.total + now.undecided.treatment > 0;
        let undecided = now.undecided.treatment;
        let is_decided = has_runs && graders.can_decide(&assertion.rule);
        let not_checked = if !has_runs {
            Some(Unchecked::NoCases)
        } else if !is_decided && matches!(assertion.rule, Rule::Script(_)) {
            Some(Unchecked::NeedsRunScripts)
        } else if !is_decided {
            Some(Unchecked::NeedsCommand)
        } else if undecided > 0 {
            let obstacle = compared.obstacle.clone().unwrap_or_default();
            Some(Unchecked::Undecided { runs: undecided, obstacle })
        } else if then.score.0.treatment.total == 0 {
            Some(Unchecked::NothingToCompare)
        } else if needs_every_case && !missing_cases.is_empty() {
            Some(Unchecked::SomeCases)
        } else {
            None
        };
        let has_new_cases = in_new_cases.score != Score::default();
        Self {
            id: compared.saved.id,
            text: assertion.wording.clone(),
            then: is_decided.then_some(then.score),
            now: is_decided.then_some(now.score),
            worse: is_decided && now.score.0.treatment.is_below(then.score.0.treatment),
            new_cases: (is_decided && has_new_cases).then_some(in_new_cases.score),
            not_checked,
            missing_cases,
        }
    }

    /// Its figures, and what it could not check, a line each.
    pub fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some((then, now)) = self.then.zip(self.now) {
            lines.push(format!("then  {then}"));
            lines.push(format!("now   {now}{}", if self.worse { "   WORSE" } else { "" }));
        }
        lines.extend(self.new_cases.map(|score| format!("in new cases, {score}")));
        match (&self.not_checked, self.now) {
            (Some(why), Some(_)) => lines.push(format!("only partly checked: {why}")),
            (Some(why), None) => lines.push(format!("not checked: {why}")),
            (None, _) => {}
        }
        if !self.missing_cases.is_empty() {
            lines.push(format!("no run of the treatment in {}", some_of(&self.missing_cases)));
        }
        lines
    }
}

impl Rechecks {
    pub fn worse(&self) -> usize {
        self.assertions.iter().filter(|check| check.worse).count()
    }

    pub fn unchecked(&self) -> usize {
        self.assertions.iter().filter(|check| check.not_checked.is_some()).count()
    }

    /// How to follow a case that may have been renamed, if any may.
    pub fn advice_on_renaming(&self) -> Option<String> {
        let unchecked = self.assertions.iter().filter(|check| check.not_checked.is_some());
        let missing = unchecked.flat_map(|check| &check.missing_cases).unique().collect_vec();
        match (missing.as_slice(), self.new_cases.as_slice()) {
            ([], _) | (_, []) => None,
            ([old], [new]) => Some(format!(
                "If {old} is now {new}, add --map {}",
                shell_word(format_args!("{old}={new}"))
            )),
            (_, new) => Some(format!(
                "If a case was renamed, add --map CASE=ID. The new cases are {}.",
                some_of(new)
            )),
        }
    }
}

fn some_of(ids: &[String]) -> String {
    list_first(MOST_NAMED, ids)
}
