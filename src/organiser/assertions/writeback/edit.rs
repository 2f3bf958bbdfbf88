//! A file's text before and after, written back in the encoding that it came in.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use similar::TextDiff;

use crate::base::disk;
use crate::base::input::{decode, read_bytes};

pub struct Edit {
    pub path: PathBuf,
    /// `None` where the file is new.
    bytes: Option<Vec<u8>>,
    pub before: String,
    pub after: String,
}

impl Edit {
    pub fn of_file(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path)?;
        let before = decode(&bytes)?;
        Ok(Self { path: path.to_owned(), bytes: Some(bytes), after: before.clone(), before })
    }

    pub fn of_file_or_new(path: &Path) -> Result<Self> {
        if path.exists() {
            return Self::of_file(path);
        }
        Ok(Self { path: path.to_owned(), bytes: None, before: String::new(), after: String::new() })
    }

    pub fn line_end(&self) -> &'static str {
        if self.before.contains("\r\n") { "\r\n" } else { "\n" }
    }

    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    pub fn diff(&self) -> String {
        let name = self.path.display().to_string();
        let old = if self.bytes.is_some() { &name } else { "(a new file)" };
        let diff = TextDiff::from_lines(&self.before, &self.after);
        let diff = diff.unified_diff().context_radius(2).header(old, &name).to_string();
        diff.replace("\r\n", "\n").replace('\r', "\n")
    }

    /// The user may have edited the file while the preview was on the screen.
    pub fn ensure_untouched(&self) -> Result<()> {
        ensure!(
            Self::of_file_or_new(&self.path)?.bytes == self.bytes,
            "{} has changed since the preview, so nothing was written; try again",
            self.path.display()
        );
        Ok(())
    }

    pub fn apply(&self) -> Result<()> {
        let old = self.bytes.as_deref().unwrap_or_default();
        let (encoding, mark) = Encoding::for_bom(old).unwrap_or((encoding_rs::UTF_8, 0));
        let mut bytes = old[..mark].to_vec();
        if encoding == UTF_16LE {
            bytes.extend(self.after.encode_utf16().flat_map(u16::to_le_bytes));
        } else if encoding == UTF_16BE {
            bytes.extend(self.after.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            bytes.extend(self.after.bytes());
        }
        disk::replace(&self.path, &bytes)
    }
}
