//! Assertions written back into the eval cases: planned, shown, and only then made.

mod case_folders;
mod destination;
mod edit;
mod entry;
mod evals_json;
mod evals_yaml;
mod grader_subject;
pub mod javascript;
mod json_lines;
mod matching;
mod plugin_eval;
mod promptfoo;
mod reviewed;
mod target;
#[cfg(test)]
mod tests;
mod yaml;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use destination::Destination;
use edit::Edit;
use itertools::Itertools;
use reviewed::Reviewed;
use target::{Addition, Notes};

use super::case_map::{self, Mapping};
use crate::organiser::grading::Saved;
use crate::organiser::results::Results;
use crate::organiser::study::CaseNumber;

pub struct Plan {
    edits: Vec<Edit>,
    notes: Notes,
}

impl Plan {
    /// With no `to`, the assertions go to the files from which the eval takes its cases.
    pub fn new(
        results: &Results,
        assertions: &[Saved],
        to: Option<&Path>,
        map: &[Mapping],
    ) -> Result<Self> {
        ensure!(
            !assertions.is_empty(),
            "this session has no assertions yet; make some with `blindpair findings {}`",
            results.location.argument()
        );
        let reviewed = Reviewed::of(results)?;
        let destination = match to {
            Some(path) => Destination::given(path, &reviewed)?,
            None => Destination::found(&results.index.study, &results.location.0, &reviewed)?,
        };
        let map = case_map::resolve(&results.index, map)?;
        results.store.reading(|| Self::of(destination, &reviewed, assertions, &map))
    }

    fn of(
        mut destination: Destination,
        reviewed: &Reviewed,
        assertions: &[Saved],
        map: &BTreeMap<CaseNumber, &str>,
    ) -> Result<Self> {
        let applying_to = |case: CaseNumber| {
            let id = &reviewed.case(case).id;
            assertions.iter().filter(move |saved| saved.assertion.cases.include(id))
        };
        let cases = reviewed.case_numbers().filter(|&case| applying_to(case).next().is_some());
        let placements = destination.locate(reviewed, &cases.collect_vec(), map)?;

        let Destination { targets, mut notes, .. } = destination;
        let mut edits = Vec::new();
        for (index, (path, target)) in targets.into_iter().enumerate() {
            let own = placements.iter().filter(|placement| placement.target == index);
            let additions = own.flat_map(|placement| {
                applying_to(placement.case).map(|saved| Addition {
                    entry: placement.entry,
                    case: placement.case,
                    id: saved.id,
                    assertion: &saved.assertion,
                    reviewed,
                })
            });
            let key = |addition: &Addition| (addition.entry, addition.id);
            let additions = additions.sorted_by_key(key).unique_by(key).collect_vec();
            if !additions.is_empty() {
                let planned = target.plan(&additions, &mut notes);
                edits.extend(planned.with_context(|| path.display().to_string())?);
            }
            for addition in &additions {
                addition.warn_of_extracted_text(&mut notes)?;
            }
        }
        edits.retain(Edit::changes);
        Ok(Self { edits, notes })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.edits.iter().map(|edit| edit.path.as_path())
    }

    pub fn preview(&self) -> String {
        let edits = if self.edits.is_empty() {
            "Nothing to write: the cases already have these assertions.\n".to_owned()
        } else {
            self.edits.iter().map(Edit::diff).join("\n")
        };
        format!("{edits}\n{}", self.notes).trim_end().to_owned()
    }

    pub fn apply(&self) -> Result<()> {
        self.edits.iter().try_for_each(Edit::ensure_untouched)?;
        self.edits.iter().try_for_each(Edit::apply)
    }
}
