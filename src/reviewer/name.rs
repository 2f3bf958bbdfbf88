//! A reviewer's name, in any script.

use std::str::FromStr;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const LONGEST: usize = 40;
const PUNCTUATION: &str = " ._-'@";
/// The typographer's apostrophes and hyphen, the middle dots of Catalan and Japanese, and the
/// joiners that Persian and Indic spelling need.
const WIDER_PUNCTUATION: &str = "’‘‐·・\u{200c}\u{200d}";

/// It is kept as it was typed, and is safe in a file name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ReviewerName(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "a reviewer's name is up to 40 letters, digits, spaces and . _ - ' @, and starts with a \
     letter or digit"
)]
pub struct BadName;

impl FromStr for ReviewerName {
    type Err = BadName;

    fn from_str(name: &str) -> Result<Self, BadName> {
        let name = name.trim();
        let is_allowed = |c: char| {
            let is_space = c.nfkc().eq([' ']);
            is_plain(c) || is_space || is_combining_mark(c) || WIDER_PUNCTUATION.contains(c)
        };
        let is_good = name.starts_with(char::is_alphanumeric)
            && name.chars().all(is_allowed)
            && name.chars().count() <= LONGEST;
        is_good.then(|| Self(name.to_owned())).ok_or(BadName)
    }
}

fn is_plain(character: char) -> bool {
    character.is_alphanumeric() || PUNCTUATION.contains(character)
}

impl std::fmt::Display for ReviewerName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ReviewerName {
    /// Whether two names differ only as keyboards and file systems do: in case, in how an accent
    /// or an apostrophe is encoded, or in width.
    pub fn is(&self, other: &Self) -> bool {
        self.folded() == other.folded()
    }

    fn folded(&self) -> String {
        let lower = self.0.nfkc().collect::<String>().to_lowercase();
        lower.replace(['’', '‘', 'ʼ'], "'").replace('‐', "-").replace(['\u{200c}', '\u{200d}'], "")
    }

    /// Whether the first release accepts it.
    pub(super) fn fits_format_1(&self) -> bool {
        self.0.chars().all(is_plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(text: &str) -> ReviewerName {
        text.parse().unwrap()
    }

    #[test]
    fn names_in_any_script_are_accepted_and_paths_are_not() {
        for good in
            ["प्रिया", "สมศักดิ์", "Jose\u{301}", "O’Brien", "علی\u{200c}رضا", "山田\u{3000}太郎"]
        {
            assert_eq!(name(good).to_string(), good);
        }
        for bad in ["", "../x", "a/b", "a\\b", "-x", "a\nb", "a\u{202e}b", "a$b", "\u{301}a"] {
            assert!(bad.parse::<ReviewerName>().is_err(), "{bad:?}");
        }
    }

    #[test]
    fn spellings_of_one_name_are_equal() {
        for (one, other) in [("Jose\u{301}", "JOSÉ"), ("O’Brien", "o'brien"), ("ａｎｎ", "Ann")]
        {
            assert!(name(one).is(&name(other)), "{one}");
        }
        assert!(!name("Jose").is(&name("José")));
    }
}
