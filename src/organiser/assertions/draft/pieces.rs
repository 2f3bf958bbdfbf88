//! The parts of a quote that a pattern could stand for: code, commands, names and figures.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::base::file_kind::FileKind;

/// A quote in the file that holds it, as the run or the task had it.
#[derive(Debug, Clone)]
pub struct Excerpt<'a> {
    pub path: &'a str,
    pub file: &'a str,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Code,
    Figure,
    Name,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub sort: Sort,
}

/// Longer than this, a line is data or minified, and nobody could edit it as a pattern.
const LONGEST: usize = 160;

impl<'a> Excerpt<'a> {
    pub fn text(&self) -> &'a str {
        self.file.get(self.range.clone()).unwrap_or_default().trim()
    }

    /// The quote with the rest of the lines that it touches.
    pub fn whole_lines(&self) -> Self {
        let before = self.file.get(..self.range.start).unwrap_or_default();
        let quote = self.file.get(self.range.clone()).unwrap_or_default();
        let end = self.range.start + quote.trim_end().len();
        let after = self.file.get(end..).unwrap_or_default();
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let range = start..end + after.find('\n').unwrap_or(after.len());
        Self { range, ..*self }
    }

    pub fn is_whole_lines(&self) -> bool {
        self.whole_lines().text() == self.text()
    }

    pub fn is_code(&self) -> bool {
        let lines = self.whole_lines();
        let before = |excerpt: &Self| self.file.get(..excerpt.range.start).unwrap_or_default();
        let fenced = before(&lines).lines().filter(|line| is_fence(line)).count() % 2 == 1;
        let lead = before(self).get(lines.range.start..).unwrap_or_default();
        let in_backticks = lead.matches('`').count() % 2 == 1 && !self.text().contains('`');
        let marked =
            !FileKind::of(self.path).is_prose() || fenced || in_backticks || is_fence(lines.text());
        (marked || looks_like_code(lines.text())) && !self.text().lines().all(is_sentence)
    }

    /// Each line of quoted code; or the code spans, names and figures in quoted prose.
    pub fn pieces(&self) -> Vec<Piece<'a>> {
        if !self.is_code() {
            return in_prose(self.text());
        }
        let lines = self.text().lines();
        lines
            .filter(|line| !is_fence(line) && !is_sentence(line))
            .map(|line| line.trim().trim_start_matches("$ "))
            .filter_map(|line| Piece::new(line.trim_end_matches([' ', '\\']), Sort::Code))
            .collect()
    }
}

impl<'a> Piece<'a> {
    fn new(text: &'a str, sort: Sort) -> Option<Self> {
        let usable = text.len() <= LONGEST && text.contains(char::is_alphanumeric);
        usable.then_some(Self { text, sort })
    }

    /// The stretches of code from one token to another, which differing quotes may share.
    pub fn stretches(self) -> impl Iterator<Item = Self> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| built_in(r"\w+|\S"));
        let tokens = TOKEN.find_iter(self.text).take(24).collect_vec();
        let ends = (0..tokens.len()).tuple_combinations::<(_, _)>();
        let ends = ends.chain((0..tokens.len()).map(|only| (only, only)));
        ends.map(move |(first, last)| &self.text[tokens[first].start()..tokens[last].end()])
            .filter(|text| text.len() >= 4)
            .filter_map(|text| Self::new(text, Sort::Code))
    }

    /// A figure does not occur inside another: 5% is not in 2.5% or 15%.
    pub fn occurs_in(self, text: &str) -> bool {
        match self.sort {
            Sort::Figure => self.places(text).any(|place| stands_alone(text, place)),
            Sort::Code | Sort::Name => text.contains(self.text),
        }
    }

    /// What a figure counts: its currency or percent sign, or else the word after it.
    pub fn unit_in(self, text: &str) -> String {
        let sign = self.text.replace(|c: char| c.is_ascii_digit() || ".,".contains(c), "");
        let after = self.places(text).next().map_or("", |place| &text[place.end..]);
        let word = after.trim_start_matches([' ', '-']).split(|c: char| !c.is_alphabetic()).next();
        if sign.is_empty() {
            word.unwrap_or_default().trim_end_matches('s').to_lowercase()
        } else {
            sign
        }
    }

    /// Whether a search for the bare text would also find other figures.
    pub fn hides_in(self, text: &str) -> bool {
        self.sort == Sort::Figure && self.places(text).any(|place| !stands_alone(text, place))
    }

    /// The regex that finds the figure only where it [`stands_alone`].
    pub fn alone(self) -> String {
        let is_digit = |character: char| character.is_ascii_digit();
        let guard = |needed, guard| if needed { guard } else { "" };
        format!(
            "{}{}{}",
            guard(self.text.starts_with(is_digit), "(?<![0-9])(?<![0-9][.,])"),
            regex::escape(self.text),
            guard(self.text.ends_with(is_digit), "(?![.,]?[0-9])"),
        )
    }

    fn places(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let found = text.match_indices(self.text);
        found.map(|(start, found)| start..start + found.len())
    }
}

fn stands_alone(text: &str, place: Range<usize>) -> bool {
    fn runs_on(mut outward: impl Iterator<Item = char>) -> bool {
        let is_digit = |next: Option<char>| next.is_some_and(|next| next.is_ascii_digit());
        is_digit(outward.next())
            && match outward.next() {
                Some('.' | ',') => is_digit(outward.next()),
                next => is_digit(next),
            }
    }
    let (before, figure, after) = (&text[..place.start], &text[place.clone()], &text[place.end..]);
    !runs_on(figure.chars().take(1).chain(before.chars().rev()))
        && !runs_on(figure.chars().rev().take(1).chain(after.chars()))
}

pub fn in_prose(text: &str) -> Vec<Piece<'_>> {
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x)
              `(?<code>[^`\n]+)`
            | (?<name>
                https?://[^\s)>\]]*[\w/]
              | (?:\p{Lu}\p{Ll}+\ (?:and\ |of\ )?){2,}[12][0-9]{3}\b  # an act and its year
              | \B--[a-z][\w-]+
              | \b[A-Za-z][A-Za-z0-9]*(?:[_.][A-Za-z0-9]{2,})+(?:\(\))?
              | \b[A-Za-z][a-z]*[A-Z0-9][A-Za-z0-9]*\b                # camelCase, TA6, SDLT
              | \b[A-Za-z]+\(\))
            | (?<figure>\p{Sc}?[0-9]+(?:[.,][0-9]+)*%?)",
        )
    });
    let sorts = [("code", Sort::Code), ("name", Sort::Name), ("figure", Sort::Figure)];
    let pieces = PIECE.captures_iter(text).filter_map(|found| {
        let piece = |&(group, sort)| Piece::new(found.name(group)?.as_str(), sort);
        sorts.iter().find_map(piece)
    });
    // A lone digit numbers a list far more often than it states anything.
    pieces.filter(|piece| piece.text.len() > 1).collect()
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// For answers that are code and have no fence round it.
fn looks_like_code(line: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?x)[{\\]$ | [)\]"'];$ | ^\$\  | ^[a-z][\w\ .-]*\ --[a-z]
               | ^[\w.\ ]*\w\(.*\):?$ | ^[a-z][\w.\ ]*\ =\ \S | ^(?:from\ \S+\ )?import\ \S"#,
        )
    });
    CODE.is_match(line) && !line.contains('`')
}

/// Seven plain words in a row are prose, even in a comment or a string.
fn is_sentence(line: &str) -> bool {
    let is_word = |word: &str| word.trim_end_matches(',').chars().all(char::is_alphabetic);
    let words = line.split_whitespace().map(is_word).dedup_with_count();
    words.into_iter().any(|(run, plain)| plain && run >= 7)
}

#[expect(clippy::expect_used, reason = "the tests compile every built-in pattern")]
pub(super) fn built_in(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a built-in pattern is valid")
}
