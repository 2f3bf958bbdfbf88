//! Cutting a whole unit that says nothing else: a parenthesis, a heading's qualifier, a lead-in,
//! a field, a short sentence or a comment. No other part of a sentence is ever cut.

use std::ops::Range;

use super::forms::{LONGEST_UNIT, Shape};
use crate::organiser::blinding::find::{Finder, Tell};
use crate::organiser::blinding::page::{BlockKind, Page};
use crate::organiser::blinding::pattern::{pattern, words};
use crate::organiser::study::{CutKind, Edit};

const BRACKETS: [(char, char); 4] = [('(', ')'), ('（', '）'), ('[', ']'), ('【', '】')];
/// After one of these, the rest of a sentence or the next one leans on what came before.
const LEANING_WORDS: [&str; 18] = [
    "also",
    "and",
    "but",
    "hence",
    "however",
    "it",
    "its",
    "or",
    "so",
    "that",
    "then",
    "therefore",
    "these",
    "they",
    "this",
    "thus",
    "which",
    "who",
];

pub fn find(page: &Page, tells: &[Tell], finder: &Finder) -> Vec<Edit> {
    let units = Units { page, tells, finder };
    let (mut edits, mut labels, mut talk) = (Vec::<Edit>::new(), Vec::new(), Vec::new());
    for tell in tells {
        let kind = if tell.kind.is_label() { CutKind::ArmLabel } else { CutKind::SkillTalk };
        if page.is_code(tell.range.start) {
            edits.extend(units.comment(tell).map(|comment| page.remove_comment(comment, kind)));
        } else if let Some(sentence) = units.sentence(tell) {
            if kind == CutKind::ArmLabel { labels.push(sentence) } else { talk.push(sentence) }
        } else if edits.last().is_none_or(|last| last.range.end <= tell.range.start) {
            let part = units
                .parenthesis(tell)
                .or_else(|| units.qualifier(tell))
                .or_else(|| units.lead_in(tell));
            edits.extend(part.map(|part| page.remove_words(part, kind)));
        }
    }
    // Sentences that stand side by side must go as one, so they share a kind.
    let kind = if talk.is_empty() { CutKind::ArmLabel } else { CutKind::SkillTalk };
    edits.extend(page.remove_sentences([labels, talk].concat(), kind));
    edits
}

struct Units<'a> {
    page: &'a Page<'a>,
    tells: &'a [Tell],
    finder: &'a Finder<'a>,
}

impl Units<'_> {
    fn shape(&self, unit: &Range<usize>) -> Shape {
        Shape::of(self.page.text, unit, self.tells, self.finder)
    }

    fn comment(&self, tell: &Tell) -> Option<Range<usize>> {
        let comment = self.page.comment(tell.range.start)?;
        let shape = self.shape(&comment);
        let has_form =
            shape.is_label() || shape.is_attribution() || shape.is_statement() || shape.is_field();
        (has_form && self.page.is_whole_comment(&comment)).then_some(comment)
    }

    fn sentence(&self, tell: &Tell) -> Option<Range<usize>> {
        let sentence = self.page.sentence(tell.range.start);
        if sentence.len() > LONGEST_UNIT
            || self.page.kind_at(sentence.start) != Some(BlockKind::Paragraph)
        {
            return None;
        }
        let (written, shape) = (&self.page.text[sentence.clone()], self.shape(&sentence));
        let is_at_edge = self.page.is_at_edge(sentence.start);
        let is_field = written.contains([':', '：'])
            && (shape.is_field() || is_at_edge && shape.is_field_of_edge());
        let is_statement =
            shape.is_statement() && !written.ends_with('?') && !self.is_leant_on(&sentence);
        let is_quoted = written.starts_with(['"', '“', '«', '「']);
        ((is_field || is_statement) && !is_quoted && !self.holds_structure(&sentence))
            .then_some(sentence)
    }

    /// Whether the next sentence would be left pointing at nothing, as "It says to…" would.
    fn is_leant_on(&self, sentence: &Range<usize>) -> bool {
        let after = &self.page.text[sentence.end..];
        starts_by_leaning(&after[..after.floor_char_boundary(LONGEST_UNIT)])
    }

    /// Whether a list or a section would be left with a hole in place of the sentence.
    fn holds_structure(&self, sentence: &Range<usize>) -> bool {
        let text = self.page.text;
        if text[sentence.clone()].trim_end_matches(['*', '_']).ends_with([':', '：']) {
            return true;
        }
        let Some([above, below]) = self.page.blocks_round(sentence) else { return false };
        let line = self.page.line(sentence.start);
        let indent = |line: Range<usize>| self.page.trimmed(line.clone()).start - line.start;
        let is_numbered = text[line.start..sentence.start].contains(char::is_numeric);
        let has_children = self.page.line_below(sentence.end).is_some_and(|next| {
            !text[next.clone()].trim().is_empty() && indent(next) > indent(line.clone())
        });
        let before = text[..line.start].trim_end();
        let is_under_title = self.page.is_in_title(before.len().saturating_sub(1));
        let is_whole_section = above == Some(BlockKind::Heading)
            && below.is_none_or(|below| below == BlockKind::Heading && !is_under_title);
        is_numbered || has_children || is_whole_section || before.ends_with(':')
    }

    fn parenthesis(&self, tell: &Tell) -> Option<Range<usize>> {
        let text = self.page.text;
        let from = text.ceil_char_boundary(tell.range.start.saturating_sub(LONGEST_UNIT));
        let to = text.floor_char_boundary(tell.range.end + LONGEST_UNIT);
        let is_bracket = |sign: char| {
            sign == '\n' || BRACKETS.iter().any(|&(open, close)| sign == open || sign == close)
        };
        let start = from + text[from..tell.range.start].rfind(is_bracket)?;
        let last = tell.range.end + text[tell.range.end..to].find(is_bracket)?;
        let &(_, close) = BRACKETS.iter().find(|&&(open, close)| {
            text[start..].starts_with(open) && text[last..].starts_with(close)
        })?;
        let unit = start..last + close.len_utf8();
        // `run(with_skill)` is a call, and `[a](b)` is a link.
        let (before, after) = (&text[..unit.start], &text[unit.end..]);
        let is_attached = close.is_ascii()
            && (before
                .ends_with(|sign: char| sign.is_ascii_alphanumeric() || "]\\".contains(sign))
                || after.starts_with(['(', '[', ':']));
        if is_attached || self.page.is_verbatim(unit.start) {
            return None;
        }
        let shape = self.shape(&unit);
        let has_form = shape.is_label()
            || shape.is_attribution()
            || self.page.is_in_title(unit.start) && shape.is_label_of_title();
        (has_form && self.leaves_words(&unit)).then(|| with_emphasis(text, unit))
    }

    /// What follows the first dash or colon of a heading, or the last, or what comes before one.
    fn qualifier(&self, tell: &Tell) -> Option<Range<usize>> {
        pattern!(SEPARATOR = r"\x20+[-–—|·]+\x20+|\x20*[:：—]\x20*|,\x20+");
        let heading = self.page.sentence(tell.range.start);
        if heading.len() > LONGEST_UNIT
            || self.page.kind_at(heading.start) != Some(BlockKind::Heading)
        {
            return None;
        }
        let is_label = |part: &Range<usize>| {
            let shape = self.shape(part);
            let has_form = shape.is_label()
                || self.page.is_in_title(heading.start) && shape.is_label_of_title();
            let written = &self.page.text[part.clone()];
            let is_balanced = BRACKETS
                .iter()
                .all(|&(open, close)| written.contains(open) == written.contains(close));
            part.contains(&tell.range.start) && has_form && is_balanced && self.leaves_words(part)
        };
        let separators = SEPARATOR.find_iter(&self.page.text[heading.clone()]);
        let parts = separators.flat_map(|separator| {
            [
                heading.start + separator.start()..heading.end,
                heading.start..heading.start + separator.end(),
            ]
        });
        parts.filter(is_label).max_by_key(Range::len)
    }

    /// The words before a sentence's first comma.
    fn lead_in(&self, tell: &Tell) -> Option<Range<usize>> {
        let (text, sentence) = (self.page.text, self.page.sentence(tell.range.start));
        let reach = text.floor_char_boundary(sentence.end.min(sentence.start + LONGEST_UNIT));
        let comma = sentence.start + text[sentence.start..reach].find(", ")?;
        let start = sentence.start + text[sentence.start..comma].find(char::is_alphabetic)?;
        let rest =
            &text[comma + 1..text.floor_char_boundary(sentence.end.min(comma + LONGEST_UNIT))];
        let shape = self.shape(&(start..comma));
        let has_form = shape.is_attribution()
            || shape.is_self_description() && words(rest).next() == Some("I");
        let leans = matches!(
            words(rest).next(),
            None | Some("and" | "but" | "however" | "or" | "though" | "which" | "who")
        );
        (has_form && tell.range.end <= comma && !leans).then_some(start..comma + 1)
    }

    /// Whether the sentence has any word left without this part.
    fn leaves_words(&self, part: &Range<usize>) -> bool {
        let sentence = self.page.sentence(part.start);
        let sides = [sentence.start..part.start, part.end..sentence.end];
        sides.into_iter().any(|side| {
            self.page.text.get(side).is_some_and(|it| it.contains(char::is_alphanumeric))
        })
    }
}

fn starts_by_leaning(text: &str) -> bool {
    words(text).next().is_some_and(|word| LEANING_WORDS.contains(&word.to_lowercase().as_str()))
}

/// With the stars or underscores that stand round it and round nothing else.
fn with_emphasis(text: &str, mut unit: Range<usize>) -> Range<usize> {
    while ['*', '_']
        .into_iter()
        .any(|mark| text[..unit.start].ends_with(mark) && text[unit.end..].starts_with(mark))
    {
        unit = unit.start - 1..unit.end + 1;
    }
    unit
}
