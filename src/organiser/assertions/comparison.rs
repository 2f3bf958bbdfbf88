//! How a session's own runs and newer ones do on its assertions, case by case.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use itertools::Itertools;

use super::graders::{Graders, Subject};
use super::newer_runs::NewerCase;
use super::stored_runs;
use crate::organiser::grading::{Cases, Ruling, Saved, Score, source_grade};
use crate::organiser::results::Results;
use crate::organiser::study::{Arm, ByArm, CaseNumber};

pub struct Comparison<'a> {
    results: &'a Results,
    graders: &'a Graders<'a>,
    pub assertions: Vec<Compared>,
    /// The session's cases of which the newer results have a run of the treatment.
    pub shared_cases: BTreeSet<CaseNumber>,
    /// The ids of the newer cases that are not the session's.
    pub new_cases: Vec<String>,
}

pub struct Compared {
    pub saved: Saved,
    pub then: BTreeMap<CaseNumber, Counts>,
    /// Where nothing can decide the assertion here, these are the newer results' own grades.
    pub now: BTreeMap<CaseNumber, Counts>,
    pub in_new_cases: Counts,
    /// Why the first run that was left undecided was.
    pub obstacle: Option<String>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub score: Score,
    pub undecided: ByArm<usize>,
}

impl Counts {
    fn add(&mut self, arm: Arm, passed: Option<bool>) {
        match passed {
            Some(passed) => self.score.0[arm].add(passed),
            None => self.undecided[arm] += 1,
        }
    }

    pub fn has_failure(&self, arm: Arm) -> bool {
        self.score.0[arm].passed < self.score.0[arm].total
    }

    /// Whether the arm has runs, and each has a verdict.
    pub fn is_decided(&self, arm: Arm) -> bool {
        self.score.0[arm].total > 0 && self.undecided[arm] == 0
    }

    pub fn total<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let mut total = Self::default();
        for (counts, arm) in all.cartesian_product(Arm::BOTH) {
            total.score.0[arm].passed += counts.score.0[arm].passed;
            total.score.0[arm].total += counts.score.0[arm].total;
            total.undecided[arm] += counts.undecided[arm];
        }
        total
    }
}

impl<'a> Comparison<'a> {
    pub fn new(results: &'a Results, graders: &'a Graders) -> Result<Self> {
        let compared = |saved| Compared {
            saved,
            then: BTreeMap::new(),
            now: BTreeMap::new(),
            in_new_cases: Counts::default(),
            obstacle: None,
        };
        Ok(Self {
            results,
            graders,
            assertions: results.key.assertions()?.into_iter().map(compared).collect(),
            shared_cases: BTreeSet::new(),
            new_cases: Vec::new(),
        })
    }

    pub fn add_newer(&mut self, cases: &[NewerCase]) -> Result<()> {
        for case in cases {
            if case.runs.iter().any(|run| run.facts.arm == Arm::Treatment) {
                self.shared_cases.extend(case.earlier);
            }
            if case.earlier.is_none() {
                self.new_cases.push(case.facts.id.clone());
            }
        }
        for compared in &mut self.assertions {
            compared.add_newer(self.results, self.graders, cases)?;
        }
        Ok(())
    }

    /// Grades the session's own runs of the cases that turned out to be shared or, if none is,
    /// all of them. It is called once, after the last of the newer cases.
    pub fn add_stored(&mut self) -> Result<()> {
        let (results, shared) = (self.results, &self.shared_cases);
        let runs =
            results.index.runs().filter(|run| shared.is_empty() || shared.contains(&run.case));
        for batch in stored_runs::in_batches(results, runs) {
            let batch = batch?;
            for compared in &mut self.assertions {
                let assertion = &compared.saved.assertion;
                let has_newer_runs = !shared.is_empty() || assertion.cases == Cases::All;
                if !has_newer_runs || !self.graders.can_decide(&assertion.rule) {
                    continue;
                }
                let own_runs = batch
                    .iter()
                    .filter(|run| {
                        assertion.cases.include(results.index.run(run.number).case().id())
                    })
                    .collect_vec();
                let rulings = self.graders.decide_stored(results, assertion, &own_runs)?;
                for (run, ruling) in own_runs.iter().zip(rulings) {
                    let run = results.index.run(run.number);
                    compared.then.entry(run.case).or_default().add(run.arm(), ruling.passed);
                    compared.note_obstacle(ruling);
                }
            }
        }
        Ok(())
    }
}

impl Compared {
    fn add_newer(
        &mut self,
        results: &Results,
        graders: &Graders,
        cases: &[NewerCase],
    ) -> Result<()> {
        let assertion = &self.saved.assertion;
        let (mut runs, mut subjects) = (Vec::new(), Vec::new());
        for case in cases {
            let earlier = case.earlier.map(|number| &results.index.case(number).record().facts);
            let applies = match earlier {
                Some(earlier) => assertion.cases.include(&earlier.id),
                None => assertion.cases == Cases::All,
            };
            if !applies {
                continue;
            }
            let task = match earlier {
                Some(earlier) if case.facts.prompt.is_empty() => &earlier.prompt,
                _ => &case.facts.prompt,
            };
            for run in &case.runs {
                runs.push((case, run));
                subjects.push(Subject { task, inputs: &case.inputs, files: &run.files });
            }
        }
        let rulings = if graders.can_decide(&assertion.rule) {
            graders.decide(&results.key, assertion, &subjects)?
        } else {
            let grades = runs
                .iter()
                .map(|(case, run)| source_grade(&case.facts, &run.facts, &assertion.wording));
            grades.map(|passed| Ruling { passed, evidence: String::new() }).collect()
        };
        for ((case, run), ruling) in runs.into_iter().zip(rulings) {
            let counts = match case.earlier {
                Some(number) => self.now.entry(number).or_default(),
                None => &mut self.in_new_cases,
            };
            counts.add(run.facts.arm, ruling.passed);
            self.note_obstacle(ruling);
        }
        Ok(())
    }

    fn note_obstacle(&mut self, ruling: Ruling) {
        if ruling.passed.is_none() {
            self.obstacle.get_or_insert(ruling.evidence);
        }
    }
}
