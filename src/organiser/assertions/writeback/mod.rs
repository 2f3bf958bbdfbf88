//! Assertions written back into the eval cases: planned, shown, and only then made.

mod edit;
mod evals_json;
mod javascript;
mod json_lines;
mod matching;
mod plugin_eval;
mod promptfoo;
#[cfg(test)]
mod tests;
mod yaml;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use edit::Edit;
use itertools::Itertools;
use matching::{Listed, Matcher};

use super::case_map::{self, Mapping};
use crate::organiser::grading::{Assertion, AssertionId, Saved};
use crate::organiser::results::Results;
use crate::organiser::study::{CaseFacts, CaseNumber};

/// A kind of file that lists eval cases.
trait Target {
    fn cases(&self) -> Vec<Listed>;

    /// Whether it holds one case of many, so that the others are rightly missing.
    fn is_one_case(&self) -> bool {
        false
    }

    fn plan(self: Box<Self>, additions: &[Addition], plan: &mut Plan) -> Result<()>;
}

/// One assertion for one case of the target.
struct Addition<'a> {
    /// A place in [`Target::cases`].
    case: usize,
    id: AssertionId,
    assertion: &'a Assertion,
    origin: &'a str,
}

impl Addition<'_> {
    fn refusal(&self) -> String {
        format!("cannot write assertion {} (choose the others with --only)", self.id)
    }
}

#[derive(Default)]
pub struct Plan {
    edits: Vec<Edit>,
    notes: Vec<String>,
}

impl Plan {
    pub fn new(
        results: &Results,
        assertions: &[Saved],
        to: Option<PathBuf>,
        map: &[Mapping],
    ) -> Result<Self> {
        ensure!(
            !assertions.is_empty(),
            "this session has no assertions yet; make some with `blindpair findings {}`",
            results.location.argument()
        );
        let found = results.index.study.cases_file.clone().filter(|path| {
            path.is_dir() || matches!(&*extension(path), "" | "json" | "yaml" | "yml")
        });
        let path = to.or(found).unwrap_or_else(|| results.location.0.join("assertions.jsonl"));
        let map = Vec::from_iter(case_map::resolve(&results.index, map)?);
        let cases = results.index.cases().map(|case| &case.record().facts).collect_vec();
        let planned = Self::of(&path, &results.location.name(), &cases, assertions, &map);
        planned.with_context(|| path.display().to_string())
    }

    fn of(
        path: &Path,
        session: &str,
        cases: &[&CaseFacts],
        assertions: &[Saved],
        map: &[(CaseNumber, &str)],
    ) -> Result<Self> {
        let mut plan = Self::default();
        let target: Box<dyn Target> = match &*extension(path) {
            _ if path.is_dir() => Box::new(plugin_eval::Folder::open(path)?),
            "json" => Box::new(evals_json::File::open(path)?),
            "yaml" | "yml" => Box::new(promptfoo::Tests::open(path)?),
            "jsonl" | "ndjson" => Box::new(json_lines::File::open(path, cases)?),
            _ => bail!(
                "give --to an evals.json, a promptfoo YAML file, a folder of plugin eval cases or \
                 a .jsonl file"
            ),
        };
        let matcher = Matcher::new(target.cases());
        let origins = assertions.iter().map(|saved| origin(session, saved)).collect_vec();
        let mut additions = Vec::new();
        for (number, facts) in cases.iter().enumerate() {
            let own = assertions.iter().zip(&origins);
            let own =
                own.filter(|(saved, _)| saved.assertion.cases.include(&facts.id)).collect_vec();
            if own.is_empty() {
                continue;
            }
            let mapped =
                map.iter().find(|(case, _)| *case == CaseNumber(number)).map(|(_, id)| *id);
            let case = match matcher.find(facts, mapped) {
                Err(_) if target.is_one_case() && mapped.is_none() => continue,
                found => found?,
            };
            for (Saved { id, assertion }, origin) in own {
                additions.push(Addition { case, id: *id, assertion, origin });
            }
        }
        ensure!(
            !additions.is_empty(),
            "no assertion is about the case in this file; say which case it is with --map CASE=ID"
        );
        additions.sort_by_key(|addition| (addition.case, addition.id));
        additions.dedup_by_key(|addition| (addition.case, addition.id));
        target.plan(&additions, &mut plan)?;
        plan.edits.retain(Edit::changes);
        Ok(plan)
    }

    /// The place of the assertion that `addition` replaces, among those that `is_it` knows by wording.
    fn replaced<T>(
        &mut self,
        addition: &Addition,
        present: &[T],
        is_it: impl Fn(&T, &str) -> bool,
    ) -> Option<usize> {
        let old = addition.assertion.replaces.as_deref()?;
        let place = present.iter().position(|one| is_it(one, old.trim()));
        if place.is_none() {
            self.notes.push(format!(
                "Assertion {} is only added where a case does not have {old:?}.",
                addition.id
            ));
        }
        place
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.edits.iter().map(|edit| edit.path.as_path())
    }

    pub fn preview(&self) -> String {
        if self.edits.is_empty() {
            return "Nothing to write: the cases already have these assertions.".to_owned();
        }
        let mut preview = self.edits.iter().map(Edit::diff).join("\n");
        for note in self.notes.iter().unique() {
            let _ = write!(preview, "\n{note}");
        }
        preview.trim_end().to_owned()
    }

    pub fn apply(&self) -> Result<()> {
        self.edits.iter().try_for_each(Edit::ensure_untouched)?;
        self.edits.iter().try_for_each(Edit::apply)
    }
}

/// Where an assertion came from, as one line that is safe in a comment.
fn origin(session: &str, Saved { id, assertion }: &Saved) -> String {
    let evidence = assertion.origin.iter().map(|origin| format!(" ({origin})")).join("");
    let origin =
        format!("blindpair session {session}, assertion {id}: {}{evidence}", assertion.wording);
    let words = origin.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).join(" ")
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
