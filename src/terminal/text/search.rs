//! Finding words as they are read: in any case, and across the markup between them.

use std::ops::Range;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};

#[derive(Debug, Clone)]
pub struct Search(Regex);

impl Search {
    /// `None` for a query that is blank or absurdly long.
    pub fn new(query: &str) -> Option<Self> {
        let source = query.split_whitespace().map(regex::escape).join(r"[*`]*[ \t\u{a0}]+[*`]*");
        let regex = RegexBuilder::new(&source).case_insensitive(true).build();
        regex.ok().filter(|_| !source.is_empty()).map(Self)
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
        let reaches =
            std::iter::successors(Some(1024usize), |&reach| (reach < end).then_some(reach * 2));
        let mut starts = reaches.map(|reach| text.floor_char_boundary(end.saturating_sub(reach)));
        starts.find_map(|start| self.within(text, start..end).last())
    }
}
