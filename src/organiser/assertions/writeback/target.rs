//! What every kind of cases file offers, and what it is asked to add.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::edit::Edit;
use super::reviewed::{Outputs, Reviewed};
use crate::base::document::Document;
use crate::base::words::list_first;
use crate::organiser::grading::{Assertion, AssertionId};
use crate::organiser::study::{CaseFacts, CaseNumber};

/// How many cases a note names.
const MOST_NAMED: usize = 20;

/// A file or a folder that lists eval cases.
pub trait Target {
    fn entries(&self) -> Vec<Listed>;

    /// Whether it may hold only some of a study's cases, so that the others are rightly missing.
    fn is_partial(&self) -> bool {
        false
    }

    /// The additions are in the order of their entries.
    fn plan(self: Box<Self>, additions: &[Addition], notes: &mut Notes) -> Result<Vec<Edit>>;
}

/// A case as a target lists it.
#[derive(Default)]
pub struct Listed {
    /// Its ids and names.
    pub names: Vec<String>,
    pub prompt: String,
    /// One entry may stand for several cases, each with a prompt of its own.
    pub other_prompts: Vec<String>,
    pub assertions: Vec<String>,
}

/// One assertion for one case.
#[derive(Clone, Copy)]
pub struct Addition<'a> {
    /// An index into [`Target::entries`].
    pub entry: usize,
    pub case: CaseNumber,
    pub id: AssertionId,
    pub assertion: &'a Assertion,
    pub reviewed: &'a Reviewed<'a>,
}

/// The additions of each entry in turn.
pub fn by_entry<'a, 'b>(
    additions: &'a [Addition<'b>],
) -> impl Iterator<Item = (usize, &'a [Addition<'b>])> {
    additions.chunk_by(|one, next| one.entry == next.entry).map(|own| (own[0].entry, own))
}

impl Addition<'_> {
    pub fn facts(&self) -> &CaseFacts {
        self.reviewed.case(self.case)
    }

    pub fn wording(&self) -> &str {
        self.assertion.wording.trim()
    }

    pub fn outputs(&self) -> Result<Outputs> {
        (self.reviewed.read_outputs)(self.case)
    }

    pub fn refusal(&self) -> String {
        let (id, case) = (self.id, &self.facts().id);
        format!("cannot write assertion {id} for {case} (choose the others with --only)")
    }

    /// Where the assertion came from, as one line that is safe in a comment.
    pub fn origin(&self) -> String {
        let evidence = self.assertion.origin.iter().map(|origin| format!(" ({origin})")).join("");
        let (session, id, wording) = (&self.reviewed.session, self.id, self.wording());
        let origin = format!("blindpair session {session}, assertion {id}: {wording}{evidence}");
        let words = origin.split(|c: char| c.is_whitespace() || c.is_control());
        words.filter(|word| !word.is_empty()).join(" ")
    }

    /// Adds a note that goes on from the assertion's name, as in "is only added".
    pub fn note(&self, notes: &mut Notes, predicate: impl fmt::Display) {
        notes.add_for(self.facts(), format!("Assertion {} {predicate}", self.id));
    }

    /// The index of the assertion that this one replaces, among those that `says` knows by wording.
    pub fn replaced<T>(
        &self,
        present: &[T],
        says: impl Fn(&T, &str) -> bool,
        notes: &mut Notes,
    ) -> Option<usize> {
        let old = self.assertion.replaces.as_deref()?;
        let index = present.iter().position(|item| says(item, old.trim()));
        if index.is_none() {
            self.note(notes, format_args!("is only added where a case does not have {old:?}"));
        }
        index
    }

    pub fn warn_of_extracted_text(&self, notes: &mut Notes) -> Result<()> {
        let Some(pattern) = self.assertion.rule.pattern() else {
            return Ok(());
        };
        let matches = |file: &Document| {
            let path = file.source_path().unwrap_or(&file.path);
            let as_text = [Document::new(path, file.text().unwrap_or_default())];
            pattern.passes(&as_text) == Ok(pattern.kind().passes(true))
        };
        let outputs = self.outputs()?;
        let (extracted, written): (Vec<_>, Vec<_>) =
            outputs.iter().flatten().partition(|file| file.is_extracted());
        if extracted.into_iter().any(matches) && !written.into_iter().any(matches) {
            self.note(
                notes,
                "matches only text that was extracted from a document or a page, which a harness \
                 that reads the file itself will not find",
            );
        }
        Ok(())
    }
}

/// What the preview says below the edits. A note is said once, with the cases that it is about.
#[derive(Default)]
pub struct Notes(Vec<(String, Vec<String>)>);

impl Notes {
    pub fn add(&mut self, note: &str) {
        if self.0.iter().all(|(known, _)| known != note) {
            self.0.push((note.to_owned(), Vec::new()));
        }
    }

    pub fn add_for(&mut self, case: &CaseFacts, note: impl Into<String>) {
        let note = note.into();
        match self.0.iter_mut().find(|(known, _)| *known == note) {
            Some((_, cases)) => cases.push(case.id.clone()),
            None => self.0.push((note, vec![case.id.clone()])),
        }
    }
}

impl fmt::Display for Notes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (note, cases) in &self.0 {
            if cases.is_empty() {
                writeln!(formatter, "{note}.")?;
            } else {
                writeln!(
                    formatter,
                    "{note} (for {}).",
                    list_first(MOST_NAMED, cases.iter().unique())
                )?;
            }
        }
        Ok(())
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
