//! One difference between a draft and the work that its reviewer has confirmed.

use serde::{Deserialize, Serialize};

use crate::reviewer::{Confirmed, Flaw, Pair, Remarks, UnfinishedFlaw};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Add(Flaw),
    Remove(Flaw),
    /// It names what it replaces by value, since an index would not outlast a merge.
    Unfinished {
        flaw: UnfinishedFlaw,
        replaces: Option<Flaw>,
    },
    Remarks {
        new: Remarks,
        old: Remarks,
    },
    SkipReason(String),
}

impl Edit {
    /// The flaw that it adds or removes.
    pub fn flaw(&self) -> Option<&Flaw> {
        match self {
            Self::Add(flaw) | Self::Remove(flaw) => Some(flaw),
            Self::Unfinished { .. } | Self::Remarks { .. } | Self::SkipReason(_) => None,
        }
    }

    pub fn is_unfinished(&self) -> bool {
        matches!(self, Self::Unfinished { .. })
    }

    /// Its unfinished flaw, as a draft with these flaws holds it.
    pub fn unfinished_among(&self, flaws: &[Flaw]) -> Option<UnfinishedFlaw> {
        let Self::Unfinished { flaw, replaces } = self else {
            return None;
        };
        let replaces = flaws.iter().position(|other| Some(other) == replaces.as_ref());
        Some(UnfinishedFlaw { replaces, ..flaw.clone() })
    }

    /// Whether the confirmed work still differs from what this edit makes of it.
    pub fn changes(&self, confirmed: &Confirmed) -> bool {
        match self {
            Self::Add(flaw) => !confirmed.flaws.contains(flaw),
            Self::Remove(flaw) => confirmed.flaws.contains(flaw),
            Self::Remarks { new, .. } => *new != confirmed.remarks,
            Self::Unfinished { .. } | Self::SkipReason(_) => true,
        }
    }

    /// Whether what it quotes is in the pair. A packet's drafts cannot be trusted for that.
    pub fn fits(&self, pair: &Pair) -> bool {
        match self {
            Self::Add(flaw) | Self::Remove(flaw) => pair.holds(&flaw.quote),
            Self::Unfinished { flaw, .. } => pair.holds(&flaw.quote),
            Self::Remarks { .. } | Self::SkipReason(_) => true,
        }
    }
}
