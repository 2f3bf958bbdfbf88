//! What scrubbing took out of a text, so that it can be put back.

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

/// The cuts of one text, in order and not overlapping.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cuts(pub Vec<Cut>);

impl Cuts {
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

#[cfg(test)]
mod tests {
    use super::*;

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
