//! One file of an output or of a task. Both halves of the blind use it.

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
        Self {
            path: path.into(),
            content: Content::Text(text.into()),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            Content::Binary { .. } => None,
        }
    }
}
