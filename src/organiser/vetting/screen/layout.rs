//! A suspect as words on rows. Drawing, the selection and the mouse all use this one layout.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::organiser::study::Suspect;
use crate::terminal::{theme, widgets};

/// Of a longer line, only this many bytes on either side of its first term are shown.
const REACH: usize = 4000;
/// A longer word is laid out in pieces, so that it can be wrapped.
const LONGEST_WORD: usize = 20;

pub struct Word {
    pub range: Range<usize>,
    pub row: usize,
    pub columns: Range<usize>,
}

#[derive(Default)]
pub struct Layout {
    pub words: Vec<Word>,
    pub is_partial: bool,
}

impl Layout {
    pub fn new(suspect: &Suspect, width: u16) -> Self {
        let (text, middle) = (&suspect.text, suspect.terms.first().map_or(0, |term| term.start));
        let shown = text.floor_char_boundary(middle.saturating_sub(REACH))
            ..text.floor_char_boundary(middle + REACH);
        let mut words = Vec::<Word>::new();
        let (mut row, mut column, mut run_start) = (0, 0, 0);
        for range in pieces(text, shown.clone()) {
            let piece = &text[range.clone()];
            if piece.trim().is_empty() {
                column += 1;
                run_start = words.len();
                continue;
            }
            let own_width = widgets::span(piece, theme::PLAIN).width();
            if column + own_width > usize::from(width) {
                // Pieces with no space between them move down together, unless they fill the row.
                let run = &mut words[run_start..];
                let indent = run.first().map_or(0, |first| first.columns.start);
                let moves = !run.is_empty() && indent > usize::from(width) / 2;
                (row, column) = (row + 1, if moves { column - indent } else { 0 });
                if moves {
                    run.iter_mut().for_each(|word| {
                        (word.row, word.columns) =
                            (row, word.columns.start - indent..word.columns.end - indent)
                    });
                } else {
                    run_start = words.len();
                }
            }
            words.push(Word { range, row, columns: column..column + own_width });
            column += own_width;
        }
        Self { words, is_partial: shown.len() < text.len() }
    }

    pub fn rows(&self) -> usize {
        self.words.last().map_or(0, |last| last.row + 1)
    }

    /// The word at an offset, or else the nearest after it.
    pub fn word_at(&self, offset: usize) -> usize {
        self.words
            .partition_point(|word| word.range.end <= offset)
            .min(self.words.len().saturating_sub(1))
    }

    /// The word in a cell, or else the nearest before it.
    pub fn word_in(&self, row: usize, column: usize) -> usize {
        self.words
            .partition_point(|word| (word.row, word.columns.start) <= (row, column))
            .saturating_sub(1)
    }
}

fn pieces(text: &str, shown: Range<usize>) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    for (offset, word) in text[shown.clone()].split_word_bound_indices() {
        let start = shown.start + offset;
        let mut starts =
            word.grapheme_indices(true).step_by(LONGEST_WORD).map(|(at, _)| start + at).peekable();
        while let Some(from) = starts.next() {
            pieces.push(from..starts.peek().copied().unwrap_or(start + word.len()));
        }
    }
    pieces
}
