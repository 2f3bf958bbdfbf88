//! Hits that name neither the skill nor an arm, and may still give one away.
//!
//! They are judged apart from the tells, so that they only ever make a suspect, and never a cut.

use std::ops::Range;

use itertools::Itertools;

use super::neighbours::Neighbours;
use super::{Finder, Kind, guidance, own_account};
use crate::base::check::Hit;
use crate::organiser::blinding::page::Page;

/// A name that a file uses more often than this is its subject, as a button in a how-to is.
const MOST_MENTIONS: usize = 3;

pub fn hints(page: &Page, hits: &[Hit], finder: &Finder) -> Vec<Range<usize>> {
    let is_coinage = |hit: &&Hit| finder.terms[hit.name].kind == Kind::Coinage;
    let mentions = hits.iter().filter(is_coinage).counts_by(|hit| hit.name);
    let is_frequent = |hit: &Hit| mentions.get(&hit.name).is_some_and(|&n| n > MOST_MENTIONS);
    let hints = hits.iter().filter(|hit| is_hint(page, hit, is_frequent(hit), finder));
    hints.map(|hit| guidance::phrase(page.text, hit)).collect()
}

fn is_hint(page: &Page, hit: &Hit, is_frequent: bool, finder: &Finder) -> bool {
    let (term, written) = (&finder.terms[hit.name], &page.text[hit.range.clone()]);
    let neighbours = Neighbours::of(page.text, &hit.range);
    let is_in_task = || finder.subject.mentions(&term.text);
    let is_words = || !page.is_code(hit.range.start) || page.comment(hit.range.start).is_some();
    let is_own_term = || hit.starts_word && hit.ends_word && !finder.is_subject(hit.name);
    match term.kind {
        Kind::OwnAccount => own_account::is_one(page.text, hit, &term.text) && !is_in_task(),
        Kind::Guidance => guidance::is_cited(page.text, hit) && !is_in_task() && is_words(),
        Kind::Coinage => {
            let has_capital = |text: &str| text.contains(char::is_uppercase);
            let is_written_as_name =
                (has_capital(written) || !has_capital(&term.text)) && !written.contains('_');
            let stands_out = is_written_as_name && !is_frequent;
            is_own_term() && (stands_out || neighbours.is_cited()) && is_words()
        }
        Kind::Title => is_own_term() && neighbours.is_cited() && is_words(),
        // As it is spelt on the disk, a file's name is a tell.
        Kind::SkillFile if written.contains(' ') => {
            is_own_term() && neighbours.is_cited() && is_words()
        }
        _ => false,
    }
}
