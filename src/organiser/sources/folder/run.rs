//! The folder of one run, with its outputs and the records that lie beside them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::entries::{folders, naturally};
use super::records::{self, CONFIG, ERROR, GRADING, METADATA, PROMPTS, TIMING};
use crate::base::document::{Content, Document};
use crate::base::file_kind::FileKind;
use crate::base::input::{Entry, Kind, Tree, cell_text, json, read_text};
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::cases::task_of;
use crate::organiser::sources::fields::{self, items};
use crate::organiser::sources::listing::Part;
use crate::organiser::sources::model::Output;
use crate::organiser::sources::task::Task;
use crate::organiser::sources::warning::{Code, unread_grades};
use crate::organiser::study::Cost;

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

    /// The folder of a case, from its entries.
    pub fn into_task(self, case: &str, mut entries: Vec<Entry>) -> Part {
        entries.retain(|entry| entry.kind == Kind::File || entry.name == "inputs");
        let read = move |task: &mut Task| self.read_task(&entries, task).map(|()| Vec::new());
        Part::unread(case, None, Box::new(read))
    }

    /// The folder of one arm in one case.
    pub fn into_runs(self, case: &str, arm: &str) -> Part {
        let name = arm.to_owned();
        Part::unread(case, Some(arm), Box::new(move |task| self.read_runs(&name, task)))
    }

    /// Some of the folder's entries, which are one run.
    pub fn into_run(self, case: &str, arm: &str, entries: Vec<Entry>) -> Part {
        let name = arm.to_owned();
        let read = move |task: &mut Task| Ok(vec![self.read_run(entries.clone(), &name, task)?]);
        Part::unread(case, Some(arm), Box::new(read))
    }

    fn read_task(&self, entries: &[Entry], task: &mut Task) -> Result<()> {
        self.read_prompt(entries, task)?;
        for entry in entries.iter().filter(|entry| records::is_grades_file(&entry.name)) {
            let file = self.parsed(&entry.name, json::read(&entry.path), task);
            task.grades_files.extend(file.map(|file| (entry.name.clone(), file)));
        }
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
        if task.prompt.is_none()
            && let Some(file) = entries.iter().find(is_prompt)
        {
            task.prompt = Some(read_text(&file.path)?.trim().to_owned());
        }
        Ok(())
    }

    /// The runs in an arm's folder.
    fn read_runs(&self, arm: &str, task: &mut Task) -> Result<Vec<Attempt>> {
        let mut entries = self.tree.list(&self.path)?;
        // An agent that was told to write to `ARM/outputs` while in `ARM` nests one more.
        let nested = entries.iter().position(|it| it.name == arm && it.kind == Kind::Folder);
        if let Some(nested) = nested.map(|index| entries.remove(index)) {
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

    fn read_run(&self, entries: Vec<Entry>, arm: &str, task: &mut Task) -> Result<Attempt> {
        self.read_prompt(&entries, task)?;
        let mut grading = self.record(&entries, GRADING, task);
        let mut timing = self.record(&entries, TIMING, task);
        let config = self.record(&entries, CONFIG, task).filter(records::is_about_run);
        let error = self.error(&entries)?;
        let is_record = |name: &str| {
            [METADATA, GRADING, TIMING, "inputs"].contains(&name)
                || PROMPTS.contains(&name)
                || name == CONFIG && config.is_some()
        };
        let entries = entries.into_iter().filter(|entry| !is_record(&entry.name)).collect_vec();
        let (mut files, mut logs) = match entries.iter().find(|entry| is_outputs(entry)) {
            Some(outputs) => {
                for entry in entries.iter().filter(|entry| records::is_grades_file(&entry.name)) {
                    if grading.is_none() {
                        grading = self.record(&entries, &entry.name, task);
                    } else {
                        task.warnings.push(unread_grades(&entry.name));
                    }
                }
                (self.tree.read(&self.tree.files(&outputs.path)?)?, self.logs(&entries))
            }
            None => (self.tree.read(&self.tree.flatten(entries)?)?, Vec::new()),
        };
        let mut among_files = |name: &str| {
            let text = files.iter().find(|file| file.path == name)?.text()?;
            self.parsed(name, json::parse(text), task)
        };
        grading = grading.or_else(|| among_files(GRADING));
        timing = timing.or_else(|| among_files(TIMING)).or_else(|| among_files("metrics.json"));
        files.iter_mut().for_each(unquote);

        let transcript = records::take_transcript(&mut files, &mut logs);
        if task.prompt.is_none() {
            task.prompt = logs.iter().chain(&files).find_map(records::prompt_in_transcript);
        }
        let mut attempt = Attempt::new(&self.origin, Output::Files(files));
        attempt.trace.logs = logs;
        transcript.into_iter().for_each(|transcript| attempt.add_transcript(transcript));
        if let Some(config) = &config {
            task.fill(Task {
                source_id: cell_text(&config["eval_id"]),
                ..Task::of_prompt(fields::prose(&config["prompt"]))
            });
            attempt.trace.handed =
                items(&config["skill_files"]).iter().filter_map(cell_text).collect();
            attempt.trace.cut_off |= records::reached_limit(config);
        }
        let graded_timing = grading.as_ref().map(|grading| &grading["timing"]);
        let costs = [timing.as_ref(), config.as_ref(), graded_timing].into_iter().flatten();
        attempt.cost =
            costs.map(fields::cost).chain([attempt.cost]).fold(Cost::default(), Cost::or);
        records::add_grades(&mut attempt, grading.as_ref(), arm, task);
        Ok(attempt.or_failed(error))
    }

    /// Why the run failed, where the harness left a note of it beside the outputs.
    fn error(&self, entries: &[Entry]) -> Result<Option<String>> {
        let note = entries.iter().find(|entry| entry.name == ERROR && entry.kind == Kind::File);
        match note {
            Some(note) if entries.iter().any(is_outputs) => {
                Ok(cell_text(&read_text(&note.path)?.into()))
            }
            _ => Ok(None),
        }
    }

    /// A log too long to read costs only the checks that are made on it.
    fn logs(&self, entries: &[Entry]) -> Vec<Document> {
        let logs =
            entries.iter().filter(|it| it.kind == Kind::File && records::may_be_log(&it.name));
        logs.flat_map(|entry| self.tree.read(std::slice::from_ref(entry))).flatten().collect()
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

/// Some harnesses save an answer as one JSON string, with `\n` for its line breaks.
fn unquote(file: &mut Document) {
    if let Content::Text(text) = &mut file.content
        && FileKind::of(&file.path) == FileKind::Markdown
        && text.starts_with('"')
        && text.contains("\\n")
        && let Ok(plain) = serde_json::from_str(text)
    {
        *text = plain;
    }
}
