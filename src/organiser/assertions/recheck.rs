//! A session's assertions on newer results.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::StoredRuns;
use crate::base::document::Document;
use crate::base::progress::Progress;
use crate::organiser::blinding::delivered;
use crate::organiser::grading::{Assertion, AssertionId, Cases, Pattern, Score, decide};
use crate::organiser::judge::{self, Question, Runner};
use crate::organiser::key::Key;
use crate::organiser::results::Results;
use crate::organiser::sources::{Output, Source};
use crate::organiser::study::{Arm, CaseNumber};

#[derive(Debug, Serialize)]
pub struct Recheck {
    pub id: AssertionId,
    pub text: String,
    pub then: Option<Score>,
    pub now: Option<Score>,
    /// A smaller share of the treatment's runs pass.
    pub worse: bool,
    pub not_checked: Option<&'static str>,
}

#[derive(Clone, Copy)]
struct Run<'a> {
    /// The session's case that it is a run of.
    case: Option<CaseNumber>,
    arm: Arm,
    task: &'a str,
    files: &'a [Document],
}

pub fn recheck(
    results: &Results,
    source: Source,
    runner: Option<&Runner>,
    progress: &dyn Progress,
) -> Result<Vec<Recheck>> {
    let assertions = results.key.assertions()?;
    ensure!(
        !assertions.is_empty(),
        "this session has no assertions; draft some with `blindpair findings`"
    );
    let (index, stored) = (&results.index, StoredRuns::load(results)?);
    let old = stored.readable().map(|run| index.run(run)).map(|run| Run {
        case: Some(run.case),
        arm: run.arm(),
        task: &run.case().record().facts.prompt,
        files: stored.files(run.number),
    });
    let old = old.collect_vec();

    let mut cases =
        source.cases.into_par_iter().map(|case| case.read()).collect::<Result<Vec<_>>>()?;
    for case in &mut cases {
        for run in &mut case.runs {
            if let Output::Files(files) = &mut run.output {
                *files = delivered(&case.facts.prompt, std::mem::take(files));
            }
        }
    }
    let finder = index.case_finder();
    let new = cases.iter().flat_map(|case| {
        // Ids are reused when cases are rewritten, so the prompt is asked first.
        let task = case.facts.prompt.as_str();
        let known = Some(task)
            .filter(|it| !it.is_empty())
            .and_then(|it| finder.find(it).ok())
            .or_else(|| finder.find(&case.facts.id).ok())
            .map(|case| case.number);
        case.runs.iter().filter_map(move |run| match &run.output {
            Output::Files(files) if files.iter().any(Document::is_readable) => {
                Some(Run { case: known, arm: run.facts.arm, task, files })
            }
            _ => None,
        })
    });
    let new = new.collect_vec();

    // Then and now are over the same cases, unless the two have none in common.
    let tested = new.iter().filter(|run| run.arm == Arm::Treatment);
    let shared: HashSet<_> = tested.filter_map(|run| run.case).collect();
    let check = |saved: crate::organiser::grading::Saved| {
        let assertion = &saved.assertion;
        let applies = |run: &&Run| match run.case.filter(|case| shared.contains(case)) {
            Some(case) => assertion.cases.include(index.case(case).id()),
            None => shared.is_empty() && assertion.cases == Cases::All,
        };
        let [old, new] =
            [&old, &new].map(|runs| runs.iter().filter(applies).copied().collect_vec());
        let not_checked = match (&assertion.pattern, runner) {
            _ if new.is_empty() => Some("the results have none of its cases"),
            (None, None) => Some("it has no pattern, so it needs --command"),
            _ => None,
        };
        let score = |runs: &[Run]| {
            not_checked
                .is_none()
                .then(|| score(assertion, runs, &results.key, runner, progress))
                .transpose()
        };
        let (then, now) = (score(&old)?, score(&new)?);
        Ok(Recheck {
            id: saved.id,
            text: assertion.wording.clone(),
            worse: then
                .zip(now)
                .is_some_and(|(then, now)| now.0.treatment.is_below(then.0.treatment)),
            then,
            now,
            not_checked,
        })
    };
    assertions.into_iter().map(check).collect()
}

fn score(
    assertion: &Assertion,
    runs: &[Run],
    key: &Key,
    runner: Option<&Runner>,
    progress: &dyn Progress,
) -> Result<Score> {
    let passes = match (&assertion.pattern, runner) {
        (Some(pattern), _) => {
            let files = runs.iter().map(|run| run.files).collect_vec();
            decide(pattern, &files, Pattern::PATIENCE)?.into_iter().map(Some).collect()
        }
        (None, Some(runner)) => {
            let question =
                |&Run { task, files, .. }| Question { assertion: &assertion.wording, task, files };
            judge::grade(key, runner, &runs.iter().map(question).collect_vec(), progress)?
        }
        (None, None) => Vec::new(),
    };
    Ok(runs.iter().zip(passes).filter_map(|(run, passed)| Some((run.arm, passed?))).collect())
}
