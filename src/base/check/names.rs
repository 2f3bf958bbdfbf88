//! Finding names in a text, however they are spelt.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use anyhow::{Context, Result};

use super::escapes::Unescaped;
use super::letters::{self, is_invisible, is_word_edge};

/// Up to this many letters in all, the search uses a table that is faster but large.
const MOST_LETTERS_FOR_A_TABLE: usize = 20_000;

/// Names to search for. They are found through case, Unicode forms, emphasis, escapes, colour
/// codes, and whatever joins their words: `gpt-4o` is in `GPT 4o`, `gpt4o` and `gpt%2D4o`.
#[derive(Debug, Clone)]
pub struct Names {
    lettered: Vec<Name>,
    /// Finds the letters of `lettered`.
    finder: AhoCorasick,
    /// Names such as `§§`, with their numbers, which are found only as they are written.
    letterless: Vec<(usize, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hit {
    /// The name's position in the list that was given.
    pub name: usize,
    pub range: Range<usize>,
    /// False where the name is the middle or the end of a longer word.
    pub starts_word: bool,
    /// False where the name is the start or the middle of a longer word.
    pub ends_word: bool,
}

#[derive(Debug, Clone)]
struct Name {
    number: usize,
    written: String,
    /// The signs before the first letter and after the last, as in `/recap` and `C++`.
    lead: String,
    trail: String,
    /// The offsets in its letters at which a new word begins.
    joints: Vec<usize>,
}

impl Names {
    pub fn new(names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let (mut lettered, mut patterns, mut letterless) = (Vec::new(), Vec::new(), Vec::new());
        for (number, name) in names.into_iter().enumerate() {
            let written = name.as_ref().trim();
            if let Some(name) = Name::new(number, written) {
                lettered.push(name);
                patterns.push(letters::of(written));
            } else if !written.is_empty() {
                letterless.push((number, written.to_owned()));
            }
        }
        let is_small = patterns.iter().map(Vec::len).sum::<usize>() <= MOST_LETTERS_FOR_A_TABLE;
        let kind = if is_small { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
        let finder = AhoCorasick::builder().kind(Some(kind)).build(patterns);
        Ok(Self { lettered, finder: finder.context("the names to hide are too long")?, letterless })
    }

    /// Every hit, by where it starts and then the longest first. Hits may overlap.
    pub fn find(&self, text: &str) -> Vec<Hit> {
        // `\new` may be a line break or a Windows folder, so the text is read both ways.
        let mut hits = self.find_as_written(text);
        if let Some(unescaped) = Unescaped::new(text) {
            let found = self.find_as_written(&unescaped.text).into_iter();
            hits.extend(found.map(|hit| Hit { range: unescaped.original_range(hit.range), ..hit }));
        }
        hits.sort_by_key(|hit| (hit.range.start, Reverse(hit.range.end), hit.name));
        hits.dedup_by(|again, first| {
            let is_same = (again.name, &again.range) == (first.name, &first.range);
            if is_same {
                first.starts_word |= again.starts_word;
                first.ends_word |= again.ends_word;
            }
            is_same
        });
        hits
    }

    fn find_as_written(&self, text: &str) -> Vec<Hit> {
        let mut hits = Vec::new();
        let mut add = |name: usize, range: Range<usize>| {
            let (starts_word, ends_word) =
                (is_word_edge(text, range.start), is_word_edge(text, range.end));
            hits.push(Hit { name, range, starts_word, ends_word });
        };
        // Most texts hold no name, and never need to know where their letters came from.
        let mut origins = None;
        for found in self.finder.find_overlapping_iter(&letters::of(text)) {
            let origins = origins.get_or_insert_with(|| letters::origins(text));
            let name = &self.lettered[found.pattern().as_usize()];
            if let Some(range) = name.locate(text, origins, found.range()) {
                add(name.number, range);
            }
        }
        for (number, signs) in &self.letterless {
            text.match_indices(signs)
                .for_each(|(start, _)| add(*number, start..start + signs.len()));
        }
        hits
    }
}

impl Name {
    /// `None` if it has no letter or digit.
    fn new(number: usize, written: &str) -> Option<Self> {
        let origins = letters::origins(written);
        let (first, last) = (*origins.first()?, *origins.last()?);
        let is_joint = |&letter: &usize| {
            let (previous, start) = (origins[letter - 1], origins[letter]);
            previous != start && (end_of(written, previous) < start || is_word_edge(written, start))
        };
        Some(Self {
            number,
            written: written.to_owned(),
            lead: written[..first].to_owned(),
            trail: written[end_of(written, last)..].to_owned(),
            joints: (1..origins.len()).filter(is_joint).collect(),
        })
    }

    /// Where the name stands in the text, unless its letters only happen to follow one another
    /// there, as those of "skill" do in "this kills".
    fn locate(&self, text: &str, origins: &[usize], letters: Range<usize>) -> Option<Range<usize>> {
        let own = origins.get(letters.clone())?;
        let (first, last) = (*own.first()?, *own.last()?);
        let splits_a_character = origins[..letters.start].last() == Some(&first)
            || origins.get(letters.end) == Some(&last);
        let are_gaps_allowed = (1..own.len()).all(|letter| {
            let gap = text.get(end_of(text, own[letter - 1])..own[letter]).unwrap_or_default();
            if self.joints.contains(&letter) {
                self.joins_words(gap)
            } else {
                gap.chars().all(is_unseen)
            }
        });
        if splits_a_character || !are_gaps_allowed {
            return None;
        }
        let start = text[..first].strip_suffix(&self.lead)?.len();
        let after = text[end_of(text, last)..].strip_prefix(&self.trail)?;
        Some(start..text.len() - after.len())
    }

    /// Whether the words on either side of a gap can be words of one name.
    fn joins_words(&self, gap: &str) -> bool {
        let is_joiner = |sign: char| {
            let is_own =
                self.written.contains(sign) && (sign != '.' || !gap.contains(char::is_whitespace));
            is_own || sign.is_whitespace() || is_unseen(sign) || "_-\\+‐‑–＿－".contains(sign)
        };
        let is_one_paragraph = gap.matches('\n').count() <= 1;
        let is_spelt_so = !gap.is_empty() && self.written.contains(gap);
        is_spelt_so
            || matches!(gap, "." | "．" | "/")
            || is_one_paragraph && gap.chars().all(is_joiner)
    }
}

/// The end of the character that starts at `start`.
fn end_of(text: &str, start: usize) -> usize {
    text.ceil_char_boundary(start + 1)
}

/// Whether a sign can stand in the middle of a word and not be seen when the text is shown.
fn is_unseen(sign: char) -> bool {
    is_invisible(sign) || matches!(sign, '*' | '`' | '~')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{awkward_text, seeded};

    fn whole_words<'a>(name: &str, text: &'a str) -> Vec<&'a str> {
        let hits = Names::new([name]).unwrap().find(text).into_iter();
        hits.filter(|hit| hit.starts_word && hit.ends_word).map(|hit| &text[hit.range]).collect()
    }

    #[test]
    fn a_name_is_found_in_any_spelling() {
        for (name, before, spelling, after) in [
            ("with_skill", "(", "With\\_Skill", ")"),
            ("with_skill", "", "with_**skill", "**"),
            ("with_skill", "arm\\n", "with_skill", "\\n"),
            ("with_skill", "x%2F", "with%5Fskill", "%2Fa"),
            ("with_skill", "\u{1b}[1m", "with\u{1b}[0m_skill", "\u{1b}[0m"),
            ("with_skill", "run", "WithSkill", "Now"),
            ("with_skill", "（", "ｗｉｔｈ＿ｓｋｉｌｌ", "）"),
            ("with_skill", "", "wi\u{200b}th&nbsp;<b>skill", "</b>"),
            ("with_skill", "", "\\u0077ith&#95;skil\\x6c", ""),
            ("new_skill", "C:\\", "new_skill", "\\a"),
            ("Project Phoenix", "", "project  \n phoenix", "'s"),
            ("Über", "", "U\u{308}ber", ""),
            ("Straße", "", "STRASSE", ""),
            ("스킬", "이 ", "스킬", "을"),
            ("スキル", "", "%E3%82%B9%E3%82%AD%E3%83%AB", ""),
            ("gpt-4o", "", "GPT 4o", "™"),
            ("C++", "in ", "c++", ", not C"),
            ("§§", "a", "§§", "b"),
        ] {
            assert_eq!(whole_words(name, &format!("{before}{spelling}{after}")), [spelling]);
        }
    }

    #[test]
    fn the_same_letters_in_other_words_are_no_name() {
        for (name, text) in [
            ("skill", "This kills a skillet"),
            ("with_skill", "Deal with. Skill is next, to start with\n\nSkill"),
            ("skill.md", "a skill. MD"),
            ("Über", "Uber"),
            ("cafe", "café cafe\u{301}"),
            ("v1", "v12 dev1"),
        ] {
            assert_eq!(whole_words(name, text), [""; 0], "{name}");
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_hit_is_a_stretch_of_the_text(name in awkward_text(), text in awkward_text()) {
            let text = format!("{text} {name}");
            let names = Names::new([name.as_str(), "rate", "세율", "e"]).unwrap();
            for hit in names.find(&text) {
                prop_assert!(text.get(hit.range).is_some_and(|found| !found.is_empty()));
            }
        }
    }
}
