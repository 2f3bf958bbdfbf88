//! What is left after settling, as whole sentences, lines and paths.

use std::ops::Range;

use itertools::Itertools;

use super::find::{Finder, Kind, Tell, hints};
use super::page::Page;
use super::settle::markup;
use super::working_file::WorkingFile;
use crate::organiser::study::{Suspect, Unit};

/// promptfoo puts this before a model's reasoning, and nothing after it to show where that ends.
const REASONING_PREFIX: &str = "Thinking:";
const MOST_CITATIONS: usize = 20;

pub fn of(file: &WorkingFile, finder: &Finder) -> Vec<Suspect> {
    let ranges = |tells: Vec<Tell>| tells.into_iter().map(|tell| tell.range).collect_vec();
    let mut suspects = Vec::new();
    let in_path = ranges(finder.tells(file.path(), &file.hits().in_path));
    if !in_path.is_empty() && !finder.is_partners_path(file.path()) {
        suspects.push(Suspect {
            unit: Unit::FileName,
            start: 0,
            text: file.path().to_owned(),
            terms: in_path,
        });
    }
    let mut in_text = ranges(finder.tells(file.text(), &file.hits().in_text));
    if file.text().strip_prefix(REASONING_PREFIX).is_some_and(|rest| rest.starts_with(' ')) {
        in_text.push(0..REASONING_PREFIX.len());
    }
    let page = file.page();
    let hints = hints(&page, &file.hits().in_text, finder);
    in_text = with_hints(in_text, hints);
    in_text.extend(markup::find(&page, finder.subject).doubtful);
    in_text.sort_by_key(|term| term.start);
    suspects.extend(round(&page, in_text));
    suspects
}

/// A hint that touches a tell or an earlier hint adds nothing.
fn with_hints(mut tells: Vec<Range<usize>>, hints: Vec<Range<usize>>) -> Vec<Range<usize>> {
    tells.sort_by_key(|tell| tell.start);
    let is_free = |hint: &Range<usize>| {
        let next = tells.get(tells.partition_point(|tell| tell.end <= hint.start));
        next.is_none_or(|tell| hint.end <= tell.start)
    };
    let hints = hints.into_iter().filter(is_free).sorted_by_key(|hint| hint.start);
    let hints = hints.coalesce(|a, b| if b.start < a.end { Ok(a) } else { Err((a, b)) });
    tells.iter().cloned().chain(hints).collect()
}

/// One suspect for each sentence or line that holds any of these stretches, which are in order.
pub fn round(page: &Page, terms: Vec<Range<usize>>) -> Vec<Suspect> {
    let mut units: Vec<(Unit, Range<usize>, Vec<Range<usize>>)> = Vec::new();
    for term in terms {
        match units.last_mut() {
            Some((_, last, terms)) if term.end <= last.end => terms.push(term),
            Some((_, last, terms)) if term.start < last.end => {
                last.end = page.unit(&term).1.end;
                terms.push(term);
            }
            _ => {
                let (unit, range) = page.unit(&term);
                units.push((unit, range, vec![term]));
            }
        }
    }
    let suspects = units.into_iter().map(|(unit, range, terms)| {
        let start = range.start;
        let terms = terms.into_iter().map(|term| term.start - start..term.end - start).collect();
        Suspect { unit, start, text: page.text[range].to_owned(), terms }
    });
    suspects.collect()
}

/// The first few sentences that have the skill's name beside the word "skill".
pub fn citations(page: &Page, tells: &[Tell]) -> Vec<String> {
    let is_citation = |(name, word): &(&Tell, &Tell)| {
        name.kind == Kind::SkillName
            && word.kind == Kind::SkillWord
            && word.range.start - name.range.end < 4
    };
    let citations = tells.iter().tuple_windows().filter(is_citation).take(MOST_CITATIONS);
    citations.map(|(name, _)| page.text[page.unit(&name.range).1].to_owned()).collect()
}
