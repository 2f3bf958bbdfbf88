//! How the stored runs do on an assertion.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::graders::Graders;
use super::stored_runs::{self, StoredRun};
use crate::base::words::{clip, count};
use crate::organiser::grading::{
    Assertion, Cases, Deadline, Pattern, PatternError, Reading, Rule, Ruling, Saved, Score, Tally,
};
use crate::organiser::key::Marker;
use crate::organiser::results::Results;
use crate::organiser::study::{ByArm, RunNumber};

/// Pass or fail by run. A run that delivered nothing, or that nothing decided, is not in it.
#[derive(Debug, Clone, Default)]
pub struct BackTest(pub BTreeMap<RunNumber, bool>);

impl BackTest {
    /// Reads the runs once, and gives a back-test for each pattern.
    pub fn of_patterns(results: &Results, patterns: &[&Pattern]) -> Result<Vec<Self>> {
        let mut tests = vec![Self::default(); patterns.len()];
        if patterns.is_empty() {
            return Ok(tests);
        }
        for batch in stored_runs::in_batches(results, results.index.runs()) {
            let batch = batch?;
            for (pattern, test) in patterns.iter().zip(&mut tests) {
                let deadline = Deadline::from_now();
                let decide = |run: &StoredRun| {
                    pattern.passes_by(&run.files, &deadline).map(|passed| (run.number, passed))
                };
                test.0.extend(
                    batch.par_iter().map(decide).collect::<Result<Vec<_>, PatternError>>()?,
                );
            }
        }
        Ok(tests)
    }

    /// What a script or a grader last decided, and over that the user's own marks.
    pub fn of_marks(results: &Results, saved: &Saved) -> Result<Self> {
        let mut marks = results.key.marks(saved.id, Marker::Grader)?;
        if let Rule::Grader(_) = saved.assertion.rule {
            marks.extend(results.key.marks(saved.id, Marker::User)?);
        }
        Ok(Self(marks))
    }

    pub fn score(&self, results: &Results, cases: &Cases) -> Score {
        let runs = self
            .0
            .iter()
            .filter_map(|(&run, &passed)| Some((results.index.find_run(run)?, passed)));
        let included = runs.filter(|(run, _)| cases.include(run.case().id()));
        included.map(|(run, passed)| (run.arm(), passed)).collect()
    }
}

/// A saved assertion, and how the stored runs do on it.
#[derive(Debug, Serialize)]
pub struct Tested {
    #[serde(flatten)]
    pub saved: Saved,
    /// These are over the runs of its own cases, and `None` where nothing has decided it yet.
    #[serde(flatten)]
    pub tallies: ByArm<Option<Tally>>,
    pub reading: Option<Reading>,
    pub all_cases: Option<Score>,
    /// What else the user should know of a test that has just been made.
    #[serde(skip)]
    remarks: Vec<String>,
}

impl Tested {
    pub fn new(results: &Results, saved: Saved, test: &BackTest) -> Self {
        let score = |cases| (!test.0.is_empty()).then(|| test.score(results, cases));
        let own = score(&saved.assertion.cases);
        Self {
            tallies: ByArm::from_fn(|arm| own.map(|score| score.0[arm])),
            reading: own.map(Score::reading),
            all_cases: score(&Cases::All),
            remarks: Vec::new(),
            saved,
        }
    }

    /// Its rule, its cases and its back-test, a line each.
    pub fn details(&self) -> Vec<String> {
        let Assertion { rule, cases, replaces, .. } = &self.saved.assertion;
        let mut lines = vec![format!("{rule}, for {cases}")];
        lines.extend(replaces.iter().map(|old| format!("replaces: {old}")));
        let own = ByArm::try_from_fn(|arm| self.tallies[arm].ok_or(())).ok().map(Score);
        lines.push(match (own, rule) {
            (Some(own), _) => format!("passed by {own}: {}", own.reading()),
            (None, Rule::Script(_)) => {
                "not back-tested: use `assertions test --run-scripts`".into()
            }
            (None, _) => {
                "not back-tested: mark runs in `findings`, or use `assertions test`".into()
            }
        });
        if let Some(all) = self.all_cases
            && Some(all) != own
        {
            lines.push(format!("over all cases, {all}: {}", all.reading()));
        }
        lines.extend(self.remarks.iter().cloned());
        lines
    }
}

/// Runs no command: for an assertion that has no pattern, the stored marks stand.
pub fn test_all(results: &Results, assertions: &[Saved]) -> Result<Vec<Tested>> {
    let patterns = assertions.iter().filter_map(|saved| saved.assertion.rule.pattern());
    let mut pattern_tests = BackTest::of_patterns(results, &patterns.collect_vec())?.into_iter();
    let tested = |saved: &Saved| {
        let test = match saved.assertion.rule {
            Rule::Pattern(_) => pattern_tests.next().unwrap_or_default(),
            Rule::Script(_) | Rule::Grader(_) => BackTest::of_marks(results, saved)?,
        };
        Ok(Tested::new(results, saved.clone(), &test))
    };
    assertions.iter().map(tested).collect()
}

/// Has the stored runs graded afresh, on the assertions that only a script or a model can decide.
pub fn test_without_patterns(results: &Results, graders: &Graders) -> Result<Vec<Tested>> {
    let mut assertions = results.key.assertions()?;
    assertions.retain(|saved| saved.assertion.rule.pattern().is_none());
    ensure!(
        !assertions.is_empty(),
        "there is no assertion without a pattern; `assertions list` tests the others"
    );
    assertions.into_iter().map(|saved| test_again(results, saved, graders)).collect()
}

fn test_again(results: &Results, saved: Saved, graders: &Graders) -> Result<Tested> {
    if graders.can_decide(&saved.assertion.rule) {
        return Rulings::of(results, &saved.assertion, graders)?.save(results, saved);
    }
    let remark = match saved.assertion.rule {
        Rule::Script(_) => "not run now: a script runs only with --run-scripts",
        Rule::Pattern(_) | Rule::Grader(_) => "not graded now: wording alone needs --command",
    };
    let test = BackTest::of_marks(results, &saved)?;
    Ok(Tested { remarks: vec![remark.to_owned()], ..Tested::new(results, saved, &test) })
}

/// What a script or a model made of the stored runs of an assertion's own cases.
pub struct Rulings(BTreeMap<RunNumber, Ruling>);

impl Rulings {
    pub fn of(results: &Results, assertion: &Assertion, graders: &Graders) -> Result<Self> {
        let own_runs = results.index.runs().filter(|run| assertion.cases.include(run.case().id()));
        let mut rulings = BTreeMap::new();
        for batch in stored_runs::in_batches(results, own_runs) {
            let batch = batch?;
            let decided = graders.decide_stored(results, assertion, &batch.iter().collect_vec())?;
            rulings.extend(batch.iter().map(|run| run.number).zip(decided));
        }
        Ok(Self(rulings))
    }

    /// Keeps them as the assertion's marks, so that listing it never has to run a command.
    pub fn save(self, results: &Results, saved: Saved) -> Result<Tested> {
        let decided = self.0.iter().filter_map(|(&run, ruling)| Some((run, ruling.passed?)));
        let test = BackTest(decided.collect());
        results.key.save_marks(saved.id, Marker::Grader, &test.0)?;

        let mut remarks = Vec::new();
        for (run, mark) in results.key.marks(saved.id, Marker::User)? {
            if test.0.get(&run) == Some(&!mark) {
                let (yours, its) = if mark { ("pass", "fail") } else { ("fail", "pass") };
                let run = name_run(results, run);
                remarks.push(format!(
                    "differs from your mark on {run}: you said {yours}, it said {its}"
                ));
            }
        }
        remarks.extend(self.remarks(results));
        Ok(Tested { remarks, ..Tested::new(results, saved, &test) })
    }

    /// A script that fails for a reason of its own looks like a finding until one reads its words.
    fn remarks(&self, results: &Results) -> Vec<String> {
        let with_verdict =
            |passed| self.0.iter().filter(move |(_, ruling)| ruling.passed == passed);
        let mut remarks = Vec::new();
        if let Some((&run, ruling)) = with_verdict(Some(false)).next()
            && !ruling.evidence.is_empty()
        {
            let evidence = clip(&ruling.evidence, 300);
            remarks.push(format!("the first to fail is {}. {evidence}", name_run(results, run)));
        }
        if let Some((_, ruling)) = with_verdict(None).next() {
            let runs = count(with_verdict(None).count(), "run");
            remarks.push(format!("in no count: {runs}. {}", clip(&ruling.evidence, 300)));
        }
        remarks
    }
}

fn name_run(results: &Results, run: RunNumber) -> String {
    let run = results.index.run(run);
    format!("{}, {} run {}", run.case().id(), results.arms()[run.arm()], run.facts.label)
}
