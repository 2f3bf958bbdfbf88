//! The assertions that a review has added, each with its back-test.

use anyhow::Result;
use serde::Serialize;

use super::{BackTest, StoredRuns};
use crate::organiser::grading::{Reading, Saved, Score, Tally};
use crate::organiser::results::Results;
use crate::organiser::study::ByArm;

/// A saved assertion, and how the stored runs do on it.
#[derive(Debug, Serialize)]
pub struct Tested {
    #[serde(flatten)]
    pub saved: Saved,
    /// On the runs of its own cases. `None` where nothing has decided it yet.
    #[serde(flatten)]
    pub tallies: ByArm<Option<Tally>>,
    pub reading: Option<Reading>,
    pub all_cases: Option<Score>,
}

impl Tested {
    pub fn new(results: &Results, saved: Saved, test: &BackTest) -> Self {
        let is_decided = !test.0.is_empty();
        let own =
            is_decided.then(|| test.score(results, |case| saved.assertion.cases.include(case)));
        Self {
            tallies: ByArm::from_fn(|arm| own.map(|score| score.0[arm])),
            reading: own.map(Score::reading),
            all_cases: is_decided.then(|| test.score(results, |_| true)),
            saved,
        }
    }

    /// Its pattern, its cases and its back-test, a line each.
    pub fn details(&self) -> Vec<String> {
        let assertion = &self.saved.assertion;
        let rule =
            assertion.pattern.as_ref().map_or("wording alone".to_owned(), ToString::to_string);
        let mut lines = vec![format!("{rule}, for {}", assertion.cases)];
        lines.extend(assertion.replaces.iter().map(|old| format!("replaces: {old}")));
        let own = ByArm::try_from_fn(|arm| self.tallies[arm].ok_or(())).ok().map(Score);
        lines.push(match own {
            Some(own) => format!("passed by {own}: {}", own.reading()),
            None => "not back-tested: mark runs in `findings`, or use `assertions test`".to_owned(),
        });
        let wider = self.all_cases.filter(|&all| Some(all) != own);
        lines.extend(wider.map(|all| format!("over all cases, {all}: {}", all.reading())));
        lines
    }
}

pub fn test_all(results: &Results, assertions: &[Saved]) -> Result<Vec<Tested>> {
    if assertions.is_empty() {
        return Ok(Vec::new());
    }
    let runs = StoredRuns::load(results)?;
    let tested =
        |saved: &Saved| Ok(Tested::new(results, saved.clone(), &runs.test_saved(results, saved)?));
    assertions.iter().map(tested).collect()
}
