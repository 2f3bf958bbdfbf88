//! A text cut into lines, with a style for each byte. It serves any width.

use std::ops::Range;
use std::sync::Arc;

use super::{Role, TextStyle};

/// A longer line is cut up, so that drawing a screen never costs more than a screenful.
const MAX_LINE_BYTES: usize = 4096;

#[derive(Debug, Clone)]
pub struct StyledText {
    pub text: Arc<str>,
    /// They are in the order of the source, and there is always at least one.
    pub lines: Vec<Line>,
    /// There is one for each byte, or none while all is plain.
    styles: Vec<TextStyle>,
    /// The Markdown tables, in the order of the source.
    pub(super) tables: Vec<Table>,
}

/// The fields are narrow because an output may have millions of lines. SQLite holds no text
/// that is too long for them.
#[derive(Debug, Clone, Copy)]
pub struct Line {
    start: u32,
    length: u16,
    number: u32,
    pub kind: LineKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Text,
    Heading,
    Rule,
    /// Laid-out JSON, at this depth.
    Nested(u8),
    TableRow,
    TableRule,
    /// In a diff, a line that the other side lacks.
    Different,
    /// In a diff, room for a line of the other side.
    Filler,
}

/// What every row of a Markdown table must know about the whole.
#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    /// The offset of its first line.
    pub start: usize,
    pub titles: Vec<Range<usize>>,
    /// The width of the widest cell in each column.
    pub natural_widths: Vec<usize>,
    /// The least width at which each column keeps its words and numbers whole.
    pub least_widths: Vec<usize>,
}

impl Line {
    /// `range` is at most [`MAX_LINE_BYTES`] long.
    fn new(range: Range<usize>, number: usize, kind: LineKind) -> Self {
        Self { start: range.start as u32, length: range.len() as u16, number: number as u32, kind }
    }

    /// An empty line that follows `previous` in a diff.
    pub(super) fn filler_after(previous: Option<&Self>) -> Self {
        let (end, number) = previous.map_or((0, 0), |line| (line.range().end, line.number()));
        Self::new(end..end, number, LineKind::Filler)
    }

    /// The line's bytes, without its line end.
    pub fn range(&self) -> Range<usize> {
        let start = self.start as usize;
        start..start + usize::from(self.length)
    }

    /// The number of the source's line, from 1. The pieces of a line that was cut up share it.
    pub fn number(&self) -> usize {
        self.number as usize
    }
}

impl StyledText {
    pub fn plain(text: Arc<str>) -> Self {
        let mut styled = Self::without_lines(Arc::clone(&text));
        styled.lines.reserve(count_lines(&text) + text.len() / (MAX_LINE_BYTES / 2));
        let mut start = 0;
        // `split_inclusive` is slower, which shows when a pair of 1 MB is opened.
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
        let unended = (!text.ends_with('\n')).then_some(text.len());
        for (number, end) in (1..).zip(ends.chain(unended)) {
            let line = &text[start..end];
            let bare = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
            styled.push_line(start..start + bare.len(), number, LineKind::Text);
            start = end;
        }
        styled
    }

    /// The caller must add at least one line.
    pub(super) fn without_lines(text: Arc<str>) -> Self {
        Self { text, lines: Vec::new(), styles: Vec::new(), tables: Vec::new() }
    }

    /// Adds a line, in pieces if it is too long. A piece ends after a space where one is near.
    pub(super) fn push_line(&mut self, mut range: Range<usize>, number: usize, kind: LineKind) {
        while range.len() > MAX_LINE_BYTES {
            let limit = self.text.floor_char_boundary(range.start + MAX_LINE_BYTES);
            let end = match self.text[range.start..limit].rfind(' ') {
                Some(space) if space >= MAX_LINE_BYTES / 2 => range.start + space + 1,
                _ => limit,
            };
            self.lines.push(Line::new(range.start..end, number, kind));
            range.start = end;
        }
        self.lines.push(Line::new(range, number, kind));
    }

    pub fn style(&self, offset: usize) -> TextStyle {
        self.styles.get(offset).copied().unwrap_or_default()
    }

    pub(super) fn styles_mut(&mut self, range: Range<usize>) -> &mut [TextStyle] {
        self.styles.resize(self.text.len(), TextStyle::default());
        self.styles.get_mut(range).unwrap_or_default()
    }

    pub(super) fn paint(&mut self, range: Range<usize>, role: Role) {
        for style in self.styles_mut(range) {
            style.role = role;
        }
    }

    /// The index of the line that holds this byte, or else of the last one before it.
    pub fn line_at(&self, offset: usize) -> usize {
        let after = self.lines.partition_point(|line| line.range().start <= offset);
        self.lines[..after].iter().rposition(|line| line.kind != LineKind::Filler).unwrap_or(0)
    }

    pub fn text_of(&self, line: usize) -> &str {
        &self.text[self.lines[line].range()]
    }

    /// The table that a table's row or rule belongs to.
    pub(super) fn table_of(&self, line: &Line) -> Option<&Table> {
        let after = self.tables.partition_point(|table| table.start <= line.range().start);
        self.tables[..after].last()
    }
}

pub(super) fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<String> {
        let styled = StyledText::plain(text.into());
        (0..styled.lines.len()).map(|line| styled.text_of(line).to_owned()).collect()
    }

    #[test]
    fn a_last_line_needs_no_ending_and_an_empty_text_has_one_line() {
        assert_eq!(lines(""), [""]);
        assert_eq!(lines("\n"), [""]);
        assert_eq!(lines("é\r\n\n日"), ["é", "", "日"]);
        assert_eq!(lines("a\rb\n\r"), ["a\rb", "\r"]);
        assert_eq!(lines("a\nb\n"), ["a", "b"]);
    }
}
