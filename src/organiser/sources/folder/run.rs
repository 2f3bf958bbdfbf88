//! The folder of one run, with its outputs and the records that lie beside them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::{folders, naturally};
use crate::base::document::{Content, Document};
use crate::base::input::{Entry, Kind, Tree, cell_text, json, read_text};
use crate::organiser::sources::cases::task_of;
use crate::organiser::sources::fields::{self, first, items};
use crate::organiser::sources::listing::{Attempt, Task};
use crate::organiser::sources::{Code, Output, transcript};
use crate::organiser::study::{Cost, Grade};

const METADATA: &str = "eval_metadata.json";
const GRADING: &str = "grading.json";
const TIMING: &str = "timing.json";
const CONFIG: &str = "config.json";
const PROMPTS: [&str; 4] = ["prompt.md", "prompt.txt", "task.md", "task.txt"];

fn run_label(name: &str) -> Option<&str> {
    let label = name.strip_prefix("run")?.trim_start_matches(['-', '_']);
    label.parse::<u32>().is_ok().then_some(label)
}

fn is_outputs(entry: &Entry) -> bool {
    entry.kind == Kind::Folder && matches!(&*entry.name, "outputs" | "output")
}

pub fn is_part_of_run(name: &str) -> bool {
    matches!(name, "outputs" | "output" | "inputs") || run_label(name).is_some()
}

pub fn is_about_case(name: &str) -> bool {
    [METADATA, GRADING, "inputs"].contains(&name) || PROMPTS.contains(&name)
}

pub fn holds_run(entries: &[Entry]) -> bool {
    let is_run = |entry: &Entry| entry.kind == Kind::Folder && run_label(&entry.name).is_some();
    entries.iter().any(|it| is_outputs(it) || is_run(it) || [GRADING, TIMING].contains(&&*it.name))
}

pub struct Folder {
    tree: Arc<Tree>,
    path: PathBuf,
    origin: String,
}

impl Folder {
    pub fn new(tree: &Arc<Tree>, path: &Path, origin: String) -> Self {
        Self { tree: Arc::clone(tree), path: path.to_owned(), origin }
    }

    /// From the entries of a case's folder.
    pub fn read_task(&self, entries: &[Entry], task: &mut Task) -> Result<()> {
        self.read_prompt(entries, task)?;
        task.shared_grades = self.record(entries, GRADING, task);
        if let Some(inputs) = folders(entries).find(|entry| entry.name == "inputs") {
            task.inputs = self.tree.read(&self.tree.files(&inputs.path)?)?;
        }
        Ok(())
    }

    fn read_prompt(&self, entries: &[Entry], task: &mut Task) -> Result<()> {
        if task.prompt.is_none()
            && let Some(metadata) = self.record(entries, METADATA, task)
        {
            task.fill(task_of(&metadata));
        }
        let is_prompt =
            |entry: &&Entry| entry.kind == Kind::File && PROMPTS.contains(&&*entry.name);
        if let (None, Some(file)) = (&task.prompt, entries.iter().find(is_prompt)) {
            task.prompt = Some(read_text(&file.path)?.trim().to_owned());
        }
        Ok(())
    }

    /// The runs in an arm's folder.
    pub fn read_runs(&self, arm: &str, task: &mut Task) -> Result<Vec<Attempt>> {
        let mut entries = self.tree.list(&self.path)?;
        // An agent that was told to write to `ARM/outputs` while in `ARM` nests one more.
        let nested = entries.iter().position(|it| it.name == arm && it.kind == Kind::Folder);
        if let Some(nested) = nested.map(|place| entries.remove(place)) {
            entries = overlay(entries, self.tree.list(&nested.path)?);
        }
        let is_run =
            |entry: &mut Entry| entry.kind == Kind::Folder && run_label(&entry.name).is_some();
        let mut runs = entries.extract_if(.., is_run).collect_vec();
        if runs.is_empty() {
            return Ok(vec![self.read_run(entries, arm, task)?]);
        }
        runs.sort_by(|one, other| naturally(&one.name, &other.name));
        let read = |run: Entry| {
            // In the split layout, the first run's outputs and timing are a level up.
            let entries = overlay(self.tree.list(&run.path)?, std::mem::take(&mut entries));
            let folder = Self::new(&self.tree, &run.path, format!("{}/{}", self.origin, run.name));
            Ok(Attempt {
                label: run_label(&run.name).map(str::to_owned),
                ..folder.read_run(entries, arm, task)?
            })
        };
        runs.into_iter().map(read).collect()
    }

    pub fn read_run(&self, entries: Vec<Entry>, arm: &str, task: &mut Task) -> Result<Attempt> {
        self.read_prompt(&entries, task)?;
        let mut grading = self.record(&entries, GRADING, task);
        let mut timing = self.record(&entries, TIMING, task);
        let config = self.record(&entries, CONFIG, task).filter(is_about_run);
        let is_record = |name: &str| {
            [METADATA, GRADING, TIMING].contains(&name)
                || PROMPTS.contains(&name)
                || name == CONFIG && config.is_some()
        };
        let (outputs, rest): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_outputs);
        let rest =
            rest.into_iter().filter(|entry| !is_record(&entry.name) && entry.name != "inputs");
        let (mut files, mut logs) = match outputs.first() {
            Some(outputs) => {
                let is_log =
                    |entry: &Entry| entry.kind == Kind::File && transcript::may_be_log(&entry.name);
                let logs = rest.filter(is_log).map(|entry| self.tree.read(&[entry]));
                // A log too long to read costs only the checks that are made on it.
                (
                    self.tree.read(&self.tree.files(&outputs.path)?)?,
                    logs.flatten().flatten().collect(),
                )
            }
            None => (self.tree.read(&self.tree.flatten(rest.collect())?)?, Vec::new()),
        };
        let mut inner = |name: &str| {
            let text = files.iter().find(|file| file.path == name)?.text()?;
            self.parsed(name, json::parse(text), task)
        };
        grading = grading.or_else(|| inner(GRADING));
        timing = timing.or_else(|| inner(TIMING)).or_else(|| inner("metrics.json"));
        files.iter_mut().for_each(unquote);

        let mut attempt = Attempt::new(&self.origin, Output::Files(Vec::new()));
        let told = transcript::take_from(&mut files, &mut logs);
        attempt.output = Output::Files(files);
        if let Some(told) = told {
            task.fill(Task::of_prompt(told.prompt.clone()));
            told.complete(&mut attempt);
        }
        if let Some(config) = &config {
            task.fill(Task {
                source_id: cell_text(&config["eval_id"]),
                ..Task::of_prompt(fields::prose(&config["prompt"]))
            });
            attempt.trace.handed =
                items(&config["skill_files"]).iter().filter_map(cell_text).collect();
            attempt.trace.cut_off |= reached_limit(config);
        }
        let graded_timing = grading.as_ref().map(|grading| &grading["timing"]);
        let costs = [timing.as_ref(), config.as_ref(), graded_timing].into_iter().flatten();
        attempt.cost =
            costs.map(fields::cost).chain([attempt.cost]).fold(Cost::default(), Cost::or);
        attempt.grades = grading.as_ref().map_or_else(|| shared_grades(task, arm), fields::grades);
        if let (true, Some(grading)) = (attempt.grades.is_empty(), &grading) {
            attempt.score = fields::number(&grading["summary"]["pass_rate"]);
        }
        if task.prompt.is_none() {
            let outputs = if let Output::Files(files) = &attempt.output { &files[..] } else { &[] };
            task.prompt = logs.iter().chain(outputs).find_map(prompt_in_transcript);
        }
        attempt.trace.logs = logs;
        Ok(attempt)
    }

    /// A broken record costs its own figures, and not the import.
    fn record(&self, entries: &[Entry], name: &str, task: &mut Task) -> Option<Value> {
        let entry = entries.iter().find(|entry| entry.name == name && entry.kind == Kind::File)?;
        self.parsed(name, json::read(&entry.path), task)
    }

    fn parsed(&self, name: &str, parsed: Result<Value>, task: &mut Task) -> Option<Value> {
        let warn = |error: anyhow::Error| {
            let detail = format!("{}/{name}: {}", self.origin, error.root_cause());
            task.warnings.push(Code::BrokenSideFile.warn(detail));
        };
        parsed.map_err(warn).ok()
    }
}

/// `own`, and those of `spare` whose names it lacks.
fn overlay(mut own: Vec<Entry>, mut spare: Vec<Entry>) -> Vec<Entry> {
    spare.retain(|entry| own.iter().all(|other| other.name != entry.name));
    own.append(&mut spare);
    own
}

/// A `config.json` may as well be something that the run delivered.
fn is_about_run(config: &Value) -> bool {
    !first(config, &["prompt", "eval_id", "output_tokens", "total_tokens"]).is_null()
}

/// Limits are powers of two, and an answer of just that length has almost surely met one.
fn reached_limit(config: &Value) -> bool {
    let written = config["output_tokens"].as_u64();
    fields::is_length_stop(first(config, &["stop_reason", "finish_reason"]))
        || written.is_some_and(|written| {
            written >= 1024 && written.is_power_of_two() || config["max_tokens"] == written
        })
}

/// From a case's one grades file, which has a list or an entry for each arm.
fn shared_grades(task: &Task, arm: &str) -> Vec<Grade> {
    let Some(file) = &task.shared_grades else {
        return Vec::new();
    };
    let is_own = |run: &&Value| {
        let name =
            first(run, &["configuration", "config", "arm", "variant", "run_id", "name"]).as_str();
        name.is_some_and(|name| name == arm || name.ends_with(&format!("-{arm}")))
    };
    let own = file.get(arm).or(items(&file["runs"]).iter().find(is_own));
    own.map(fields::grades).unwrap_or_default()
}

/// Some harnesses save an answer as one JSON string, with `\n` for its line breaks.
fn unquote(file: &mut Document) {
    if let Content::Text(text) = &mut file.content
        && file.path.ends_with(".md")
        && text.starts_with('"')
        && text.contains("\\n")
        && let Ok(plain) = serde_json::from_str(text)
    {
        *text = plain;
    }
}

fn prompt_in_transcript(file: &Document) -> Option<String> {
    let text = file.text().filter(|_| file.path == "transcript.md")?;
    let (_, section) = text.split_once("## Eval Prompt")?;
    let prompt = section.split("\n##").next()?.trim();
    (!prompt.is_empty()).then(|| prompt.to_owned())
}
