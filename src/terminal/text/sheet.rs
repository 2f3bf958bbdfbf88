//! A text cut into lines and inked, for any width.

use std::ops::Range;
use std::sync::Arc;

use super::table::Table;
use super::{Ink, Role};

/// A longer line is cut up, so that drawing a screen never costs more than a screenful.
const LONGEST_LINE: usize = 4096;

#[derive(Debug, Clone)]
pub struct Sheet {
    pub text: Arc<str>,
    /// In the order of the source, and never empty.
    pub lines: Vec<Line>,
    /// One for each byte, or none where all is plain.
    inks: Vec<Ink>,
    pub(super) tables: Vec<Table>,
}

#[derive(Debug, Clone)]
pub struct Line {
    /// Without the line end.
    pub range: Range<usize>,
    /// In the source, from 1.
    pub number: usize,
    pub kind: LineKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Text,
    Heading,
    Rule,
    /// Laid-out JSON, at this depth.
    Nested(u8),
    /// Of the table at this place in [`Sheet::tables`].
    TableRow(usize),
    TableRule(usize),
    /// In a diff: not on the other side.
    Different,
    /// In a diff: room for a line of the other side.
    Filler,
}

impl Sheet {
    pub fn plain(text: Arc<str>) -> Self {
        let mut sheet = Self {
            text: Arc::clone(&text),
            lines: Vec::new(),
            inks: Vec::new(),
            tables: Vec::new(),
        };
        let mut start = 0;
        sheet.lines.reserve(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let bare = line
                .strip_suffix('\n')
                .map_or(line, |line| line.strip_suffix('\r').unwrap_or(line));
            sheet.push(Line { range: start..start + bare.len(), number, kind: LineKind::Text });
            start += line.len();
        }
        if sheet.lines.is_empty() {
            sheet.push(Line { range: 0..0, number: 1, kind: LineKind::Text });
        }
        sheet
    }

    pub(super) fn push(&mut self, mut line: Line) {
        while line.range.len() > LONGEST_LINE {
            let start = line.range.start;
            let head = &self.text[start..self.text.floor_char_boundary(start + LONGEST_LINE)];
            let after_space =
                head.rfind(' ').map(|space| space + 1).filter(|&end| end > LONGEST_LINE / 2);
            let end = start + after_space.unwrap_or(head.len());
            self.lines.push(Line { range: start..end, ..line });
            line.range.start = end;
        }
        self.lines.push(line);
    }

    pub fn ink(&self, offset: usize) -> Ink {
        self.inks.get(offset).copied().unwrap_or_default()
    }

    pub(super) fn inks_mut(&mut self, range: Range<usize>) -> &mut [Ink] {
        self.inks.resize(self.text.len(), Ink::default());
        self.inks.get_mut(range).unwrap_or_default()
    }

    pub(super) fn paint(&mut self, range: Range<usize>, role: Role) {
        self.inks_mut(range).iter_mut().for_each(|ink| ink.role = role);
    }

    /// The line that holds this byte, or else the last one before it.
    pub fn line_at(&self, offset: usize) -> usize {
        let after = self.lines.partition_point(|line| line.range.start <= offset);
        self.lines[..after].iter().rposition(|line| line.kind != LineKind::Filler).unwrap_or(0)
    }

    pub fn text_of(&self, line: usize) -> &str {
        &self.text[self.lines[line].range.clone()]
    }
}
