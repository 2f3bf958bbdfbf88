//! A box to type in, which wraps and takes a paste.

use std::cell::Cell;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::keys::Key;
use super::theme;
use crate::terminal::text::{is_direction_mark, visible};

pub struct TextBox {
    widget: Box<TextArea<'static>>,
    /// The widget wraps and scrolls as it is drawn, so only then is the caret's cell known.
    caret: Cell<Option<Position>>,
}

impl TextBox {
    pub fn new(text: &str, placeholder: &str) -> Self {
        let mut area = TextArea::default();
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_cursor_line_style(theme::PLAIN);
        area.set_placeholder_text(placeholder);
        area.set_placeholder_style(theme::FAINT);
        let mut new = Self { widget: Box::new(area), caret: Cell::new(None) };
        new.paste(text);
        new
    }

    pub fn text(&self) -> String {
        self.widget.lines().join("\n")
    }

    pub fn paste(&mut self, text: &str) {
        let lines = text.replace("\r\n", "\n").replace('\r', "\n");
        let parts: Vec<_> = lines.split('\t').map(visible).collect();
        self.widget.insert_str(parts.join("\t"));
    }

    pub fn press(&mut self, event: KeyEvent) {
        match Key::from_event(event) {
            // Right-to-left layouts have keys for these marks.
            Key::Char(mark) if is_direction_mark(mark) => self.widget.insert_char(mark),
            Key::Char(character) if event.modifiers != KeyModifiers::ALT => {
                self.paste(character.encode_utf8(&mut [0; 4]))
            }
            // Ctrl+U clears the line in a shell, whereas the widget would undo.
            Key::Ctrl('u') => _ = self.widget.delete_line_by_head(),
            Key::Ctrl('z') => _ = self.widget.undo(),
            Key::Named(KeyCode::Tab) => {}
            _ => _ = self.widget.input(event),
        }
    }

    /// Returns whether there was a row above.
    pub fn go_up(&mut self) -> bool {
        let before = self.widget.cursor();
        self.widget.move_cursor(CursorMove::Up);
        self.widget.cursor() != before
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        (&*self.widget).render(area, buffer);
        // The widget shows its caret as a reversed cell. The terminal's cursor takes that over.
        let mut cells = area.intersection(buffer.area).positions();
        let caret = cells.find(|&cell| buffer[cell].modifier.contains(Modifier::REVERSED));
        if let Some(caret) = caret {
            buffer[caret].modifier.remove(Modifier::REVERSED);
        }
        self.caret.set(caret);
    }

    pub fn caret(&self) -> Option<Position> {
        self.caret.get()
    }
}
