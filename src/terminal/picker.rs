//! A choice in a list, of which only the visible rows are ever made.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::action::Move;
use super::theme;

#[derive(Debug, Clone, Copy, Default)]
pub struct Picker {
    pub chosen: usize,
    pub length: usize,
}

impl Picker {
    const PAGE: usize = 10;

    pub fn new(chosen: usize, length: usize) -> Self {
        Self { chosen: chosen.min(length.saturating_sub(1)), length }
    }

    pub fn go(&mut self, step: Move) {
        let steps = match step {
            Move::Line(way) => way.times(1),
            Move::Page(way) => way.times(Self::PAGE),
            Move::End(way) => way.times(self.length),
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
        self.visible(area)
            .nth(position.y.checked_sub(area.y)?.into())
            .filter(|_| area.contains(position))
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, row: impl Fn(usize) -> Line<'static>) {
        for (place, area) in self.visible(area).zip(area.rows()) {
            let mut line = row(place);
            line.spans.insert(0, if place == self.chosen { "> " } else { "  " }.into());
            line.render(area, buffer);
            if place == self.chosen {
                buffer.set_style(area, theme::SELECTED_OVER_INK.not_dim());
            }
        }
    }
}
