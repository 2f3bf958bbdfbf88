//! A key as the key tables name it, whichever terminal reported it.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::layouts::latin_key;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Named(KeyCode),
    Shift(KeyCode),
}

impl Key {
    pub fn from_event(event: KeyEvent) -> Self {
        // Windows reports AltGr as Control with Alt.
        let is_control = event.modifiers.contains(KeyModifiers::CONTROL)
            && !event.modifiers.contains(KeyModifiers::ALT);
        match event.code {
            // Ctrl+J is a line feed, which some terminals and scripts send for Enter.
            KeyCode::Char('j') if is_control => Self::Named(KeyCode::Enter),
            // With Control, Windows reports the layout's own letter, and obeys Caps Lock.
            KeyCode::Char(character) if is_control => {
                Self::Ctrl(latin_key(character).unwrap_or(character).to_ascii_lowercase())
            }
            KeyCode::Char(character) => Self::Char(character),
            KeyCode::BackTab => Self::Named(KeyCode::Tab),
            code @ (KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right)
                if event.modifiers.contains(KeyModifiers::SHIFT) =>
            {
                Self::Shift(code)
            }
            code => Self::Named(code),
        }
    }

    /// The key as it came, then as a US keyboard would give it, then that without Caps Lock.
    pub fn readings(self) -> Vec<Self> {
        let Self::Char(character) = self else {
            return vec![self];
        };
        let latin = latin_key(character).unwrap_or(character);
        [character, latin, latin.to_ascii_lowercase()].map(Self::Char).to_vec()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Char(' ') => formatter.write_str("Space"),
            Self::Char(character) => character.fmt(formatter),
            Self::Ctrl(character) => write!(formatter, "Ctrl+{}", character.to_ascii_uppercase()),
            Self::Shift(code) => write!(formatter, "Shift+{}", Self::Named(code)),
            Self::Named(code) => formatter.write_str(match code {
                KeyCode::Up => "↑",
                KeyCode::Down => "↓",
                KeyCode::Left => "←",
                KeyCode::Right => "→",
                KeyCode::PageUp => "PgUp",
                KeyCode::PageDown => "PgDn",
                KeyCode::Enter => "Enter",
                KeyCode::Delete => "Delete",
                _ => return code.fmt(formatter),
            }),
        }
    }
}
