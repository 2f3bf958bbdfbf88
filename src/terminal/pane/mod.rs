//! The reader pane: one file, a place in it, and a selection of its source bytes.

mod motion;
mod view;

use std::ops::Range;
use std::sync::Arc;

use ratatui::layout::{Margin, Rect};
pub use view::Marks;

use crate::terminal::text::{Form, Prepared, Row, Sheet};

/// A row of a line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    line: usize,
    row: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// With line numbers and a cursor.
    Source,
    /// Only scrolled.
    Page,
}

/// Where a selection began.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Anchor {
    Line(Range<usize>),
    Word(Range<usize>),
}

struct Aligned {
    own: Arc<Sheet>,
    /// The other side, so that each line is as tall on both.
    partner: Arc<Sheet>,
}

pub struct Pane {
    prepared: Prepared,
    /// Shown instead while the sides are compared.
    aligned: Option<Aligned>,
    purpose: Purpose,
    /// With its frame.
    area: Rect,
    top: Spot,
    line: usize,
    /// The cursor, once it has been moved within the line.
    word: Option<Range<usize>>,
    anchor: Option<Anchor>,
}

impl Pane {
    pub fn new(path: &str, text: Arc<str>, form: Form) -> Self {
        Self {
            prepared: Prepared::new(path, text, form),
            aligned: None,
            purpose: Purpose::Source,
            area: Rect::new(0, 0, 80, 24),
            top: Spot::default(),
            line: 0,
            word: None,
            anchor: None,
        }
    }

    pub fn page(name: &str, text: &str) -> Self {
        Self { purpose: Purpose::Page, ..Self::new(name, text.into(), Form::Rendered) }
    }

    pub fn sheet(&self) -> &Sheet {
        self.aligned.as_ref().map_or(&self.prepared.sheet, |aligned| &aligned.own)
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Another view of the same text, at the same place.
    pub fn show(&mut self, prepared: Prepared) {
        self.keeping_place(|pane| pane.prepared = prepared);
    }

    pub fn compare(&mut self, own: Arc<Sheet>, partner: Arc<Sheet>) {
        self.keeping_place(|pane| pane.aligned = Some(Aligned { own, partner }));
    }

    pub fn stop_comparing(&mut self) {
        self.keeping_place(|pane| pane.aligned = None);
    }

    pub fn fit(&mut self, area: Rect) {
        if self.area != area {
            self.keeping_place(|pane| pane.area = area);
        }
    }

    /// Returns whether rendering or highlighting has brought anything new.
    pub fn catch_up(&mut self) -> bool {
        let has_news = self.prepared.has_news();
        match self.prepared.has_new_layout() && self.aligned.is_none() {
            true => self.keeping_place(|pane| pane.prepared.catch_up()),
            false => self.prepared.catch_up(),
        }
        has_news
    }

    #[cfg(test)]
    pub fn finish(&mut self) {
        self.keeping_place(|pane| pane.prepared.finish());
    }

    fn keeping_place(&mut self, change: impl FnOnce(&mut Self)) {
        if self.top == Spot::default() && self.line == 0 && self.word.is_none() {
            return change(self);
        }
        let first_byte =
            self.rows(self.top.line).get(self.top.row).and_then(|row| row.source_at(0));
        let top = first_byte.map_or(self.line_range(self.top.line).start, |glyph| glyph.start);
        let (cursor, height) = (self.offset(), self.text_area().height);
        let (was_in_view, was_first) =
            (self.visible_lines().contains(&self.line), self.top == Spot::default());
        change(self);
        self.top = if was_first { Spot::default() } else { self.spot_of(top) };
        // A filler in a diff has no bytes of its own to be found by.
        if self.sheet().lines.get(self.line).is_none_or(|line| line.range.start != cursor) {
            self.line = self.sheet().line_at(cursor);
        }
        if was_in_view
            && (self.text_area().height < height || !self.visible_lines().contains(&self.line))
        {
            self.reveal(0);
        }
    }

    /// The cursor's place in the source.
    pub fn offset(&self) -> usize {
        self.under_cursor().start
    }

    fn line_range(&self, line: usize) -> Range<usize> {
        self.sheet().lines[line].range.clone()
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
        let last_number = |sheet: &Sheet| sheet.lines.last().map_or(1, |line| line.number);
        let most = self
            .aligned
            .as_ref()
            .map_or(0, |aligned| last_number(&aligned.partner))
            .max(last_number(self.sheet()));
        match self.purpose {
            Purpose::Source => most.max(100).ilog10() as u16 + 5,
            Purpose::Page => 1,
        }
    }

    fn text_area(&self) -> Rect {
        // Running text is hard to follow across a very wide window.
        const WIDEST_PAGE: u16 = 100;
        let inside = self.area.inner(Margin::new(1, 1));
        let width = inside.width.saturating_sub(self.gutter());
        let width = if self.purpose == Purpose::Page {
            width.saturating_sub(1).min(WIDEST_PAGE)
        } else {
            width
        };
        Rect { x: inside.x + self.gutter().min(inside.width), width, ..inside }
    }

    fn height(&self) -> usize {
        self.text_area().height.max(1).into()
    }

    fn rows(&self, line: usize) -> Vec<Row<'_>> {
        let width = self.text_area().width.into();
        let mut rows = self.sheet().rows(line, width);
        if let Some(Aligned { partner, .. }) = &self.aligned {
            rows.resize(rows.len().max(partner.rows(line, width).len()), Row::default());
        }
        rows
    }

    fn visible_rows(&self) -> impl Iterator<Item = (Spot, Row<'_>)> {
        let of_line = |line| {
            self.rows(line)
                .into_iter()
                .enumerate()
                .map(move |(row, glyphs)| (Spot { line, row }, glyphs))
        };
        (self.top.line..self.sheet().lines.len())
            .flat_map(of_line)
            .skip(self.top.row)
            .take(self.height())
    }

    fn visible_lines(&self) -> std::ops::RangeInclusive<usize> {
        self.top.line..=self.walk(self.top, self.height() as isize - 1).0.line
    }

    fn spot_of(&self, offset: usize) -> Spot {
        let line = self.sheet().line_at(offset);
        let distance = |row: &Row| {
            row.placed()
                .filter(|(_, glyph)| glyph.source.end > offset)
                .map(|(_, glyph)| glyph.source.start)
                .min()
        };
        let rows = self.rows(line);
        let nearest = rows
            .iter()
            .enumerate()
            .filter_map(|(row, glyphs)| Some((distance(glyphs)?, row)))
            .min();
        Spot { line, row: nearest.map_or(0, |(_, row)| row) }
    }

    /// The spot this many rows away, or else the nearest end; and how many rows that was.
    fn walk(&self, from: Spot, rows: isize) -> (Spot, isize) {
        let (mut line, mut row) = (from.line, from.row as isize + rows);
        while row < 0 && line > 0 {
            line -= 1;
            row += self.rows(line).len() as isize;
        }
        let mut height = self.rows(line).len() as isize;
        while row >= height && line + 1 < self.sheet().lines.len() {
            (line, row) = (line + 1, row - height);
            height = self.rows(line).len() as isize;
        }
        let reached = row.clamp(0, height - 1);
        (Spot { line, row: reached as usize }, rows - (row - reached))
    }
}
