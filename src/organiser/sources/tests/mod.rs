//! Whole sources, read as `new` reads them. The tools' own files are in `tests/sources`.

mod agents;
mod cases_files;
mod conversations;
mod damage;
mod platforms;
mod promptfoo;
mod public_data;
mod tables;
mod workspaces;

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{About, Case, Output, Request, Run, read};
use crate::organiser::study::Arm::{self, Baseline, Treatment};
use crate::organiser::study::Warning;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| write(&folder, name, text));
    folder
}

fn write(folder: &TempDir, name: &str, contents: impl AsRef<[u8]>) {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sources")
}

fn sample_json(name: &str) -> Value {
    crate::base::input::json::read(&samples().join(name)).unwrap()
}

fn request(root: impl AsRef<Path>, paths: &[&str]) -> Request {
    let paths = paths.iter().map(|path| root.as_ref().join(path)).collect();
    Request { paths, typed: vec!["new".to_owned()], ..Request::default() }
}

fn with_columns(request: Request, columns: &[&str]) -> Request {
    Request { columns: columns.iter().map(|column| column.parse().unwrap()).collect(), ..request }
}

fn with_baseline(request: Request, name: &str) -> Request {
    Request { baseline: Some(name.to_owned()), ..request }
}

fn refusal(request: &Request) -> String {
    format!("{:#}", Study::try_read(request).unwrap_err())
}

/// A source with every case read.
#[derive(Debug)]
struct Study {
    about: About,
    cases: Vec<Case>,
    warnings: Vec<Warning>,
}

impl Study {
    fn try_read(request: &Request) -> anyhow::Result<Self> {
        let source = read(request)?;
        let cases: Vec<Case> = source.cases.into_iter().map(|case| case.read()).try_collect()?;
        let of_cases = cases.iter().flat_map(|case| case.warnings.clone());
        let warnings = source.warnings.into_iter().chain(of_cases).collect();
        Ok(Self { about: source.about, cases, warnings })
    }

    #[track_caller]
    fn read(request: &Request) -> Self {
        Self::try_read(request).unwrap()
    }

    #[track_caller]
    fn at(root: impl AsRef<Path>, paths: &[&str]) -> Self {
        Self::read(&request(&root, paths))
    }

    #[track_caller]
    fn sample(paths: &[&str]) -> Self {
        Self::at(samples(), paths)
    }

    /// From a file of JSON Lines.
    #[track_caller]
    fn of_rows(rows: &[Value]) -> Self {
        Self::at(folder(&[("runs.jsonl", &rows.iter().join("\n"))]), &["runs.jsonl"])
    }

    #[track_caller]
    fn case(&self, id: &str) -> &Case {
        let ids = self.cases.iter().map(|case| &case.facts.id).collect_vec();
        &self.cases[ids.iter().position(|it| *it == id).unwrap_or_else(|| panic!("{ids:?}"))]
    }

    fn prompts(&self) -> Vec<&str> {
        self.cases.iter().map(|case| case.facts.prompt.as_str()).collect()
    }

    /// A line a run: its arm, answer, passes and tokens.
    fn lines(&self) -> Vec<String> {
        let line = |run: &Run| {
            let (rate, tokens) = (run.facts.pass_rate(), run.facts.cost.tokens);
            format!("{} {:?} {rate:?} {tokens:?}", run.facts.arm, run.text())
        };
        self.cases.iter().flat_map(|case| &case.runs).map(line).collect()
    }

    /// The messages that have this code, or nothing.
    fn warning(&self, code: &str) -> String {
        self.warnings.iter().filter(|it| it.code == code).map(|it| &it.message).unique().join("\n")
    }
}

impl Case {
    #[track_caller]
    fn run(&self, arm: Arm) -> &Run {
        self.runs.iter().find(|run| run.facts.arm == arm).unwrap()
    }

    /// The treatment's output and the baseline's.
    #[track_caller]
    fn texts(&self) -> [String; 2] {
        [Treatment, Baseline].map(|arm| self.run(arm).text())
    }
}

impl Run {
    fn text(&self) -> String {
        match &self.output {
            Output::Files(files) => files.iter().map(|file| file.readable()).join("+"),
            Output::Failed(_) => "failed".to_owned(),
        }
    }

    fn paths(&self) -> Vec<&str> {
        self.output.files().iter().map(|file| file.path.as_str()).collect()
    }

    fn grades(&self) -> Vec<(&str, Option<bool>)> {
        self.facts.grades.iter().map(|grade| (grade.text.as_str(), grade.passed)).collect()
    }

    /// Tokens, seconds and dollars, with a dash for what is missing.
    fn cost(&self) -> String {
        let cost = self.facts.cost;
        let rounded = |figure: f64| ((figure * 1e6).round() / 1e6).to_string();
        let figures = [cost.tokens.map(|tokens| tokens as f64), cost.seconds, cost.usd];
        figures.map(|figure| figure.map_or("-".to_owned(), rounded)).join(" ")
    }
}
