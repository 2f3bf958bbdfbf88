//! What reviewers get of a file that is not plain text.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::words::count;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converted {
    /// The type and size of the file as it was delivered.
    pub media_type: String,
    pub size: u64,
    pub view: View,
    pub gaps: Vec<Gap>,
    /// The file without its metadata. Blinding takes it away if it may tell the arm.
    #[serde(skip)]
    pub copy: Option<Arc<[u8]>>,
    /// Every string in the copy, one to a line, for blinding to search. It is never stored.
    pub strings: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    /// Plain text without escapes, in which only headings and tables are marked.
    Text(String),
    /// The copy is the picture.
    Picture,
    /// A gap says why.
    Nothing,
}

/// Something that a file holds and its view lacks. None repeats a word of the file, so none
/// needs blinding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    Layout,
    Drawings,
    Pictures(usize),
    Charts(usize),
    EmbeddedFiles(usize),
    PagesWithoutText(usize),
    /// Characters whose font does not say what they are.
    Characters(usize),
    /// Formulas for which the workbook stores no result.
    Results(usize),
    Scripts,
    DamagedParts(usize),
    Whole(Failure),
}

/// Why a file has no view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    #[error("the file is damaged, or is not what its name says")]
    Damaged,
    #[error("the file is locked with a password")]
    Locked,
    #[error("the file is past the limit of size")]
    TooLarge,
    #[error("converting it took too long")]
    TooSlow,
    #[error("the converter stopped on it, or ran out of memory")]
    Crashed,
    #[error("the file could not be read from the disk")]
    Unreadable,
}

impl Converted {
    pub fn failed(media_type: &str, size: u64, failure: Failure) -> Self {
        Self {
            media_type: media_type.to_owned(),
            size,
            view: View::Nothing,
            gaps: vec![Gap::Whole(failure)],
            copy: None,
            strings: String::new(),
        }
    }
}

impl Gap {
    /// Whether it counts something of which there is none.
    pub fn is_empty(self) -> bool {
        matches!(
            self,
            Self::Pictures(0)
                | Self::Charts(0)
                | Self::EmbeddedFiles(0)
                | Self::PagesWithoutText(0)
                | Self::Characters(0)
                | Self::Results(0)
                | Self::DamagedParts(0)
        )
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match *self {
            Self::Layout => "styles".to_owned(),
            Self::Drawings => "drawings".to_owned(),
            Self::Pictures(number) => count(number, "picture"),
            Self::Charts(number) => format!("the drawing of {}", count(number, "chart")),
            Self::EmbeddedFiles(number) => count(number, "embedded file"),
            Self::PagesWithoutText(number) => format!("{} with no text", count(number, "page")),
            Self::Characters(number) => count(number, "unreadable character"),
            Self::Results(number) => format!("the results of {}", count(number, "formula")),
            Self::Scripts => "what its scripts would add".to_owned(),
            Self::DamagedParts(number) => count(number, "damaged part"),
            Self::Whole(failure) => failure.to_string(),
        };
        formatter.write_str(&words)
    }
}
