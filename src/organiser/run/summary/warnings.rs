//! What may make an iteration's figures mislead.

use itertools::Itertools;

use super::figures::{Runs, Summary};
use crate::base::words::{clip, count, list};
use crate::organiser::run::grade;
use crate::organiser::run::plan::Run;
use crate::organiser::run::record::SkillUse;
use crate::organiser::run::wording::some_of;

pub const PART_OF_AN_ITERATION: &str = "An earlier command asked for more cases or runs in this \
    iteration. They are not counted here, and it stays open until one command finishes them all.";

pub fn warnings(summary: &Summary) -> Vec<String> {
    let all = &summary.all;
    let others = [
        retries(all),
        baseline_read_skill(all),
        baseline_had_namesake(all),
        skill_failed_to_load(all),
        skill_never_loaded(summary),
        identical_outputs(summary),
        cut_short(all),
        not_copied(all),
        grader_failed(summary),
        ungraded(all),
    ];
    failures(all).chain(others.into_iter().flatten()).collect()
}

/// The runs' names, unless there are none.
fn named(runs: &Runs) -> Option<String> {
    (!runs.0.is_empty()).then(|| some_of(runs.0.iter().map(|run| run.name.as_str())))
}

fn failures(all: &Runs) -> impl Iterator<Item = String> {
    const MOST_ERRORS: usize = 5;
    let errors = all.0.iter().filter_map(|run| run.error()).unique();
    errors.take(MOST_ERRORS).filter_map(|error| {
        let runs = named(&all.with(|run| run.error() == Some(error)))?;
        Some(format!("The agent failed in {runs}: {}", clip(error, 600)))
    })
}

/// Keeping only the attempt that worked flatters the arm that fails more.
fn retries(all: &Runs) -> Option<String> {
    let retried = all.0.iter().filter(|run| {
        run.done().is_some() && run.record.as_ref().is_some_and(|it| it.earlier_failures > 0)
    });
    let by_arm = retried.map(|run| &run.variant.name).sorted().dedup_with_count();
    let by_arm = by_arm.map(|(runs, arm)| format!("{} of {arm}", count(runs, "run"))).collect_vec();
    (!by_arm.is_empty()).then(|| {
        format!("{} failed at first. Only the attempts that worked are graded.", list(by_arm))
    })
}

fn has_use(run: &Run, wanted: SkillUse) -> bool {
    run.done().is_some_and(|done| done.skill_use == wanted)
}

fn baseline_read_skill(all: &Runs) -> Option<String> {
    let runs = all.with(|run| run.variant.skill.is_none() && has_use(run, SkillUse::Loaded));
    Some(format!(
        "The baseline read the skill in {}, so the arms are not clean. Keep the skill out of the \
         agent's reach, and run again.",
        named(&runs)?
    ))
}

fn baseline_had_namesake(all: &Runs) -> Option<String> {
    Some(format!(
        "The baseline was offered a skill of the same name in {}, so the arms may not be clean. \
         If that is a copy of yours, remove it. If it comes with the agent, rename yours.",
        named(&all.with(|run| has_use(run, SkillUse::Namesake)))?
    ))
}

fn skill_failed_to_load(all: &Runs) -> Option<String> {
    let runs = all.with(|run| run.variant.skill.is_some() && has_use(run, SkillUse::FailedToLoad));
    Some(format!(
        "The agent asked for the skill and it failed to load in {}. Each run's transcript.jsonl \
         has the error.",
        named(&runs)?
    ))
}

fn skill_never_loaded(summary: &Summary) -> Option<String> {
    (summary.skill_loaded.treatment?.loaded == 0).then(|| {
        "The skill never loaded, so these runs say nothing of what it teaches. Check its front \
         matter and make its description say when to use it, or test its text with --inline."
            .to_owned()
    })
}

fn identical_outputs(summary: &Summary) -> Option<String> {
    let cases = summary.cases.iter().filter(|case| case.identical).map(|case| case.case);
    let cases = cases.collect_vec();
    (!cases.is_empty()).then(|| {
        format!("The arms gave identical outputs in {}: nothing to review there.", some_of(cases))
    })
}

fn cut_short(all: &Runs) -> Option<String> {
    let runs = all.with(|run| {
        run.done().and_then(|done| done.interview.as_ref()).is_some_and(|it| it.was_cut_short)
    });
    Some(format!("The agent was still asking at --max-turns in {}.", named(&runs)?))
}

fn not_copied(all: &Runs) -> Option<String> {
    let runs = all.with(|run| run.done().is_some_and(|done| !done.not_copied.is_empty()));
    Some(format!(
        "Links or unreadable files were left out of the output of {}. Each run.json lists them.",
        named(&runs)?
    ))
}

fn grader_failed(summary: &Summary) -> Option<String> {
    let pending = summary.all.with(|run| grade::is_pending(summary.plan, run));
    let mut grades = pending.0.iter().flat_map(|run| &run.grading.expectations);
    let failed = grades.find(|graded| graded.graded_by.is_none())?;
    Some(format!(
        "{} The same command finishes the grading of {}, and runs no agent again.",
        clip(&failed.evidence, 600),
        count(pending.0.len(), "run")
    ))
}

fn ungraded(all: &Runs) -> Option<String> {
    let grades = all.0.iter().flat_map(|run| &run.grading.expectations);
    let undecided = grades.filter(|graded| graded.passed.is_none() && graded.graded_by.is_some());
    let undecided = undecided.collect_vec();
    let first = undecided.first()?;
    Some(format!(
        "{} could not be made, such as {:?}: {}",
        count(undecided.len(), "grade"),
        first.text,
        clip(&first.evidence, 200)
    ))
}
