//! The findings of a session, and the changes that a person makes to them.

use std::cmp::Reverse;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{Finding, Outcome, group};
use crate::organiser::grading::{Assertion, AssertionId, Saved};
use crate::organiser::results::Results;

/// Every change is committed before it shows here.
pub struct Board {
    findings: Vec<Finding>,
    assertions: Vec<Saved>,
    undo: Vec<Step>,
}

/// Takes the findings at `taken` out, and puts those of `put` in at their places.
struct Step {
    taken: Vec<usize>,
    put: Vec<(usize, Finding)>,
    /// What an assertion is to be afterwards. `None` removes it.
    assertion: Option<(AssertionId, Option<Assertion>)>,
}

impl Board {
    pub fn load(results: &Results) -> Result<Self> {
        let assertions = results.key.assertions()?;
        let mut is_loose = vec![true; results.flaws.len()];
        let mut findings = Vec::new();
        for (ids, outcome) in results.key.findings()? {
            let places = ids.iter().filter_map(|&id| results.flaw_index(id));
            let flaws = places.filter(|&place| std::mem::take(&mut is_loose[place])).collect_vec();
            let stands = |outcome: &Outcome| match outcome {
                Outcome::Assertion(id) => assertions.iter().any(|saved| saved.id == *id),
                _ => true,
            };
            let outcome = outcome.filter(stands);
            findings.extend((!flaws.is_empty()).then_some(Finding { flaws, outcome }));
        }
        let loose = is_loose.iter().positions(|&is_loose| is_loose).collect_vec();
        let grouped = group::group(results, &loose).into_iter();
        findings.extend(grouped.map(|flaws| Finding { flaws, outcome: None }));
        findings.sort_by_cached_key(|it| {
            (it.outcome == Some(Outcome::Dismissed), Reverse(it.importance(results)), it.flaws[0])
        });
        Ok(Self { findings, assertions, undo: Vec::new() })
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn assertions(&self) -> &[Saved] {
        &self.assertions
    }

    pub fn assertion_of(&self, place: usize) -> Option<&Saved> {
        let outcome = self.findings.get(place)?.outcome;
        self.assertions.iter().find(|saved| outcome == Some(Outcome::Assertion(saved.id)))
    }

    pub fn similar(&self, results: &Results, place: usize) -> Vec<usize> {
        group::similar(results, &self.findings, place)
    }

    /// Gives the place of the finding that they become.
    pub fn merge(&mut self, results: &Results, places: &[usize]) -> Result<usize> {
        let taken = places.iter().copied().sorted().dedup().collect_vec();
        ensure!(taken.len() > 1, "pick at least one other finding with Space first");
        let parts = || taken.iter().map(|&place| &self.findings[place]);
        let merged = Finding {
            flaws: parts().flat_map(|part| &part.flaws).copied().sorted().collect(),
            outcome: parts()
                .filter_map(|part| part.outcome)
                .find_or_first(|it| matches!(it, Outcome::Assertion(_))),
        };
        let place = taken[0];
        self.change(results, taken, vec![(place, merged)], None)?;
        Ok(place)
    }

    /// Makes one flaw a finding of its own, right after the one that it leaves.
    pub fn split(&mut self, results: &Results, place: usize, flaw: usize) -> Result<()> {
        let mut rest = self.findings[place].clone();
        ensure!(rest.flaws.len() > 1, "this finding has only one flaw");
        let alone = Finding { flaws: vec![rest.flaws.remove(flaw)], outcome: None };
        self.change(results, vec![place], vec![(place, rest), (place + 1, alone)], None)
    }

    /// An assertion that the finding had goes with it.
    pub fn settle(
        &mut self,
        results: &Results,
        place: usize,
        outcome: Option<Outcome>,
    ) -> Result<()> {
        let dropped = self.assertion_of(place).map(|saved| (saved.id, None));
        let settled = Finding { outcome, ..self.findings[place].clone() };
        self.change(results, vec![place], vec![(place, settled)], dropped)
    }

    /// Ends a finding as an assertion, or changes the one that it has.
    pub fn assert(
        &mut self,
        results: &Results,
        place: usize,
        assertion: Assertion,
    ) -> Result<AssertionId> {
        results.key.atomically(|| {
            let known = self.assertion_of(place).map(|saved| saved.id);
            let id = results.key.save_assertion(known, &assertion)?;
            let settled =
                Finding { outcome: Some(Outcome::Assertion(id)), ..self.findings[place].clone() };
            self.change(results, vec![place], vec![(place, settled)], Some((id, Some(assertion))))?;
            Ok(id)
        })
    }

    /// Gives the place of what came back.
    pub fn undo(&mut self, results: &Results) -> Result<Option<usize>> {
        let Some(step) = self.undo.pop() else {
            return Ok(None);
        };
        if let Err(error) = self.commit(results, &step) {
            self.undo.push(step);
            return Err(error);
        }
        Ok(self.apply(step).taken.first().copied())
    }

    fn change(
        &mut self,
        results: &Results,
        taken: Vec<usize>,
        put: Vec<(usize, Finding)>,
        assertion: Option<(AssertionId, Option<Assertion>)>,
    ) -> Result<()> {
        let step = Step { taken, put, assertion };
        self.commit(results, &step)?;
        let inverse = self.apply(step);
        self.undo.push(inverse);
        Ok(())
    }

    fn commit(&self, results: &Results, step: &Step) -> Result<()> {
        let ids = |finding: &Finding| finding.cited(results).map(|flaw| flaw.id).collect_vec();
        let key = &results.key;
        key.atomically(|| {
            for &place in &step.taken {
                key.forget_finding(&ids(&self.findings[place]))?;
            }
            for (_, finding) in &step.put {
                key.save_finding(&ids(finding), finding.outcome)?;
            }
            match &step.assertion {
                Some((id, Some(assertion))) => key.save_assertion(Some(*id), assertion).map(drop),
                Some((id, None)) => key.remove_assertion(*id).map(drop),
                None => Ok(()),
            }
        })
    }

    /// Gives the step that takes this one back.
    fn apply(&mut self, step: Step) -> Step {
        let mut removed = step
            .taken
            .iter()
            .rev()
            .map(|&place| (place, self.findings.remove(place)))
            .collect_vec();
        removed.reverse();
        let taken = step.put.iter().map(|(place, _)| *place).collect();
        for (place, finding) in step.put {
            self.findings.insert(place, finding);
        }
        let assertion = step.assertion.map(|(id, new)| {
            let old = self.assertions.extract_if(.., |saved| saved.id == id).last();
            self.assertions.extend(new.map(|assertion| Saved { id, assertion }));
            self.assertions.sort_by_key(|saved| saved.id);
            (id, old.map(|saved| saved.assertion))
        });
        Step { taken, put: removed, assertion }
    }
}
