//! Small pieces of a screen. Users' text reaches a widget only through [`span`] or [`wrapped`].

use std::fmt::Display;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};

use super::theme;
use crate::terminal::text::visible;

fn drawable(text: impl Display) -> String {
    visible(&text.to_string().replace('\t', " ")).replace('\u{fe0f}', "")
}

/// Line ends become spaces, since a span stands on one line.
pub fn span(text: impl Display, style: Style) -> Span<'static> {
    Span::styled(drawable(text).replace('\n', " "), style)
}

pub fn line(text: impl Display, style: Style) -> Line<'static> {
    span(text, style).into()
}

pub fn wrapped(text: impl Display, style: Style, width: u16) -> Vec<Line<'static>> {
    let text = drawable(text);
    let rows = textwrap::wrap(&text, usize::from(width).max(1));
    rows.into_iter().map(|row| Line::styled(row.into_owned(), style)).collect()
}

/// As [`wrapped`], ending in "…" where it would take more than `max_rows`.
pub fn clipped(
    text: impl Display,
    style: Style,
    width: u16,
    max_rows: usize,
) -> Vec<Line<'static>> {
    let mut rows = wrapped(text, style, width.saturating_sub(1));
    if rows.len() > max_rows {
        rows.truncate(max_rows);
        if let Some(last) = rows.last_mut() {
            last.push_span("…");
        }
    }
    rows
}

pub fn height(lines: &[Line]) -> u16 {
    u16::try_from(lines.len()).unwrap_or(u16::MAX)
}

pub fn draw_lines(lines: Vec<Line>, area: Rect, buffer: &mut Buffer) {
    Text::from(lines).render(area, buffer);
}

/// The right part stays whole where the two do not fit.
pub fn draw_bar(left: Line, right: Line, area: Rect, buffer: &mut Buffer) {
    let room = area.width.saturating_sub(u16::try_from(right.width() + 1).unwrap_or(u16::MAX));
    left.render(Rect { width: room, ..area }, buffer);
    right.right_aligned().render(area, buffer);
}

pub fn frame(title: impl Display, is_focused: bool) -> Block<'static> {
    let (border, style) = if is_focused {
        (BorderType::Thick, theme::ACCENT)
    } else {
        (BorderType::Plain, theme::PLAIN)
    };
    let border_style = if is_focused { style.not_bold() } else { theme::FAINT };
    Block::bordered()
        .border_type(border)
        .border_style(border_style)
        .title(span(format_args!(" {title} "), style.not_dim()))
}

/// Draws a padded frame and gives the room inside it.
pub fn draw_panel(title: impl Display, is_focused: bool, area: Rect, buffer: &mut Buffer) -> Rect {
    let block = frame(title, is_focused).padding(Padding::horizontal(1));
    let inside = block.inner(area);
    Clear.render(area, buffer);
    block.render(area, buffer);
    inside
}

/// Where a list of this many rows floats over `area`.
pub fn popup(rows: usize, area: Rect) -> Rect {
    let height = u16::try_from(rows + 2).unwrap_or(u16::MAX).min(area.height);
    area.centered(Constraint::Max(120), Constraint::Length(height))
}

/// One of our own words, such as "left", as it stands in a title.
pub fn title_case(word: impl Display) -> String {
    let mut word = word.to_string();
    if let Some(first) = word.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    word
}
