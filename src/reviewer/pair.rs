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

/// A flaw's place: a stretch of a pair's stored text that is not blank, a page, or a file that
/// has no text. [`Pair::quote`] makes one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub(super) within: Within,
    pub(super) path: String,
    pub(super) start: usize,
    pub(super) text: String,
    #[serde(default, skip_serializing_if = "Extent::is_text")]
    pub(super) extent: Extent,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Extent {
    #[default]
    Text,
    /// The quote's text is the line that starts this page or slide.
    Page(usize),
    /// The quote's text is [`WHOLE_FILE`].
    File,
}

const WHOLE_FILE: &str = "[The whole file]";

impl Extent {
    fn is_text(&self) -> bool {
        *self == Self::Text
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuoteError {
    #[error("there is no file {0:?} there")]
    NoSuchFile(String),
    #[error("{0} is not text, so it cannot be quoted; to cite all of it, give no quote")]
    NotText(String),
    #[error("bytes {} to {} are not a stretch of {path}", range.start, range.end)]
    OutOfRange { path: String, range: Range<usize> },
    #[error("{path} has no page {page}; {}", pages_in_words(*pages))]
    NoSuchPage { path: String, page: usize, pages: usize },
    #[error("the quote is blank")]
    Blank,
}

fn pages_in_words(pages: usize) -> String {
    match pages {
        0 => "only a PDF or a deck has pages".to_owned(),
        pages => format!("its last is {pages}"),
    }
}

impl Pair {
    pub fn prompt(&self) -> &str {
        self.task.first().and_then(Document::text).unwrap_or_default()
    }

    pub fn files(&self, within: Within) -> &[Document] {
        within.side().map_or(&self.task, |side| &self.sides[side])
    }

    pub fn file(&self, within: Within, path: &str) -> Result<&Document, QuoteError> {
        let file = self.files(within).iter().find(|file| file.path == path);
        file.ok_or_else(|| QuoteError::NoSuchFile(path.to_owned()))
    }

    pub fn text(&self, within: Within, path: &str) -> Result<&str, QuoteError> {
        self.file(within, path)?.text().ok_or_else(|| QuoteError::NotText(path.to_owned()))
    }

    /// Whether a quote that was read back from a file really stands in this pair.
    pub fn holds(&self, quote: &Quote) -> bool {
        self.quote(quote.within, &quote.path, quote.range()).as_ref() == Ok(quote)
    }

    /// Quoting the line that starts a page cites that page. A file with no text is cited whole.
    pub fn quote(
        &self,
        within: Within,
        path: &str,
        range: Range<usize>,
    ) -> Result<Quote, QuoteError> {
        let file = self.file(within, path)?;
        let path = path.to_owned();
        let Some(whole) = file.text() else {
            let text = WHOLE_FILE.to_owned();
            return Ok(Quote { within, path, start: 0, text, extent: Extent::File });
        };
        let Some(text) = whole.get(range.clone()) else {
            return Err(QuoteError::OutOfRange { path, range });
        };
        if !text.contains(is_visible) {
            return Err(QuoteError::Blank);
        }
        let page = file.pages().iter().position(|marker| *marker == range);
        let extent = page.map_or(Extent::Text, |index| Extent::Page(index + 1));
        Ok(Quote { within, path, start: range.start, text: text.to_owned(), extent })
    }

    /// Cites a page or a slide as a whole. The first is 1.
    pub fn page(&self, within: Within, path: &str, page: usize) -> Result<Quote, QuoteError> {
        let markers = self.file(within, path)?.pages();
        match page.checked_sub(1).and_then(|index| markers.get(index)) {
            Some(marker) => self.quote(within, path, marker.clone()),
            None => {
                Err(QuoteError::NoSuchPage { path: path.to_owned(), page, pages: markers.len() })
            }
        }
    }

    /// The text that was extracted from a page or a notebook.
    pub fn extracted_from(&self, within: Within, source: &str) -> Option<&Document> {
        self.files(within).iter().find(|file| file.source_path() == Some(source))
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
        match self.extent {
            Extent::File => 0..0,
            Extent::Text | Extent::Page(_) => {
                self.start..self.start.saturating_add(self.text.len())
            }
        }
    }

    /// Whether it cites the file's own words, and not a whole page or file.
    pub fn is_text(&self) -> bool {
        self.extent.is_text()
    }

    /// The number of the page or slide that it cites as a whole.
    pub fn page(&self) -> Option<usize> {
        match self.extent {
            Extent::Page(number) => Some(number),
            Extent::Text | Extent::File => None,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Spaces round a quote do not make it another place. A whole page or picture holds many.
    pub(super) fn same_place(&self, other: &Self) -> bool {
        self.is_text()
            && other.is_text()
            && self.trimmed() == other.trimmed()
            && self.within == other.within
            && self.path == other.path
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
