//! What write-back needs to know of a session.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;

use crate::base::document::Document;
use crate::organiser::assertions::board::Board;
use crate::organiser::assertions::finding::Outcome;
use crate::organiser::assertions::stored_runs;
use crate::organiser::grading::AssertionId;
use crate::organiser::results::Results;
use crate::organiser::study::{CaseFacts, CaseNumber};

/// The files of each run of one case.
pub type Outputs = Vec<Vec<Document>>;

pub struct Reviewed<'a> {
    pub session: String,
    /// In the order of their numbers.
    pub cases: Vec<&'a CaseFacts>,
    pub read_outputs: Box<dyn Fn(CaseNumber) -> Result<Outputs> + 'a>,
    /// The paths of the output files that the flaws behind each assertion quote.
    pub quoted_files: BTreeMap<AssertionId, BTreeSet<String>>,
}

impl<'a> Reviewed<'a> {
    pub fn of(results: &'a Results) -> Result<Self> {
        let mut quoted_files = BTreeMap::new();
        for finding in Board::stored_findings(results)? {
            if let Some(Outcome::Assertion(id)) = finding.outcome {
                let in_outputs = finding.cited(results).filter(|flaw| flaw.within.is_some());
                let files = in_outputs.map(|flaw| results.quoted(flaw)).map_ok(|it| it.file);
                let paths =
                    files.map_ok(|file| file.source_path().unwrap_or(&file.path).to_owned());
                quoted_files.insert(id, paths.collect::<Result<BTreeSet<_>>>()?);
            }
        }
        let read_outputs = |case: CaseNumber| -> Result<Outputs> {
            let runs = stored_runs::load(results, results.index.case(case).runs())?;
            Ok(runs.into_iter().map(|run| run.files).collect())
        };
        Ok(Self {
            session: results.location.name(),
            cases: results.index.cases().map(|case| &case.record().facts).collect(),
            read_outputs: Box::new(read_outputs),
            quoted_files,
        })
    }

    pub fn case(&self, number: CaseNumber) -> &'a CaseFacts {
        self.cases[number.0]
    }

    pub fn case_numbers(&self) -> impl Iterator<Item = CaseNumber> + use<> {
        (0..self.cases.len()).map(CaseNumber)
    }
}
