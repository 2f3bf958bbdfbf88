//! What a format has found, before the arms are chosen and the files are read.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::cases::CasesFile;
use super::model::PendingCase;
use super::{Case, Code, Output, Run, Trace};
use crate::base::document::{Content, Document};
use crate::base::input::{LINK, Limit, UNDECODED};
use crate::base::words::clip;
use crate::organiser::stats::mean;
use crate::organiser::study::{Arm, ByArm, CaseFacts, Cost, Grade, RunFacts, Warning};

#[derive(Default)]
pub struct Listing {
    pub parts: Vec<Part>,
    pub skills: Vec<String>,
    /// By arm, its other names: a model, a provider, its file.
    pub aliases: BTreeMap<String, Vec<String>>,
    /// Scorers that gave something other than 0 or 1, and so are no pass or fail.
    pub scales: HashSet<String>,
    pub cases_file: Option<CasesFile>,
    pub warnings: Vec<Warning>,
}

/// What a listing holds on one case: one arm's runs or, with no arm, only its task.
pub struct Part {
    pub case: CaseKey,
    pub arm: Option<String>,
    pub read: Read,
}

pub type Read = Box<dyn FnOnce(&mut Task) -> Result<Vec<Attempt>> + Send>;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum CaseKey {
    Id(String),
    /// Runs that have no id belong together if they were asked the same.
    Prompt(String),
}

/// What is known of a case so far. The first part to give a field decides it.
#[derive(Debug, Clone, Default)]
pub struct Task {
    pub source_id: Option<String>,
    pub prompt: Option<String>,
    pub context: Option<String>,
    pub expected: Option<String>,
    pub skill: Option<String>,
    pub assertions: Vec<String>,
    pub inputs: Vec<Document>,
    /// A grades file that covers both arms.
    pub shared_grades: Option<serde_json::Value>,
    pub warnings: Vec<Warning>,
}

impl Task {
    pub fn fill(&mut self, other: Self) {
        self.source_id = self.source_id.take().or(other.source_id);
        self.prompt = self.prompt.take().or(other.prompt);
        self.context = self.context.take().or(other.context);
        self.expected = self.expected.take().or(other.expected);
        self.skill = self.skill.take().or(other.skill);
        if self.assertions.is_empty() {
            self.assertions = other.assertions;
        }
        if self.inputs.is_empty() {
            self.inputs = other.inputs;
        }
        self.warnings.extend(other.warnings);
    }

    pub fn of_prompt(prompt: Option<String>) -> Self {
        Self { prompt, ..Self::default() }
    }

    /// Whether both give a prompt, and not the same one.
    pub fn contradicts(&self, other: &Self) -> bool {
        let prompts = self.prompt.as_ref().zip(other.prompt.as_ref());
        prompts.is_some_and(|(one, other)| !one.split_whitespace().eq(other.split_whitespace()))
    }
}

#[derive(Debug, Clone)]
pub struct Attempt {
    /// Without one, runs are numbered in the order found.
    pub label: Option<String>,
    pub origin: String,
    pub output: Output,
    pub grades: Vec<Grade>,
    /// By scorer. Those that only ever give 0 or 1 become grades.
    pub scores: Vec<(String, f64)>,
    pub score: Option<f64>,
    pub cost: Cost,
    pub trace: Trace,
}

impl Attempt {
    pub fn new(origin: impl Into<String>, output: Output) -> Self {
        Self {
            label: None,
            origin: origin.into(),
            output,
            grades: Vec::new(),
            scores: Vec::new(),
            score: None,
            cost: Cost::default(),
            trace: Trace::default(),
        }
    }

    fn into_run(mut self, arm: Arm, label: String, scales: &HashSet<String>) -> Run {
        let (scaled, binary): (Vec<_>, Vec<_>) =
            self.scores.into_iter().partition(|(name, _)| scales.contains(name));
        self.grades.extend(
            binary.into_iter().map(|(text, value)| Grade { text, passed: Some(value == 1.0) }),
        );
        let mut facts = RunFacts {
            arm,
            label,
            origin: self.origin,
            grades: self.grades,
            score: self.score.or(mean(scaled.into_iter().map(|(_, value)| value))),
            cost: self.cost,
        };
        if matches!(self.output, Output::Failed(_)) {
            // A harness scores an error as 0, which is no grade of an answer.
            (facts.grades, facts.score) = (Vec::new(), None);
        }
        Run { facts, output: self.output, trace: self.trace }
    }
}

impl Listing {
    /// Adds a run that has been read already.
    pub fn push(&mut self, arm: &str, id: Option<String>, task: Task, attempt: Attempt) {
        let scaled = attempt.scores.iter().filter(|(_, value)| ![0.0, 1.0].contains(value));
        self.scales.extend(scaled.map(|(name, _)| name.clone()));
        let by_prompt =
            || CaseKey::Prompt(task.prompt.as_deref().unwrap_or_default().trim().to_owned());
        self.parts.push(Part {
            case: id.map_or_else(by_prompt, CaseKey::Id),
            arm: Some(arm.to_owned()),
            read: Box::new(move |known| {
                let is_new = known.warnings.is_empty();
                if is_new && known.contradicts(&task) {
                    known.warnings.push(Code::PromptsDiffer.warn(&attempt.origin));
                }
                known.fill(task);
                Ok(vec![attempt])
            }),
        });
    }

    pub fn alias(&mut self, arm: &str, alias: impl Into<String>) {
        let (aliases, alias) = (self.aliases.entry(arm.to_owned()).or_default(), alias.into());
        if !alias.is_empty() && !aliases.contains(&alias) {
            aliases.push(alias);
        }
    }

    /// The names that one arm has and the other lacks.
    pub fn aliases_of(&self, arms: &ByArm<String>) -> Vec<String> {
        let of = |arm: Arm| self.aliases.get(&arms[arm]).map_or(&[][..], Vec::as_slice);
        let own = |arm: Arm| of(arm).iter().filter(move |name| !of(arm.other()).contains(name));
        Arm::BOTH.into_iter().flat_map(own).cloned().collect()
    }

    /// In the order found.
    pub fn arms(&self) -> Vec<String> {
        self.parts.iter().filter_map(|part| part.arm.as_ref()).unique().cloned().collect()
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        let arms = self.parts.iter_mut().filter_map(|part| part.arm.as_mut());
        arms.filter(|arm| *arm == old).for_each(|arm| new.clone_into(arm));
        for alias in self.aliases.remove(old).into_iter().flatten().chain([old.to_owned()]) {
            self.alias(new, alias);
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.skills.extend(other.skills);
        self.aliases.extend(other.aliases);
        self.scales.extend(other.scales);
        self.cases_file = self.cases_file.take().or(other.cases_file);
        self.warnings.extend(other.warnings);
    }

    pub fn into_cases(
        self,
        arms: &ByArm<String>,
        cases_file: Option<CasesFile>,
    ) -> Vec<PendingCase> {
        let mut places = HashMap::new();
        let mut cases: Vec<(CaseKey, Vec<_>)> = Vec::new();
        for Part { case, arm: name, read } in self.parts {
            let arm = Arm::BOTH.into_iter().find(|&arm| name.as_ref() == Some(&arms[arm]));
            if arm.is_some() || name.is_none() {
                let place = *places.entry(case.clone()).or_insert(cases.len());
                if place == cases.len() {
                    cases.push((case, Vec::new()));
                }
                cases[place].1.push((arm, read));
            }
        }
        cases.retain(|(_, parts)| parts.iter().any(|(arm, _)| arm.is_some()));
        let shared = Arc::new((cases_file, self.scales));
        let mut uses = HashMap::<String, usize>::new();
        let pending = cases.into_iter().map(|(key, parts)| {
            let id = match key {
                CaseKey::Id(id) => id,
                CaseKey::Prompt(prompt) if prompt.is_empty() => "case".to_owned(),
                CaseKey::Prompt(prompt) => clip(&prompt, 48),
            };
            let id = match *uses.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
                1 => id,
                uses => format!("{id} ({uses})"),
            };
            let shared = Arc::clone(&shared);
            Box::new(move || read_case(id, parts, shared.0.as_ref(), &shared.1)) as PendingCase
        });
        pending.collect()
    }
}

fn read_case(
    id: String,
    mut parts: Vec<(Option<Arm>, Read)>,
    cases_file: Option<&CasesFile>,
    scales: &HashSet<String>,
) -> Result<Case> {
    // The baseline's prompt comes before the treatment's, which may hold the treatment itself.
    parts.sort_by_key(|(arm, _)| arm.map(|arm| arm == Arm::Treatment));
    let mut task = Task::default();
    let mut attempts = ByArm::<Vec<Attempt>>::default();
    for (arm, read) in parts {
        let found = read(&mut task)?;
        if let Some(arm) = arm {
            attempts[arm].extend(found);
        }
    }
    let mut runs = Vec::new();
    for arm in Arm::BOTH {
        let mut origins = HashMap::new();
        for (number, mut attempt) in (1..).zip(std::mem::take(&mut attempts[arm])) {
            let label = attempt.label.take().unwrap_or_else(|| number.to_string());
            if let Some(first) = origins.insert(label.clone(), attempt.origin.clone()) {
                bail!(
                    "{}: case {id}, run {label} of this arm is repeated from {first}; \
                     delete one, or give each run its own number",
                    attempt.origin
                );
            }
            check_output(&attempt, &mut task.warnings)?;
            runs.push(attempt.into_run(arm, label, scales));
        }
    }
    if let Some(file) = cases_file {
        file.complete(&id, &mut task)?;
    }
    if task.prompt.is_none() {
        task.warnings.push(Code::NoTask.warn(&id));
    }
    if task.assertions.is_empty() {
        let graded = runs.iter().flat_map(|run| &run.facts.grades);
        task.assertions = graded.map(|grade| &grade.text).unique().cloned().collect();
    }
    Ok(Case {
        facts: CaseFacts {
            id,
            source_id: task.source_id,
            prompt: task.prompt.unwrap_or_default(),
            skill: task.skill,
            assertions: task.assertions,
        },
        context: task.context,
        inputs: task.inputs,
        expected: task.expected,
        runs,
        warnings: task.warnings,
    })
}

fn check_output(attempt: &Attempt, warnings: &mut Vec<Warning>) -> Result<()> {
    let Output::Files(files) = &attempt.output else {
        return Ok(());
    };
    for file in files {
        match &file.content {
            Content::Text(text) if is_cut_short(text) => {
                warnings.push(Code::ValueCutShort.warn(&attempt.origin));
            }
            Content::Binary { media_type, .. } if [LINK, UNDECODED].contains(&&**media_type) => {
                warnings
                    .push(Code::UnopenedFile.warn(format!("{}: {}", attempt.origin, file.path)));
            }
            _ if let Some(failure) = file.failure() => {
                let detail = format!("{}: {}: {failure}", attempt.origin, file.path);
                warnings.push(Code::UnconvertedFile.warn(detail));
            }
            _ => {}
        }
    }
    let size: usize = files.iter().filter_map(Document::text).map(str::len).sum();
    let delivered = files.iter().filter(|file| file.source_path().is_none()).count();
    let checked = Limit::OutputBytes.check(size).and(Limit::OutputFiles.check(delivered));
    anyhow::Context::with_context(checked, || attempt.origin.clone())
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
