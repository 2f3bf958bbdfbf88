//! A pair as one reviewer sees it, and quotes of its text.

use std::fmt;
use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::{BySide, Within};
use crate::base::document::Document;

/// Random, and the same for every reviewer of the pair.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PairId(String);

impl PairId {
    pub fn random(random: &mut impl Rng) -> Self {
        // With no vowels it spells no word, and with a letter first no spreadsheet reads a number.
        const ALPHABET: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
        let (letters, digits) = ALPHABET.split_at(19);
        let choices = [letters, ALPHABET, digits, ALPHABET, ALPHABET, ALPHABET];
        let drawn = choices.iter().filter_map(|choice| choice.choose(random));
        Self(drawn.map(|&byte| char::from(byte)).collect())
    }
}

impl std::str::FromStr for PairId {
    type Err = std::convert::Infallible;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Ok(Self(id.to_owned()))
    }
}

impl fmt::Display for PairId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pair {
    pub id: PairId,
    /// The prompt with its context first, then any files that belong to the task.
    pub task: Vec<Document>,
    pub sides: BySide<Vec<Document>>,
    /// Empty until the checklist pass. An assertion's id is its place here, from 1.
    pub assertions: Vec<String>,
}

/// A stretch of a pair's stored text that is not blank. [`Pair::quote`] makes one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub(super) within: Within,
    pub(super) path: String,
    pub(super) start: usize,
    pub(super) text: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuoteError {
    #[error("there is no file {0:?} there")]
    NoSuchFile(String),
    #[error("{0} is not text, so it cannot be quoted")]
    NotText(String),
    #[error("bytes {} to {} are not a stretch of {path}", range.start, range.end)]
    OutOfRange { path: String, range: Range<usize> },
    #[error("the quote is blank")]
    Blank,
}

impl Pair {
    pub fn prompt(&self) -> &str {
        self.task.first().and_then(Document::text).unwrap_or_default()
    }

    pub fn files(&self, within: Within) -> &[Document] {
        within.side().map_or(&self.task, |side| &self.sides[side])
    }

    pub fn text(&self, within: Within, path: &str) -> Result<&str, QuoteError> {
        let file = self.files(within).iter().find(|file| file.path == path);
        let file = file.ok_or_else(|| QuoteError::NoSuchFile(path.to_owned()))?;
        file.text().ok_or_else(|| QuoteError::NotText(path.to_owned()))
    }

    /// Whether a quote that was read back from a file really stands in this pair.
    pub fn holds(&self, quote: &Quote) -> bool {
        self.quote(quote.within, &quote.path, quote.range()).as_ref() == Ok(quote)
    }

    pub fn quote(
        &self,
        within: Within,
        path: &str,
        range: Range<usize>,
    ) -> Result<Quote, QuoteError> {
        let stretch = self.text(within, path)?.get(range.clone());
        let path = path.to_owned();
        match stretch {
            None => Err(QuoteError::OutOfRange { path, range }),
            Some(text) if !text.contains(is_visible) => Err(QuoteError::Blank),
            Some(text) => Ok(Quote { within, path, start: range.start, text: text.to_owned() }),
        }
    }
}

impl Quote {
    pub fn within(&self) -> Within {
        self.within
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start.saturating_add(self.text.len())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Spaces round a quote do not make it another place.
    pub(super) fn same_place(&self, other: &Self) -> bool {
        self.trimmed() == other.trimmed() && self.within == other.within && self.path == other.path
    }

    fn trimmed(&self) -> Range<usize> {
        let end = self.range().end;
        end - self.text.trim_start().len()..self.start.saturating_add(self.text.trim_end().len())
    }
}

/// Whether a character leaves a mark on the page.
pub(super) fn is_visible(character: char) -> bool {
    !character.is_whitespace()
        && !matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

#[cfg(test)]
impl Pair {
    /// A pair of plain answers.
    pub fn of(task: &str, left: &str, right: &str) -> Self {
        Self {
            id: PairId("p1".to_owned()),
            task: vec![Document::new("task.md", task)],
            sides: BySide {
                left: vec![Document::new("answer.md", left)],
                right: vec![Document::new("answer.md", right)],
            },
            assertions: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_is_the_stored_bytes() {
        let pair = Pair::of("task", "👩‍💻\r\nwrong rate", "");
        let quote = pair.quote(Within::Left, "answer.md", 13..18).unwrap();
        assert_eq!(quote.text(), "wrong");
    }

    #[test]
    fn blanks_half_characters_and_unknown_files_cannot_be_quoted() {
        let pair = Pair::of("task", "é \u{200b}\n", "");
        let quote = |path, range| pair.quote(Within::Left, path, range).unwrap_err();
        assert_eq!(quote("answer.md", 2..7), QuoteError::Blank);
        assert!(matches!(quote("answer.md", 0..1), QuoteError::OutOfRange { .. }));
        assert!(matches!(quote("answer.md", 0..99), QuoteError::OutOfRange { .. }));
        assert!(matches!(quote("other.md", 0..2), QuoteError::NoSuchFile(_)));
    }
}
