//! A first wording and pattern for a finding, with no model.
//!
//! A pattern is the piece of the quotes that the runs on one side of the complaint share
//! and the others lack. Prose gets wording alone.

mod pieces;
#[cfg(test)]
mod tests;
mod wording;

use std::cmp::Reverse;

use itertools::Itertools;
pub use pieces::Excerpt;
use pieces::{Piece, Sort};

use super::Fault;
use crate::base::document::Document;
use crate::organiser::grading::{Kind, Pattern};

/// What the reviewers said, and the runs to hold it against.
pub struct Evidence<'a> {
    pub fault: Fault,
    /// The most typical first.
    pub cited: Vec<Cited<'a>>,
    pub at_fault: Vec<&'a [Document]>,
    /// The runs of the same cases that nobody cited for this.
    pub peers: Vec<&'a [Document]>,
    /// A sample of all the runs that nobody cited for this.
    pub others: Vec<&'a [Document]>,
}

pub struct Cited<'a> {
    pub excerpt: Excerpt<'a>,
    pub in_task: bool,
    pub note: &'a str,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Draft {
    pub wording: String,
    pub pattern: Option<Pattern>,
}

impl<'a> Evidence<'a> {
    pub fn draft(mut self) -> Draft {
        // A reviewer may mark the place where something should have been said.
        let in_prose = self.cited.iter().all(|cited| !cited.excerpt.is_code());
        if in_prose && self.omitted().is_some() {
            self.fault = Fault::Missing;
        }
        let piece = match self.fault {
            Fault::Present => self.unwanted(),
            Fault::Missing => self.wanted(),
        };
        match piece {
            Some(piece) => Draft {
                wording: wording::of_piece(piece, self.fault),
                pattern: self.pattern(piece),
            },
            None => Draft { wording: wording::of_evidence(&self), pattern: None },
        }
    }

    fn omitted(&self) -> Option<&'a str> {
        let omitted = wording::omission(self.cited.first()?.note);
        omitted.filter(|_| self.fault == Fault::Missing || !self.cited[0].excerpt.is_code())
    }

    /// What the runs at fault have and should not.
    fn unwanted(&self) -> Option<Piece<'a>> {
        let innocent = if self.peers.is_empty() { &self.others } else { &self.peers };
        let candidates = self.cited.iter().flat_map(|cited| self.pieces_of(cited));
        // A figure or a name that the other runs give as well is not what was wrong.
        let candidates =
            candidates.filter(|&piece| piece.sort == Sort::Code || share(piece, innocent) <= 0.5);
        let best = self.best(candidates, &self.at_fault, innocent)?;
        (share(best, &self.at_fault) > 0.5).then(|| self.without_arguments(best))
    }

    /// What the runs at fault lack and a peer has.
    fn wanted(&self) -> Option<Piece<'a>> {
        let quoted = self.cited.iter().flat_map(|cited| self.pieces_of(cited));
        let named = self.omitted().map(pieces::in_prose).unwrap_or_default();
        let candidates = quoted
            .chain(named)
            .filter(|&piece| share(piece, &self.at_fault) < 0.5 && share(piece, &self.peers) > 0.0);
        let best = self.best(candidates, &self.peers, &self.at_fault)?;
        let general = self.without_arguments(best);
        let still_lacking = share(general, &self.at_fault) <= share(best, &self.at_fault);
        Some(if still_lacking { general } else { best })
    }

    /// The pieces of one quote that the complaint can be about.
    fn pieces_of(&self, cited: &Cited<'a>) -> Vec<Piece<'a>> {
        let mut pieces = cited.excerpt.pieces();
        if cited.excerpt.is_code() {
            // A word picked out of a line may mean little without the rest of it.
            let is_vague =
                |&piece: &Piece| piece.text.len() < 5 || share(piece, &self.others) > 0.5;
            if pieces.iter().all(is_vague) {
                pieces.extend(cited.excerpt.whole_lines().pieces());
            }
            return pieces;
        }
        // A figure in passing is not the point of a sentence, unless the note makes it so.
        let is_short = cited.excerpt.text().split_whitespace().count() <= 6;
        let noted = pieces::in_prose(cited.note);
        let is_figure = |piece: &&Piece| piece.sort == Sort::Figure;
        let is_corrected = |quoted: &Piece| {
            let unit = quoted.unit_in(cited.excerpt.text());
            noted.iter().filter(is_figure).any(|noted| noted.unit_in(cited.note) == unit)
        };
        let has_one_figure = pieces.iter().filter(is_figure).count() == 1;
        pieces.retain(|piece| match piece.sort {
            Sort::Code => is_short || cited.note.contains(piece.text),
            Sort::Name => {
                let is_most = piece.text.len() * 2 >= cited.excerpt.text().len();
                is_most || piece.text.len() > 5 && cited.note.contains(piece.text)
            }
            Sort::Figure => {
                piece.occurs_in(cited.note) || has_one_figure && (is_short || is_corrected(piece))
            }
        });
        pieces
    }

    /// The piece that best tells `having` from `lacking`; of equals, the one that
    /// the notes speak of most, then the longest.
    fn best(
        &self,
        candidates: impl Iterator<Item = Piece<'a>>,
        having: &[&[Document]],
        lacking: &[&[Document]],
    ) -> Option<Piece<'a>> {
        let whole = candidates.unique().take(24).collect_vec();
        let merit = |&piece: &Piece<'a>| {
            let contrast = (share(piece, having) - share(piece, lacking)) * 100.0;
            let rank = (contrast as i32, self.mentions(piece), piece.text.len());
            (rank, Reverse(piece.text))
        };
        let best = whole.iter().copied().max_by_key(merit)?;
        if self.cited.len() < 2 || share(best, having) == 1.0 {
            return Some(best);
        }
        // No one quote is in every run, so look for what the quotes have in common.
        let in_most_quotes = |piece: &Piece| {
            let quotes = self.cited.iter().map(|cited| cited.excerpt.text());
            quotes.filter(|quote| piece.occurs_in(quote)).count() * 2 > self.cited.len()
        };
        let code = whole.iter().filter(|piece| piece.sort == Sort::Code);
        let shared = code.take(3).flat_map(|piece| piece.stretches()).unique();
        shared.filter(in_most_quotes).chain([best]).max_by_key(merit)
    }

    /// How many of the piece's words the notes use.
    fn mentions(&self, piece: Piece) -> usize {
        let words = piece.text.split(|c: char| !c.is_alphanumeric());
        let is_noted = |word: &&str| self.cited.iter().any(|cited| cited.note.contains(word));
        words.filter(|word| word.len() > 2).filter(is_noted).count()
    }

    /// A whole cited line without the arguments that each run fills in its own way:
    /// `tool remove my-pool` becomes `tool remove`. A deliberate selection stays as it is.
    fn without_arguments(&self, piece: Piece<'a>) -> Piece<'a> {
        let mut quotes = self.cited.iter().map(|cited| &cited.excerpt);
        let selected = quotes.any(|quote| !quote.is_whole_lines() && quote.text() == piece.text);
        if selected || piece.sort != Sort::Code {
            return piece;
        }
        let cuts = piece.text.match_indices(' ').skip(1);
        let mut heads = cuts.map(|(at, _)| {
            let (text, tail) = piece.text.split_at(at);
            (Piece { text, ..piece }, tail)
        });
        let general = heads.find(|&(head, tail)| {
            let is_noted = |word| self.cited.iter().any(|cited| has_word(cited.note, word));
            let is_in_doubt = tail.split([' ', '=']).filter(|word| word.len() > 1).any(is_noted);
            !is_in_doubt && share(head, &self.others) <= 0.5 && self.goes_on_in_many_ways(head)
        });
        general.map_or(piece, |(head, _)| head)
    }

    fn goes_on_in_many_ways(&self, head: Piece) -> bool {
        let next_words = self.texts().flat_map(|text| {
            let tails = text.split(head.text).skip(1);
            tails.filter_map(|tail| tail.split_whitespace().next())
        });
        let counts = next_words.counts();
        counts.len() >= 3 && counts.len() * 3 > counts.values().sum()
    }

    fn pattern(&self, piece: Piece) -> Option<Pattern> {
        let hides = self.texts().any(|text| piece.hides_in(text));
        let pattern = match (self.fault, hides) {
            (Fault::Present, false) => Pattern::new(Kind::NotContains, piece.text, None),
            (Fault::Missing, false) => Pattern::new(Kind::Contains, piece.text, None),
            (Fault::Present, true) => Pattern::new(Kind::NotRegex, &piece.alone(), None),
            (Fault::Missing, true) => Pattern::new(Kind::Regex, &piece.alone(), None),
        };
        pattern.ok()
    }

    fn texts(&self) -> impl Iterator<Item = &'a str> {
        let runs = self.at_fault.iter().chain(&self.others);
        runs.flat_map(|files| files.iter()).filter_map(Document::text)
    }
}

/// The share of the runs that have the piece in some file.
fn share(piece: Piece, runs: &[&[Document]]) -> f64 {
    let has = |files: &&&[Document]| {
        let mut texts = files.iter().filter_map(Document::text);
        texts.any(|text| piece.occurs_in(text))
    };
    runs.iter().filter(has).count() as f64 / runs.len().max(1) as f64
}

fn has_word(note: &str, word: &str) -> bool {
    fn bare(word: &str) -> &str {
        word.trim_matches(|c: char| !c.is_alphanumeric())
    }
    !bare(word).is_empty() && note.split_whitespace().any(|noted| bare(noted) == bare(word))
}
