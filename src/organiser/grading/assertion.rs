//! An assertion: its wording, the rule that decides it, and the cases that it is about.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::{FileFilter, Pattern, Script};
use crate::base::words::{count, list};

/// It counts from 1 in each session, and a removed assertion's is never given to another.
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

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Assertion {
    /// A statement that passes or fails.
    #[serde(rename = "text")]
    pub wording: String,
    #[serde(flatten)]
    pub rule: Rule,
    pub cases: Cases,
    /// The wording of a present assertion whose place this one takes.
    pub replaces: Option<String>,
    /// The review's evidence in a line: "3 flaws cited by ana and ben: Wildcard import".
    pub origin: Option<String>,
}

/// What decides an assertion.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rule {
    /// A person or a model decides by the wording alone, from these files.
    Grader(FileFilter),
    Pattern(Pattern),
    Script(Script),
}

impl Rule {
    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Self::Pattern(pattern) => Some(pattern),
            Self::Grader(_) | Self::Script(_) => None,
        }
    }

    pub fn script(&self) -> Option<&Script> {
        match self {
            Self::Script(script) => Some(script),
            Self::Grader(_) | Self::Pattern(_) => None,
        }
    }

    /// Whether its file filter, if it has one, lets this path through.
    pub fn includes(&self, path: &str) -> bool {
        match self {
            Self::Grader(files) => files.includes(path),
            Self::Pattern(pattern) => pattern.file_filter().includes(path),
            Self::Script(_) => true,
        }
    }

    /// The glob of the files that it reads, if it does not read all.
    pub fn files(&self) -> Option<&str> {
        match self {
            Self::Grader(files) => files.glob(),
            Self::Pattern(pattern) => pattern.files(),
            Self::Script(_) => None,
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::Grader(FileFilter::default())
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grader(files) => match files.glob() {
                Some(glob) => write!(formatter, "wording alone, on {glob}"),
                None => formatter.write_str("wording alone"),
            },
            Self::Pattern(pattern) => pattern.fmt(formatter),
            Self::Script(script) => script.fmt(formatter),
        }
    }
}

/// Every field is always there, and is `null` for a rule that has no use for it.
impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(Some(3))?;
        fields.serialize_entry("pattern", &self.pattern())?;
        fields.serialize_entry("script", &self.script().map(Script::command))?;
        fields.serialize_entry("files", &self.files())?;
        fields.end()
    }
}

/// An assertion as the session holds it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Saved {
    pub id: AssertionId,
    #[serde(flatten)]
    pub assertion: Assertion,
}

/// The cases that an assertion applies to. In JSON, `null` is all of them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Cases {
    #[default]
    All,
    /// These are the ids by which the session knows them.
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
