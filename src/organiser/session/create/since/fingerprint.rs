//! Telling whether a task or an output is the one that was reviewed before.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::base::document::Document;
use crate::organiser::study::Scrubbed;

/// It is never stored, since a hash of an original could tell the arm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// Of the files as they were before blinding, whose rules and vetting may differ between rounds.
    pub fn of_originals(files: &[Scrubbed]) -> Self {
        let mut hash = Sha256::new();
        for file in files.iter().sorted_by_key(|file| &file.original_path) {
            let text = file.shown.text().map(|text| file.cuts.restore(text));
            add(&mut hash, &file.original_path, text.as_deref(), &file.shown);
        }
        Self(hash.finalize().into())
    }

    pub fn of_shown(files: &[Scrubbed]) -> Self {
        let mut hash = Sha256::new();
        for file in files {
            add(&mut hash, &file.shown.path, file.shown.text(), &file.shown);
        }
        Self(hash.finalize().into())
    }
}

/// Of a file that is not plain text, a session keeps the type, the size and any picture.
fn add(hash: &mut Sha256, path: &str, text: Option<&str>, file: &Document) {
    let (media_type, size) = file.binary_type().unwrap_or_default();
    let (_, picture) = file.picture().unwrap_or_default();
    let text = text.unwrap_or_default();
    for part in
        [path.as_bytes(), text.as_bytes(), media_type.as_bytes(), &size.to_le_bytes(), picture]
    {
        hash.update(part.len().to_le_bytes());
        hash.update(part);
    }
}
