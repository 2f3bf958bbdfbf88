//! Control and direction characters are shown, never obeyed.

use std::borrow::Cow;

/// The text with every character that a terminal would act on spelt out. Line feeds stay, and so
/// do the direction marks of a line in a right-to-left script, where they are ordinary writing.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let expects_direction_marks = has_right_to_left(line);
        for character in line.chars() {
            let is_expected = expects_direction_marks && is_direction_mark(character);
            if is_active(character) && !is_expected {
                shown.extend(character.escape_default());
            } else {
                shown.push(character);
            }
        }
    }
    Cow::Owned(shown)
}

fn is_active(character: char) -> bool {
    match character {
        '\n' => false,
        // Line and paragraph separators, and what embeds, overrides or isolates a direction.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        // Tag characters, in which a whole message can be hidden.
        '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control() || is_direction_mark(character),
    }
}

/// A mark acts as an unseen letter of one direction. Unlike an override, it cannot reverse a word.
pub fn is_direction_mark(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}')
}

/// Whether the text has a letter of Hebrew, Arabic or another script that runs right to left.
pub(super) fn has_right_to_left(text: &str) -> bool {
    let is_in_right_to_left_block = |character: char| {
        matches!(
            character,
            '\u{590}'..='\u{8ff}'
                | '\u{fb1d}'..='\u{fdff}'
                | '\u{fe70}'..='\u{fefc}'
                | '\u{10800}'..='\u{10fff}'
                | '\u{1e800}'..='\u{1efff}'
        )
    };
    !text.is_ascii() && text.chars().any(|c| is_in_right_to_left_block(c) && c.is_alphabetic())
}
