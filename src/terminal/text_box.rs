//! A box to type in, which wraps and takes a paste.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::keys::Key;
use super::theme;
use crate::terminal::text::visible;

pub struct TextBox(Box<TextArea<'static>>);

impl TextBox {
    pub fn new(text: &str, placeholder: &str) -> Self {
        let mut area = TextArea::default();
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_cursor_line_style(theme::PLAIN);
        area.set_placeholder_text(placeholder);
        area.set_placeholder_style(theme::FAINT);
        let mut new = Self(Box::new(area));
        new.paste(text);
        new
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn paste(&mut self, text: &str) {
        let lines = text.replace("\r\n", "\n").replace('\r', "\n");
        let parts: Vec<_> = lines.split('\t').map(visible).collect();
        self.0.insert_str(parts.join("\t"));
    }

    pub fn press(&mut self, event: KeyEvent) {
        match Key::from_event(event) {
            Key::Char(character) if event.modifiers != KeyModifiers::ALT => {
                self.paste(character.encode_utf8(&mut [0; 4]))
            }
            // Ctrl+U clears the line in a shell, whereas the widget would undo.
            Key::Ctrl('u') => _ = self.0.delete_line_by_head(),
            Key::Ctrl('z') => _ = self.0.undo(),
            Key::Named(KeyCode::Tab) => {}
            _ => _ = self.0.input(event),
        }
    }

    /// Returns whether there was a row above.
    pub fn go_up(&mut self) -> bool {
        let before = self.0.cursor();
        self.0.move_cursor(CursorMove::Up);
        self.0.cursor() != before
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        (&*self.0).render(area, buffer);
    }
}
