//! A pair's files as they were written, with the stretches that blinding changed.

use std::ops::Range;

use anyhow::Result;

use super::Results;
use crate::base::document::Document;
use crate::organiser::key::PairRef;
use crate::organiser::study::{Arm, Cuts};

pub struct Restored<'a> {
    pub original: Document,
    /// The path under which reviewers saw it, and which their flaws cite.
    pub shown_path: String,
    /// In the order of the text.
    pub cuts: Vec<RestoredCut<'a>>,
    stored_cuts: Option<&'a Cuts>,
}

pub struct RestoredCut<'a> {
    /// Where `original` stands in the original text.
    pub range: Range<usize>,
    pub original: &'a str,
    /// What reviewers saw instead. It is empty for a plain removal.
    pub replacement: String,
    pub kind: &'a str,
}

impl Restored<'_> {
    pub fn original_range(&self, shown: Range<usize>) -> Range<usize> {
        self.stored_cuts.map_or(shown.clone(), |cuts| cuts.original_range(&shown))
    }
}

impl Results {
    /// The files of one arm's output or, with no arm, of the task.
    pub fn restored_files(&self, pair: PairRef, output: Option<Arm>) -> Result<Vec<Restored<'_>>> {
        let mut restored = Vec::new();
        for bundle in pair.bundles_of(output) {
            for shown in self.store.files(bundle)? {
                let stored_cuts = self.changes_in(bundle, &shown.path).map(|it| &it.cuts);
                let text = shown.text().unwrap_or_default();
                restored.push(Restored {
                    shown_path: shown.path.clone(),
                    cuts: stored_cuts.map(|cuts| locate(cuts, text)).unwrap_or_default(),
                    stored_cuts,
                    original: self.restore(bundle, shown),
                });
            }
        }
        Ok(restored)
    }
}

fn locate<'a>(cuts: &'a Cuts, shown: &str) -> Vec<RestoredCut<'a>> {
    let (mut end_in_shown, mut end_in_original) = (0, 0);
    let mut located = Vec::new();
    for cut in &cuts.0 {
        let start = end_in_original + cut.shown.start.saturating_sub(end_in_shown);
        (end_in_shown, end_in_original) = (cut.shown.end, start + cut.original.len());
        located.push(RestoredCut {
            range: start..end_in_original,
            original: &cut.original,
            replacement: shown.get(cut.shown.clone()).unwrap_or_default().to_owned(),
            kind: &cut.kind,
        });
    }
    located
}
