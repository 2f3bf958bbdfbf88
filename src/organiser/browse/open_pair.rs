//! One pair as its runs wrote it, with its flaws and cuts found again in that text.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use ratatui::layout::Rect;

use crate::organiser::results::{Flaw, Restored, Results};
use crate::organiser::study::{Arm, PairNumber};
use crate::reviewer::screen::reader::{Annotations, Citation, FileCuts, Preferences, Reader};
use crate::reviewer::{BySide, Pair, Within};

pub struct OpenPair<'a> {
    pub number: PairNumber,
    pub pair: Pair,
    pub reader: Reader,
    /// The flaws come first, so a flaw's number on the screen is its index here, from 1.
    pub passages: Vec<Passage<'a>>,
    cuts: Vec<FileCuts>,
    seen: BTreeSet<(Within, usize)>,
}

/// A stretch of a file about which there is something to say.
pub struct Passage<'a> {
    pub within: Within,
    pub path: String,
    pub range: Range<usize>,
    pub subject: Subject<'a>,
}

pub enum Subject<'a> {
    Flaw(&'a Flaw),
    /// Reviewers saw `replacement`, which may be empty, where the run wrote `original`.
    Cut {
        original: &'a str,
        replacement: String,
        kind: &'a str,
    },
    /// Reviewers saw the file under this path.
    Renamed(String),
}

/// The arm whose output stands there. The task has none.
pub fn arm_in(within: Within) -> Option<Arm> {
    within.side().map(|side| Arm::Treatment.on(side))
}

impl<'a> OpenPair<'a> {
    pub fn load(
        results: &'a Results,
        number: PairNumber,
        preferences: Preferences,
    ) -> Result<Self> {
        let keyed = results.index.pair(number);
        let mut pair = Pair {
            id: keyed.id.clone(),
            task: Vec::new(),
            sides: BySide::default(),
            assertions: Vec::new(),
        };
        let (mut flaws, mut changes, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
        for within in [Within::Left, Within::Right, Within::Task] {
            let restored = results.restored_files(keyed, arm_in(within))?;
            ensure!(!restored.is_empty(), "review.db lacks the files of pair {}", pair.id);
            for file in &restored {
                flaws.extend(flaws_in(results, number, within, file));
                changes.extend(changes_in(within, file));
                let ranges = file.cuts.iter().map(|cut| cut.range.clone()).collect();
                cuts.push(FileCuts { within, path: file.original.path.clone(), ranges });
            }
            let files = restored.into_iter().map(|file| file.original).collect();
            match within.side() {
                Some(side) => pair.sides[side] = files,
                None => pair.task = files,
            }
        }
        let names = BySide::from_fn(|side| results.arms()[Arm::Treatment.on(side)].clone());
        Ok(Self {
            number,
            reader: Reader::new(&pair, preferences).with_names(names),
            pair,
            passages: flaws.into_iter().chain(changes).collect(),
            cuts,
            seen: BTreeSet::new(),
        })
    }

    pub fn position_of(&self, flaw: &Flaw) -> Option<usize> {
        let is_it = |passage: &Passage| passage.flaw().is_some_and(|it| it.id == flaw.id);
        self.passages.iter().position(is_it)
    }

    pub fn go_to_passage(&mut self, index: usize) {
        if let Some(Passage { within, path, range, .. }) = self.passages.get(index) {
            self.reader.jump_to(&self.pair, *within, path, range.start);
        }
    }

    pub fn fit(&mut self, area: Rect) {
        self.reader.fit(area);
        self.seen.extend(self.reader.visible_files());
    }

    pub fn annotations(&self) -> Annotations<'_> {
        let flaws = self.passages.iter().take_while(|passage| passage.flaw().is_some());
        let citations = flaws.enumerate().map(|(index, passage)| Citation {
            within: passage.within,
            path: &passage.path,
            range: passage.range.clone(),
            sign: Citation::digit(index),
        });
        Annotations { citations: citations.collect(), cuts: &self.cuts, seen: &self.seen }
    }
}

impl<'a> Passage<'a> {
    pub fn flaw(&self) -> Option<&'a Flaw> {
        match self.subject {
            Subject::Flaw(flaw) => Some(flaw),
            Subject::Cut { .. } | Subject::Renamed(_) => None,
        }
    }
}

/// In the order of the text, so that reviewers who cite the same line stand together.
fn flaws_in<'a>(
    results: &'a Results,
    pair: PairNumber,
    within: Within,
    file: &Restored,
) -> Vec<Passage<'a>> {
    let reviews = results.reviews(pair).iter().chain(results.discussion(pair));
    let verdicts = reviews.filter_map(|review| review.verdict());
    let flaws = verdicts.flat_map(|verdict| &results.flaws[verdict.flaws.clone()]);
    let mut passages: Vec<_> = flaws
        .filter(|flaw| flaw.within == arm_in(within) && flaw.quote.path() == file.shown_path)
        .map(|flaw| Passage {
            within,
            path: file.original.path.clone(),
            range: file.original_range(flaw.quote.range()),
            subject: Subject::Flaw(flaw),
        })
        .collect();
    passages.sort_by_key(|passage| passage.range.start);
    passages
}

fn changes_in<'a>(within: Within, file: &Restored<'a>) -> Vec<Passage<'a>> {
    let passage =
        |range, subject| Passage { within, path: file.original.path.clone(), range, subject };
    let mut passages = Vec::new();
    if file.shown_path != file.original.path {
        passages.push(passage(0..0, Subject::Renamed(file.shown_path.clone())));
    }
    for cut in &file.cuts {
        let replacement = cut.replacement.clone();
        let subject = Subject::Cut { original: cut.original, replacement, kind: cut.kind };
        passages.push(passage(cut.range.clone(), subject));
    }
    passages
}
