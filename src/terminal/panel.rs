//! A strip at the bottom of a screen: a few lines, or a question with a box to answer it in.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;

use super::text_box::TextBox;
use super::widgets::{draw_lines, draw_panel, height};

pub struct Panel<'a> {
    /// Only a question has a title, and a frame.
    title: Option<String>,
    lines: Vec<Line<'static>>,
    text_box: Option<&'a TextBox>,
    text_box_rows: u16,
}

impl<'a> Panel<'a> {
    /// The columns that a question's frame and padding take.
    pub const FRAME_WIDTH: u16 = 4;

    pub fn plain(lines: Vec<Line<'static>>) -> Self {
        Self { title: None, lines, text_box: None, text_box_rows: 0 }
    }

    pub fn question(title: impl Into<String>, lines: Vec<Line<'static>>) -> Self {
        Self { title: Some(title.into()), ..Self::plain(lines) }
    }

    pub fn with_text_box(self, text_box: &'a TextBox, rows: u16) -> Self {
        Self { text_box: Some(text_box), text_box_rows: rows, ..self }
    }

    /// Puts these lines above the panel's own.
    pub fn with_notices(mut self, notices: Vec<Line<'static>>) -> Self {
        self.lines.splice(..0, notices);
        self
    }

    pub fn height(&self) -> u16 {
        let frame = if self.title.is_some() { 2 } else { 0 };
        height(&self.lines).saturating_add(self.text_box_rows + frame)
    }

    pub fn draw(self, area: Rect, buffer: &mut Buffer) {
        let inside = match self.title {
            Some(title) => draw_panel(title, true, area, buffer),
            None => area.inner(Margin::new(1, 0)),
        };
        // In a low window the lines give way, so that what is typed can always be seen.
        let rows = [Constraint::Max(height(&self.lines)), Constraint::Min(self.text_box_rows)];
        let [above, below] = inside.layout(&Layout::vertical(rows));
        draw_lines(self.lines, above, buffer);
        if let Some(text_box) = self.text_box {
            text_box.draw(below, buffer);
        }
    }
}
