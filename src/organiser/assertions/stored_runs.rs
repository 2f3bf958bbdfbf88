//! The original files of a session's runs, read a few at a time.

use anyhow::Result;
use itertools::Itertools;

use crate::base::document::Document;
use crate::organiser::key::RunRef;
use crate::organiser::results::Results;
use crate::organiser::study::RunNumber;

/// A batch ends once it holds this much text, so that memory does not grow with the study.
const BATCH_BYTES: usize = 4 << 20;

/// A run that delivered something.
pub struct StoredRun {
    pub number: RunNumber,
    pub files: Vec<Document>,
}

/// Those of `runs` that delivered something, in order.
pub fn in_batches<'a>(
    results: &'a Results,
    mut runs: impl Iterator<Item = RunRef<'a>>,
) -> impl Iterator<Item = Result<Vec<StoredRun>>> {
    std::iter::from_fn(move || match results.store.reading(|| next_batch(results, &mut runs)) {
        Ok(batch) if batch.is_empty() => None,
        batch => Some(batch),
    })
}

/// As [`in_batches`], but all at once.
pub fn load<'a>(
    results: &'a Results,
    runs: impl Iterator<Item = RunRef<'a>>,
) -> Result<Vec<StoredRun>> {
    in_batches(results, runs).flatten_ok().collect()
}

pub fn has_delivered(files: &[Document]) -> bool {
    files.iter().any(Document::is_reviewable)
}

fn next_batch<'a>(
    results: &Results,
    runs: &mut impl Iterator<Item = RunRef<'a>>,
) -> Result<Vec<StoredRun>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES
        && let Some(run) = runs.next()
    {
        let files = results.original_files(run)?;
        if has_delivered(&files) {
            bytes += files.iter().filter_map(Document::text).map(str::len).sum::<usize>();
            batch.push(StoredRun { number: run.number, files });
        }
    }
    Ok(batch)
}
