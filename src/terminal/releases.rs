//! Key releases, which only Windows reports.
//!
//! Nearly all are noise. But a character typed as an Alt code, such as Alt+0233 for "é", arrives
//! as a release with no press before it, and so does a pasted one that the layout lacks.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind};

/// A dead key's press is not reported either, and its accent belongs to the next letter.
const DEAD_KEYS: &str = "^`~'\"´¨ˇ¸˝˘˛˙΄";

/// The character keys that are down.
#[derive(Default)]
pub struct HeldKeys(Vec<char>);

impl HeldKeys {
    /// Drops a release or, for an Alt code, turns it into text. Other events pass unchanged.
    pub fn translate(&mut self, event: Event) -> Option<Event> {
        let Event::Key(KeyEvent { code, kind, .. }) = event else {
            return Some(event);
        };
        match (kind, code.as_char()) {
            (KeyEventKind::Release, _) => self.release(code).map(|it| Event::Paste(it.into())),
            // The releases of characters that take two UTF-16 units are never reported.
            (_, Some(character)) if character.len_utf16() == 1 && !self.0.contains(&character) => {
                self.0.push(character);
                Some(event)
            }
            _ => Some(event),
        }
    }

    /// Returns the character of a release that ends no press.
    fn release(&mut self, code: KeyCode) -> Option<char> {
        let character = code.as_char()?;
        if let Some(index) = self.0.iter().position(|&held| held == character) {
            self.0.remove(index);
            return None;
        }
        if DEAD_KEYS.contains(character) {
            return None;
        }
        // A key that outlasts Shift is released as another character than it was pressed as.
        match self.0.pop() {
            Some(_) => None,
            None => Some(character),
        }
    }
}
