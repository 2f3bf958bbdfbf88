//! A study's cases, runs and pairs, and the ways from each to the others.

use std::ops::Deref;

use super::{Case, Pair, Run, Study};
use crate::organiser::study::{Arm, CaseNumber, PairNumber, RunNumber};
use crate::reviewer::Bundle;

/// All that the key says about a study but its texts, known to belong to the session.
#[derive(Debug, Clone)]
pub struct Index {
    pub study: Study,
    pub(super) cases: Vec<Case>,
    pub(super) runs: Vec<Run>,
    pub(super) pairs: Vec<Pair>,
}

/// A case, run or pair together with its index, so that `run.case().id()` needs nothing else.
pub struct Linked<'a, Number, Record> {
    pub number: Number,
    record: &'a Record,
    index: &'a Index,
}

pub type CaseRef<'a> = Linked<'a, CaseNumber, Case>;
pub type RunRef<'a> = Linked<'a, RunNumber, Run>;
pub type PairRef<'a> = Linked<'a, PairNumber, Pair>;

impl Index {
    /// A pair that `vet` left out is still in the key, for the commitment's sake alone.
    pub(super) fn drop_pairs_left_out(&mut self) {
        let runs = &mut self.runs;
        self.pairs.retain(|pair| runs[pair.runs.treatment.0].left_out.is_none());
        runs.iter_mut().filter(|run| run.left_out.is_some()).for_each(|run| run.bundle = None);
        for case in &mut self.cases {
            if case.runs.iter().all(|run| runs[run.0].bundle.is_none()) {
                case.task = None;
            }
        }
    }

    pub fn case(&self, number: CaseNumber) -> CaseRef<'_> {
        Linked { number, record: &self.cases[number.0], index: self }
    }

    pub fn run(&self, number: RunNumber) -> RunRef<'_> {
        Linked { number, record: &self.runs[number.0], index: self }
    }

    pub fn pair(&self, number: PairNumber) -> PairRef<'_> {
        Linked { number, record: &self.pairs[number.0], index: self }
    }

    /// For a number from a table that was not checked when the key was opened.
    pub fn find_run(&self, number: RunNumber) -> Option<RunRef<'_>> {
        (number.0 < self.runs.len()).then(|| self.run(number))
    }

    pub fn cases(&self) -> impl ExactSizeIterator<Item = CaseRef<'_>> + Clone {
        (0..self.cases.len()).map(|number| self.case(CaseNumber(number)))
    }

    /// The cases that have a pair, and so were put before the reviewers.
    pub fn reviewed_cases(&self) -> impl Iterator<Item = CaseRef<'_>> + Clone {
        self.cases().filter(|case| case.task.is_some())
    }

    pub fn runs(&self) -> impl ExactSizeIterator<Item = RunRef<'_>> + Clone {
        (0..self.runs.len()).map(|number| self.run(RunNumber(number)))
    }

    pub fn pairs(&self) -> impl ExactSizeIterator<Item = PairRef<'_>> + Clone {
        (0..self.pairs.len()).map(|number| self.pair(PairNumber(number)))
    }
}

impl<'a> CaseRef<'a> {
    /// The name that the source gives the case.
    pub fn id(self) -> &'a str {
        &self.record.facts.id
    }

    /// Of both arms, whether or not they are in a pair.
    pub fn runs(self) -> impl Iterator<Item = RunRef<'a>> + Clone {
        self.record.runs.iter().map(move |&run| self.index.run(run))
    }
}

impl<'a> RunRef<'a> {
    pub fn case(self) -> CaseRef<'a> {
        self.index.case(self.record.case)
    }

    pub fn arm(self) -> Arm {
        self.record.facts.arm
    }
}

impl<'a> PairRef<'a> {
    pub fn case(self) -> CaseRef<'a> {
        self.index.case(self.record.case)
    }

    pub fn run(self, arm: Arm) -> RunRef<'a> {
        self.index.run(self.record.runs[arm])
    }

    /// The files of one arm's output or, with no arm, of the task.
    pub fn bundles_of(self, output: Option<Arm>) -> impl Iterator<Item = Bundle> + use<> {
        let bundles = match output {
            Some(arm) => [Some(self.record.bundles[arm]), None],
            None => [self.case().task, Some(Bundle::ATTACHMENTS)],
        };
        bundles.into_iter().flatten()
    }
}

impl<'a, Number, Record> Linked<'a, Number, Record> {
    /// Unlike a field that is reached through `Deref`, this lives as long as the index.
    pub fn record(self) -> &'a Record {
        self.record
    }
}

impl<Number, Record> Deref for Linked<'_, Number, Record> {
    type Target = Record;

    fn deref(&self) -> &Record {
        self.record
    }
}

// Derived, these two would ask that the record itself be `Copy`.
impl<Number: Copy, Record> Clone for Linked<'_, Number, Record> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Number: Copy, Record> Copy for Linked<'_, Number, Record> {}
