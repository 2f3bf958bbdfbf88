//! A cited flaw, and when two of them count once.

use serde::{Deserialize, Serialize};
use unicode_width::UnicodeWidthChar;

use super::pair::is_visible;
use super::{Against, Quote, Side};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaw {
    pub against: Against,
    /// For something missing: the task or the other side, which shows what is lacking.
    pub quote: Quote,
    pub note: Note,
    pub serious: bool,
}

impl Flaw {
    /// The first of `earlier` that this flaw repeats: same side, and same place or note.
    pub fn repeats(&self, earlier: &[Self]) -> Option<usize> {
        earlier.iter().position(|other| {
            let shared = |side| self.against.includes(side) && other.against.includes(side);
            Side::BOTH.into_iter().any(shared)
                && (self.quote.same_place(&other.quote) || self.note.says_the_same(&other.note))
        })
    }

    /// Whether they differ at most in being marked serious.
    pub fn is_same_but_for_weight(&self, other: &Self) -> bool {
        (self.against, &self.quote, &self.note) == (other.against, &other.quote, &other.note)
    }

    /// How many of `flaws` count toward a verdict.
    pub fn count(flaws: &[Self]) -> usize {
        let is_new = |&(index, flaw): &(usize, &Self)| flaw.repeats(&flaws[..index]).is_none();
        flaws.iter().enumerate().filter(is_new).count()
    }
}

/// What is wrong, in enough words to mean something.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Note(String);

impl TryFrom<String> for Note {
    type Error = NoteTooShort;

    fn try_from(text: String) -> Result<Self, NoteTooShort> {
        Self::new(&text)
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a note needs at least {minimum} characters besides spaces; this one has {0}",
    minimum = Note::MIN_CHARACTERS
)]
pub struct NoteTooShort(usize);

impl Note {
    const MIN_CHARACTERS: usize = 8;

    pub fn new(text: &str) -> Result<Self, NoteTooShort> {
        // One Chinese, Japanese or Korean character says about as much as two letters.
        let weight = |character: char| if character.width() == Some(2) { 2 } else { 1 };
        let length = Self::characters(text).map(weight).sum();
        if length < Self::MIN_CHARACTERS {
            return Err(NoteTooShort(length));
        }
        Ok(Self(text.trim().to_owned()))
    }

    fn characters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|&c| is_visible(c) && !c.is_control())
    }

    /// Whether the first release, which counts every character as one, accepts it.
    pub(super) fn fits_format_1(&self) -> bool {
        Self::characters(&self.0).count() >= Self::MIN_CHARACTERS
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Equal but for case, spacing and a closing full stop.
    fn says_the_same(&self, other: &Self) -> bool {
        self.letters().eq(other.letters())
    }

    fn letters(&self) -> impl Iterator<Item = char> {
        let text = self.0.trim_end_matches(['.', '!']);
        text.chars().filter(|&c| is_visible(c)).flat_map(char::to_lowercase)
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::reviewer::{Pair, Within};

    fn flaw(against: Against, place: Range<usize>, note: &str) -> Flaw {
        let pair = Pair::of("one two three", "", "");
        Flaw {
            against,
            quote: pair.quote(Within::Task, "task.md", place).unwrap(),
            note: Note::new(note).unwrap(),
            serious: false,
        }
    }

    #[test]
    fn a_note_needs_eight_characters_besides_spaces_and_a_wide_one_counts_as_two() {
        assert_eq!(Note::new("答案错"), Err(NoteTooShort(6)));
        assert!(!Note::new("答案错误").unwrap().fits_format_1());
        assert_eq!(Note::new("a b c d e f g"), Err(NoteTooShort(7)));
        assert_eq!(Note::new(&"\u{200b}\0".repeat(9)), Err(NoteTooShort(0)));
        assert_eq!(Note::new(" 세율이 틀렸습니다 ").unwrap().as_str(), "세율이 틀렸습니다");
    }

    #[test]
    fn the_same_place_or_note_against_one_side_counts_once() {
        let first = flaw(Against::Left, 0..3, "Wrong rate");
        let count = |second| Flaw::count(&[first.clone(), second]);
        assert_eq!(count(flaw(Against::Left, 0..4, "Another matter")), 1);
        assert_eq!(count(flaw(Against::Left, 4..7, "wrong  RATE.")), 1);
        assert_eq!(count(flaw(Against::Both, 4..7, "Wrong rate")), 1);
        assert_eq!(count(flaw(Against::Left, 4..7, "Another matter")), 2);
        assert_eq!(count(flaw(Against::Right, 0..3, "Wrong rate")), 2);
    }

    #[test]
    fn a_flaw_against_both_counts_once() {
        assert_eq!(Flaw::count(&[flaw(Against::Both, 0..3, "Wrong rate")]), 1);
    }
}
