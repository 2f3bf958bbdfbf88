//! An assertion: its wording, its pattern and the cases that it is about.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize, Serializer};

use super::Pattern;
use crate::base::words::{count, list};

/// Counts from 1 in each session, and is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AssertionId(pub u32);

impl fmt::Display for AssertionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for AssertionId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = text.parse().map(Self);
        id.map_err(|_| "give a number from `blindpair assertions list`")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Assertion {
    /// A statement that passes or fails.
    #[serde(rename = "text")]
    pub wording: String,
    /// Without one, a person or an LLM grader decides by the wording.
    pub pattern: Option<Pattern>,
    pub cases: Cases,
    /// The wording of a present assertion whose place this one takes.
    pub replaces: Option<String>,
    /// The review's evidence in a line: "3 flaws cited by ana and ben: Wildcard import".
    pub origin: Option<String>,
}

/// An assertion as the session holds it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Saved {
    pub id: AssertionId,
    #[serde(flatten)]
    pub assertion: Assertion,
}

/// The cases that an assertion applies to. In JSON, `null` is all of them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cases {
    All,
    /// By the id that the session knows them by.
    Only(BTreeSet<String>),
}

impl Cases {
    pub fn include(&self, case: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.contains(case),
        }
    }
}

/// To name no case is to mean all.
impl FromIterator<String> for Cases {
    fn from_iter<I: IntoIterator<Item = String>>(ids: I) -> Self {
        let ids = BTreeSet::from_iter(ids);
        if ids.is_empty() { Self::All } else { Self::Only(ids) }
    }
}

impl fmt::Display for Cases {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => formatter.write_str("all cases"),
            Self::Only(ids) if ids.len() <= 3 => formatter.write_str(&list(ids)),
            Self::Only(ids) => formatter.write_str(&count(ids.len(), "case")),
        }
    }
}

impl Serialize for Cases {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::All => serializer.serialize_none(),
            Self::Only(ids) => ids.serialize(serializer),
        }
    }
}
