//! Picking out, ordering and naming what a folder holds.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::base::input::{Entry, Kind, LINK};
use crate::base::words::{count, list};
use crate::organiser::sources::warning::Code;
use crate::organiser::study::Warning;

pub fn folders(entries: &[Entry]) -> impl Iterator<Item = &Entry> + Clone {
    entries.iter().filter(|entry| entry.kind == Kind::Folder && !entry.name.starts_with('.'))
}

/// Counts the links that stand where a case's or an arm's folder might. None is followed.
pub fn linked_folders<'a>(entries: impl Iterator<Item = &'a Entry>) -> Option<Warning> {
    let links = entries.filter(|entry| entry.kind == Kind::Unopened(LINK) && entry.path.is_dir());
    let links = links.cloned().collect_vec();
    let (number, names) = (count(links.len(), "linked folder"), describe(&links));
    let detail =
        format!("{number} ({names}), since links are not followed; copy it in to review it");
    (!links.is_empty()).then(|| Code::IgnoredFile.warn(detail))
}

pub fn describe(entries: &[Entry]) -> String {
    let mut names = entries.iter().map(|entry| &entry.name);
    match entries.len() {
        0 => "nothing".to_owned(),
        1..=6 => list(names),
        all => format!("{} and {} more", names.by_ref().take(5).join(", "), all - 5),
    }
}

/// `eval-2` before `eval-10`.
pub fn naturally(one: &str, other: &str) -> Ordering {
    fn pieces(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run))
    }
    pieces(one).cmp(pieces(other))
}
