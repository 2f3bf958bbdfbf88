//! Which part of a study is reviewed. The rest stays in the key, so its grades and costs count.

use anyhow::{Result, ensure};

use crate::base::words::{list, list_first};
use crate::organiser::study::{Arm, BlindCase, CaseFacts, LeftOut};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scope {
    /// The names or ids of the cases to review. With none, every case is reviewed.
    pub cases: Vec<String>,
    /// How many of those cases to draw at random.
    pub sample: Option<usize>,
    /// How many pairs of each case to keep, counting from its first.
    pub max_runs: Option<usize>,
}

impl Scope {
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }
}

/// Applies a scope to cases as they stream past.
pub struct Selector<'a> {
    scope: &'a Scope,
    cases_kept: usize,
    /// The names in the scope that no case has had so far.
    unmatched: Vec<&'a str>,
    passed_over: Vec<String>,
}

impl<'a> Selector<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        let unmatched = scope.cases.iter().map(String::as_str).collect();
        Self { scope, cases_kept: 0, unmatched, passed_over: Vec::new() }
    }

    pub fn select(&mut self, case: &mut BlindCase) {
        let Scope { cases: names, sample, max_runs } = self.scope;
        self.unmatched.retain(|name| !is_named(&case.facts, name));
        let is_chosen = names.is_empty() || names.iter().any(|name| is_named(&case.facts, name));
        if !is_chosen {
            self.passed_over.push(case.facts.id.clone());
            keep_first_pairs(case, 0, LeftOut::NotChosen);
        } else if *sample == Some(self.cases_kept) {
            keep_first_pairs(case, 0, LeftOut::NotSampled);
        } else if let Some(most) = *max_runs {
            keep_first_pairs(case, most, LeftOut::OverMaxRuns);
        }
        self.cases_kept += usize::from(!case.pairs.is_empty());
    }

    /// A mistyped name would otherwise leave its case out in silence.
    pub fn ensure_every_name_matched(&self) -> Result<()> {
        let others = match &self.passed_over[..] {
            [] => String::new(),
            ids => format!("; the cases not chosen are {}", list_first(20, ids)),
        };
        ensure!(
            self.unmatched.is_empty(),
            "--case names no case of this study: {}{others}",
            list(&self.unmatched)
        );
        Ok(())
    }
}

fn is_named(case: &CaseFacts, name: &str) -> bool {
    case.id == name || case.source_id.as_deref() == Some(name)
}

fn keep_first_pairs(case: &mut BlindCase, kept: usize, reason: LeftOut) {
    for pair in case.pairs.drain(kept.min(case.pairs.len())..) {
        for arm in Arm::BOTH {
            case.runs[pair[arm]].left_out = Some(reason);
        }
    }
}
