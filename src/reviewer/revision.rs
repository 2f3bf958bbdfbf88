//! A decision as it is stored: never changed, and naming the ones that it follows.

use itertools::Itertools;
use serde::Serialize;
use sha2::{Digest, Sha256};
use strum::{Display, EnumString};

use super::{Decision, Guess, PairId, Pass, ReviewerName};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    /// The only standing that enters a figure.
    Current,
    Superseded,
    /// It arrived after its pass was frozen, or after its pair was taken back.
    Late,
    /// Another copy of the reviewer's work contradicts it, and they have not yet decided again.
    Diverged,
}

/// The same in a session and in all its packets.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RevisionId(String);

impl RevisionId {
    const BYTES: usize = 12;

    pub fn random() -> Self {
        Self(hex::encode(rand::random::<[u8; Self::BYTES]>()))
    }

    /// The id of the merge of these revisions, which is the same whenever they are merged.
    pub fn merging(parents: &[Self]) -> Self {
        let hash = Sha256::digest(parents.iter().sorted().join(" "));
        Self(hex::encode(&hash[..Self::BYTES]))
    }
}

impl std::str::FromStr for RevisionId {
    type Err = std::convert::Infallible;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Ok(Self(id.to_owned()))
    }
}

impl std::fmt::Display for RevisionId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Revision {
    /// Its row in this file, or 0 until it has one.
    pub number: u32,
    pub id: RevisionId,
    /// The latest revisions that the file held when this one was made, in the order of their ids.
    pub parents: Vec<RevisionId>,
    pub reviewer: ReviewerName,
    pub pair: PairId,
    pub pass: Pass,
    pub standing: Standing,
    pub decision: Decision,
    pub guess: Option<Guess>,
}

impl Revision {
    /// Whether it was worked out from its parents, rather than made by the reviewer.
    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1 && self.id == RevisionId::merging(&self.parents)
    }
}
