//! One file of an output or of a task. Both halves of the blind use it.

use std::borrow::Cow;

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
}

impl Document {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { path: path.into(), content: Content::Text(text.into()) }
    }

    /// From the columns `path, media_type, size, text`, as both stores keep a file.
    pub fn from_row(row: &rusqlite::Row) -> anyhow::Result<Self> {
        let content = match row.get(3)? {
            Some(text) => Content::Text(text),
            None => Content::Binary { media_type: row.get(1)?, size: row.get(2)? },
        };
        let path = row.get(0)?;
        Ok(Self { path, content })
    }

    pub fn to_row(&self) -> (&str, Option<&str>, Option<u64>, Option<&str>) {
        match &self.content {
            Content::Text(text) => (&self.path, None, None, Some(text)),
            Content::Binary { media_type, size } => {
                (&self.path, Some(media_type), Some(*size), None)
            }
        }
    }

    /// Its text or, for a file that has none, a line that says what it is.
    pub fn readable(&self) -> Cow<'_, str> {
        match &self.content {
            Content::Text(text) => text.into(),
            Content::Binary { media_type, size } => {
                format!("[not text: {media_type}, {size} bytes]").into()
            }
        }
    }

    pub fn is_readable(&self) -> bool {
        self.text().is_some_and(|text| !text.trim().is_empty())
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            Content::Binary { .. } => None,
        }
    }
}
