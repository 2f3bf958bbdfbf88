//! Moving the cursor and the view, by key or mouse.

use std::ops::Range;

use ratatui::layout::Position;

use super::{Anchor, Pane, Purpose, RowPosition};
use crate::terminal::movement::{Direction, Move};
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::text::LineKind;

/// This many rows are kept in view beyond the cursor.
const CONTEXT_ROWS: isize = 2;
const WHEEL_ROWS: usize = 3;
/// The word cursor crosses at most this many blank lines, so that no key takes long.
const MAX_BLANK_LINES: usize = 1000;

impl Pane {
    pub fn go(&mut self, step: Move) {
        match step {
            Move::Line(direction) if self.purpose == Purpose::Page => {
                _ = self.scroll(direction.signed(1))
            }
            Move::Line(direction) if self.word.is_some() => self.step_row(direction),
            Move::Line(direction) => self.step_line(direction),
            Move::Word(direction) => self.step_word(direction),
            Move::Page(direction) => {
                let rows = self.height().saturating_sub(2).max(1);
                let moved = self.scroll(direction.signed(rows));
                if moved == 0 {
                    self.go(Move::End(direction));
                }
            }
            Move::End(Direction::Backward) => {
                (self.line, self.word) = (0, None);
                self.top = RowPosition::default();
            }
            Move::End(Direction::Forward) => {
                (self.line, self.word) = (self.styled().lines.len() - 1, None);
                self.top = self.lowest_top();
            }
            Move::Landmark(direction) => {
                if let Some(line) = self.landmark(direction) {
                    (self.line, self.word) = (line, None);
                    self.top = self
                        .walk(RowPosition { line, row: 0 }, -CONTEXT_ROWS)
                        .min(self.lowest_top());
                }
            }
        }
    }

    fn lines_beyond(&self, direction: Direction) -> impl Iterator<Item = usize> + use<> {
        let count = self.styled().lines.len();
        let next = move |line: &usize| {
            line.checked_add_signed(direction.signed(1)).filter(|&line| line < count)
        };
        std::iter::successors(next(&self.line), next)
    }

    pub fn landmark(&self, direction: Direction) -> Option<usize> {
        let lines = &self.styled().lines;
        let differs =
            |line: usize| matches!(lines[line].kind, LineKind::Different | LineKind::Filler);
        let is_first_to_differ = |line: usize| {
            differs(line) && line.checked_sub(1).is_none_or(|before| !differs(before))
        };
        self.lines_beyond(direction)
            .find(|&line| lines[line].kind == LineKind::Heading || is_first_to_differ(line))
    }

    /// A line that is partly out of view is read to its end before the cursor leaves it.
    fn step_line(&mut self, direction: Direction) {
        let (first, last) = self.cursor_rows();
        let bottom = self.bottom();
        let is_unread = match direction {
            Direction::Forward => first <= bottom && bottom < last,
            Direction::Backward => first < self.top && self.top <= last,
        };
        if is_unread {
            self.top = self.walk(self.top, direction.signed(1));
        } else if let Some(line) = self.lines_beyond(direction).next() {
            self.line = line;
            self.reveal(CONTEXT_ROWS);
        }
    }

    fn step_word(&mut self, direction: Direction) {
        let here = self.word.clone();
        let mut lines =
            [self.line].into_iter().chain(self.lines_beyond(direction).take(MAX_BLANK_LINES));
        let first_visible = self.first_visible_in_cursor_line();
        let found = lines.find_map(|line| {
            let mut words = self.styled().words(line).into_iter();
            let word = match (direction, &here) {
                (Direction::Forward, Some(here)) => words.find(|word| word.end > here.end),
                (Direction::Forward, None) => words
                    .find(|word| first_visible.as_ref().is_none_or(|first| word.end > first.start)),
                (Direction::Backward, _) => {
                    words.rfind(|word| here.as_ref().is_none_or(|here| word.start < here.start))
                }
            };
            Some((line, word?))
        });
        if let Some((line, word)) = found {
            // A selection that so far is only this line becomes one of words.
            if self.anchor == Some(Anchor::Line(self.line_range(line))) {
                self.anchor = Some(Anchor::Word(word.clone()));
            }
            (self.line, self.word) = (line, Some(word));
            self.reveal(CONTEXT_ROWS);
        }
    }

    /// Where the view starts, if that is in the middle of the cursor's line.
    fn first_visible_in_cursor_line(&self) -> Option<Range<usize>> {
        if self.top.line != self.line || self.top.row == 0 {
            return None;
        }
        self.visible_rows().find_map(|(_, row)| row.source_at(0))
    }

    /// Keeps the column, and passes over rows that have no word.
    fn step_row(&mut self, direction: Direction) {
        let (mut position, offset) = (self.row_of(self.offset()), self.offset());
        let rows = self.rows(position.line);
        let column = rows[position.row]
            .source_glyphs()
            .find(|(_, glyph)| glyph.source.end > offset)
            .map_or(0, |(column, _)| column);
        for _ in 0..MAX_BLANK_LINES {
            let next = self.walk(position, direction.signed(1));
            if next == position {
                return;
            }
            position = next;
            if let Some(word) = self.word_at(position, column) {
                (self.line, self.word) = (position.line, Some(word));
                return self.reveal(CONTEXT_ROWS);
            }
        }
    }

    /// The word of this row that is nearest to the column.
    fn word_at(&self, position: RowPosition, column: usize) -> Option<Range<usize>> {
        let (rows, words) = (self.rows(position.line), self.styled().words(position.line));
        let word_of = |offset: usize| {
            words
                .get(words.partition_point(|word| word.end <= offset))
                .filter(|word| word.start <= offset)
        };
        let by_column = rows
            .get(position.row)?
            .source_glyphs()
            .filter_map(|(at, glyph)| Some((at, word_of(glyph.source.start)?)));
        by_column.min_by_key(|(at, _)| at.abs_diff(column)).map(|(_, word)| word.clone())
    }

    /// Puts the cursor on the line of these bytes, with some of what comes before in view.
    pub fn jump(&mut self, offset: usize) {
        self.release();
        let position = self.row_of(offset);
        self.line = position.line;
        let bottom = self.bottom();
        if position < self.top || self.walk(position, CONTEXT_ROWS) > bottom {
            self.top = self.walk(position, -(self.height() as isize / 3)).min(self.lowest_top());
        }
    }

    /// As [`Pane::jump`], with as much above the byte as below it, as far as the text allows.
    pub fn centre_on(&mut self, offset: usize) {
        self.jump(offset);
        let rows_above = self.height() as isize / 2;
        self.top = self.walk(self.row_of(offset), -rows_above).min(self.lowest_top());
    }

    /// As [`Pane::jump`], with the cursor on just these bytes.
    pub fn jump_onto(&mut self, range: Range<usize>) {
        self.jump(range.start);
        self.word = Some(range);
    }

    /// The first and the last row of what is under the cursor.
    fn cursor_rows(&self) -> (RowPosition, RowPosition) {
        match &self.word {
            Some(word) => (self.row_of(word.start), self.row_of(word.start)),
            None => (RowPosition { line: self.line, row: 0 }, self.last_row_of(self.line)),
        }
    }

    /// Scrolls as little as brings the cursor into view, or fills the view with it.
    pub(super) fn reveal(&mut self, context: isize) {
        let (first, last) = self.cursor_rows();
        let context = context.min(self.height() as isize / 4);
        let latest = self.walk(first, -context);
        let earliest = self.walk(self.walk(last, context), 1 - self.height() as isize);
        self.top = self.top.clamp(earliest.min(latest), earliest.max(latest));
    }

    /// The top of the view when the end of the text is at its bottom.
    fn lowest_top(&self) -> RowPosition {
        let end = self.last_row_of(self.styled().lines.len() - 1);
        self.walk(end, 1 - self.height() as isize)
    }

    /// Moves the view, and the cursor only as far as keeps it in view. Returns the rows moved.
    pub fn scroll(&mut self, rows: isize) -> isize {
        let before = self.top;
        self.top = self.walk(before, rows).min(self.lowest_top().max(before));
        let lines = self.visible_lines();
        if !lines.contains(&self.line) {
            (self.line, self.word) = (self.line.clamp(*lines.start(), *lines.end()), None);
        }
        self.rows_from(before)
    }

    pub fn top(&self) -> RowPosition {
        self.top
    }

    /// How far the view has moved, up to a few screens.
    pub fn rows_from(&self, before: RowPosition) -> isize {
        let (first, last) = (before.min(self.top), before.max(self.top));
        let whole: usize =
            (first.line..last.line).take(4 * self.height()).map(|line| self.rows(line).len()).sum();
        let rows = (whole + last.row).saturating_sub(first.row);
        let direction = if self.top < before { Direction::Backward } else { Direction::Forward };
        direction.signed(rows)
    }

    /// Shows the same rows as the other side of a diff, whose lines correspond to these.
    pub fn follow(&mut self, leader: &Self) {
        (self.top, self.line) = (leader.top, leader.line);
        self.release();
    }

    pub fn point(&mut self, Pointer { gesture, at }: Pointer) {
        match gesture {
            Gesture::Wheel(direction) => _ = self.scroll(direction.signed(WHEEL_ROWS)),
            Gesture::Press => {
                self.release();
                self.put_cursor(at);
            }
            Gesture::Drag => {
                self.start_selecting();
                let area = self.text_area();
                if at.y >= area.bottom() {
                    self.scroll(1);
                } else if at.y < area.y {
                    self.scroll(-1);
                }
                self.put_cursor(at);
            }
        }
    }

    /// Puts the cursor on a glyph or, from the gutter, on the whole line.
    fn put_cursor(&mut self, at: Position) {
        let area = self.text_area();
        let rows_above = usize::from(at.y.saturating_sub(area.y));
        let Some((position, row)) = self.visible_rows().take(rows_above + 1).last() else {
            return;
        };
        let glyph = at.x.checked_sub(area.x).and_then(|column| row.source_at(column.into()));
        (self.line, self.word) = (position.line, glyph);
    }
}
