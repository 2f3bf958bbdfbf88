//! A text as its bare letters and digits, in one case and one Unicode form.
//!
//! `With_**Skill**` and `ｗｉｔｈ  ｓｋｉｌｌ` have the same letters, so one search finds both.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Each ASCII letter in lower case and each digit, and zero for every other byte.
const ASCII_LETTERS: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

/// The letters, as UTF-8.
pub fn of(text: &str) -> Vec<u8> {
    let mut letters = Vec::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let (ascii, other) =
            rest.split_at(encoding_rs::Encoding::ascii_valid_up_to(rest.as_bytes()));
        push_ascii(ascii, &mut letters);
        let (other, after) =
            other.split_at(other.find(|c: char| c.is_ascii()).unwrap_or(other.len()));
        other.chars().for_each(|character| push(character, &mut letters));
        rest = after;
    }
    letters
}

/// For each byte that [`of`] gives, where its character starts in the text.
pub fn origins(text: &str) -> Vec<usize> {
    let mut origins = Vec::with_capacity(text.len());
    let mut letters = Vec::new();
    for (start, character) in text.char_indices() {
        if character.is_ascii_alphanumeric() {
            origins.push(start);
        } else if !character.is_ascii() {
            letters.clear();
            push(character, &mut letters);
            origins.extend(letters.iter().map(|_| start));
        }
    }
    origins
}

/// Every byte of every output passes through this loop, so it has no branch: each byte is
/// written, and the end moves on only if it was a letter.
fn push_ascii(ascii: &str, letters: &mut Vec<u8>) {
    let mut end = letters.len();
    letters.resize(end + ascii.len(), 0);
    for byte in ascii.bytes() {
        let letter = ASCII_LETTERS[usize::from(byte)];
        letters[end] = letter;
        end += usize::from(letter != 0);
    }
    letters.truncate(end);
}

fn push(character: char, letters: &mut Vec<u8>) {
    // The trade mark sign would otherwise add "tm" to the name before it.
    if is_invisible(character) || character == '™' {
        return;
    }
    decompose_compatible(character, |part| {
        if part.is_alphanumeric() || is_combining_mark(part) {
            // By way of upper case, ß is ss and a final sigma is a sigma.
            for letter in part.to_uppercase().flat_map(char::to_lowercase) {
                letters.extend(letter.encode_utf8(&mut [0; 4]).bytes());
            }
        }
    });
}

/// Soft hyphens, joiners, marks of direction and variation selectors.
pub fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Whether one word ends and another begins at this offset, as in `a_b`, `aB`, `a2` and `a을`.
/// A script that has no case may also have no spaces, so there any offset may be an edge.
pub fn is_word_edge(text: &str, offset: usize) -> bool {
    let mut following = text[offset..].chars();
    let (Some(before), Some(after)) = (text[..offset].chars().next_back(), following.next()) else {
        return true;
    };
    let has_case = |letter: char| letter.is_lowercase() || letter.is_uppercase();
    let is_accent = |mark: char| matches!(mark, '\u{300}'..='\u{36f}');
    if is_accent(after) || before.is_numeric() && after.is_numeric() {
        return false;
    }
    if !(has_case(before) || is_accent(before)) || !has_case(after) {
        return true;
    }
    after.is_uppercase()
        && (before.is_lowercase() || following.next().is_some_and(char::is_lowercase))
}
