//! The few kinds of note that condemn a piece of code wherever it stands.
//!
//! "`df.sort` does not exist" is one. "The lock is never released", at `lock.acquire()`, is not:
//! a correct output has that line too. A missed ban costs little, since the wording still stands,
//! so every doubt ends in none. For the same reason only English notes are read, and neither prose
//! nor figures are banned: a correct answer may well cite a wrong claim to correct it.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::excerpt::Excerpt;
use crate::organiser::grading::{Kind, Pattern};

/// What follows the name of something that is not real.
const IS_UNREAL: &str = r"(?:does\ ?n[o'’]t\ exist
    | (?:is\ not|isn['’]t)\ (?:an?\ )?(?:real|existing)(?:\ \w+){0,2}
    | is\ (?:invented|made[\ -]up|fabricated|hallucinated|a\ typo|misspel(?:t|led)))";

/// A claim holds everywhere only if it ends here, and does not go on with "in v2" or "when…".
const CLAUSE_END: &str = r"(?:\s*$|[.;:!](?:\s|$)|,\ (?:so|and|use)\ |\ [-–—(])";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ban {
    /// A function, a flag or another name, wherever it is used.
    Name(String),
    /// A command line, whose arguments are not part of the fault.
    Command(String),
    /// A whole line, as it stands.
    Line(String),
}

impl Ban {
    pub fn called_for(note: &str, excerpt: &Excerpt) -> Option<Self> {
        if !excerpt.is_code {
            return None;
        }
        let note = note.trim();
        if let Some(name) = unreal_name(note, excerpt) {
            return Some(Self::Name(name.to_owned()));
        }
        let is_whole_line = excerpt.quote == excerpt.line;
        let starts_line = excerpt.line.starts_with(excerpt.quote);
        if starts_line && denies_a_command(note) {
            Some(Self::Command(excerpt.quote.to_owned()))
        } else if is_whole_line && names_the_lines_form(note, excerpt.line) {
            Some(Self::Line(excerpt.line.to_owned()))
        } else {
            None
        }
    }

    /// The pattern matches a use and not a mention, which stands in backticks or in a sentence.
    /// `outputs` are texts from the same study.
    pub fn pattern(&self, outputs: &[&str]) -> Option<Pattern> {
        let regex = match self {
            Self::Name(name) => {
                let start = if name.starts_with('.') { "" } else { r"(?<![\w`-])" };
                format!(r"{start}{}(?![\w`-])", escape(name))
            }
            Self::Command(line) => {
                format!(r"(?m)^[ \t$]*{}(?:\s|$)", escape(&command_of(line, outputs)?))
            }
            Self::Line(line) => format!(r"(?m)^[ \t]*{}\s*$", escape(line)),
        };
        Pattern::new(Kind::NotRegex, &regex, None).ok()
    }
}

/// The name in the quote that the note says is not real, as in "`df.sort` does not exist".
fn unreal_name<'a>(note: &'a str, excerpt: &Excerpt) -> Option<&'a str> {
    static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
        built_in(&format!(
            r"(?xi) ^(?:the\ )? `?(?<name>[\w.:-]+)(?:\(\))?`?
              (?:\ (?:flag|option|function|method))? \ {IS_UNREAL} {CLAUSE_END}"
        ))
    });
    let name = DENIAL.captures(note)?.name("name")?.as_str();
    // Anything else, such as a plain word or `config.json`, may be real in another output.
    let is_flag = name.starts_with("--");
    let is_call = name.contains(['.', '_', ':']) && excerpt.line.contains(&format!("{name}("));
    ((is_flag || is_call) && excerpt.quote.contains(name)).then_some(name)
}

fn denies_a_command(note: &str) -> bool {
    static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
        built_in(&format!(
            r"(?xi) ^(?: (?:there\ is\ |there['’]s\ )? no\ such\ (?:sub)?command
                       | (?:this|that|the)\ (?:sub)?command\ {IS_UNREAL}
                       | (?:an?\ )?(?:invented|made-up|hallucinated|non-?existent)\ (?:sub)?command
                     ) {CLAUSE_END}"
        ))
    });
    DENIAL.is_match(note)
}

/// Whether the note opens by calling the line what it is, and that is a fault in any program.
fn names_the_lines_form(note: &str, line: &str) -> bool {
    static FORMS: LazyLock<[(Regex, Regex); 3]> = LazyLock::new(|| {
        [
            ("bare `?(?:except|rescue)", "^(?:except:|rescue)$"),
            ("(?:wildcard|star|glob) import", r"\b(?:import|use|using)\b"),
            ("hard-?coded", r#"[=:(,]\s*(?:["'][^"']+["']|[0-9])"#),
        ]
        .map(|(named, line)| {
            (built_in(&format!("(?i)^(?:uses )?(?:an? )?{named}")), built_in(line))
        })
    });
    FORMS.iter().any(|(named, form)| named.is_match(note) && form.is_match(line))
}

/// The words of a command line before its first argument: `tool pools bump` of
/// `tool pools bump blue --now`. A plain word is an argument where other outputs have placeholders
/// in its position. A tool with one word after it is too likely to be real, so it gives `None`.
fn command_of(line: &str, outputs: &[&str]) -> Option<String> {
    let is_plain = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    let words = line.split(' ').take_while(is_plain).collect_vec();
    let mut heads = (3..=words.len()).map(|length| words[..length].join(" "));
    heads.clone().find(|head| takes_placeholders(head, outputs)).or_else(|| heads.next_back())
}

fn takes_placeholders(command: &str, outputs: &[&str]) -> bool {
    let command = format!("{command} ");
    let tails = outputs.iter().flat_map(|text| text.split(&command).skip(1));
    let next_words = tails.filter_map(|tail| tail.split_whitespace().next());
    let is_placeholder = |word: &&str| {
        word.starts_with(['$', '<']) || word.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    next_words.filter(is_placeholder).unique().count() >= 2
}

/// Unlike `regex::escape`, this leaves alone the signs that are special only inside a class.
fn escape(text: &str) -> String {
    let escaped = |c: char| if r"\.+*?()|[]{}^$".contains(c) { format!(r"\{c}") } else { c.into() };
    text.chars().map(escaped).collect()
}

#[expect(clippy::expect_used, reason = "the tests compile every built-in pattern")]
fn built_in(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a built-in pattern is valid")
}
