//! What a reviewer decides about a pair: a verdict with its evidence, a skip, or marks.

use std::str::FromStr;

use anyhow::ensure;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use super::pair::is_visible;
use super::{BySide, Flaw, Pair, Pass, Side, State};
use crate::base::words::count;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Verdict(Verdict),
    Skip(Skip),
    Marks(Vec<Mark>),
}

impl Decision {
    pub fn belongs_in(&self, pass: Pass) -> bool {
        match self {
            Self::Verdict(_) => pass != Pass::Checklist,
            Self::Skip(_) => pass == Pass::Verdicts,
            Self::Marks(_) => pass == Pass::Checklist,
        }
    }

    /// Where it leaves its pair.
    pub fn state(&self, pair: &Pair) -> State {
        match self {
            Self::Skip(_) => State::Skipped,
            Self::Marks(marks) if marks.len() < pair.assertions.len() * 2 => State::Remaining,
            Self::Verdict(_) | Self::Marks(_) => State::Done,
        }
    }

    pub fn skip(&self) -> Option<&Skip> {
        match self {
            Self::Skip(skip) => Some(skip),
            Self::Verdict(_) | Self::Marks(_) => None,
        }
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        match self {
            Self::Verdict(verdict) => Some(verdict),
            Self::Skip(_) | Self::Marks(_) => None,
        }
    }

    pub fn flaws(&self) -> &[Flaw] {
        self.verdict().map_or(&[], Verdict::flaws)
    }

    pub fn marks(&self) -> &[Mark] {
        match self {
            Self::Marks(marks) => marks,
            Self::Verdict(_) | Self::Skip(_) => &[],
        }
    }

    /// Of a skip's remarks, only the mark for a leak is kept.
    pub fn remarks(&self) -> Remarks {
        match self {
            Self::Verdict(verdict) => verdict.remarks.clone(),
            Self::Skip(skip) => Remarks { leak: skip.leak, ..Remarks::default() },
            Self::Marks(_) => Remarks::default(),
        }
    }

    /// Whether the reviewer marked the pair as giving its arm away.
    pub fn leak(&self) -> bool {
        self.remarks().leak
    }

    /// Whether it has the choice and all the words of another decision.
    pub fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Verdict(ours), Self::Verdict(theirs)) => {
                let has = |flaw| ours.flaws.iter().any(|our| our.is_same_but_for_weight(flaw));
                ours.choice == theirs.choice
                    && theirs.flaws.iter().all(has)
                    && ours.remarks.comment.contains(&theirs.remarks.comment)
            }
            (Self::Skip(ours), Self::Skip(theirs)) => ours.reason().contains(theirs.reason()),
            _ => self == other,
        }
    }

    /// Refuses a decision that speaks of what the pair does not hold.
    pub fn check(&self, pair: &Pair) -> anyhow::Result<()> {
        for flaw in self.flaws() {
            ensure!(pair.holds(&flaw.quote), "a quote is not in the text that it cites");
        }
        let marks = self.marks();
        for Mark { assertion, .. } in marks {
            let ids = 1..=pair.assertions.len();
            ensure!(ids.contains(assertion), "this pair has no assertion {assertion}");
        }
        let is_once_each = marks.is_sorted_by(|one, next| one.subject() < next.subject());
        ensure!(is_once_each, "an assertion is marked twice for one side");
        Ok(())
    }
}

/// Whether one side meets one assertion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub assertion: usize,
    pub side: Side,
    /// `None` is unsure.
    pub passed: Option<bool>,
}

impl Mark {
    pub fn subject(&self) -> (usize, Side) {
        (self.assertion, self.side)
    }

    /// Keeps `marks` in order, with one for each subject.
    pub fn put_in(self, marks: &mut Vec<Self>) {
        match marks.binary_search_by_key(&self.subject(), Self::subject) {
            Ok(index) => marks[index] = self,
            Err(index) => marks.insert(index, self),
        }
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Choice {
    Left,
    Right,
    Tie,
}

impl Choice {
    pub fn winner(self) -> Option<Side> {
        match self {
            Self::Left => Some(Side::Left),
            Self::Right => Some(Side::Right),
            Self::Tie => None,
        }
    }
}

/// The side that the reviewer believes to be the one under test.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Guess {
    Left,
    Right,
    Unsure,
}

impl Guess {
    /// A reviewer who guessed both ways, in two copies of their work, does not know.
    pub fn merge(self, other: Self) -> Self {
        if self == other { self } else { Self::Unsure }
    }
}

/// A choice and the flaws behind it. [`Verdict::new`] is the only way to make one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    choice: Choice,
    flaws: Vec<Flaw>,
    remarks: Remarks,
}

/// The optional parts of a verdict.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remarks {
    pub comment: String,
    pub unacceptable: BySide<bool>,
    /// The reviewer's mark that the pair gave its arm away.
    #[serde(default)]
    pub leak: bool,
}

impl Remarks {
    pub fn merge(self, other: Self) -> Self {
        Self {
            unacceptable: BySide::from_fn(|side| {
                self.unacceptable[side] || other.unacceptable[side]
            }),
            leak: self.leak || other.leak,
            comment: Self::join_texts(&[self.comment, other.comment]),
        }
    }

    /// Each text that is not blank, once and on a line of its own.
    pub(super) fn join_texts(texts: &[String]) -> String {
        texts.iter().filter(|text| text.contains(is_visible)).unique().join("\n")
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a verdict needs {needed} cited flaws and this one has {counted}{}", self.repeats_aside())]
pub struct TooFewFlaws {
    pub needed: usize,
    pub counted: usize,
    pub repeats: usize,
}

impl TooFewFlaws {
    fn repeats_aside(&self) -> String {
        match self.repeats {
            0 => String::new(),
            repeats => format!(
                ", besides {} of the same place or note against the same side",
                count(repeats, "repeat")
            ),
        }
    }
}

impl Verdict {
    pub fn new(
        choice: Choice,
        flaws: Vec<Flaw>,
        remarks: Remarks,
        minimum: MinFlaws,
    ) -> Result<Self, TooFewFlaws> {
        minimum.check(&flaws)?;
        Ok(Self { choice, flaws, remarks })
    }

    pub fn into_parts(self) -> (Choice, Vec<Flaw>, Remarks) {
        (self.choice, self.flaws, self.remarks)
    }

    pub fn choice(&self) -> Choice {
        self.choice
    }

    pub fn flaws(&self) -> &[Flaw] {
        &self.flaws
    }

    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }
}

/// How many flaws a verdict needs: two, unless the organiser raised it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MinFlaws(u8);

impl MinFlaws {
    pub const LOWEST: Self = Self(2);

    pub fn new(minimum: u8) -> Option<Self> {
        (minimum >= Self::LOWEST.0).then_some(Self(minimum))
    }

    pub fn get(self) -> usize {
        self.0.into()
    }

    pub fn check(self, flaws: &[Flaw]) -> Result<(), TooFewFlaws> {
        let counted = Flaw::count(flaws);
        if counted >= self.get() {
            return Ok(());
        }
        Err(TooFewFlaws { needed: self.get(), counted, repeats: flaws.len() - counted })
    }
}

impl FromStr for MinFlaws {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let minimum = text.parse().ok().and_then(Self::new);
        minimum.ok_or("give a number from 2 to 255: the minimum can be raised, never lowered")
    }
}

/// A pair that gets no verdict. A skip is never a tie.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skip {
    reason: SkipReason,
    leak: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum SkipReason {
    NoFlawsFound,
    Other(String),
}

impl Skip {
    const NO_FLAWS_FOUND: &str = "No flaws found";
    /// What format 2 stores for that reason.
    pub(super) const NO_FLAWS_FOUND_CODE: &str = "no_flaws_found";

    /// Returns `None` for a blank reason.
    pub fn new(reason: &str) -> Option<Self> {
        let reason = reason.trim();
        let is_worded = reason.trim_end_matches('.').eq_ignore_ascii_case(Self::NO_FLAWS_FOUND);
        if is_worded || reason == Self::NO_FLAWS_FOUND_CODE {
            return Some(Self::no_flaws_found());
        }
        let skip = Self { reason: SkipReason::Other(reason.to_owned()), leak: false };
        reason.contains(is_visible).then_some(skip)
    }

    pub fn no_flaws_found() -> Self {
        Self { reason: SkipReason::NoFlawsFound, leak: false }
    }

    /// With or without the reviewer's mark that the pair gave its arm away.
    pub fn with_leak(self, leak: bool) -> Self {
        Self { leak, ..self }
    }

    pub fn leak(&self) -> bool {
        self.leak
    }

    /// Such pairs are not a random sample, so the report counts them apart.
    pub fn is_no_flaws_found(&self) -> bool {
        self.reason == SkipReason::NoFlawsFound
    }

    pub fn reason(&self) -> &str {
        match &self.reason {
            SkipReason::NoFlawsFound => Self::NO_FLAWS_FOUND,
            SkipReason::Other(reason) => reason,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reviewer::{Against, Note, Within};

    fn flaws(places: &[usize]) -> Vec<Flaw> {
        let pair = Pair::of("", "abcdef", "");
        let flaw = |&place: &usize| Flaw {
            against: Against::Left,
            quote: pair.quote(Within::Left, "answer.md", place..place + 1).unwrap(),
            note: Note::new(&format!("Wrong at {place}")).unwrap(),
            serious: false,
        };
        places.iter().map(flaw).collect()
    }

    #[test]
    fn a_verdict_needs_the_minimum_of_distinct_flaws() {
        let verdict = |places, minimum| {
            let minimum = MinFlaws::new(minimum).unwrap();
            Verdict::new(Choice::Tie, flaws(places), Remarks::default(), minimum)
        };
        assert!(verdict(&[0, 1], 2).is_ok());
        assert!(verdict(&[0, 1], 3).is_err());
        assert_eq!(
            verdict(&[0, 0], 2).unwrap_err().to_string(),
            "a verdict needs 2 cited flaws and this one has 1, \
             besides 1 repeat of the same place or note against the same side"
        );
    }

    #[test]
    fn the_minimum_cannot_be_lowered() {
        assert_eq!(MinFlaws::new(1), None);
        assert!("1".parse::<MinFlaws>().is_err());
    }

    #[test]
    fn no_flaws_found_is_a_reason_of_its_own_however_it_is_typed() {
        assert!(Skip::new(" no flaws found. ").unwrap().is_no_flaws_found());
        assert!(!Skip::new("Outside my field").unwrap().is_no_flaws_found());
        assert_eq!(Skip::new(" \n"), None);
    }
}
