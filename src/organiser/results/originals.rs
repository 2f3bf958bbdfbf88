//! The texts as the runs wrote them, rebuilt from what was shown and what was cut.

use std::ops::Range;

use anyhow::{Context, Result};

use super::{Flaw, Results};
use crate::base::document::Document;
use crate::organiser::key::{CaseRef, Changes, PairRef, RunRef};
use crate::organiser::study::Arm;
use crate::reviewer::Bundle;

/// A flaw's quote in its original file.
#[derive(Debug, Clone)]
pub struct Quoted {
    pub file: Document,
    pub range: Range<usize>,
}

impl Results {
    /// The files that a run delivered, whether or not it was reviewed.
    pub fn original_files(&self, run: RunRef) -> Result<Vec<Document>> {
        match run.bundle {
            Some(bundle) => {
                let files = self.store.files(bundle)?.into_iter();
                Ok(files.map(|file| self.restore(bundle, file)).collect())
            }
            None => self.key.unpaired_files(run.number),
        }
    }

    /// The input files of a case's task. A case that has no pair has none stored.
    pub fn original_inputs(&self, case: CaseRef) -> Result<Vec<Document>> {
        let Some(bundle) = case.task else {
            return Ok(Vec::new());
        };
        // The prompt comes first, and any expected output is no input.
        let files = self.store.files(bundle)?.into_iter().skip(1);
        let inputs = files.filter(|file| file.path != "expected-output.md");
        Ok(inputs.map(|file| self.restore(bundle, file)).collect())
    }

    pub fn quoted(&self, flaw: &Flaw) -> Result<Quoted> {
        let path = flaw.quote.path();
        for bundle in self.pair_of(flaw).bundles_of(flaw.within) {
            if let Some(file) = self.store.files(bundle)?.into_iter().find(|it| it.path == path) {
                let shown = flaw.quote.range();
                let changes = self.changes_in(bundle, path);
                return Ok(Quoted {
                    range: changes.map_or(shown.clone(), |it| it.cuts.original_range(&shown)),
                    file: self.restore(bundle, file),
                });
            }
        }
        None.with_context(|| format!("review.db lacks {path}, which a flaw cites"))
    }

    pub(super) fn changes_to(
        &self,
        pair: PairRef,
        within: Option<Arm>,
        path: &str,
    ) -> Option<&Changes> {
        pair.bundles_of(within).find_map(|bundle| self.changes_in(bundle, path))
    }

    pub(super) fn changes_in(&self, bundle: Bundle, path: &str) -> Option<&Changes> {
        self.changes.get(&bundle)?.iter().find(|changes| changes.path == path)
    }

    pub(super) fn restore(&self, bundle: Bundle, mut file: Document) -> Document {
        if let Some(changes) = self.changes_in(bundle, &file.path) {
            file.path.clone_from(&changes.original_path);
            if let Some(text) = file.text_mut() {
                *text = changes.cuts.restore(text);
            }
        }
        file
    }

    pub fn cut_count(&self) -> usize {
        self.changes.values().flatten().map(|changes| changes.cuts.0.len()).sum()
    }
}
