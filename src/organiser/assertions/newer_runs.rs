//! Newer results, read a few cases at a time and matched with a session's cases.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::stored_runs::has_delivered;
use crate::base::document::Document;
use crate::base::input::fold;
use crate::organiser::blinding::delivered;
use crate::organiser::key::Index;
use crate::organiser::sources::{self, Output, Source};
use crate::organiser::study::{CaseFacts, CaseNumber, RunFacts};

const BATCH_CASES: usize = 64;

pub struct NewerCase {
    pub facts: CaseFacts,
    /// The session's case that this one is.
    pub earlier: Option<CaseNumber>,
    pub inputs: Vec<Document>,
    /// Those that delivered something.
    pub runs: Vec<NewerRun>,
}

pub struct NewerRun {
    pub facts: RunFacts,
    pub files: Vec<Document>,
}

/// `map` gives the id in `source` of any case of the session that the user has named.
pub fn in_batches<'a>(
    index: &'a Index,
    source: Source,
    map: &'a BTreeMap<CaseNumber, &str>,
) -> impl Iterator<Item = Result<Vec<NewerCase>>> {
    let finder = index.case_finder();
    let earlier_case = move |facts: &CaseFacts| {
        if let Some((&case, _)) = map.iter().find(|(_, id)| is_called(facts, id)) {
            return Some(case);
        }
        // Ids are reused when cases are rewritten, so the prompt is asked first.
        let names = [&facts.prompt, &facts.id].into_iter().filter(|name| !name.is_empty());
        let found = names.filter_map(|name| finder.find(name).ok()).next()?;
        (!map.contains_key(&found.number)).then_some(found.number)
    };
    let mut pending = source.cases.into_iter();
    std::iter::from_fn(move || {
        let batch = pending.by_ref().take(BATCH_CASES).collect_vec();
        if batch.is_empty() {
            return None;
        }
        let cases = batch.into_par_iter().map(|pending| {
            let case = pending.read()?;
            let earlier = earlier_case(&case.facts);
            Ok(NewerCase::new(case, earlier))
        });
        Some(cases.collect())
    })
}

pub fn is_called(case: &CaseFacts, id: &str) -> bool {
    case.source_id.iter().chain([&case.id]).any(|name| fold(name) == fold(id))
}

impl NewerCase {
    /// Keeps of each run what a session would have stored, so that then and now are alike.
    fn new(case: sources::Case, earlier: Option<CaseNumber>) -> Self {
        let runs = case.runs.into_iter().filter_map(|run| {
            let Output::Files(files) = run.output else { return None };
            let files = delivered(&case.facts.prompt, files);
            has_delivered(&files).then_some(NewerRun { facts: run.facts, files })
        });
        Self { runs: runs.collect(), facts: case.facts, earlier, inputs: case.inputs }
    }
}
