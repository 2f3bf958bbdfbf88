//! A case after blinding, ready to be split between the two stores.

use super::{Aside, ByArm, CaseFacts, Cuts, LeftOut, RunFacts, Suspect, Unit};
use crate::base::check::Checked;
use crate::base::document::Document;

#[derive(Debug, Clone, PartialEq)]
pub struct BlindCase {
    pub facts: CaseFacts,
    /// The prompt with its context first, then input files and the expected output.
    pub task: Vec<Scrubbed>,
    pub runs: Vec<BlindRun>,
    /// Places in `runs`. No run is in two pairs.
    pub pairs: Vec<ByArm<usize>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct BlindRun {
    pub facts: RunFacts,
    /// In the order shown, which must not depend on what was cut from their names.
    pub files: Vec<Scrubbed>,
    pub withheld: Vec<Withheld>,
    /// Why the run is in no pair.
    pub left_out: Option<LeftOut>,
}

impl BlindRun {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(|file| file.shown.text())
    }

    pub fn characters(&self) -> usize {
        self.files.iter().map(Scrubbed::characters).sum()
    }
}

/// A file as reviewers see it, with what it takes to rebuild the original.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scrubbed {
    pub shown: Checked<Document>,
    pub original_path: String,
    pub cuts: Cuts,
    /// In order, with a suspect path first.
    pub suspects: Vec<Suspect>,
}

impl Scrubbed {
    pub fn characters(&self) -> usize {
        self.shown.text().map_or(0, |text| text.chars().count())
    }

    /// Whether it is a converted document with an unsettled suspect in its text.
    pub fn is_suspect_document(&self) -> bool {
        self.shown.is_extracted() && self.suspects.iter().any(|it| it.unit != Unit::FileName)
    }

    pub fn is_changed(&self) -> bool {
        !self.cuts.0.is_empty() || self.shown.path != self.original_path
    }

    pub fn original(&self) -> Document {
        let path = self.original_path.clone();
        match self.shown.text() {
            Some(text) => Document::new(path, self.cuts.restore(text)),
            None => Document { path, content: self.shown.content.clone() },
        }
    }
}

/// A file that reviewers do not see.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Withheld {
    pub path: String,
    pub reason: Aside,
}
