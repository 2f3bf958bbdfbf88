//! Cases by the names that people give them.

use std::collections::HashMap;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::{CaseRef, Index};
use crate::base::input::fold;
use crate::base::words::list;
use crate::organiser::study::CaseFacts;

/// How many cases a message names before it says that there are more.
const MOST_NAMED: usize = 12;

type CasesByName<'a> = HashMap<String, Vec<CaseRef<'a>>>;

pub struct CaseFinder<'a> {
    index: &'a Index,
    by_id: CasesByName<'a>,
    /// By folded text, from the surest way to name a case to the loosest.
    loosely: [CasesByName<'a>; 3],
}

impl Index {
    pub fn case_finder(&self) -> CaseFinder<'_> {
        let by = |name: fn(&CaseFacts) -> Option<String>| {
            self.cases().filter_map(|case| Some((name(&case.facts)?, case))).into_group_map()
        };
        CaseFinder {
            index: self,
            by_id: by(|case| Some(case.id.clone())),
            loosely: [
                by(|case| Some(fold(&case.id))),
                by(|case| case.source_id.as_deref().map(fold)),
                by(|case| Some(fold(&case.prompt))),
            ],
        }
    }
}

impl<'a> CaseFinder<'a> {
    /// By its id, the source's own id, or its prompt.
    pub fn find(&self, name: &str) -> Result<CaseRef<'a>> {
        let folded = fold(name);
        let loose_match = || self.loosely.iter().find_map(|cases| cases.get(&folded));
        match self.by_id.get(name).or_else(loose_match).map(Vec::as_slice) {
            Some(&[only]) => Ok(only),
            Some(several) => bail!("{name:?} could be {}", ids(several.iter().copied())),
            None => bail!("there is no case {name:?}; the cases are {}", ids(self.index.cases())),
        }
    }
}

fn ids<'a>(cases: impl ExactSizeIterator<Item = CaseRef<'a>>) -> String {
    let more = (cases.len() > MOST_NAMED).then_some("more");
    list(cases.take(MOST_NAMED).map(CaseRef::id).chain(more))
}
