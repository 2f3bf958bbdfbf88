//! What vetting does to the cleaned copies of a pair's documents, which cannot be cut.

use anyhow::Result;

use crate::organiser::key::{PairRef, Suspects};
use crate::organiser::study::Scrubbed;
use crate::reviewer::{Copies, Store};

/// The texts that an output's copies hold too.
pub fn texts_behind(files: &[Scrubbed]) -> Vec<String> {
    let documents = files.iter().filter(|file| file.shown.is_extracted());
    documents.filter_map(|file| file.shown.text().map(str::to_owned)).collect()
}

/// `is_changed` says whether any of those texts has just been changed, on either side.
pub fn settle(store: &Store, key: Suspects, pair: PairRef, is_changed: bool) -> Result<()> {
    let outputs = [pair.bundles.treatment, pair.bundles.baseline];
    if is_changed {
        return store.set_copies(outputs, Copies::Erased);
    }
    for output in outputs {
        let files = key.load(output, store.checked_files(output)?)?;
        if files.iter().any(Scrubbed::is_suspect_document) {
            return store.set_copies(outputs, Copies::Waiting);
        }
    }
    store.set_copies(outputs, Copies::Offered)
}
