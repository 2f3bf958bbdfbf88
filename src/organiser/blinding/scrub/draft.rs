//! A text in the course of being cut, which can always be put back together.

use std::ops::Range;

use super::Leak;
use crate::organiser::study::{Cut, Cuts};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
    pub leak: Leak,
}

impl Edit {
    pub fn remove(range: Range<usize>, leak: Leak) -> Self {
        Self::replace(range, "", leak)
    }

    pub fn replace(range: Range<usize>, replacement: impl Into<String>, leak: Leak) -> Self {
        Self { range, replacement: replacement.into(), leak }
    }
}

#[derive(Debug)]
pub struct Draft {
    pub text: String,
    pub cuts: Cuts,
}

impl Draft {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), cuts: Cuts::default() }
    }

    /// Makes the edits, and says whether there were any. Of two that overlap, the
    /// one that starts first is made; the next pass finds what the other was after.
    pub fn apply(&mut self, mut edits: Vec<Edit>) -> bool {
        edits.retain(|edit| {
            let old = self.text.get(edit.range.clone());
            old.is_some_and(|old| !old.is_empty() && old != edit.replacement)
        });
        if edits.is_empty() {
            return false;
        }
        edits.sort_by_key(|edit| (edit.range.start, usize::MAX - edit.range.end));
        edits.dedup_by(|later, kept| later.range.start < kept.range.end);

        let old = std::mem::take(&mut self.text);
        let mut earlier = std::mem::take(&mut self.cuts.0).into_iter().peekable();
        let mut edits = edits.into_iter().peekable();
        let mut copied = 0;
        // Edits and earlier cuts that touch one another become one cut.
        loop {
            let next_cut = earlier.peek().map(|cut| cut.shown.start);
            let next_edit = edits.peek().map(|edit| edit.range.start);
            let Some(start) = next_cut.into_iter().chain(next_edit).min() else {
                break;
            };
            self.text.push_str(&old[copied..start]);
            let shown_start = self.text.len();
            let (mut original, mut kind) = (String::new(), None);
            let (mut end, mut restored) = (start, start);
            copied = start;
            loop {
                if let Some(cut) = earlier.next_if(|cut| cut.shown.start <= end) {
                    original.push_str(&old[restored..cut.shown.start]);
                    original.push_str(&cut.original);
                    restored = cut.shown.end;
                    end = end.max(restored);
                    kind.get_or_insert(cut.kind);
                } else if let Some(edit) = edits.next_if(|edit| edit.range.start <= end) {
                    self.text.push_str(&old[copied..edit.range.start]);
                    self.text.push_str(&edit.replacement);
                    copied = edit.range.end;
                    end = end.max(copied);
                    kind.get_or_insert_with(|| edit.leak.to_string());
                } else {
                    break;
                }
            }
            original.push_str(&old[restored..end]);
            self.text.push_str(&old[copied..end]);
            copied = end;
            self.cuts.0.push(Cut {
                shown: shown_start..self.text.len(),
                original,
                kind: kind.unwrap_or_default(),
            });
        }
        self.text.push_str(&old[copied..]);
        true
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn any_rounds_of_edits_can_be_undone() {
        let original = "Één twee 三 four, five 👩‍💻 six.\r\nSeven";
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..500 {
            let mut draft = Draft::new(original);
            for _ in 0..4 {
                let edits = (0..3).map(|_| {
                    let start = random.random_range(0..=draft.text.len());
                    let replacement = ["", "", "X", "é~"][random.random_range(0..4)];
                    let range = start..start + random.random_range(0..8);
                    Edit::replace(range, replacement, Leak::Hidden)
                });
                draft.apply(edits.collect());
                assert_eq!(draft.cuts.restore(&draft.text), original);
            }
        }
    }
}
