//! Cases by the names that people give them.

use std::collections::HashMap;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::Index;
use crate::base::input::fold;
use crate::base::words::list;

pub struct CaseFinder<'a> {
    index: &'a Index,
    /// From the surest way to name a case to the loosest.
    ways: [HashMap<String, Vec<usize>>; 4],
}

impl Index {
    pub fn case_finder(&self) -> CaseFinder<'_> {
        let by = |name: fn(&crate::organiser::study::CaseFacts) -> Option<String>| {
            let names = self
                .cases
                .iter()
                .enumerate()
                .filter_map(|(number, case)| Some((name(&case.facts)?, number)));
            names.into_group_map()
        };
        let ways = [
            by(|case| Some(case.id.clone())),
            by(|case| Some(fold(&case.id))),
            by(|case| case.source_id.as_deref().map(fold)),
            by(|case| Some(fold(&case.prompt))),
        ];
        CaseFinder { index: self, ways }
    }
}

impl CaseFinder<'_> {
    /// By its id, the source's own id, or its prompt.
    pub fn find(&self, name: &str) -> Result<usize> {
        let folded = fold(name);
        let spellings = [name, &folded, &folded, &folded];
        match self
            .ways
            .iter()
            .zip(spellings)
            .find_map(|(way, name)| way.get(name))
            .map(Vec::as_slice)
        {
            Some(&[only]) => Ok(only),
            Some(several) => bail!("{name:?} could be {}", self.ids(several.iter().copied())),
            None => bail!(
                "there is no case {name:?}; the cases are {}",
                self.ids(0..self.index.cases.len())
            ),
        }
    }

    fn ids(&self, numbers: impl ExactSizeIterator<Item = usize>) -> String {
        let more = (numbers.len() > 12).then_some("more");
        list(numbers.take(12).map(|number| self.index.cases[number].facts.id.as_str()).chain(more))
    }
}
