//! The bottom row, which shows the keys that work now.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::keys::Hint;
use super::theme;
use super::widgets::span;

/// The `general` hints are always whole, at the right. Any of the screen's `own` that does not
/// fit in the rest of the row is left out.
pub fn draw(own: &[Hint], general: &[Hint], area: Rect, buffer: &mut Buffer) {
    let general: Line = general.iter().flat_map(hint_line).collect();
    let room = usize::from(area.width).saturating_sub(general.width());
    let mut fitting = Line::default();
    for hint in own.iter().map(hint_line) {
        if fitting.width() + hint.width() <= room {
            fitting.extend(hint);
        }
    }
    general.right_aligned().render(area, buffer);
    fitting.render(area, buffer);
}

pub fn draw_layout_hint(letter: char, area: Rect, buffer: &mut Buffer) {
    let hint = format!(" {letter} is no command. Switch your keyboard layout to English.");
    span(hint, theme::ALERT).render(area, buffer);
}

fn hint_line(hint: &Hint) -> Line<'static> {
    Line::from(vec![
        span(format_args!(" {}", hint.keys), theme::ACCENT),
        span(format_args!(" {} ", hint.meaning), theme::PLAIN),
    ])
}
