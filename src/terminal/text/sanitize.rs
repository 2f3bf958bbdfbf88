//! Control and direction characters are shown, never obeyed.

use std::borrow::Cow;

/// The text with every character that a terminal would act on made visible. Line feeds stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let show = |character: char| match is_active(character) {
        true => character.escape_default().collect(),
        false => String::from(character),
    };
    Cow::Owned(text.chars().map(show).collect())
}

fn is_active(character: char) -> bool {
    character != '\n' && character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}
