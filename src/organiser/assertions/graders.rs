//! Deciding an assertion on many runs: by its pattern, its script, or a model.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::stored_runs::StoredRun;
use crate::base::disk;
use crate::base::document::{Content, Document};
use crate::base::interrupt::Interrupt;
use crate::base::progress::{Progress, Unwatched};
use crate::base::words::list;
use crate::organiser::grading::{Assertion, Deadline, FileFilter, Pattern, Rule, Ruling, Script};
use crate::organiser::judge::{self, Question, Runner};
use crate::organiser::key::Key;
use crate::organiser::results::Results;

/// What the user allows to decide assertions, beside their patterns.
pub struct Graders<'a> {
    pub model: Option<Runner>,
    /// Without these no script is run.
    pub scripts: Option<ScriptLimits>,
    pub progress: &'a dyn Progress,
}

#[derive(Debug, Clone, Copy)]
pub struct ScriptLimits {
    pub jobs: u8,
    pub time: Duration,
}

/// A run as a grader sees it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub task: &'a str,
    /// The task's input files. Only a script is given them.
    pub inputs: &'a [Document],
    pub files: &'a [Document],
}

impl Graders<'_> {
    /// Runs no command at all.
    pub fn patterns_only() -> Self {
        Self { model: None, scripts: None, progress: &Unwatched }
    }

    pub fn can_decide(&self, rule: &Rule) -> bool {
        match rule {
            Rule::Pattern(_) => true,
            Rule::Script(_) => self.scripts.is_some(),
            Rule::Grader(_) => self.model.is_some(),
        }
    }

    /// A ruling for each run, in order. `key` keeps a model's replies.
    pub fn decide(
        &self,
        key: &Key,
        assertion: &Assertion,
        runs: &[Subject],
    ) -> Result<Vec<Ruling>> {
        match &assertion.rule {
            Rule::Pattern(pattern) => Ok(search(pattern, runs)),
            Rule::Script(script) => self.run_script(script, runs),
            Rule::Grader(files) => self.ask_model(key, &assertion.wording, files, runs),
        }
    }

    pub fn decide_stored(
        &self,
        results: &Results,
        assertion: &Assertion,
        runs: &[&StoredRun],
    ) -> Result<Vec<Ruling>> {
        let case_of = |run: &StoredRun| results.index.run(run.number).case();
        let inputs_of = |run: &&StoredRun| match assertion.rule {
            Rule::Script(_) => results.original_inputs(case_of(run)),
            Rule::Pattern(_) | Rule::Grader(_) => Ok(Vec::new()),
        };
        let inputs: Vec<_> = runs.iter().map(inputs_of).try_collect()?;
        let subjects = runs.iter().zip(&inputs).map(|(run, inputs)| Subject {
            task: &case_of(run).record().facts.prompt,
            inputs,
            files: &run.files,
        });
        self.decide(&results.key, assertion, &subjects.collect_vec())
    }

    fn ask_model(
        &self,
        key: &Key,
        assertion: &str,
        filter: &FileFilter,
        runs: &[Subject],
    ) -> Result<Vec<Ruling>> {
        let runner = self.model.as_ref().context("wording alone needs --command")?;
        let files_read = |run: &Subject| {
            let read = |file: &&Document| filter.includes(file.source_path().unwrap_or(&file.path));
            run.files.iter().filter(read).cloned().collect_vec()
        };
        let files = runs.iter().map(files_read).collect_vec();
        let questions = runs.iter().zip(&files).map(|(run, files)| Question {
            assertion,
            task: run.task,
            files,
        });
        let grades = judge::grade(key, runner, &questions.collect_vec(), self.progress)?;
        let ruling = |grade| match grade {
            Some(passed) => Ruling::plain(passed),
            None => Ruling::undecided("The grader's reply could not be read"),
        };
        Ok(grades.into_iter().map(ruling).collect())
    }

    fn run_script(&self, script: &Script, runs: &[Subject]) -> Result<Vec<Ruling>> {
        let limits = self.scripts.context("a script needs --run-scripts")?;
        let interrupt = Interrupt::catch()?;
        let decide = |run: &Subject| {
            let folder = tempfile::tempdir().context("cannot make a folder for the script")?;
            let lacking = copy_into(folder.path(), run);
            let ruling = script.run_in(folder.path(), limits.time, || interrupt.is_raised());
            ensure!(!interrupt.is_raised(), "interrupted");
            self.progress.step();
            if ruling.passed == Some(false) && !lacking.is_empty() {
                let lacking = list(lacking);
                return Ok(Ruling::undecided(format!("It failed, but had no copy of {lacking}")));
            }
            Ok(ruling)
        };
        self.progress.begin(runs.len());
        let threads = rayon::ThreadPoolBuilder::new().num_threads(limits.jobs.into()).build()?;
        threads.install(|| runs.par_iter().with_max_len(1).map(decide).collect())
    }
}

fn search(pattern: &Pattern, runs: &[Subject]) -> Vec<Ruling> {
    let deadline = Deadline::from_now();
    let decide = |run: &Subject| match pattern.passes_by(run.files, &deadline) {
        Ok(passed) => Ruling::plain(passed),
        Err(error) => Ruling::undecided(error),
    };
    runs.par_iter().map(decide).collect()
}

/// Writes the task's inputs, and the run's files over them. Returns the paths of those that it
/// could not write, such as a binary file, of which a session keeps only the name.
fn copy_into<'a>(folder: &Path, run: &Subject<'a>) -> Vec<&'a str> {
    let write = |file: &Document| {
        let bytes = match &file.content {
            Content::Text(text) => text.as_bytes(),
            Content::Converted(converted) => converted.copy.as_deref()?,
            Content::Binary { .. } => return None,
        };
        let path = folder.join(disk::contained(&file.path));
        fs::create_dir_all(disk::folder_of(&path)).and_then(|()| fs::write(&path, bytes)).ok()
    };
    let mut lacking = Vec::new();
    for file in run.inputs.iter().chain(run.files).filter(|file| file.source_path().is_none()) {
        if write(file).is_none() {
            lacking.push(file.path.as_str());
        }
    }
    lacking
}
