//! Drawing the visible rows of a pane.

use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Widget};

use super::{Pane, Purpose, RowPosition};
use crate::terminal::text::{LineKind, Row, Search};
use crate::terminal::theme;
use crate::terminal::widgets::{frame, line};

/// What to show over the text.
#[derive(Default)]
pub struct Marks<'a> {
    pub is_focused: bool,
    /// Stretches to underline, each with its sign for the gutter.
    pub cited: Vec<(Range<usize>, char)>,
    /// Stretches to strike out, in order.
    pub cut: &'a [Range<usize>],
    /// Stretches to pick out, besides what `search` finds.
    pub found: Vec<Range<usize>>,
    pub search: Option<&'a Search>,
}

impl Marks<'_> {
    /// Of the citations on a line, the first that has a letter and the first that has another sign.
    fn signs(&self, line: &Range<usize>) -> String {
        let on_line = self.cited.iter().filter(|(range, _)| overlap(range, line));
        let (letters, others): (Vec<_>, Vec<_>) =
            on_line.map(|&(_, sign)| sign).partition(|sign| sign.is_alphabetic());
        letters.first().into_iter().chain(others.first()).collect()
    }
}

impl Pane {
    pub fn draw_page(&self, title: &str, buffer: &mut Buffer) {
        self.draw(frame(title, false), &Marks::default(), buffer);
    }

    pub fn draw(&self, frame: Block, marks: &Marks, buffer: &mut Buffer) {
        Clear.render(self.area, buffer);
        let rows = self.visible_rows().collect_vec();
        let Some(&(last, _)) = rows.last() else {
            return;
        };
        let highlights = self.highlights(marks, last.line);
        for ((position, row), area) in rows.iter().zip(self.text_area().rows()) {
            if self.purpose == Purpose::Source {
                self.draw_gutter(*position, marks, area, buffer);
            }
            draw_row(row, &highlights, area, buffer);
        }
        match self.progress(last) {
            Some(progress) => frame.title_bottom(line(progress, theme::PLAIN).right_aligned()),
            None => frame,
        }
        .render(self.area, buffer);
    }

    fn highlights<'a>(&self, marks: &'a Marks, last_line: usize) -> Highlights<'a> {
        let mut found = Vec::new();
        if let Some(search) = marks.search {
            let shown = self.line_range(self.top.line).start..self.line_range(last_line).end;
            found.extend(search.within(&self.styled().text, shown));
        }
        found.extend(marks.found.iter().cloned());
        let cursor = if marks.is_focused { self.selection().or(self.word.clone()) } else { None };
        Highlights { cited: &marks.cited, cut: marks.cut, found, cursor }
    }

    /// How far through the text the view reaches, unless it holds all of it.
    fn progress(&self, last: RowPosition) -> Option<String> {
        let is_at_end = self.walk(last, 1) == last;
        if !is_at_end {
            let percent = (last.line * 100 / self.styled().lines.len()).max(1);
            return Some(format!(" {percent}% ↓ "));
        }
        (self.top != RowPosition::default()).then(|| " end ".to_owned())
    }

    fn draw_gutter(&self, position: RowPosition, marks: &Marks, row: Rect, buffer: &mut Buffer) {
        let lines = &self.styled().lines;
        let line = &lines[position.line];
        let is_first_row = position.row == 0 && line.kind != LineKind::Filler;
        let continues_line =
            lines[..position.line].last().is_some_and(|before| before.number() == line.number());
        let number =
            if is_first_row && !continues_line { line.number().to_string() } else { String::new() };
        let (pointer, style) = if position.line != self.line {
            (' ', theme::FAINT)
        } else if marks.is_focused {
            ('>', theme::ACCENT.patch(theme::SELECTED))
        } else {
            (' ', theme::STRONG)
        };
        let digits = usize::from(self.number_width());
        let difference = if line.kind == LineKind::Different { "▐" } else { " " };
        let mut gutter = Line::from(Span::styled(format!("{pointer}{number:>digits$}"), style));
        let signs = if is_first_row { marks.signs(&line.range()) } else { String::new() };
        // A second sign takes the place of the mark for a difference.
        if signs.chars().count() < 2 {
            gutter.push_span(Span::styled(difference, theme::DIFFERENT));
        }
        if !signs.is_empty() {
            gutter.push_span(Span::styled(signs, theme::ALERT));
        } else if is_first_row && any_overlaps(marks.cut, &line.range()) {
            gutter.push_span(Span::styled("-", theme::STRONG));
        }
        let x = self.area.x + 1;
        gutter.render(Rect { x, width: row.x.saturating_sub(x), ..row }, buffer);
    }
}

/// The stretches of the source that are drawn in a style of their own.
struct Highlights<'a> {
    cited: &'a [(Range<usize>, char)],
    cut: &'a [Range<usize>],
    found: Vec<Range<usize>>,
    cursor: Option<Range<usize>>,
}

impl Highlights<'_> {
    fn style_of(&self, source: &Range<usize>) -> Style {
        let mut style = Style::new();
        if self.cited.iter().any(|(range, _)| overlap(range, source)) {
            style = style.patch(theme::CITED);
        }
        if any_overlaps(self.cut, source) {
            style = style.patch(theme::CUT);
        }
        if any_overlaps(&self.found, source) {
            style = style.patch(theme::FOUND);
        }
        if self.cursor.as_ref().is_some_and(|cursor| overlap(cursor, source)) {
            style = style.patch(theme::SELECTED_UNCOLOURED);
        }
        style
    }
}

/// The stretches are in order, so that one can be found quickly.
fn any_overlaps(stretches: &[Range<usize>], source: &Range<usize>) -> bool {
    let next = stretches.partition_point(|stretch| stretch.end <= source.start);
    stretches.get(next).is_some_and(|stretch| overlap(stretch, source))
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

fn draw_row(row: &Row, highlights: &Highlights, area: Rect, buffer: &mut Buffer) {
    let mut x = area.x;
    for glyph in &row.0 {
        let style = theme::of(glyph.style).patch(highlights.style_of(&glyph.source));
        if let Some(cell) = buffer.cell_mut((x, area.y)) {
            cell.set_symbol(&glyph.symbol).set_style(style);
        }
        x = x.saturating_add(glyph.width as u16);
    }
}
