//! What a plan will do, said before it is done. In full, this is `--dry-run`.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::cases::Case;
use super::design::Variant;
use super::lint::lint;
use super::plan::{Plan, Run};
use super::summary::{Runs, Summary};
use super::wording::path_to_type;
use crate::base::words::{count, list};
use crate::terminal::console::wrapped;

pub struct Preview<'a> {
    plan: &'a Plan,
    runs: Vec<Run<'a>>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct ListedCheck<'a> {
    case: &'a str,
    text: &'a str,
    command: &'a str,
    files: Vec<String>,
}

impl<'a> Preview<'a> {
    pub fn new(plan: &'a Plan) -> Result<Self> {
        Ok(Self { plan, runs: plan.runs()?, warnings: lint(plan)? })
    }

    /// As [`Self::new`], with a warning in place of the error that a real run would end in.
    pub fn of_dry_run(plan: &'a Plan) -> Result<Self> {
        let mut preview = Self::new(plan)?;
        preview.warnings.extend(plan.check_agent().err().map(|error| error.to_string()));
        Ok(preview)
    }

    /// How many runs there are and where they go, and what confines the agent.
    pub fn opening(&self) -> String {
        let design = &self.plan.design;
        let done = Runs(self.runs.iter().collect()).counts().done;
        let resumed = match done {
            0 => String::new(),
            _ => format!(" Done already: {done}. To go: {}.", self.runs.len() - done),
        };
        let size = format!(
            "{}: {} × {} × {}, into {}.{resumed}",
            count(self.runs.len(), "run"),
            count(design.cases.chosen.len(), "case"),
            count(design.variants().count(), "arm"),
            count(self.plan.settings.runs as usize, "run"),
            path_to_type(&self.plan.iteration.folder)
        );
        format!("{}\n{}", wrapped("", size), wrapped("", self.plan.agent.confinement()))
    }

    pub fn text(&self) -> String {
        let design = &self.plan.design;
        let mut parts = vec![self.opening()];
        let cases = design.cases.chosen.iter().map(describe_case);
        parts.push(format!("Cases\n{}", cases.format("\n")));
        let arms = design.variants().map(|variant| self.describe_arm(variant));
        parts.push(format!(
            "Commands, each with the prompt on standard input\n{}",
            arms.format("\n")
        ));
        let checks = self.checks().map(|ListedCheck { case, text, command, files }| {
            let added =
                if files.is_empty() { String::new() } else { format!(", with {}", list(files)) };
            format!("  {case}: {text}{added}\n    {command}")
        });
        let checks = checks.collect_vec();
        if !checks.is_empty() {
            parts.push(format!("Checks, which run unconfined\n{}", checks.join("\n")));
        }
        let settings = &self.plan.settings;
        if let Some(grader) = &settings.grader {
            let calls: usize = self.runs.iter().map(|run| run.case.for_grader().count()).sum();
            parts.push(format!("Grader, for {}\n  {grader}", count(calls, "grade")));
        }
        if let Some(user) = &settings.user {
            let turns = count(user.max_turns as usize, "turn");
            parts.push(format!("Simulated user, for up to {turns} a run\n  {}", user.command));
        }
        parts.push("Nothing was run or written.".to_owned());
        parts.join("\n\n")
    }

    /// The summary of the iteration as it stands, with the commands and the checks.
    pub fn json(&self) -> Result<Value> {
        let mut summary = Summary::new(self.plan, &self.runs, self.plan.iteration.spent()?);
        summary.warnings = self.warnings.clone();
        let commands = self
            .plan
            .design
            .variants()
            .map(|variant| (&variant.name, self.plan.sample_invocation(variant).to_string()));
        let mut json = serde_json::to_value(summary)?;
        json["commands"] = serde_json::to_value(BTreeMap::from_iter(commands))?;
        json["checks"] = serde_json::to_value(self.checks().collect_vec())?;
        Ok(json)
    }

    fn checks(&self) -> impl Iterator<Item = ListedCheck<'a>> {
        self.plan.design.cases.chosen.iter().flat_map(|case| {
            case.checks().map(|(text, check)| ListedCheck {
                case: &case.name,
                text,
                command: check.script.command(),
                files: check.hidden.paths().map(|path| path.display().to_string()).collect(),
            })
        })
    }

    fn describe_arm(&self, variant: &Variant) -> String {
        let mut holds = match &variant.skill {
            Some(skill) => {
                format!("a copy of the skill, {}", count(skill.files.paths().len(), "file"))
            }
            None => "no skill".to_owned(),
        };
        if let Some(section) = &variant.left_out {
            holds += &format!(", less {:?} ({})", section.heading, count(section.words, "word"));
        }
        if self.plan.settings.inline && variant.skill.is_some() {
            holds += ", and its text before the prompt";
        }
        format!("  {}: {holds}\n    {}", variant.name, self.plan.sample_invocation(variant))
    }
}

fn describe_case(case: &Case) -> String {
    let (checks, worded) = (case.checks().count(), case.for_grader().count());
    let parts = [
        (case.inputs.paths().len(), "input file"),
        (case.assertions.len() - checks - worded, "pattern"),
        (checks, "check"),
        (worded, "other assertion"),
        (case.dossier.len(), "dossier topic"),
    ];
    let parts = parts.into_iter().filter(|(number, _)| *number > 0);
    let parts = parts.map(|(number, noun)| count(number, noun)).collect_vec();
    let holds = if parts.is_empty() { "a prompt alone".to_owned() } else { list(parts) };
    format!("  {}: {holds}", case.name)
}
