//! What one cell says: a name, a number, or yes or no.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::Value;

/// A header or label without what people vary: case, and spaces, `_` or `-` between words.
pub fn fold(name: &str) -> String {
    name.split(|c: char| c.is_whitespace() || matches!(c, '_' | '-'))
        .filter(|word| !word.is_empty())
        .join("_")
        .to_lowercase()
}

/// As [`fold`], for the keys of many records. Most keys are folded already, and are not copied.
pub fn fold_key(key: &str) -> Cow<'_, str> {
    let is_folded = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_lowercase);
    if key.as_bytes().split(|&byte| byte == b'_').all(is_folded) {
        return Cow::Borrowed(key);
    }
    Cow::Owned(fold(key))
}

/// A value as a label: trimmed, and `None` where blank. `1.0` is `1`, as spreadsheets mean it.
pub fn cell_text(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) if number.is_f64() => number.as_f64()?.to_string(),
        other => other.to_string(),
    };
    (!text.is_empty()).then_some(text)
}

/// The usual words for pass and fail.
pub fn parse_flag(text: &str) -> Option<bool> {
    match fold(text).as_str() {
        "true" | "pass" | "passed" | "yes" | "y" | "1" | "1.0" | "met" => Some(true),
        "false" | "fail" | "failed" | "no" | "n" | "0" | "0.0" | "not_met" => Some(false),
        _ => None,
    }
}

/// What programs and people write for a figure that they do not have.
pub(super) fn is_missing(text: &str) -> bool {
    const WORDS: &str = "- — nan inf -inf infinity -infinity n/a na #n/a null none undefined";
    WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}

/// What a lone separator before three digits, as in `1,234`, is known to mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    /// The figure is a count, so it groups thousands.
    Whole,
    DecimalComma,
    Unknown,
}

/// Whether the text can only be a number with a decimal comma.
pub(super) fn has_decimal_comma(text: &str) -> bool {
    let after_comma = text.rsplit_once(',').map(|(_, after)| after);
    after_comma.is_some_and(|after| after.len() < 20 && !after.contains('.'))
        && parse_number(text, Notation::Unknown).is_ok_and(|number| number.fract() != 0.0)
}

/// The error is the end of a sentence that starts with the text.
pub(super) fn parse_number(text: &str, notation: Notation) -> Result<f64, &'static str> {
    let text = text.trim().replace('−', "-");
    let is_grouped = |whole: &str, marks: &[char]| {
        let mut groups = whole.trim_start_matches('-').split(marks);
        let first = groups.next().unwrap_or_default();
        (1..=3).contains(&first.len()) && !first.starts_with('0') && groups.all(|g| g.len() == 3)
    };
    let is_lone = |mark| text.matches(mark).count() == 1;
    let point = match text.chars().rfind(|c| matches!(c, '.' | ',')) {
        Some(mark) if !is_lone(mark) => None,
        Some(mark) if is_grouped(&text, &[mark]) => match (notation, mark) {
            (Notation::Whole, _) => None,
            (Notation::Unknown, ',') => {
                return Err("may have a decimal comma or a thousands comma; write it without");
            }
            _ => Some(mark),
        },
        mark => mark,
    };
    let split = point.and_then(|point| text.split_once(point));
    let (whole, fraction) = split.map_or((&*text, None), |(whole, rest)| (whole, Some(rest)));
    let marks = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\''];
    let plain = whole.replace(marks, "") + &fraction.map_or(String::new(), |f| format!(".{f}"));
    let number = plain.parse().ok().filter(|number: &f64| number.is_finite());
    number.filter(|_| !whole.contains(marks) || is_grouped(whole, &marks)).ok_or("is not a number")
}

#[cfg(test)]
mod tests {
    use super::Notation::*;
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for (text, notation, number) in [
            ("0,8", Unknown, 0.8),
            ("0,125", Unknown, 0.125),
            ("1.234", Unknown, 1.234),
            ("1,234", DecimalComma, 1.234),
            ("1.234,5", Unknown, 1234.5),
            ("1,234.5", Unknown, 1234.5),
            ("1\u{a0}234,5", Unknown, 1234.5),
            ("1,234,567", Unknown, 1_234_567.0),
            ("5,120", Whole, 5120.0),
            ("5.120", Whole, 5120.0),
            ("5120.0", Whole, 5120.0),
            ("5,12E+03", Whole, 5120.0),
            ("−4e-2", Unknown, -0.04),
        ] {
            assert_eq!(parse_number(text, notation), Ok(number), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_or_broken_number_is_not_guessed() {
        for text in ["1,234", "1,2,3", "1.2.2024", "12 s", "1 2", "1e999", ""] {
            assert!(parse_number(text, Unknown).is_err(), "{text}");
        }
    }

    #[test]
    fn names_match_across_case_and_spacing() {
        assert_eq!(fold(" With\u{a0}Skill "), fold("with_skill"));
        assert_ne!(fold("gpt-4.1"), fold("gpt-41"));
        for key in ["eval_id", "Eval_ID", "eval-id", "_id", "id_", "eval__id", "é", "É", ""] {
            assert_eq!(fold_key(key), fold(key));
        }
    }
}
