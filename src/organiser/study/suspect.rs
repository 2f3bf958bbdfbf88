//! A place that may give the arm away, and that no safe rule removes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suspect {
    pub unit: Unit,
    /// Where `text` starts in the shown text.
    pub start: usize,
    /// The whole sentence, line or path.
    pub text: String,
    /// The stretches of `text` that made it a suspect, in order.
    pub terms: Vec<Range<usize>>,
}

/// What kind of thing a suspect is, which decides how it can be settled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Sentence,
    LineOfCode,
    FileName,
}

impl Suspect {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn term_texts(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter_map(|term| self.text.get(term.clone()))
    }

    /// Where its terms stand in the whole text.
    pub fn term_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.terms.iter().map(|term| self.start + term.start..self.start + term.end)
    }
}
