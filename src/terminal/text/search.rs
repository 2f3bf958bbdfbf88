//! Finding words as they are read: in any case, and across the markup between them.

use std::ops::Range;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};

#[derive(Debug, Clone)]
pub struct Search(Regex);

impl Search {
    /// Returns `None` for a query that is blank or absurdly long.
    pub fn new(query: &str) -> Option<Self> {
        if query.trim().is_empty() {
            return None;
        }
        let source = query.split_whitespace().map(regex::escape).join(r"[*`]*[ \t\u{a0}]+[*`]*");
        RegexBuilder::new(&source).case_insensitive(true).build().ok().map(Self)
    }

    /// The matches inside a stretch of `text`.
    pub fn within<'a>(
        &'a self,
        text: &'a str,
        stretch: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let hits = self.0.find_iter(text.get(stretch.clone()).unwrap_or_default());
        hits.map(move |hit| stretch.start + hit.start()..stretch.start + hit.end())
    }

    pub fn last_before(&self, text: &str, end: usize) -> Option<Range<usize>> {
        // Looking back twice as far each time keeps this quick in a long text.
        let mut reach = 1024;
        loop {
            let start = text.floor_char_boundary(end.saturating_sub(reach));
            let last = self.within(text, start..end).last();
            if last.is_some() || start == 0 {
                return last;
            }
            reach *= 2;
        }
    }
}
