//! Pastes that arrive as keys, as they do on Windows and wherever bracketed paste is missing.
//!
//! Such a paste is known by its speed: it comes as one burst of events. Were its line ends taken
//! for Enter, the first would close the text box and the later lines would run as commands.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::key::Key;

/// Events that came faster than anyone types.
pub type Burst = Vec<Event>;

/// The character that a key stands for in pasted text.
pub fn pasted_character(event: KeyEvent) -> Option<char> {
    match (event.code, Key::from_event(event)) {
        (KeyCode::Enter, _) => Some('\r'),
        (_, Key::Named(KeyCode::Enter)) => Some('\n'),
        (KeyCode::Tab, _) => Some('\t'),
        (_, Key::Char(character)) if event.modifiers != KeyModifiers::ALT => Some(character),
        _ => None,
    }
}

/// The text of a burst that must not be taken key by key, because more text follows a line end or
/// a tab in it. Words and then Enter are left as keys: a slow link delivers typing that way.
pub fn as_paste(burst: &[Event]) -> Option<String> {
    let first_key = burst.iter().find_map(Event::as_key_event)?;
    pasted_character(first_key)?;
    let mut text = String::new();
    for event in burst {
        match event {
            Event::Key(key) => text.extend(pasted_character(*key)),
            Event::Paste(pasted) => text.push_str(pasted),
            _ => {}
        }
    }
    let breaks = ['\r', '\n', '\t'];
    text.trim_end_matches(breaks).contains(breaks).then_some(text)
}
