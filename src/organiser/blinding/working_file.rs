//! A file on its way to the reviewers. Every change to it is recorded, and followed by a search.

use std::ops::Range;

use super::page::Page;
use crate::base::check::{Checked, FileHits, Hit, Names};
use crate::base::document::Document;
use crate::organiser::study::{Cuts, Edit, Scrubbed, Suspect, Unit};

pub struct WorkingFile {
    pub file: Scrubbed,
    hits: FileHits,
}

impl WorkingFile {
    pub fn new(file: Document, names: &Names) -> Self {
        let original_path = file.path.clone();
        let (shown, hits) = Checked::new(file, names);
        Self {
            file: Scrubbed { shown, original_path, cuts: Cuts::default(), suspects: Vec::new() },
            hits,
        }
    }

    /// Goes on with a file that has been stored.
    pub fn resume(file: Scrubbed, names: &Names) -> Self {
        Self { file, hits: FileHits::default() }.changed(names, |_| {})
    }

    pub fn path(&self) -> &str {
        &self.file.shown.path
    }

    /// Empty for a file that has none.
    pub fn text(&self) -> &str {
        self.file.shown.text().unwrap_or_default()
    }

    pub fn page(&self) -> Page<'_> {
        Page::of(&self.file.shown)
    }

    pub fn hits(&self) -> &FileHits {
        &self.hits
    }

    /// Each hit with the path or the text that it is in.
    pub fn all_hits(&self) -> impl Iterator<Item = (&str, &Hit)> {
        let in_path = self.hits.in_path.iter().map(|hit| (self.path(), hit));
        in_path.chain(self.hits.in_text.iter().map(|hit| (self.text(), hit)))
    }

    /// Makes edits that come in any order. Suspects move with their text, and go with their terms.
    pub fn edited(mut self, edits: Vec<Edit>, names: &Names) -> Self {
        let edits = in_order(edits);
        if edits.is_empty() {
            return self;
        }
        let text = self.file.cuts.apply(self.file.shown.text().unwrap_or_default(), &edits);
        let moves = Moves::new(&edits);
        let suspects =
            self.file.suspects.drain(..).filter_map(|suspect| moves.suspect(suspect, &text));
        self.file.suspects = suspects.collect();
        self.changed(names, |file| {
            file.text_mut().into_iter().for_each(|old| old.clone_from(&text))
        })
    }

    /// A suspect path stays one for as long as the new path has any of its terms.
    pub fn renamed(mut self, path: String, names: &Names) -> Self {
        if path == self.path() {
            return self;
        }
        self.file.suspects.retain_mut(|suspect| {
            if suspect.unit == Unit::FileName {
                let found = |term: &str| path.find(term).map(|start| start..start + term.len());
                suspect.terms = suspect.term_texts().filter_map(found).collect();
                suspect.text.clone_from(&path);
            }
            !suspect.terms.is_empty()
        });
        self.changed(names, |file| file.path = path)
    }

    pub fn changed(self, names: &Names, change: impl FnOnce(&mut Document)) -> Self {
        let mut file = self.file.shown.into_inner();
        change(&mut file);
        let (shown, hits) = Checked::new(file, names);
        Self { file: Scrubbed { shown, ..self.file }, hits }
    }
}

/// Removals that overlap become one. Of other edits that overlap, the one that starts first is
/// made, or the one that was given first.
fn in_order(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.retain(|edit| !edit.range.is_empty());
    edits.sort_by_key(|edit| edit.range.start);
    edits.dedup_by(|later, kept| {
        let overlaps = later.range.start < kept.range.end;
        let is_removal = |edit: &Edit| !edit.inserted.contains(char::is_alphanumeric);
        if overlaps && later.range.end > kept.range.end && (is_removal(kept) || is_removal(later)) {
            kept.range.end = later.range.end;
            kept.inserted += &later.inserted;
        }
        overlaps
    });
    edits
}

/// Where each edit stood before they were made, and where it stands after.
struct Moves(Vec<(Range<usize>, Range<usize>)>);

impl Moves {
    fn new(edits: &[Edit]) -> Self {
        let (mut old_end, mut new_end) = (0, 0);
        let moves = edits.iter().map(|edit| {
            let start = new_end + (edit.range.start - old_end);
            (old_end, new_end) = (edit.range.end, start + edit.inserted.len());
            (edit.range.clone(), start..new_end)
        });
        Self(moves.collect())
    }

    fn offset(&self, offset: usize) -> usize {
        let passed = self.0.partition_point(|(old, _)| old.start < offset);
        self.0[..passed]
            .last()
            .map_or(offset, |(old, new)| new.end + offset.saturating_sub(old.end))
    }

    fn covers(&self, range: &Range<usize>) -> bool {
        let passed = self.0.partition_point(|(old, _)| old.start <= range.start);
        self.0[..passed].last().is_some_and(|(old, _)| range.end <= old.end)
    }

    /// `None` if every term of the suspect has been cut or renamed.
    fn suspect(&self, suspect: Suspect, text: &str) -> Option<Suspect> {
        if suspect.unit == Unit::FileName {
            return Some(suspect);
        }
        let (start, end) = (self.offset(suspect.start), self.offset(suspect.range().end));
        let terms = suspect.term_ranges().filter(|term| !self.covers(term));
        let terms =
            terms.map(|term| self.offset(term.start) - start..self.offset(term.end) - start);
        let terms: Vec<_> = terms.filter(|term| !term.is_empty()).collect();
        let text = text.get(start..end)?.to_owned();
        (!terms.is_empty()).then_some(Suspect { unit: suspect.unit, start, text, terms })
    }
}
