//! The names that a skill coins for its own ideas, as its capitals and markup show them.

use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::pattern::{QUOTES, has_case, words};

/// More words than this are a sentence or an example, and no name.
const MOST_WORDS: usize = 5;
/// The same, in letters, for a script that has no spaces.
const MOST_UNSPACED_LETTERS: usize = 12;
/// Each name makes the search's table larger.
const MOST_OF_A_SORT: usize = 150;

#[derive(Debug, Clone, Default)]
pub struct Coinages {
    /// Phrases that its prose puts in capitals or quotes: "the Three Gates".
    pub names: Vec<String>,
    /// Its headings, bold text and lone capitalised words, which any text on the subject may have.
    pub titles: Vec<String>,
}

impl Coinages {
    pub fn add(&mut self, markdown: &str) {
        // The text since each open tag, so that the innermost one is last.
        let mut open: Vec<String> = Vec::new();
        let mut is_verbatim = false;
        for event in Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
            match event {
                Event::Start(tag) => {
                    is_verbatim = matches!(tag, Tag::CodeBlock(_) | Tag::MetadataBlock(_));
                    open.push(String::new());
                }
                Event::End(tag) => {
                    let text = open.pop().unwrap_or_default();
                    match (tag, open.last_mut()) {
                        (TagEnd::Heading(_), _) => self.add_titles(&text),
                        (TagEnd::Strong | TagEnd::Emphasis, Some(outer)) => {
                            self.add_titles(&text);
                            // What opens a line is a label, whose capitals say nothing.
                            outer.push_str(if outer.is_empty() { "." } else { &text });
                        }
                        _ => self.add_prose(&text),
                    }
                    is_verbatim = false;
                }
                Event::Text(text) if !is_verbatim => append(&mut open, &text),
                Event::SoftBreak => append(&mut open, " "),
                Event::Code(_) | Event::HardBreak => append(&mut open, ";"),
                _ => {}
            }
        }
        for list in [&mut self.names, &mut self.titles] {
            *list = list.drain(..).unique().take(MOST_OF_A_SORT).collect();
        }
    }

    fn add_titles(&mut self, text: &str) {
        let parts = text.split([':', '：', '(', '（', '—']);
        self.titles.extend(parts.filter_map(as_name));
    }

    fn add_prose(&mut self, text: &str) {
        for (open, close) in QUOTES {
            let mut rest = text;
            while let Some((quoted, after)) =
                rest.split_once(open).and_then(|(_, rest)| rest.split_once(close))
            {
                self.add_quoted(quoted);
                rest = after;
            }
        }
        for sentence in text.split(['.', '!', '?', ':', '|', '。']) {
            self.add_capitalised(sentence);
        }
    }

    fn add_capitalised(&mut self, sentence: &str) {
        let is_in_phrase = |sign: char| has_case(sign) || matches!(sign, ' ' | '-');
        let phrases = sentence.split(|sign| !is_in_phrase(sign));
        let mut is_first = true;
        for phrase in phrases {
            let runs = phrase.split_whitespace().chunk_by(|it| it.starts_with(char::is_uppercase));
            for (is_capitalised, run) in &runs {
                // A sentence's first word has a capital whatever it is.
                let mut own = run.skip(usize::from(is_first));
                if is_capitalised {
                    self.add_capitalised_phrase(&own.join(" "));
                }
                is_first = false;
            }
        }
    }

    /// A phrase that ends in an acronym names a product or a format, and "Multi-stage" nothing.
    fn add_capitalised_phrase(&mut self, phrase: &str) {
        let capitals = words(phrase).filter(|word| word.starts_with(char::is_uppercase)).count();
        let last = words(phrase).next_back().unwrap_or_default();
        if capitals > 1 && last.contains(char::is_lowercase) {
            self.names.extend(as_name(phrase));
        } else {
            self.titles.extend(as_name(phrase));
        }
    }

    fn add_quoted(&mut self, text: &str) {
        let Some(name) = as_name(text) else { return };
        let is_one_word = name.contains(has_case) && words(&name).count() == 1;
        if is_one_word { self.titles.push(name) } else { self.names.push(name) }
    }
}

fn append(open: &mut [String], text: &str) {
    if let Some(innermost) = open.last_mut() {
        innermost.push_str(text);
    }
}

/// The text without its number and its marks, if it is as long as a name can be.
fn as_name(text: &str) -> Option<String> {
    let name = text.trim_matches(|sign: char| !sign.is_alphabetic());
    let letters = |word: &str| word.chars().count();
    let fewest = if name.contains(has_case) { 4 } else { 3 };
    let is_short = |word: &str| word.contains(has_case) || letters(word) <= MOST_UNSPACED_LETTERS;
    let is_name = letters(name) >= fewest
        && name.split_whitespace().count() <= MOST_WORDS
        && words(name).all(is_short);
    is_name.then(|| name.to_owned())
}
