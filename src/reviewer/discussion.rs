//! What a reviewer is shown of a colleague's work once a split is reopened.

use serde::{Deserialize, Serialize};

use super::{Against, Choice, Flaw, Quote, Verdict, Within};

/// Another reviewer's frozen verdict, in the sides of the one who reads it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherVerdict {
    pub choice: Choice,
    pub flaws: Vec<Flaw>,
    pub comment: String,
    /// Whether its author had the sides the other way round, as their own words still do.
    pub mirrored: bool,
}

impl OtherVerdict {
    /// The guess and the mark for a leak are left out, since they speak of the arm.
    pub fn new(verdict: &Verdict) -> Self {
        Self {
            choice: verdict.choice(),
            flaws: verdict.flaws().to_vec(),
            comment: verdict.remarks().comment.clone(),
            mirrored: false,
        }
    }

    pub fn mirror(self) -> Self {
        let mirror_flaw = |flaw: Flaw| {
            let against = flaw.against.side().map_or(Against::Both, |side| side.other().into());
            let within = flaw.quote.within.side().map_or(Within::Task, |side| side.other().into());
            Flaw { against, quote: Quote { within, ..flaw.quote }, ..flaw }
        };
        Self {
            choice: match self.choice {
                Choice::Left => Choice::Right,
                Choice::Right => Choice::Left,
                Choice::Tie => Choice::Tie,
            },
            flaws: self.flaws.into_iter().map(mirror_flaw).collect(),
            comment: self.comment,
            mirrored: !self.mirrored,
        }
    }
}
