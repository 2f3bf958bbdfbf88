//! The cases as Harbor tasks, to be run in containers or on a cluster.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::cases::{Case, Decider};
use super::design::{Design, WITH_SKILL, WITHOUT_SKILL};
use super::files::{self, Files};
use super::iteration::{is_unused, pretty};
use super::plan::Settings;
use super::wording::{path_to_type, some_of};
use super::{agent, lint};
use crate::base::words::{count, shell_word};

const VERIFIER: &str = include_str!("grade.py");
const TEST_SCRIPT: &str = "#!/bin/sh\nexec python3 /tests/grade.py /app /tests /logs\n";
const DOCKERFILE: &str = "FROM python:3.12-slim\nWORKDIR /app\n";

pub struct Export {
    /// What was written, and the commands to type.
    pub text: String,
    pub warnings: Vec<String>,
}

pub fn export(design: &Design, settings: &Settings, folder: &Path) -> Result<Export> {
    let (agent, model) = agent_and_model(&settings.agent)?;
    let folder = std::path::absolute(folder)?;
    ensure!(
        is_unused(&folder),
        "{} is not empty. Remove it, or give --harbor a new folder",
        folder.display()
    );
    let cases = &design.cases.chosen;
    for case in cases {
        write_task(case, settings, &folder.join(&case.name))?;
    }
    // Harbor copies all of a skill's folder to the agent, so it gets one without the evals.
    let skill = folder.join("skills").join(&design.skill.name);
    design.skill.files.write_to(&skill)?;

    let jobs = folder.join("jobs");
    let job = |name: &str| {
        format!(
            "harbor run --path {} --agent {agent} --model {} --n-attempts {} --artifact /app \
             --jobs-dir {} --job-name {name}",
            path_to_type(&folder),
            shell_word(&model),
            settings.runs,
            path_to_type(&jobs)
        )
    };
    let text = format!(
        "Wrote {} in {}. Run one job for each arm:\n  {} --skill {}\n  {}\n\
         Then review them blind:\n  blindpair new {} {} --skill {} --cases {}",
        count(cases.len(), "Harbor task"),
        path_to_type(&folder),
        job(WITH_SKILL),
        // A bare relative path could be taken for a repository's name.
        shell_word(skill.display()),
        job(WITHOUT_SKILL),
        path_to_type(&jobs.join(WITH_SKILL)),
        path_to_type(&jobs.join(WITHOUT_SKILL)),
        path_to_type(&design.skill_folder),
        path_to_type(&design.cases.file)
    );
    let lost = |what: &str, has_it: fn(&Case) -> bool| {
        let names = cases.iter().filter(|case| has_it(case)).map(|case| &*case.name).collect_vec();
        (!names.is_empty()).then(|| format!("{what} of {}.", some_of(names)))
    };
    let warnings = [
        lint::tasks_that_repeat_the_skill(design)?,
        lost("The tasks cannot grade the assertions with no pattern or check", |case| {
            case.for_grader().next().is_some()
        }),
        lost("The tasks leave out the dossier", |case| !case.dossier.is_empty()),
    ];
    Ok(Export { text, warnings: warnings.into_iter().flatten().collect() })
}

fn agent_and_model(flag: &str) -> Result<(&'static str, String)> {
    let named = if flag.is_empty() { None } else { agent::from_flag(flag)?.in_harbor() };
    Ok(named.unwrap_or(("claude-code", "MODEL".to_owned())))
}

fn write_task(case: &Case, settings: &Settings, task: &Path) -> Result<()> {
    files::write(&task.join("instruction.md"), format!("{}\n", case.prompt.trim_end()))?;
    let seconds = settings.timeout.as_secs();
    let all_checks = seconds.saturating_mul(case.checks().count() as u64 + 1);
    let config = format!(
        "schema_version = \"1.4\"\n\n[agent]\ntimeout_sec = {seconds}.0\n\n\
         [verifier]\ntimeout_sec = {all_checks}.0\n"
    );
    files::write(&task.join("task.toml"), config)?;

    let copy = if case.inputs.paths().len() > 0 { "COPY inputs/ ./\n" } else { "" };
    files::write(&task.join("environment/Dockerfile"), format!("{DOCKERFILE}{copy}"))?;
    case.inputs.write_to(&task.join("environment/inputs"))?;

    // Harbor copies this folder in only after the agent has ended.
    let tests = task.join("tests");
    files::write(&tests.join("test.sh"), TEST_SCRIPT)?;
    files::make_executable(&tests.join("test.sh"))?;
    files::write(&tests.join("grade.py"), VERIFIER)?;
    let mut assertions = Vec::new();
    for (index, assertion) in case.assertions.iter().enumerate() {
        let text = &assertion.text;
        assertions.push(match &assertion.decider {
            Decider::Pattern(pattern) => {
                json!({"text": text, "pattern": pattern, "paths": pattern.files_as_regex()})
            }
            Decider::Check(check) => {
                let hidden = format!("hidden-{index}");
                check.hidden.write_to(&tests.join(&hidden))?;
                json!({"text": text, "command": check.script.command(), "hidden": hidden})
            }
            Decider::Grader => json!({"text": text}),
        });
    }
    let spec =
        json!({"assertions": assertions, "inputs": digests(&case.inputs), "timeout": seconds});
    files::write(&tests.join("grade.json"), pretty(&spec)?)
}

/// By these the verifier tells an untouched input from the agent's work.
fn digests(inputs: &Files) -> Map<String, Value> {
    let digest = |path: &Path| {
        let name = path.iter().map(|part| part.display()).join("/");
        (name, hex::encode(Sha256::digest(inputs.bytes(path).unwrap_or_default())).into())
    };
    inputs.paths().map(digest).collect()
}
