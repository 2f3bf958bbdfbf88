//! Moving the cursor and the view, by key or mouse.

use std::ops::Range;

use ratatui::layout::Position;

use super::{Anchor, Pane, Purpose, Spot};
use crate::terminal::movement::{Direction, Move};
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::text::LineKind;

/// Rows kept in view beyond the cursor.
const CONTEXT: isize = 2;
const WHEEL_ROWS: usize = 3;

impl Pane {
    pub fn go(&mut self, step: Move) {
        let last = self.sheet().lines.len() - 1;
        match step {
            Move::Line(direction) if self.purpose == Purpose::Page => {
                _ = self.scroll(direction.signed(1))
            }
            Move::Line(direction) if self.word.is_some() => self.step_row(direction),
            Move::Line(direction) => self.step_line(direction),
            Move::Word(direction) => self.step_word(direction),
            Move::Page(direction) => {
                if self.scroll(direction.signed(self.height().saturating_sub(2).max(1))) == 0 {
                    self.go(Move::End(direction));
                }
            }
            Move::End(direction) => {
                (self.line, self.word) =
                    (if direction == Direction::Forward { last } else { 0 }, None);
                self.top = if direction == Direction::Forward {
                    self.lowest_top()
                } else {
                    Spot::default()
                };
            }
            Move::Landmark(direction) => {
                if let Some(line) = self.landmark(direction) {
                    (self.line, self.word) = (line, None);
                    self.top = self.walk(Spot { line, row: 0 }, -CONTEXT).0.min(self.lowest_top());
                }
            }
        }
    }

    fn lines_beyond(&self, direction: Direction) -> impl Iterator<Item = usize> + use<> {
        let count = self.sheet().lines.len();
        let next = move |line: &usize| {
            line.checked_add_signed(direction.signed(1)).filter(|&line| line < count)
        };
        std::iter::successors(next(&self.line), next)
    }

    pub fn landmark(&self, direction: Direction) -> Option<usize> {
        let lines = &self.sheet().lines;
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
        let (first, last) = self.cursor_spots();
        let bottom = self.walk(self.top, self.height() as isize - 1).0;
        let is_unread = if direction == Direction::Forward {
            last > bottom && first <= bottom
        } else {
            first < self.top && last >= self.top
        };
        if is_unread {
            self.top = self.walk(self.top, direction.signed(1)).0;
        } else if let Some(line) = self.lines_beyond(direction).next() {
            self.line = line;
            self.reveal(CONTEXT);
        }
    }

    fn step_word(&mut self, direction: Direction) {
        let here = self.word.clone();
        let mut lines = [self.line].into_iter().chain(self.lines_beyond(direction).take(1000));
        let first_visible = self
            .visible_rows()
            .find_map(|(_, row)| row.source_at(0))
            .filter(|_| self.top.line == self.line && self.top.row > 0);
        let found = lines.find_map(|line| {
            let mut words = self.sheet().words(line).into_iter();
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
            self.reveal(CONTEXT);
        }
    }

    /// Keeps the column, and passes over rows that have no word.
    fn step_row(&mut self, direction: Direction) {
        let (mut spot, offset) = (self.spot_of(self.offset()), self.offset());
        let rows = self.rows(spot.line);
        let column = rows[spot.row]
            .placed()
            .find(|(_, glyph)| glyph.source.end > offset)
            .map_or(0, |(column, _)| column);
        for _ in 0..1000 {
            let (next, moved) = self.walk(spot, direction.signed(1));
            if moved == 0 {
                return;
            }
            spot = next;
            if let Some(word) = self.word_at(spot, column) {
                (self.line, self.word) = (spot.line, Some(word));
                return self.reveal(CONTEXT);
            }
        }
    }

    /// The nearest word of this row.
    fn word_at(&self, spot: Spot, column: usize) -> Option<Range<usize>> {
        let (rows, words) = (self.rows(spot.line), self.sheet().words(spot.line));
        let word_of = |offset: usize| {
            words
                .get(words.partition_point(|word| word.end <= offset))
                .filter(|word| word.start <= offset)
        };
        let placed = rows
            .get(spot.row)?
            .placed()
            .filter_map(|(at, glyph)| Some((at, word_of(glyph.source.start)?)));
        placed.min_by_key(|(at, _)| at.abs_diff(column)).map(|(_, word)| word.clone())
    }

    /// Puts the cursor on the line of these bytes, with some of what comes before in view.
    pub fn jump(&mut self, offset: usize) {
        self.release();
        let spot = self.spot_of(offset);
        self.line = spot.line;
        let bottom = self.walk(self.top, self.height() as isize - 1).0;
        if spot < self.top || self.walk(spot, CONTEXT).0 > bottom {
            self.top = self.walk(spot, -(self.height() as isize / 3)).0.min(self.lowest_top());
        }
    }

    /// As [`Pane::jump`], with the cursor on just these bytes.
    pub fn jump_onto(&mut self, range: Range<usize>) {
        self.jump(range.start);
        self.word = Some(range);
    }

    fn cursor_spots(&self) -> (Spot, Spot) {
        match &self.word {
            Some(word) => (self.spot_of(word.start), self.spot_of(word.start)),
            None => (
                Spot { line: self.line, row: 0 },
                Spot { line: self.line, row: self.rows(self.line).len() - 1 },
            ),
        }
    }

    /// Scrolls as little as brings the cursor into view, or fills the view with it.
    pub(super) fn reveal(&mut self, context: isize) {
        let (first, last) = self.cursor_spots();
        let context = context.min(self.height() as isize / 4);
        let latest = self.walk(first, -context).0;
        let earliest = self.walk(self.walk(last, context).0, 1 - self.height() as isize).0;
        self.top = self.top.clamp(earliest.min(latest), earliest.max(latest));
    }

    fn lowest_top(&self) -> Spot {
        let line = self.sheet().lines.len() - 1;
        self.walk(Spot { line, row: self.rows(line).len() - 1 }, 1 - self.height() as isize).0
    }

    /// Moves the view, and the cursor only as far as keeps it in view. Returns the rows moved.
    pub fn scroll(&mut self, rows: isize) -> isize {
        let before = self.top;
        self.top = self.walk(before, rows).0.min(self.lowest_top().max(before));
        let lines = self.visible_lines();
        if !lines.contains(&self.line) {
            (self.line, self.word) = (self.line.clamp(*lines.start(), *lines.end()), None);
        }
        self.rows_from(before)
    }

    pub fn top(&self) -> Spot {
        self.top
    }

    /// How far the view has moved, up to a few screens.
    pub fn rows_from(&self, before: Spot) -> isize {
        let (first, last) = (before.min(self.top), before.max(self.top));
        let whole: usize =
            (first.line..last.line).take(4 * self.height()).map(|line| self.rows(line).len()).sum();
        let rows = (whole + last.row).saturating_sub(first.row);
        if self.top < before { Direction::Backward } else { Direction::Forward }.signed(rows)
    }

    /// For the two sides of a diff, whose lines correspond.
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
                let beyond = isize::from(at.y >= area.bottom()) - isize::from(at.y < area.y);
                self.scroll(beyond);
                self.put_cursor(at);
            }
        }
    }

    /// On a glyph or, from the gutter, on the whole line.
    fn put_cursor(&mut self, at: Position) {
        let area = self.text_area();
        let row = self.visible_rows().take(usize::from(at.y.saturating_sub(area.y)) + 1).last();
        let found = row.map(|(spot, row)| {
            (spot.line, at.x.checked_sub(area.x).and_then(|column| row.source_at(column.into())))
        });
        if let Some(found) = found {
            (self.line, self.word) = found;
        }
    }
}
