//! The Latin key behind a character, so that commands work without a change of keyboard layout.

/// Rows of the standard layouts in lower case, each with the same keys on a US keyboard.
const LAYOUTS: [(&str, &str); 5] = [
    // Russian.
    ("йцукенгшщзхъфывапролджэячсмитьбю", "qwertyuiop[]asdfghjkl;'zxcvbnm,."),
    // The letters in which Ukrainian and Belarusian differ from it.
    ("іїєў", "s]'o"),
    // Greek.
    ("ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"),
    // Hebrew.
    ("קראטוןםפשדגכעיחלךףזסבהנמצתץ", "ertyuiopasdfghjkl;zxcvbnm,."),
    // Arabic, and the Persian form of one of its letters.
    ("ضصثقفغعهخحشسيبلاتنمئءؤرىةی", "qwertyuiopasdfghjklzxcvnmd"),
];

/// The zeros of the scripts whose keyboards have digits of their own: Arabic, Persian,
/// Devanagari, Bengali and Thai.
const ZEROS: [char; 5] = ['\u{660}', '\u{6f0}', '\u{966}', '\u{9e6}', '\u{e50}'];

/// The ASCII character that the same key gives on a US keyboard, where that is known.
pub fn latin_key(character: char) -> Option<char> {
    narrow_form(character).or_else(|| digit(character)).or_else(|| by_layout(character))
}

/// Chinese and Japanese input methods give punctuation and digits in their full-width forms.
fn narrow_form(character: char) -> Option<char> {
    match character {
        '！'..='～' => char::from_u32(u32::from(character) - u32::from('！') + u32::from('!')),
        '\u{3000}' => Some(' '),
        '。' => Some('.'),
        '、' => Some(','),
        _ => None,
    }
}

fn digit(character: char) -> Option<char> {
    let value_from = |zero: char| u32::from(character).checked_sub(zero.into());
    ZEROS.into_iter().find_map(|zero| char::from_digit(value_from(zero)?, 10))
}

fn by_layout(character: char) -> Option<char> {
    let lower = character.to_lowercase().next()?;
    let mut keys = LAYOUTS.iter().flat_map(|(own, latin)| own.chars().zip(latin.chars()));
    let (_, key) = keys.find(|(own, _)| *own == lower)?;
    if !character.is_uppercase() {
        return Some(key);
    }
    Some(match key {
        ',' => '<',
        '.' => '>',
        letter => letter.to_ascii_uppercase(),
    })
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn each_character_of_a_layout_has_one_key() {
        for (own, latin) in LAYOUTS {
            assert_eq!(own.chars().count(), latin.len(), "{own}");
        }
        assert!(LAYOUTS.iter().flat_map(|(own, _)| own.chars()).all_unique());
    }

    #[test]
    fn the_same_key_is_found_in_any_script() {
        let keys = |text: &str| text.chars().filter_map(latin_key).collect::<String>();
        assert_eq!(keys("аφכبｆ"), "fffff");
        assert_eq!(keys("１١۱१๑"), "11111");
        assert_eq!(keys("ПЮ？"), "G>?");
        assert_eq!(keys("é字f"), "");
    }
}
