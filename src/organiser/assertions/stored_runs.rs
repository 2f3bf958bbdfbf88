//! Every stored run's original files, to draft assertions from and to test them on.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;

use super::draft::{Cited, Evidence, Excerpt};
use super::{Fault, Finding};
use crate::base::document::Document;
use crate::base::words::{clip, count, list};
use crate::organiser::grading::{Assertion, Pattern, PatternError, Saved, Score, decide};
use crate::organiser::key::Marker;
use crate::organiser::results::Results;
use crate::organiser::study::RunNumber;

/// How many quotes and runs a draft looks at. More would not change it.
const MOST_QUOTES: usize = 12;
const MOST_RUNS: usize = 300;

pub struct StoredRuns(Vec<Vec<Document>>);

/// Pass or fail by run. A run that delivered nothing, or that nobody marked, is not in it.
#[derive(Debug, Clone, Default)]
pub struct BackTest(pub BTreeMap<RunNumber, bool>);

impl BackTest {
    /// Over the runs of the cases that `keep` accepts.
    pub fn score(&self, results: &Results, keep: impl Fn(&str) -> bool) -> Score {
        let runs = self
            .0
            .iter()
            .filter_map(|(&run, &passed)| Some((results.index.find_run(run)?, passed)));
        let kept = runs.filter(|(run, _)| keep(run.case().id()));
        kept.map(|(run, passed)| (run.facts.arm, passed)).collect()
    }
}

impl StoredRuns {
    pub fn load(results: &Results) -> Result<Self> {
        let runs = results.index.runs().map(|run| results.original_files(run));
        Ok(Self(results.store.reading(|| runs.try_collect())?))
    }

    pub fn files(&self, run: RunNumber) -> &[Document] {
        &self.0[run.0]
    }

    /// The runs that delivered something.
    pub fn readable(&self) -> impl Iterator<Item = RunNumber> {
        self.0.iter().positions(|files| files.iter().any(Document::is_readable)).map(RunNumber)
    }

    pub fn test(&self, pattern: &Pattern, patience: Duration) -> Result<BackTest, PatternError> {
        let runs = self.readable().collect_vec();
        let passes =
            decide(pattern, &runs.iter().map(|&run| &self.0[run.0]).collect_vec(), patience)?;
        Ok(BackTest(runs.into_iter().zip(passes).collect()))
    }

    /// By its pattern or, with none, by the user's own marks and else the grader's.
    pub fn test_saved(&self, results: &Results, saved: &Saved) -> Result<BackTest> {
        if let Some(pattern) = &saved.assertion.pattern {
            return Ok(self.test(pattern, Pattern::PATIENCE)?);
        }
        let mut marks = results.key.marks(saved.id, Marker::Grader)?;
        marks.extend(results.key.marks(saved.id, Marker::User)?);
        Ok(BackTest(marks))
    }

    pub fn draft(&self, results: &Results, finding: &Finding) -> Result<Assertion> {
        let missing = finding.cited(results).filter(|flaw| flaw.is_missing()).count();
        let fault = if missing * 2 > finding.flaws.len() { Fault::Missing } else { Fault::Present };
        let alike =
            || finding.cited(results).filter(|flaw| flaw.is_missing() == (fault == Fault::Missing));
        let uses = alike().counts_by(|flaw| flaw.quote.text());
        let typical = alike().sorted_by_key(|flaw| usize::MAX - uses[flaw.quote.text()]);
        let typical =
            typical.unique_by(|flaw| (flaw.quote.text(), flaw.note.as_str())).take(MOST_QUOTES);
        let quoted: Vec<_> =
            typical.map(|flaw| results.quoted(flaw).map(|quoted| (flaw, quoted))).try_collect()?;
        let cited = quoted.iter().map(|(flaw, quoted)| Cited {
            excerpt: Excerpt {
                path: &quoted.file.path,
                file: quoted.file.text().unwrap_or_default(),
                range: quoted.range.clone(),
            },
            in_task: flaw.within.is_none(),
            note: flaw.note.as_str(),
        });

        let digest = finding.digest(results);
        let at_fault = finding.runs_at_fault(results);
        let others = || self.readable().filter(|run| !at_fault.contains(run));
        let is_peer = |run: &RunNumber| digest.cases.contains(results.index.run(*run).case().id());
        let files = |runs: &mut dyn Iterator<Item = RunNumber>| {
            runs.take(MOST_RUNS).map(|run| self.files(run)).collect()
        };
        let draft = Evidence {
            fault,
            cited: cited.collect(),
            at_fault: files(&mut at_fault.iter().copied()),
            peers: files(&mut others().filter(is_peer)),
            others: files(&mut others()),
        }
        .draft();
        let origin = format!(
            "{} cited by {}: {}",
            count(digest.flaws, "flaw"),
            list(&digest.reviewers),
            clip(&digest.note, 120)
        );
        Ok(Assertion {
            wording: draft.wording,
            pattern: draft.pattern,
            cases: digest.cases.into_iter().collect(),
            replaces: None,
            origin: Some(origin),
        })
    }
}
