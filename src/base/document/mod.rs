//! One file of an output or of a task. Both halves of the blind use it.

mod converted;
mod pages;
mod row;

use std::borrow::Cow;

pub use converted::{Converted, Failure, Gap, View};
pub use pages::PageKind;

use crate::base::words::list;

/// The type under which a folder that was passed over is listed.
pub const FOLDER: &str = "inode/directory";
/// Added to the path of a page or a notebook, it names the text extracted from that source.
pub const TEXT_SUFFIX: &str = " (text)";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    /// Relative, with `/` between folders, and unique within its output or task.
    pub path: String,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// Only listed: its bytes are never stored or shown.
    Binary {
        media_type: String,
        size: u64,
    },
    Converted(Box<Converted>),
}

impl From<Converted> for Content {
    fn from(converted: Converted) -> Self {
        Self::Converted(Box::new(converted))
    }
}

impl Document {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { path: path.into(), content: Content::Text(text.into()) }
    }

    /// The text that was extracted from a page or a notebook, to stand beside its source.
    pub fn extracted_from(source: &Self, converted: Converted) -> Self {
        Self { path: format!("{}{TEXT_SUFFIX}", source.path), content: converted.into() }
    }

    /// Its text or, for a file that has none, a line that says what it is.
    pub fn readable(&self) -> Cow<'_, str> {
        match (self.text(), self.binary_type()) {
            (None, Some((media_type, size))) => {
                format!("[not text: {media_type}, {size} bytes]").into()
            }
            (text, _) => text.unwrap_or_default().into(),
        }
    }

    /// Whether it has text that is not blank.
    pub fn is_readable(&self) -> bool {
        self.text().is_some_and(|text| !text.trim().is_empty())
    }

    /// Whether there is something to judge: text, a picture, or a deliverable that is broken.
    pub fn is_reviewable(&self) -> bool {
        self.is_readable() || self.converted().is_some()
    }

    /// The text as it was written, or as it was extracted.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            Content::Converted(file) if let View::Text(text) = &file.view => Some(text),
            Content::Binary { .. } | Content::Converted(_) => None,
        }
    }

    pub fn text_mut(&mut self) -> Option<&mut String> {
        match &mut self.content {
            Content::Text(text) => Some(text),
            Content::Converted(file) => match &mut file.view {
                View::Text(text) => Some(text),
                View::Picture | View::Nothing => None,
            },
            Content::Binary { .. } => None,
        }
    }

    pub fn converted(&self) -> Option<&Converted> {
        match &self.content {
            Content::Converted(file) => Some(file),
            Content::Text(_) | Content::Binary { .. } => None,
        }
    }

    /// The media type and size of a file that is not plain text.
    pub fn binary_type(&self) -> Option<(&str, u64)> {
        match &self.content {
            Content::Text(_) => None,
            Content::Binary { media_type, size } => Some((media_type, *size)),
            Content::Converted(file) => Some((&file.media_type, file.size)),
        }
    }

    /// Whether its text came from a converter. Such text is prose, whatever the path's extension.
    pub fn is_extracted(&self) -> bool {
        self.converted().is_some() && self.text().is_some()
    }

    /// For the text extracted from a page or a notebook, the path of that source, which stands
    /// beside it in the same output.
    pub fn source_path(&self) -> Option<&str> {
        if self.is_extracted() { self.path.strip_suffix(TEXT_SUFFIX) } else { None }
    }

    /// The file itself without its metadata, if reviewers may have it.
    pub fn copy(&self) -> Option<&[u8]> {
        self.converted()?.copy.as_deref()
    }

    /// The media type and bytes of a picture, without its metadata.
    pub fn picture(&self) -> Option<(&str, &[u8])> {
        let file = self.converted().filter(|file| file.view == View::Picture)?;
        Some((&file.media_type, file.copy.as_deref()?))
    }

    /// Why a file that should have been converted was not.
    pub fn failure(&self) -> Option<Failure> {
        self.converted()?.gaps.iter().find_map(|gap| match gap {
            Gap::Whole(failure) => Some(*failure),
            _ => None,
        })
    }

    /// What a reviewer or a judge must know of how a converted file is shown.
    pub fn notice(&self) -> Option<String> {
        let file = self.converted()?;
        Some(match file.view {
            View::Text(_) => format!("Extracted text. Not shown: {}.", list(&file.gaps)),
            View::Picture => "Text inside a picture has not been blinded.".to_owned(),
            View::Nothing => format!("Not shown: {}.", list(&file.gaps)),
        })
    }
}

/// The path that a link leads to from a folder, in an output or in an archive.
pub fn link_target(folder: &str, link: &str) -> String {
    let start = if link.starts_with('/') { "" } else { folder };
    let mut steps = Vec::new();
    for step in start.split('/').chain(link.split('/')) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            name => steps.push(name),
        }
    }
    steps.join("/")
}
