//! The findings of a session, and the changes that a person makes to them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::dismissed::dismissed_earlier;
use super::finding::{Finding, Outcome};
use super::group;
use crate::organiser::grading::{Assertion, AssertionId, Saved};
use crate::organiser::results::Results;

/// Every change is committed before it shows here.
pub struct Board {
    findings: Vec<Finding>,
    assertions: Vec<Saved>,
    undo: Vec<Step>,
}

/// Takes the findings at `taken` out, and puts those of `put` in at their indexes.
struct Step {
    taken: Vec<usize>,
    put: Vec<(usize, Finding)>,
    /// What an assertion is to be afterwards. `None` removes it.
    assertion: Option<(AssertionId, Option<Assertion>)>,
}

impl Board {
    pub fn load(results: &Results) -> Result<Self> {
        let mut findings = Self::stored_findings(results)?;
        let mut ungrouped: BTreeSet<_> = (0..results.flaws.len()).collect();
        for index in findings.iter().flat_map(|finding| &finding.flaws) {
            ungrouped.remove(index);
        }
        findings.extend(dismissed_earlier(results, &mut ungrouped)?);
        let groups = group::group(results, &Vec::from_iter(ungrouped));
        findings.extend(groups.into_iter().map(|flaws| Finding { flaws, outcome: None }));
        findings.sort_by_cached_key(|finding| {
            let is_dismissed = finding.outcome == Some(Outcome::Dismissed);
            (is_dismissed, Reverse(finding.importance(results)), finding.flaws[0])
        });
        Ok(Self { findings, assertions: results.key.assertions()?, undo: Vec::new() })
    }

    /// The findings that a person has made or acted on.
    pub fn stored_findings(results: &Results) -> Result<Vec<Finding>> {
        let assertions = results.key.assertions()?;
        let (mut findings, mut taken) = (Vec::new(), BTreeSet::new());
        for (ids, outcome) in results.key.findings()? {
            let mut flaws = Vec::new();
            for id in ids {
                // The newest finding that has a flaw keeps it.
                if let Some(index) = results.flaw_index(id)
                    && taken.insert(index)
                {
                    flaws.push(index);
                }
            }
            // Removing an assertion reopens its finding.
            let outcome = match outcome {
                Some(Outcome::Assertion(id)) if assertions.iter().all(|it| it.id != id) => None,
                standing => standing,
            };
            if !flaws.is_empty() {
                findings.push(Finding { flaws, outcome });
            }
        }
        Ok(findings)
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn assertions(&self) -> &[Saved] {
        &self.assertions
    }

    pub fn assertion_of(&self, index: usize) -> Option<&Saved> {
        let outcome = self.findings.get(index)?.outcome;
        self.assertions.iter().find(|saved| outcome == Some(Outcome::Assertion(saved.id)))
    }

    pub fn similar(&self, results: &Results, index: usize) -> Vec<usize> {
        group::similar(results, &self.findings, index)
    }

    /// Returns the index of the finding that they become.
    pub fn merge(&mut self, results: &Results, indexes: &[usize]) -> Result<usize> {
        let taken = indexes.iter().copied().sorted().dedup().collect_vec();
        ensure!(taken.len() > 1, "pick at least one other finding with Space first");
        let parts = || taken.iter().map(|&index| &self.findings[index]);
        let merged = Finding {
            flaws: parts().flat_map(|part| &part.flaws).copied().sorted().collect(),
            outcome: parts()
                .filter_map(|part| part.outcome)
                .find_or_first(|it| matches!(it, Outcome::Assertion(_))),
        };
        let index = taken[0];
        self.change(results, taken, vec![(index, merged)], None)?;
        Ok(index)
    }

    /// Makes one flaw a finding of its own, right after the one that it leaves.
    pub fn split(&mut self, results: &Results, index: usize, flaw: usize) -> Result<()> {
        let mut rest = self.findings[index].clone();
        ensure!(rest.flaws.len() > 1, "this finding has only one flaw");
        let alone = Finding { flaws: vec![rest.flaws.remove(flaw)], outcome: None };
        self.change(results, vec![index], vec![(index, rest), (index + 1, alone)], None)
    }

    /// Ends or reopens a finding. Any assertion that it had is removed.
    pub fn settle(
        &mut self,
        results: &Results,
        index: usize,
        outcome: Option<Outcome>,
    ) -> Result<()> {
        let dropped = self.assertion_of(index).map(|saved| (saved.id, None));
        let settled = Finding { outcome, ..self.findings[index].clone() };
        self.change(results, vec![index], vec![(index, settled)], dropped)
    }

    /// Ends a finding as an assertion, or changes the one that it has.
    pub fn assert(
        &mut self,
        results: &Results,
        index: usize,
        assertion: Assertion,
    ) -> Result<AssertionId> {
        let (id, step) = results.key.atomically(|| {
            let known = self.assertion_of(index).map(|saved| saved.id);
            let id = results.key.save_assertion(known, &assertion)?;
            let settled =
                Finding { outcome: Some(Outcome::Assertion(id)), ..self.findings[index].clone() };
            let assertion = Some((id, Some(assertion)));
            let step = Step { taken: vec![index], put: vec![(index, settled)], assertion };
            self.commit(results, &step)?;
            Ok((id, step))
        })?;
        let inverse = self.apply(step);
        self.undo.push(inverse);
        Ok(id)
    }

    /// Returns the index of what came back.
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
            for &index in &step.taken {
                key.forget_finding(&ids(&self.findings[index]))?;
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

    /// Returns the step that takes this one back.
    fn apply(&mut self, step: Step) -> Step {
        let mut removed = step
            .taken
            .iter()
            .rev()
            .map(|&index| (index, self.findings.remove(index)))
            .collect_vec();
        removed.reverse();
        let taken = step.put.iter().map(|(index, _)| *index).collect();
        for (index, finding) in step.put {
            self.findings.insert(index, finding);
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
