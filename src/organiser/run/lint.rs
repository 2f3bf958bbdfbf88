//! What can be seen to be amiss before any run is paid for.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::cases::Case;
use super::design::Design;
use super::plan::Plan;
use super::wording::some_of;
use crate::base::words::count;
use crate::organiser::blinding;

pub fn lint(plan: &Plan) -> Result<Vec<String>> {
    let found = [
        plan.iteration.passed_over.clone(),
        tasks_that_repeat_the_skill(&plan.design)?,
        same_skill_twice(&plan.design),
        skill_not_offered(plan),
        assertions_with_no_grader(plan),
        unused_dossiers(plan),
        idle_user(plan),
        relative_path_in_command(plan),
    ];
    Ok(found.into_iter().flatten().collect())
}

fn cases_where(design: &Design, holds: impl Fn(&Case) -> bool) -> Option<String> {
    let cases = design.cases.chosen.iter().filter(|case| holds(case));
    let names = cases.map(|case| case.name.as_str()).collect_vec();
    (!names.is_empty()).then(|| some_of(names))
}

pub fn tasks_that_repeat_the_skill(design: &Design) -> Result<Option<String>> {
    let skill = blinding::Skill::read(&design.skill_folder)?;
    Ok(cases_where(design, |case| skill.is_repeated_by(&case.prompt)).map(|cases| {
        format!(
            "The task repeats the skill's wording or method in {cases}, which makes the arms \
             alike. Ask as a user would, without saying how."
        )
    }))
}

fn same_skill_twice(design: &Design) -> Option<String> {
    let old = design.only_baseline()?.skill.as_ref()?;
    (old.files.digest() == design.skill.files.digest()).then(|| {
        "The two versions of the skill are the same, so only chance can differ.".to_owned()
    })
}

fn skill_not_offered(plan: &Plan) -> Option<String> {
    if plan.settings.inline {
        return None;
    }
    let why = plan.agent.why_not_offered(plan.design.treatment.as_ref()?.skill.as_ref()?)?;
    Some(format!(
        "This agent will not offer the skill to its model, since {why}. Change that, or test its \
         text with --inline."
    ))
}

fn assertions_with_no_grader(plan: &Plan) -> Option<String> {
    let worded = plan.design.cases.chosen.iter().flat_map(Case::for_grader).count();
    (worded > 0 && plan.settings.grader.is_none()).then(|| {
        format!(
            "Without --grader, {} with no pattern or check will be ungraded.",
            count(worded, "assertion")
        )
    })
}

fn unused_dossiers(plan: &Plan) -> Option<String> {
    let cases = cases_where(&plan.design, |case| !case.dossier.is_empty())?;
    plan.settings
        .user
        .is_none()
        .then(|| format!("Without --user, nobody answers the agent from the dossier of {cases}."))
}

fn idle_user(plan: &Plan) -> Option<String> {
    plan.settings.user.as_ref()?;
    let cases = cases_where(&plan.design, |case| case.dossier.is_empty())?;
    Some(format!("With no dossier for --user to answer from, {cases} will have one turn."))
}

/// `--agent 'python agent.py'` looks right from here, and fails in the agent's own folder.
fn relative_path_in_command(plan: &Plan) -> Option<String> {
    let invocation = plan.sample_invocation(plan.design.variants().next()?);
    let is_input =
        |path: &Path| plan.design.cases.chosen.iter().any(|case| case.inputs.bytes(path).is_some());
    let words = shlex::split(invocation.shell_line()?)?;
    let path = words
        .iter()
        .map(Path::new)
        .find(|path| path.is_relative() && path.is_file() && !is_input(path))?;
    Some(format!(
        "The agent starts in a fresh folder, where there is no {}. Give its full path: {}",
        path.display(),
        std::path::absolute(path).ok()?.display()
    ))
}
