//! The words that take the place of a name, and how they are fitted into a text.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use crate::base::check::Names;
use crate::organiser::blinding::pattern::{pattern, words};
use crate::organiser::blinding::working_file::WorkingFile;
use crate::organiser::study::{CutKind, Edit};

/// For a name that only one side has, a word that any text might use, so that it tells nothing.
pub const FOR_NAMES: [&str; 6] = ["project", "toolkit", "helper", "sample", "starter", "workbench"];
pub const FOR_LABELS: [&str; 5] = ["variant", "option", "setting", "flavor", "profile"];
/// A hidden term may be in the task and on both sides, so it gets a name, the same everywhere.
const FOR_HIDDEN: [&str; 12] = [
    "juniper", "larch", "rowan", "tamarack", "sorrel", "yarrow", "bracken", "teasel", "campion",
    "fescue", "sedge", "vetch",
];

/// The stand-in for the hidden term of this number. It is never a name that is searched for.
pub fn for_hidden(number: usize, names: &Names) -> String {
    let mut free = numbered(&FOR_HIDDEN)
        .take(MOST_TRIES)
        .filter(|word| names.find(word).iter().all(|hit| !hit.starts_word || !hit.ends_word));
    free.nth(number).unwrap_or_else(|| format!("x{number}"))
}

/// Far more words than any study needs, and a bound in case its names rule them all out.
const MOST_TRIES: usize = 10_000;

/// Hands out words that an output does not use, so that no two names in its code become one.
pub struct Unused(HashSet<String>);

impl Unused {
    pub fn in_output(files: &[WorkingFile]) -> Self {
        let texts = files.iter().flat_map(|file| [file.path(), file.text()]);
        Self(texts.flat_map(words).map(str::to_lowercase).collect())
    }

    pub fn take(&mut self, choices: &[&str]) -> String {
        let word = numbered(choices).find(|word| !self.0.contains(word)).unwrap_or_default();
        self.0.insert(word.clone());
        word
    }
}

/// The words, then the same with a 2, and so on without end.
fn numbered(words: &[&str]) -> impl Iterator<Item = String> {
    let again =
        (2usize..).flat_map(move |round| words.iter().map(move |word| format!("{word}{round}")));
    words.iter().map(|word| (*word).to_owned()).chain(again)
}

/// Puts a word in place of a name, in the name's case, and keeps any marks that were inside it.
pub fn rename(text: &str, name: Range<usize>, word: &str, kind: CutKind) -> Edit {
    pattern!(MARK = r"[*`]+|</?[a-z]+>|\x1b\[[\d;]*m");
    let written = &text[name.clone()];
    let letters = MARK.replace_all(written, "");
    let word = if letters.chars().filter(|letter| letter.is_uppercase()).count() > 1
        && !letters.contains(char::is_lowercase)
    {
        word.to_uppercase()
    } else if letters.starts_with(char::is_uppercase) {
        word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default()
    } else {
        word.to_owned()
    };
    let marks = MARK.find_iter(written).map(|mark| mark.as_str()).join("");
    let is_closed_later = MARK
        .find(&text[name.end..text.floor_char_boundary(name.end + 12)])
        .is_some_and(|mark| mark.start() == 0);
    let is_balanced = marks.matches("**").count().is_multiple_of(2)
        && marks.chars().all(|mark| mark == '*')
        && marks.len().is_multiple_of(2);
    let inserted = if is_balanced {
        word
    } else if is_closed_later {
        marks + &word
    } else {
        word + &marks
    };
    Edit::replace(name, inserted, kind)
}
