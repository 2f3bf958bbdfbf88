//! Styles in the terminal's own colours, which suit light and dark alike. None relies on colour alone.

use ratatui::style::{Color, Style};

use crate::terminal::text::{Role, TextStyle};

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const ACCENT: Style = Style::new().fg(Color::Cyan).bold();
pub const ALERT: Style = Style::new().fg(Color::Red).bold();
pub const SELECTED: Style = Style::new().reversed();
/// This selects text that has colours of its own, which reversing would turn into patches.
pub const SELECTED_UNCOLOURED: Style = SELECTED.fg(Color::Reset);
pub const CITED: Style = Style::new().underlined();
/// Text that reviewers did not see. A sign in the gutter serves where it cannot be struck out.
pub const CUT: Style = Style::new().dim().crossed_out();
pub const FOUND: Style = Style::new().fg(Color::Yellow).reversed();
/// Differences are neither red nor green, which would make one side look like the fix.
pub const DIFFERENT: Style = Style::new().fg(Color::Magenta).bold();

pub fn of(text: TextStyle) -> Style {
    let style = match text.role {
        Role::Plain | Role::Hidden | Role::Bullet | Role::Marker => PLAIN,
        Role::Faint | Role::QuoteBar => FAINT,
        Role::Title => ACCENT,
        Role::Heading => STRONG,
        Role::Code | Role::Name => PLAIN.fg(Color::Cyan),
        Role::Keyword => PLAIN.fg(Color::Magenta),
        Role::Literal => PLAIN.fg(Color::Green),
        Role::Comment => FAINT.italic(),
        Role::Escape => PLAIN.fg(Color::Red),
        Role::Different => DIFFERENT,
    };
    let style = if text.bold { style.bold() } else { style };
    if text.italic { style.italic() } else { style }
}
