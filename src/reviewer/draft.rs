//! A reviewer's work on a pair before it is a verdict.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Against, Flaw, Quote, Remarks, Within};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// `None` while they are just those of the stored verdict.
    pub flaws: Option<Vec<Flaw>>,
    pub remarks: Option<Remarks>,
    pub typing: Option<UnfinishedFlaw>,
    pub skip_reason: String,
    /// The files that have been on screen, by their index in a side.
    pub seen: BTreeSet<(Within, usize)>,
    #[serde(rename = "place")]
    pub position: Option<FilePosition>,
    /// Time spent on the pair, without pauses.
    #[serde(skip)]
    pub seconds: f64,
}

impl Draft {
    /// Takes in what another window of the same reviewer has written since `base`, and drops nothing.
    pub fn absorb(&mut self, theirs: Self, base: &Self, confirmed: &[Flaw]) {
        for flaw in theirs.flaws.into_iter().flatten() {
            let has_it = |draft: &Self| draft.flaws.as_deref().unwrap_or(confirmed).contains(&flaw);
            if !has_it(base) && !has_it(self) {
                self.flaws.get_or_insert_with(|| confirmed.to_vec()).push(flaw);
            }
        }
        if self.typing.is_none() && theirs.typing != base.typing {
            self.typing = theirs.typing;
        }
        if self.remarks == base.remarks {
            self.remarks = theirs.remarks;
        }
    }
}

/// A flaw whose note is still being written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnfinishedFlaw {
    pub against: Against,
    pub quote: Quote,
    pub note: String,
    pub serious: bool,
    /// The index of the flaw that this one is an edit of.
    pub replaces: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FilePosition {
    pub within: Within,
    pub file: usize,
    pub offset: usize,
}
