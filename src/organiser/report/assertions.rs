//! The checklist pass, and the assertions that the review has added.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use crate::organiser::assertions::{Reading, Saved, Score, Tally};
use crate::organiser::findings::{BackTest, StoredRuns};
use crate::organiser::results::Results;
use crate::organiser::stats::{Answer, Confusion, Item, Rate, Scores, Threshold, Vote};
use crate::organiser::study::{Arm, ByArm};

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

#[derive(Debug, Serialize)]
pub struct Checklist {
    pub planted: bool,
    pub left_out: usize,
    pub marks: usize,
    pub unsure: usize,
    /// The share of items that each arm meets. For planted defects, its recall.
    pub recall: ByArm<Option<Rate>>,
    pub met: Score,
    pub graders: Option<Confusion>,
    /// The most often first.
    pub graded_wrongly: Vec<Misgraded>,
}

#[derive(Debug, Default, Serialize)]
pub struct Misgraded {
    pub text: String,
    pub false_passes: usize,
    pub false_fails: usize,
    pub runs: usize,
}

impl Checklist {
    pub fn new(results: &Results, threshold: Threshold) -> Option<Self> {
        let list = results.checklist.as_ref().filter(|_| !results.marks.is_empty())?;
        let mut votes = BTreeMap::<_, Vec<_>>::new();
        for mark in &results.marks {
            let vote = mark.passed.map(|passed| (mark.reviewer, Vote::For(passed)));
            votes.entry((mark.run, mark.item)).or_default().extend(vote);
        }
        let (mut items, mut grades) = (Vec::new(), Vec::new());
        let (mut met, mut recall) = (Score::default(), ByArm::<Scores>::default());
        let mut wrong = BTreeMap::<&String, Misgraded>::new();
        for ((run, item), votes) in votes {
            let run = results.index.run(run);
            let Some(text) = list.items.get(&run.case).and_then(|texts| texts.get(item)) else {
                continue;
            };
            let item = Item { case: run.case.0, votes, tie_breaks: Vec::new() };
            let grade = run.facts.grade(text).filter(|_| !list.planted);
            if let Some(Vote::For(truth)) = item.majority(1) {
                met.0[run.facts.arm].add(truth);
                recall[run.facts.arm].add(run.case.0, f64::from(truth));
                if let Some(grade) = grade {
                    let tally = wrong.entry(text).or_default();
                    tally.runs += 1;
                    tally.false_passes += usize::from(grade && !truth);
                    tally.false_fails += usize::from(truth && !grade);
                }
            }
            items.push(item);
            grades.push(grade.map(|grade| Answer::Vote(Vote::For(grade))));
        }
        let errors = |tally: &Misgraded| tally.false_passes + tally.false_fails;
        let wrong =
            wrong.into_iter().map(|(text, tally)| Misgraded { text: text.clone(), ..tally });
        Some(Self {
            planted: list.planted,
            left_out: list.left_out,
            marks: results.marks.len(),
            unsure: results.marks.iter().filter(|mark| mark.passed.is_none()).count(),
            recall: ByArm::from_fn(|arm: Arm| recall[arm].pooled()),
            met,
            graders: grades
                .iter()
                .any(Option::is_some)
                .then(|| Confusion::of(&items, grades, threshold)),
            graded_wrongly: wrong
                .filter(|it| errors(it) > 0)
                .sorted_by_key(|it| usize::MAX - errors(it))
                .collect(),
        })
    }
}
