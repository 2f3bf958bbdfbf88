//! What scrubbing took out of a text, so that it can be put back.

use std::collections::VecDeque;
use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// The bytes of the shown text that stand in its place: empty for a plain
    /// removal, a capital letter or a neutral word otherwise.
    pub shown: Range<usize>,
    pub original: String,
    /// The kind of leak, in snake case.
    pub kind: String,
}

/// What was taken out. The key stores its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum CutKind {
    ArmLabel,
    Hidden,
    HomePath,
    Reasoning,
    Score,
    SkillName,
    SkillTalk,
    Telemetry,
    ToolMarkup,
    Vetted,
    VettedByModel,
    WorkspacePath,
}

/// A change that is yet to be made to a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub inserted: String,
    pub kind: CutKind,
}

impl Edit {
    pub fn remove(range: Range<usize>, kind: CutKind) -> Self {
        Self::replace(range, "", kind)
    }

    pub fn replace(range: Range<usize>, inserted: impl Into<String>, kind: CutKind) -> Self {
        Self { range, inserted: inserted.into(), kind }
    }
}

/// The cuts of one text, in order and not overlapping.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cuts(pub Vec<Cut>);

impl Cuts {
    /// Makes edits that are in order and do not overlap, and gives the new text. The cuts then
    /// lead from that text back to the same original as before.
    pub fn apply(&mut self, text: &str, edits: &[Edit]) -> String {
        let mut earlier = VecDeque::from(std::mem::take(&mut self.0));
        let mut shown = String::with_capacity(text.len());
        let mut copied = 0;
        for Edit { range, inserted, kind } in edits {
            for cut in take_before(&mut earlier, range.start) {
                self.push_moved(cut, copied, shown.len());
            }
            // An earlier cut inside this edit becomes a part of it.
            let (mut original, mut restored) = (String::new(), range.start);
            for cut in take_before(&mut earlier, range.end) {
                original += &text[restored..cut.shown.start];
                original += &cut.original;
                restored = cut.shown.end;
            }
            original += &text[restored..range.end];
            shown += &text[copied..range.start];
            let at = shown.len()..shown.len() + inserted.len();
            self.0.push(Cut { shown: at, original, kind: kind.to_string() });
            shown += inserted;
            copied = range.end;
        }
        for cut in earlier {
            self.push_moved(cut, copied, shown.len());
        }
        shown + &text[copied..]
    }

    /// Whether these can be the cuts of a text. Those that were read from a file may not be.
    pub fn fit(&self, shown: &str) -> bool {
        let are_in_order = self.0.windows(2).all(|two| two[0].shown.end <= two[1].shown.start);
        are_in_order && self.0.iter().all(|cut| shown.get(cut.shown.clone()).is_some())
    }

    /// Adds a cut of the text that stood at `from` and now stands at `to`.
    fn push_moved(&mut self, cut: Cut, from: usize, to: usize) {
        let shown = cut.shown.start - from + to..cut.shown.end - from + to;
        self.0.push(Cut { shown, ..cut });
    }

    /// The text as the run wrote it.
    pub fn restore(&self, shown: &str) -> String {
        let mut original = String::with_capacity(shown.len());
        let mut copied = 0;
        for cut in &self.0 {
            original.push_str(shown.get(copied..cut.shown.start).unwrap_or_default());
            original.push_str(&cut.original);
            copied = cut.shown.end;
        }
        original.push_str(shown.get(copied..).unwrap_or_default());
        original
    }

    /// Whether a cut lies in or right beside a stretch of the shown text.
    pub fn touch(&self, shown: &Range<usize>) -> bool {
        self.0.iter().any(|cut| cut.shown.start <= shown.end && shown.start <= cut.shown.end)
    }

    /// Where a stretch of the shown text stands in the original, with the cuts inside it.
    pub fn original_range(&self, shown: &Range<usize>) -> Range<usize> {
        let mut range = shown.clone();
        for cut in &self.0 {
            let moved =
                |offset: usize| (offset + cut.original.len()).saturating_sub(cut.shown.len());
            if cut.shown.end <= shown.start {
                range.start = moved(range.start);
            } else if cut.shown.start < shown.start {
                range.start = range.start.saturating_sub(shown.start - cut.shown.start);
            }
            if cut.shown.start < shown.end {
                range.end = moved(range.end + cut.shown.end.saturating_sub(shown.end));
            }
        }
        range
    }
}

/// Takes the cuts that start before an offset. One that reaches past it is split there.
fn take_before(cuts: &mut VecDeque<Cut>, offset: usize) -> Vec<Cut> {
    let mut taken = Vec::new();
    while let Some(mut cut) = cuts.pop_front_if(|cut| cut.shown.start < offset) {
        if cut.shown.end > offset {
            let (shown, kind) = (offset..cut.shown.end, cut.kind.clone());
            cuts.push_front(Cut { shown, original: String::new(), kind });
            cut.shown.end = offset;
        }
        taken.push(cut);
    }
    taken
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn any_rounds_of_edits_can_be_undone(
            original in "[a-z]{0,30}",
            rounds in prop::collection::vec(prop::collection::vec((0..40usize, "[A-Z]{0,4}"), 0..8), 0..4),
        ) {
            let (mut cuts, mut text) = (Cuts::default(), original.clone());
            for round in rounds {
                let points = round.into_iter().map(|(at, word)| (at.min(text.len()), word)).sorted();
                let edits = points.tuples().map(|((start, word), (end, _))| {
                    Edit::replace(start..end, word, CutKind::Vetted)
                });
                text = cuts.apply(&text, &edits.collect_vec());
                prop_assert_eq!(&cuts.restore(&text), &original);
            }
        }
    }

    const ORIGINAL: &str = "Per the skill, the rate (with_skill) is 5%.";
    const SHOWN: &str = "The rate is 5%.";

    fn cuts() -> Cuts {
        let cut = |shown, original: &str| Cut {
            shown,
            original: original.to_owned(),
            kind: "test".to_owned(),
        };
        Cuts(vec![cut(0..1, "Per the skill, t"), cut(8..8, " (with_skill)")])
    }

    #[test]
    fn the_original_is_rebuilt() {
        assert_eq!(cuts().restore(SHOWN), ORIGINAL);
    }

    #[test]
    fn a_quote_maps_back_to_the_original() {
        let original = |shown| &ORIGINAL[cuts().original_range(&shown)];
        assert_eq!(original(4..8), "rate");
        assert_eq!(original(4..11), "rate (with_skill) is");
        assert_eq!(original(12..14), "5%");
        assert_eq!(original(0..3), "Per the skill, the");
    }

    #[test]
    fn only_a_quote_at_a_cut_touches_it() {
        assert!(cuts().touch(&(4..8)));
        assert!(!cuts().touch(&(12..14)));
    }
}
