//! A reviewer's work on a pair before it is a verdict.
//!
//! The screen changes a [`Draft`] freely. What is saved is the set of [`Edit`]s that turn the
//! confirmed work into it, because sets from several windows and packets can be merged.

mod edit;
mod edit_set;

use std::collections::BTreeSet;

pub use edit::Edit;
pub use edit_set::{EditSet, WindowId};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Against, Decision, Flaw, Quote, Remarks, Within};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// `None` while they are just the confirmed ones.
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

impl From<Flaw> for UnfinishedFlaw {
    fn from(Flaw { against, quote, note, serious }: Flaw) -> Self {
        Self { against, quote, note: note.as_str().to_owned(), serious, replaces: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FilePosition {
    pub within: Within,
    pub file: usize,
    pub offset: usize,
}

/// The work that a draft starts from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Confirmed {
    pub flaws: Vec<Flaw>,
    pub remarks: Remarks,
}

impl Confirmed {
    pub fn of(decision: &Decision) -> Self {
        Self { flaws: decision.flaws().to_vec(), remarks: decision.remarks() }
    }
}

impl Draft {
    /// The edits that make this draft of the confirmed work.
    pub fn edits(&self, confirmed: &Confirmed) -> Vec<Edit> {
        let flaws = self.flaws.as_ref().unwrap_or(&confirmed.flaws);
        let added = flaws.iter().filter(|flaw| !confirmed.flaws.contains(flaw));
        let removed = confirmed.flaws.iter().filter(|flaw| !flaws.contains(flaw));
        let mut edits = added.cloned().map(Edit::Add).collect_vec();
        edits.extend(removed.cloned().map(Edit::Remove));
        if let Some(typing) = &self.typing {
            edits.push(Edit::Unfinished {
                flaw: UnfinishedFlaw { replaces: None, ..typing.clone() },
                replaces: typing.replaces.and_then(|index| flaws.get(index)).cloned(),
            });
        }
        if let Some(remarks) = &self.remarks
            && *remarks != confirmed.remarks
        {
            edits.push(Edit::Remarks { new: remarks.clone(), old: confirmed.remarks.clone() });
        }
        if !self.skip_reason.is_empty() {
            edits.push(Edit::SkipReason(self.skip_reason.clone()));
        }
        edits
    }

    /// This draft with its work replaced by what `edits` make of the confirmed work.
    ///
    /// Flaws that it has already keep their order. Of several unfinished flaws it takes the first.
    pub fn with_edits(&self, edits: &[Edit], confirmed: &Confirmed) -> Self {
        let mut flaws = confirmed.flaws.clone();
        flaws.retain(|flaw| !edits.contains(&Edit::Remove(flaw.clone())));
        let (mut remarks, mut skip_reasons) = (Vec::new(), Vec::new());
        for edit in edits {
            match edit {
                Edit::Add(flaw) if !flaws.contains(flaw) => flaws.push(flaw.clone()),
                Edit::Remarks { new, old } => {
                    // Remarks that were confirmed after this edit began are not what it replaces.
                    if *old != confirmed.remarks {
                        remarks.push(&confirmed.remarks);
                    }
                    remarks.push(new);
                }
                Edit::SkipReason(reason) => skip_reasons.push(reason),
                Edit::Add(_) | Edit::Remove(_) | Edit::Unfinished { .. } => {}
            }
        }
        let is_edited = flaws != confirmed.flaws;
        let order = self.flaws.as_deref().unwrap_or(&confirmed.flaws);
        flaws
            .sort_by_key(|flaw| order.iter().position(|known| known == flaw).unwrap_or(usize::MAX));
        let shown = if is_edited { &flaws } else { &confirmed.flaws };
        Self {
            typing: edits.iter().find_map(|edit| edit.unfinished_among(shown)),
            flaws: is_edited.then_some(flaws),
            remarks: remarks.into_iter().cloned().reduce(Remarks::merge),
            skip_reason: skip_reasons.into_iter().unique().join("; "),
            ..self.clone()
        }
    }

    /// Whether it has work that the reviewer should confirm or drop, given what they have decided.
    ///
    /// The flaws of a skipped pair are only kept in case the reviewer comes back to it.
    pub fn is_unconfirmed(&self, decision: Option<&Decision>) -> bool {
        let is_edited = match decision {
            Some(Decision::Verdict(verdict)) => {
                self.flaws.as_ref().is_some_and(|flaws| flaws != verdict.flaws())
                    || self.remarks.as_ref().is_some_and(|remarks| remarks != verdict.remarks())
            }
            Some(Decision::Skip(skip)) => {
                self.remarks.as_ref().is_some_and(|remarks| remarks.leak != skip.leak())
            }
            Some(Decision::Marks(_)) | None => false,
        };
        is_edited || self.typing.is_some()
    }
}
