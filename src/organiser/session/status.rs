//! How far a session has got. It reads the blind half alone, so it serves for a packet too.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use crate::reviewer::{
    PairId, Pass, Phase, Progress, Reviewer, ReviewerName, Store, Uncounted, WhyUncounted,
};

#[derive(Serialize)]
pub struct Status {
    pub pairs: usize,
    pub unblinded: bool,
    /// A discussion after unblinding is the phase for as long as it has answers to come.
    pub phase: Phase,
    pub reviewers: Vec<Share>,
    /// `None` until every verdict is in, since it would be a tally, and in a packet.
    pub splits: Option<usize>,
    pub uncounted: Vec<UncountedWork>,
    /// Whether the splits have been reopened, now or earlier.
    #[serde(skip)]
    pub is_discussed: bool,
}

#[derive(Serialize)]
pub struct Share {
    #[serde(flatten)]
    pub reviewer: Reviewer,
    #[serde(flatten)]
    pub progress: Progress,
}

/// Says that there is such work, and nothing of what it says.
#[derive(Serialize)]
pub struct UncountedWork {
    pub reviewer: ReviewerName,
    pub pair: PairId,
    pub standing: WhyUncounted,
}

impl Status {
    pub fn read(store: &Store) -> Result<Self> {
        store.reading(|| {
            let unblinded = store.phase()? == Phase::Unblinded;
            let (phase, pass) = if !unblinded {
                (store.phase()?, store.shown_pass()?)
            } else if store.unfinished(Pass::Discussion)?.is_empty() {
                (Phase::Unblinded, Pass::Verdicts)
            } else {
                (Phase::Discussion, Pass::Discussion)
            };
            let share = |reviewer: Reviewer| {
                anyhow::Ok(Share { progress: store.progress(&reviewer.name, pass)?, reviewer })
            };
            let work = |Uncounted { reviewer, pair, why, .. }| UncountedWork {
                reviewer,
                pair,
                standing: why,
            };
            let reviewers: Vec<_> = store.reviewers()?.into_iter().map(share).try_collect()?;
            let awaits_verdicts = phase == Phase::Verdicts
                && reviewers.iter().any(|share| share.progress.remaining > 0);
            let knows_splits = !awaits_verdicts && store.setup().packet_for.is_none();
            Ok(Self {
                pairs: store.pair_count()?,
                unblinded,
                phase,
                reviewers,
                splits: if knows_splits { Some(store.splits()?.len()) } else { None },
                uncounted: store.uncounted()?.into_iter().map(work).collect(),
                is_discussed: store.has_discussion()?,
            })
        })
    }

    /// The first reviewer who has pairs left.
    pub fn behind(&self) -> Option<&ReviewerName> {
        let behind = self.reviewers.iter().find(|share| share.progress.remaining > 0);
        behind.map(|share| &share.reviewer.name)
    }
}
