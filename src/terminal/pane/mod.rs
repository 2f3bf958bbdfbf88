//! The reader pane: one file, a place in it, and a selection of its source bytes.

mod motion;
mod view;

use std::ops::Range;
use std::sync::Arc;

use ratatui::layout::{Margin, Rect};
pub use view::Marks;

use crate::terminal::text::{Rendering, Row, StyledText, ViewMode};

/// The gutter's cells besides the number: the cursor, a difference, a citation and a space.
const GUTTER_SIGNS: u16 = 4;
const MIN_NUMBER_WIDTH: u16 = 3;
/// Running text is hard to follow across a very wide window.
const MAX_PAGE_WIDTH: u16 = 100;

/// One of the rows that a line wraps into.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowPosition {
    line: usize,
    row: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// A source has line numbers and a cursor.
    Source,
    /// A page is only scrolled.
    Page,
}

/// Where a selection began.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Anchor {
    Line(Range<usize>),
    Word(Range<usize>),
}

struct Aligned {
    own: Arc<StyledText>,
    /// The other side is needed to make each line as tall on both.
    partner: Arc<StyledText>,
}

pub struct Pane {
    rendering: Rendering,
    /// This is shown instead while the sides are compared.
    aligned: Option<Aligned>,
    purpose: Purpose,
    /// The area includes the frame.
    area: Rect,
    top: RowPosition,
    line: usize,
    /// The cursor, once it has been moved within the line.
    word: Option<Range<usize>>,
    anchor: Option<Anchor>,
}

impl Pane {
    pub fn new(path: &str, text: Arc<str>, view_mode: ViewMode) -> Self {
        Self {
            rendering: Rendering::new(path, text, view_mode),
            aligned: None,
            purpose: Purpose::Source,
            area: Rect::new(0, 0, 80, 24),
            top: RowPosition::default(),
            line: 0,
            word: None,
            anchor: None,
        }
    }

    pub fn page(name: &str, text: &str) -> Self {
        Self { purpose: Purpose::Page, ..Self::new(name, text.into(), ViewMode::Rendered) }
    }

    pub fn styled(&self) -> &StyledText {
        self.aligned.as_ref().map_or(&self.rendering.styled, |aligned| &aligned.own)
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Shows another view of the same text, and keeps the cursor on the same bytes.
    pub fn show(&mut self, rendering: Rendering) {
        self.keeping_position(|pane| pane.rendering = rendering);
    }

    pub fn compare(&mut self, own: Arc<StyledText>, partner: Arc<StyledText>) {
        self.keeping_position(|pane| pane.aligned = Some(Aligned { own, partner }));
    }

    pub fn stop_comparing(&mut self) {
        self.keeping_position(|pane| pane.aligned = None);
    }

    pub fn fit(&mut self, area: Rect) {
        if self.area != area {
            self.keeping_position(|pane| pane.area = area);
        }
    }

    /// Returns whether rendering or highlighting has brought anything new.
    pub fn catch_up(&mut self) -> bool {
        let has_news = self.rendering.receive();
        if self.rendering.has_new_layout() && self.aligned.is_none() {
            self.keeping_position(|pane| pane.rendering.apply());
        } else {
            self.rendering.apply();
        }
        has_news
    }

    #[cfg(test)]
    pub fn finish(&mut self) {
        self.keeping_position(|pane| pane.rendering.finish());
    }

    /// Makes a change to the layout, after which the same bytes are at the top and at the cursor.
    fn keeping_position(&mut self, change: impl FnOnce(&mut Self)) {
        if self.top == RowPosition::default() && self.line == 0 && self.word.is_none() {
            return change(self);
        }
        let first_byte =
            self.rows(self.top.line).get(self.top.row).and_then(|row| row.source_at(0));
        let top = first_byte.map_or(self.line_range(self.top.line).start, |glyph| glyph.start);
        let (cursor, height) = (self.offset(), self.text_area().height);
        let was_in_view = self.visible_lines().contains(&self.line);
        let was_at_start = self.top == RowPosition::default();
        change(self);
        self.top = if was_at_start { RowPosition::default() } else { self.row_of(top) };
        // A filler in a diff has no bytes of its own to be found by.
        if self.styled().lines.get(self.line).is_none_or(|line| line.range().start != cursor) {
            self.line = self.styled().line_at(cursor);
        }
        let has_shrunk = self.text_area().height < height;
        if was_in_view && (has_shrunk || !self.visible_lines().contains(&self.line)) {
            self.reveal(0);
        }
    }

    /// The offset in the source of the first byte under the cursor.
    pub fn offset(&self) -> usize {
        self.under_cursor().start
    }

    fn line_range(&self, line: usize) -> Range<usize> {
        self.styled().lines[line].range()
    }

    fn under_cursor(&self) -> Range<usize> {
        self.word.clone().unwrap_or_else(|| self.line_range(self.line))
    }

    pub fn selection(&self) -> Option<Range<usize>> {
        let (Anchor::Line(anchor) | Anchor::Word(anchor)) = self.anchor.as_ref()?;
        let cursor = self.under_cursor();
        Some(anchor.start.min(cursor.start)..anchor.end.max(cursor.end))
    }

    /// The selection, or else the cursor's line.
    pub fn citable(&self) -> Range<usize> {
        self.selection().unwrap_or_else(|| self.line_range(self.line))
    }

    pub fn start_selecting(&mut self) {
        let here = self.word.clone().map_or(Anchor::Line(self.line_range(self.line)), Anchor::Word);
        self.anchor.get_or_insert(here);
    }

    /// Whether [`Pane::release`] would change anything.
    pub fn has_narrow_cursor_or_selection(&self) -> bool {
        self.word.is_some() || self.anchor.is_some()
    }

    /// Drops the selection, and goes back to a cursor that is a whole line.
    pub fn release(&mut self) {
        self.anchor = None;
        self.word = None;
    }

    fn gutter(&self) -> u16 {
        match self.purpose {
            Purpose::Source => self.number_width() + GUTTER_SIGNS,
            Purpose::Page => 1,
        }
    }

    /// The two sides of a diff have gutters of one width, so that they wrap alike.
    fn number_width(&self) -> u16 {
        let last_number = |styled: &StyledText| styled.lines.last().map_or(1, |line| line.number());
        let partners = self.aligned.as_ref().map_or(0, |aligned| last_number(&aligned.partner));
        let largest = last_number(self.styled()).max(partners).max(1);
        (largest.ilog10() as u16 + 1).max(MIN_NUMBER_WIDTH)
    }

    fn text_area(&self) -> Rect {
        let inside = self.area.inner(Margin::new(1, 1));
        let room = inside.width.saturating_sub(self.gutter());
        let width = match self.purpose {
            Purpose::Source => room,
            Purpose::Page => room.saturating_sub(1).min(MAX_PAGE_WIDTH),
        };
        Rect { x: inside.x + self.gutter().min(inside.width), width, ..inside }
    }

    fn height(&self) -> usize {
        self.text_area().height.max(1).into()
    }

    fn rows(&self, line: usize) -> Vec<Row<'_>> {
        let width = self.text_area().width.into();
        let mut rows = self.styled().rows(line, width);
        if let Some(Aligned { partner, .. }) = &self.aligned {
            rows.resize(rows.len().max(partner.rows(line, width).len()), Row::default());
        }
        rows
    }

    fn visible_rows(&self) -> impl Iterator<Item = (RowPosition, Row<'_>)> {
        let of_line = |line| {
            self.rows(line)
                .into_iter()
                .enumerate()
                .map(move |(row, glyphs)| (RowPosition { line, row }, glyphs))
        };
        (self.top.line..self.styled().lines.len())
            .flat_map(of_line)
            .skip(self.top.row)
            .take(self.height())
    }

    fn bottom(&self) -> RowPosition {
        self.walk(self.top, self.height() as isize - 1)
    }

    fn visible_lines(&self) -> std::ops::RangeInclusive<usize> {
        self.top.line..=self.bottom().line
    }

    fn last_row_of(&self, line: usize) -> RowPosition {
        RowPosition { line, row: self.rows(line).len() - 1 }
    }

    /// The row that shows this byte or, if it is hidden, the next byte that is shown. In a table
    /// the rows are not in the order of the source, so all of the line's are searched.
    fn row_of(&self, offset: usize) -> RowPosition {
        let line = self.styled().line_at(offset);
        let first_from_offset = |row: &Row| {
            row.source_glyphs()
                .filter(|(_, glyph)| glyph.source.end > offset)
                .map(|(_, glyph)| glyph.source.start)
                .min()
        };
        let rows = self.rows(line);
        let nearest = rows
            .iter()
            .enumerate()
            .filter_map(|(row, glyphs)| Some((first_from_offset(glyphs)?, row)))
            .min();
        RowPosition { line, row: nearest.map_or(0, |(_, row)| row) }
    }

    /// The position this many rows away, or else the nearest end of the text.
    fn walk(&self, from: RowPosition, rows: isize) -> RowPosition {
        let (mut line, mut row) = (from.line, from.row as isize + rows);
        while row < 0 && line > 0 {
            line -= 1;
            row += self.rows(line).len() as isize;
        }
        let mut height = self.rows(line).len() as isize;
        while row >= height && line + 1 < self.styled().lines.len() {
            (line, row) = (line + 1, row - height);
            height = self.rows(line).len() as isize;
        }
        RowPosition { line, row: row.clamp(0, height - 1) as usize }
    }
}
