//! Who reviews, and how far they and the session have got.

use std::str::FromStr;

use serde::Serialize;
use strum::{Display, EnumString};

/// Safe in a file name and a command line.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct ReviewerName(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "a reviewer's name is up to 40 letters, digits, spaces and . _ - ' @, and starts with a \
     letter or digit"
)]
pub struct BadName;

impl FromStr for ReviewerName {
    type Err = BadName;

    fn from_str(name: &str) -> Result<Self, BadName> {
        let name = name.trim();
        let is_allowed = |c: char| c.is_alphanumeric() || " ._-'@".contains(c);
        let is_good = name.starts_with(char::is_alphanumeric)
            && name.chars().all(is_allowed)
            && name.chars().count() <= 40;
        is_good.then(|| Self(name.to_owned())).ok_or(BadName)
    }
}

impl std::fmt::Display for ReviewerName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ReviewerName {
    /// Names that differ only in case would be one packet file on some systems.
    pub fn is(&self, other: &Self) -> bool {
        self.0.to_lowercase() == other.0.to_lowercase()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reviewer {
    pub name: ReviewerName,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Reviewer,
    /// Sees only the pairs on which the others differ.
    TieBreaker,
}

/// A session only ever moves forward through these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Verdicts,
    Checklist,
    Unblinded,
}

/// A reading of the pairs, each with its own kind of decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Pass {
    Verdicts,
    Checklist,
}

impl Phase {
    pub fn open_pass(self) -> Option<Pass> {
        match self {
            Self::Verdicts => Some(Pass::Verdicts),
            Self::Checklist => Some(Pass::Checklist),
            Self::Unblinded => None,
        }
    }

    /// The pass whose pairs and progress are shown.
    pub fn shown_pass(self) -> Pass {
        self.open_pass().unwrap_or(Pass::Verdicts)
    }
}

/// Where one pair stands for one reviewer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Remaining,
    Done,
    Skipped,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Progress {
    pub done: usize,
    pub skipped: usize,
    pub remaining: usize,
}

impl FromIterator<State> for Progress {
    fn from_iter<I: IntoIterator<Item = State>>(states: I) -> Self {
        let mut progress = Self::default();
        for state in states {
            match state {
                State::Remaining => progress.remaining += 1,
                State::Done => progress.done += 1,
                State::Skipped => progress.skipped += 1,
            }
        }
        progress
    }
}
