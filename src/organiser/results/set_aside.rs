//! Work that enters no figure, with its sides turned to arms so that it can still be read.

use serde::Serialize;

use super::Results;
use crate::organiser::key::PairRef;
use crate::reviewer::{self, PairId, Pass, Side, UnfinishedFlaw, WhyUncounted};

#[derive(Debug, Clone, Serialize)]
pub struct SetAside {
    pub reviewer: String,
    pub case: String,
    pub pair: PairId,
    pub standing: WhyUncounted,
    /// `None` for a draft.
    pub pass: Option<Pass>,
    /// An arm's name or "tie", if it is a verdict.
    pub winner: Option<String>,
    /// The comment, or the reason for a skip.
    pub comment: String,
    pub flaws: Vec<SetAsideFlaw>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SetAsideFlaw {
    /// An arm's name or "both".
    pub arm: String,
    pub path: String,
    pub quote: String,
    pub note: String,
    pub serious: bool,
}

impl SetAside {
    pub(super) fn new(results: &Results, pair: PairRef, work: reviewer::Uncounted) -> Self {
        let name = |side: Option<Side>, neither: &str| match side {
            Some(side) => results.arms()[pair.arm_of(work.left).on(side)].clone(),
            None => neither.to_owned(),
        };
        let flaw = |flaw: &UnfinishedFlaw| SetAsideFlaw {
            arm: name(flaw.against.side(), "both"),
            path: flaw.quote.path().to_owned(),
            quote: flaw.quote.text().to_owned(),
            note: flaw.note.clone(),
            serious: flaw.serious,
        };
        Self {
            reviewer: work.reviewer.to_string(),
            case: pair.case().id().to_owned(),
            pair: pair.id.clone(),
            standing: work.why,
            pass: work.pass,
            winner: work.choice.map(|choice| name(choice.winner(), "tie")),
            flaws: work.flaws.iter().map(flaw).collect(),
            comment: work.words.clone(),
        }
    }
}
