//! Drawing the visible rows of a pane.

use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::{Block, Clear, Widget};

use super::{Pane, Purpose, Spot};
use crate::terminal::text::{LineKind, Row, Search};
use crate::terminal::theme;
use crate::terminal::widgets::{frame, line};

/// What to show over the text.
#[derive(Default)]
pub struct Marks<'a> {
    pub is_focused: bool,
    /// Each with its sign for the gutter.
    pub cited: Vec<(Range<usize>, char)>,
    /// Stretches to pick out, besides what `search` finds.
    pub found: Vec<Range<usize>>,
    pub search: Option<&'a Search>,
}

impl Pane {
    pub fn draw_page(&self, title: &str, buffer: &mut Buffer) {
        self.draw(frame(title, false), &Marks::default(), buffer);
    }

    pub fn draw(&self, frame: Block, marks: &Marks, buffer: &mut Buffer) {
        Clear.render(self.area, buffer);
        let (area, rows) = (self.text_area(), self.visible_rows().collect_vec());
        let Some(&(last, _)) = rows.last() else {
            return;
        };
        let shown = self.line_range(self.top.line).start..self.line_range(last.line).end;
        let searched =
            marks.search.iter().flat_map(|search| search.within(&self.sheet().text, shown.clone()));
        let found = searched.chain(marks.found.iter().cloned()).collect_vec();
        let cursor = self.selection().or(self.word.clone()).filter(|_| marks.is_focused);
        let style_of = |source: &Range<usize>| {
            let holds = |range: &Range<usize>| range.start < source.end && source.start < range.end;
            let layers = [
                (marks.cited.iter().any(|(range, _)| holds(range)), theme::CITED),
                (
                    found
                        .get(found.partition_point(|hit| hit.end <= source.start))
                        .is_some_and(holds),
                    theme::FOUND,
                ),
                (cursor.as_ref().is_some_and(holds), theme::SELECTED_OVER_INK),
            ];
            layers
                .into_iter()
                .filter(|(applies, _)| *applies)
                .fold(Style::new(), |style, (_, layer)| style.patch(layer))
        };
        for ((spot, row), row_area) in rows.iter().zip(area.rows()) {
            if self.purpose == Purpose::Source {
                self.draw_gutter(*spot, marks, row_area, buffer);
            }
            draw_row(row, style_of, row_area, buffer);
        }
        let is_at_end = self.walk(last, 1).1 == 0;
        let is_all = is_at_end && self.top == Spot::default();
        let percent = (last.line * 100 / self.sheet().lines.len()).max(1);
        let progress = if is_at_end { " end ".to_owned() } else { format!(" {percent}% ↓ ") };
        let frame = if is_all {
            frame
        } else {
            frame.title_bottom(line(progress, theme::PLAIN).right_aligned())
        };
        frame.render(self.area, buffer);
    }

    fn draw_gutter(&self, spot: Spot, marks: &Marks, row: Rect, buffer: &mut Buffer) {
        let lines = &self.sheet().lines;
        let line = &lines[spot.line];
        let is_first = spot.row == 0 && line.kind != LineKind::Filler;
        let is_numbered =
            is_first && lines[..spot.line].last().is_none_or(|before| before.number != line.number);
        let number = if is_numbered { line.number.to_string() } else { String::new() };
        let is_cursor = spot.line == self.line;
        let pointer = if is_cursor && marks.is_focused { '>' } else { ' ' };
        let style = match (is_cursor, marks.is_focused) {
            (true, true) => theme::ACCENT.patch(theme::SELECTED),
            (true, false) => theme::STRONG,
            (false, _) => theme::FAINT,
        };
        let (x, digits) = (self.area.x + 1, usize::from(self.gutter() - 4));
        let room = |x: u16| usize::from(row.x.saturating_sub(x));
        let (x, _) =
            buffer.set_stringn(x, row.y, format!("{pointer}{number:>digits$}"), room(x), style);
        let difference = if line.kind == LineKind::Different { "▐" } else { " " };
        let (x, _) = buffer.set_stringn(x, row.y, difference, room(x), theme::DIFFERENT);
        let cited = marks
            .cited
            .iter()
            .find(|(range, _)| range.start < line.range.end && line.range.start < range.end);
        if let Some((_, sign)) = cited.filter(|_| is_first) {
            buffer.set_stringn(x, row.y, sign.to_string(), room(x), theme::ALERT);
        }
    }
}

fn draw_row(row: &Row, style_of: impl Fn(&Range<usize>) -> Style, area: Rect, buffer: &mut Buffer) {
    let mut x = area.x;
    for glyph in &row.0 {
        let style = theme::of(glyph.ink).patch(style_of(&glyph.source));
        if let Some(cell) = buffer.cell_mut((x, area.y)) {
            cell.set_symbol(&glyph.symbol).set_style(style);
        }
        x = x.saturating_add(glyph.width as u16);
    }
}
