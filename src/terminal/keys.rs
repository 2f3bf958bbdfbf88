//! Keys, and the groups of them that drive dispatch, the footer, help and the docs.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;

use super::action::Action;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Named(KeyCode),
    Shift(KeyCode),
}

impl Key {
    pub fn of(event: KeyEvent) -> Self {
        // Windows reports AltGr as Control with Alt.
        let is_control = event.modifiers.contains(KeyModifiers::CONTROL)
            && !event.modifiers.contains(KeyModifiers::ALT);
        match event.code {
            // A line feed, which is what some terminals and scripts send for Enter.
            KeyCode::Char('j') if is_control => Self::Named(KeyCode::Enter),
            KeyCode::Char(character) if is_control => Self::Ctrl(character),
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

pub struct Binding {
    pub keys: &'static [(Key, Action)],
    /// Other keys for the same, which the footer leaves out.
    pub also: &'static [(Key, Action)],
    /// What the footer calls it. One without a word is only in the help.
    pub word: &'static str,
    pub help: &'static str,
}

impl Binding {
    fn all(&self) -> impl Iterator<Item = &(Key, Action)> {
        self.keys.iter().chain(self.also)
    }

    pub fn label(&self) -> String {
        self.keys.iter().map(|(key, _)| key).join(" ").replace("↑ ↓", "↑↓").replace("← →", "←→")
    }
}

pub struct Group {
    pub title: &'static str,
    pub bindings: &'static [Binding],
}

/// An earlier group takes a key from a later one.
pub fn action_for(key: Key, groups: &[&Group]) -> Option<Action> {
    let mut bound = groups.iter().flat_map(|group| group.bindings).flat_map(Binding::all);
    bound.find(|(bound, _)| *bound == key).map(|(_, action)| *action)
}

/// The help page, and the tables in the docs.
pub fn markdown(groups: &[&Group]) -> String {
    let row = |binding: &Binding| {
        format!(
            "| {} | {} |\n",
            binding.all().map(|(key, _)| format!("`{key}`")).join(" "),
            binding.help
        )
    };
    let table = |group: &&Group| {
        format!("| {} | |\n|---|---|\n{}", group.title, group.bindings.iter().map(row).join(""))
    };
    groups.iter().map(table).join("\n")
}
