//! A choice in a list, of which only the visible rows are ever made.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::movement::Move;
use super::pointer::{Gesture, Pointer};
use super::theme;
use super::widgets::{draw_panel, popup};

#[derive(Debug, Clone, Copy, Default)]
pub struct Picker {
    pub chosen: usize,
    pub length: usize,
}

impl Picker {
    const PAGE_ROWS: usize = 10;

    pub fn new(chosen: usize, length: usize) -> Self {
        Self { chosen: chosen.min(length.saturating_sub(1)), length }
    }

    pub fn go(&mut self, step: Move) {
        let steps = match step {
            Move::Line(direction) => direction.signed(1),
            Move::Page(direction) => direction.signed(Self::PAGE_ROWS),
            Move::End(direction) => direction.signed(self.length),
            Move::Word(_) | Move::Landmark(_) => 0,
        };
        *self = Self::new(self.chosen.saturating_add_signed(steps), self.length);
    }

    /// The choice stays in the middle, so what is visible follows from it alone.
    fn visible(&self, area: Rect) -> Range<usize> {
        let height = usize::from(area.height).min(self.length);
        let first = self.chosen.saturating_sub(height / 2).min(self.length - height);
        first..first + height
    }

    pub fn row_at(&self, position: Position, area: Rect) -> Option<usize> {
        if !area.contains(position) {
            return None;
        }
        self.visible(area).nth(usize::from(position.y - area.y))
    }

    /// Where the rows are when the list floats over `area`.
    pub fn floating_rows(&self, area: Rect) -> Rect {
        popup(self.length, area).inner(Margin::new(2, 1))
    }

    /// Turns the wheel into a move, and returns whether a row was clicked and so chosen.
    pub fn point(&mut self, pointer: Pointer, rows: Rect) -> bool {
        match pointer.gesture {
            Gesture::Wheel(direction) => self.go(Move::Line(direction)),
            Gesture::Press if let Some(row) = self.row_at(pointer.at, rows) => {
                self.chosen = row;
                return true;
            }
            Gesture::Press | Gesture::Drag => {}
        }
        false
    }

    /// Draws the list over `area`, in a frame that says how long it is.
    pub fn draw_floating(
        &self,
        title: &str,
        area: Rect,
        buffer: &mut Buffer,
        row: impl Fn(usize) -> Line<'static>,
    ) {
        let title = format!("{title} · row {} of {}", self.chosen + 1, self.length);
        self.draw(draw_panel(title, true, popup(self.length, area), buffer), buffer, row);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, row: impl Fn(usize) -> Line<'static>) {
        for (index, area) in self.visible(area).zip(area.rows()) {
            let mut line = row(index);
            line.spans.insert(0, if index == self.chosen { "> " } else { "  " }.into());
            line.render(area, buffer);
            if index == self.chosen {
                buffer.set_style(area, theme::SELECTED_UNCOLOURED.not_dim());
            }
        }
    }
}
