//! Who reviews, and how far they and the session have got.

use serde::Serialize;
use strum::{Display, EnumString};

use super::ReviewerName;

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

/// The discussion and the checklist are optional, and come in either order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Verdicts,
    Discussion,
    Checklist,
    /// A session never leaves this phase, even for a discussion.
    Unblinded,
}

/// A reading of the pairs, each with decisions of its own.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Pass {
    Verdicts,
    Discussion,
    Checklist,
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
