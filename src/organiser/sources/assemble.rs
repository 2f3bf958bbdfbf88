//! Puts the parts of a listing together as cases.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::Value;

use super::attempt::Attempt;
use super::cases::{Catalogue, ContextFields, Probe};
use super::listing::{CaseKey, Part, PartContent};
use super::model::{Case, PendingCase, Run};
use super::scores::Scorers;
use super::task::Task;
use super::warning::{Code, unread_grades};
use super::{conversation, shared_turns, transcript};
use crate::base::document::{Content, Document};
use crate::base::input::{LINK, Limit, UNDECODED};
use crate::base::words::{clip, list};
use crate::organiser::study::{Arm, ByArm, CaseFacts, RunFacts, Warning};

/// The parts of one case: its task's, then the baseline's, then the treatment's.
/// The treatment's prompt comes last because it may hold the treatment itself.
pub struct CaseParts {
    pub id: String,
    parts: Vec<(Option<Arm>, PartContent)>,
}

/// What reading any case needs.
pub struct Assembler {
    pub catalogue: Catalogue,
    pub scorers: Scorers,
    pub context: ContextFields,
    /// The paths of the files that reviewers get with every task.
    pub attached: Vec<String>,
}

/// The cases that have a run of either arm, in the order found.
pub fn group(parts: Vec<Part>, arms: &ByArm<String>) -> Vec<CaseParts> {
    let mut indexes = HashMap::new();
    let mut cases: Vec<(CaseKey, Vec<_>)> = Vec::new();
    for Part { case, arm: name, content } in parts {
        let arm = Arm::BOTH.into_iter().find(|&arm| name.as_ref() == Some(&arms[arm]));
        let index = *indexes.entry(case.clone()).or_insert(cases.len());
        if index == cases.len() {
            cases.push((case, Vec::new()));
        }
        cases[index].1.push((arm, content));
    }
    cases.retain(|(_, parts)| parts.iter().any(|(arm, _)| arm.is_some()));
    let mut uses = HashMap::<String, usize>::new();
    let named = cases.into_iter().map(|(key, mut parts)| {
        parts.sort_by_key(|(arm, _)| arm.map(|arm| arm == Arm::Treatment));
        let title = title(key, &parts);
        let id = match *uses.entry(title.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => title,
            uses => format!("{title} ({uses})"),
        };
        CaseParts { id, parts }
    });
    named.collect()
}

fn title(key: CaseKey, parts: &[(Option<Arm>, PartContent)]) -> String {
    let asked = match key {
        CaseKey::Id(id) => return id,
        CaseKey::Asked(asked) => asked,
    };
    let shown = match parts.first() {
        Some((_, PartContent::Run(run))) => run.0.prompt.as_ref().unwrap_or(&asked),
        _ => &asked,
    };
    if shown.trim().is_empty() { "case".to_owned() } else { clip(shown, 48) }
}

impl CaseParts {
    pub fn has(&self, arm: Arm) -> bool {
        self.parts.iter().any(|(own, _)| *own == Some(arm))
    }

    /// What the results say of the task, read at little cost.
    pub fn probe(&self) -> Probe {
        let mut task = Task::default();
        for (arm, content) in &self.parts {
            if arm.is_some() && task.prompt.is_some() {
                break;
            }
            let attempts = match content {
                PartContent::Run(run) => {
                    task.fill(run.0.clone());
                    vec![run.1.clone()]
                }
                // Whatever is wrong with it is said when the case is read.
                PartContent::Unread(read) => read(&mut task).unwrap_or_default(),
            };
            add_from_runs(&mut task, &attempts.iter().collect_vec());
        }
        Probe { id: self.id.clone(), task }
    }

    pub fn into_pending(self, assembler: &Arc<Assembler>) -> PendingCase {
        let answered = |arm| {
            let parts = self.parts.iter().filter(move |(own, _)| *own == Some(arm));
            parts.filter(|(_, it)| !matches!(it, PartContent::Run(run) if run.1.output.is_failed()))
        };
        let pairs = answered(Arm::Treatment).count().min(answered(Arm::Baseline).count());
        let assembler = Arc::clone(assembler);
        PendingCase { pairs, read: Box::new(move || assembler.read(self)) }
    }
}

/// Where a case has no record of its own, its runs tell what was asked and what was checked.
fn add_from_runs(task: &mut Task, attempts: &[&Attempt]) {
    if task.prompt.is_none() {
        let opening = attempts.iter().find_map(|attempt| conversation::opening(&attempt.turns));
        task.prompt = opening.map(str::to_owned);
    }
    if task.assertions.is_empty() {
        let grades = attempts.iter().flat_map(|attempt| &attempt.grades);
        task.assertions = grades.map(|grade| &grade.text).unique().cloned().collect();
    }
}

impl Assembler {
    fn read(&self, CaseParts { id, parts }: CaseParts) -> Result<Case> {
        let (mut task, mut attempts) = read_parts(parts, &self.context)?;
        let ByArm { treatment, baseline } = &mut attempts;
        let mut in_order = baseline.iter_mut().chain(treatment).collect_vec();

        // A grader may shorten the wording, so the assertions of a cases file come before its.
        let own_assertions = task.assertions.clone();
        add_from_runs(&mut task, &in_order.iter().map(|attempt| &**attempt).collect_vec());
        let listed = self.catalogue.matches(&id, &task);
        task.assertions = own_assertions;
        for case in listed {
            case.complete(&mut task)?;
        }
        let system_prompt = shared_turns::split(&mut task, &mut in_order);

        let mut runs = Vec::new();
        for arm in Arm::BOTH {
            let attempts = std::mem::take(&mut attempts[arm]);
            runs.extend(self.runs_of(&id, arm, attempts, &mut task.warnings)?);
        }
        if task.assertions.is_empty() {
            let graded = runs.iter().flat_map(|run| &run.facts.grades);
            task.assertions = graded.map(|grade| &grade.text).unique().cloned().collect();
        }
        if task.prompt.is_none() {
            task.warnings.push(Code::NoTask.warn(&id));
        }
        if let Some(origin) = &task.run_with_other_prompt {
            task.warnings.push(Code::PromptsDiffer.warn(origin));
        }
        for name in task.missing_inputs.iter().filter(|name| !self.is_attached(name)) {
            task.warnings.push(Code::MissingInput.warn(format!("{id}: {name}")));
        }
        let context = system_prompt.into_iter().chain(self.context.shown(&task.fields));
        Ok(Case {
            context: context.reduce(|all, next| format!("{all}\n\n{next}")),
            facts: CaseFacts {
                id,
                source_id: task.source_id,
                prompt: task.prompt.unwrap_or_default(),
                skill: task.skill,
                assertions: task.assertions,
            },
            inputs: task.inputs,
            expected: task.expected,
            prompts_differ: task.run_with_other_prompt.is_some(),
            runs,
            warnings: task.warnings,
        })
    }

    fn is_attached(&self, input: &str) -> bool {
        let name = input.trim_end_matches('/').rsplit(['/', '\\']).next();
        self.attached.iter().any(|path| path.split('/').any(|part| Some(part) == name))
    }

    fn runs_of(
        &self,
        case: &str,
        arm: Arm,
        attempts: Vec<Attempt>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Run>> {
        let (mut runs, mut origins) = (Vec::new(), HashMap::new());
        for (number, mut attempt) in (1..).zip(attempts) {
            let label = attempt.label.take().unwrap_or_else(|| number.to_string());
            if let Some(first) = origins.insert(label.clone(), attempt.origin.clone()) {
                bail!(
                    "{}: case {case}, run {label} of this arm is repeated from {first}; \
                     delete one, or give each run its own number",
                    attempt.origin
                );
            }
            check_output(&attempt, warnings).with_context(|| attempt.origin.clone())?;
            let (grades, score) = self.scorers.grade(&attempt);
            let Attempt { origin, output, cost, mut trace, .. } = attempt;
            for log in &mut trace.logs {
                if let Content::Text(text) = &mut log.content {
                    *text = transcript::without_tool_definitions(std::mem::take(text));
                }
            }
            let facts = RunFacts { arm, label, origin, grades, score, cost };
            runs.push(Run { facts, output, trace });
        }
        Ok(runs)
    }
}

fn read_parts(
    parts: Vec<(Option<Arm>, PartContent)>,
    context: &ContextFields,
) -> Result<(Task, ByArm<Vec<Attempt>>)> {
    let (mut task, mut attempts) = (Task::default(), ByArm::<Vec<Attempt>>::default());
    let mut fields_of_runs = Vec::new();
    for (arm, content) in parts {
        let found = match content {
            PartContent::Unread(read) => read(&mut task)?,
            PartContent::Run(run) => {
                let (mut own_task, attempt) = *run;
                if task.contradicts(&own_task) {
                    task.run_with_other_prompt.get_or_insert_with(|| attempt.origin.clone());
                }
                let fields = std::mem::take(&mut own_task.fields).into_iter();
                fields_of_runs.extend(fields.map(|(name, value)| (name, (arm, value))));
                task.fill(own_task);
                vec![attempt]
            }
        };
        if let Some(arm) = arm {
            attempts[arm].extend(found);
        }
    }
    for (name, _) in &task.grades_files {
        if !task.grades_files_used.contains(name) {
            task.warnings.push(unread_grades(name));
        }
    }
    add_shared_fields(&mut task, fields_of_runs, context);
    Ok((task, attempts))
}

/// A field that differs between runs, or that only the treatment has, is no part of the task.
fn add_shared_fields(
    task: &mut Task,
    of_runs: Vec<(String, (Option<Arm>, Value))>,
    context: &ContextFields,
) {
    let names = of_runs.iter().map(|(name, _)| name.clone()).unique().collect_vec();
    let by_name = of_runs.into_iter().into_group_map();
    let mut fields = Vec::new();
    for name in names {
        let values = &by_name[&name];
        let baseline_has_it = values.iter().any(|(arm, _)| *arm == Some(Arm::Baseline));
        match values.iter().map(|(_, value)| value).all_equal_value() {
            Ok(value) if baseline_has_it => fields.push((name, value.clone())),
            _ if context.shows(&name) => {
                let detail = format!("the field {name} of a case whose runs do not share it");
                task.warnings.push(Code::IgnoredField.warn(detail));
            }
            _ => {}
        }
    }
    task.fill(Task { fields, ..Task::default() });
}

fn check_output(attempt: &Attempt, warnings: &mut Vec<Warning>) -> Result<()> {
    if !attempt.ignored_fields.is_empty() {
        let fields = list(&attempt.ignored_fields);
        warnings.push(Code::IgnoredField.warn(format!("{fields}, returned beside the answer")));
    }
    if attempt.output.answer().is_some_and(transcript::chat::is_printed_by_python) {
        warnings.push(Code::PrintedMessages.warn(&attempt.origin));
    }
    let files = attempt.output.files();
    for file in files {
        match &file.content {
            Content::Text(text) if is_cut_short(text) => {
                warnings.push(Code::ValueCutShort.warn(&attempt.origin));
            }
            Content::Binary { media_type, .. } if [LINK, UNDECODED].contains(&&**media_type) => {
                let detail = format!("{}: {}", attempt.origin, file.path);
                warnings.push(Code::UnopenedFile.warn(detail));
            }
            _ if let Some(failure) = file.failure() => {
                let detail = format!("{}: {}: {failure}", attempt.origin, file.path);
                warnings.push(Code::UnconvertedFile.warn(detail));
            }
            _ => {}
        }
    }
    let size: usize = files.iter().filter_map(Document::text).map(str::len).sum();
    Limit::OutputBytes.check(size)?;
    Limit::OutputFiles.check(files.iter().filter(|file| file.source_path().is_none()).count())
}

/// Exporters cut at a round length and add dots or a word; a spreadsheet cell just ends.
fn is_cut_short(text: &str) -> bool {
    const SPREADSHEET_CELL: usize = 32_767;
    let length = |text: &str| text.encode_utf16().count();
    let dotted = text.strip_suffix("...").or(text.strip_suffix('…'));
    let is_round =
        |length: usize| length >= 250 && (length.is_multiple_of(250) || length.is_power_of_two());
    dotted.is_some_and(|kept| is_round(length(kept)) || is_round(length(text)))
        || ["[truncated]", "(truncated)", "<truncated>"].iter().any(|end| text.ends_with(end))
        || text.len() >= SPREADSHEET_CELL && length(text) == SPREADSHEET_CELL
}
