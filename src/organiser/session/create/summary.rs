//! What `new` tells the organiser about the session that it made.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::since::Origin;
use crate::base::words::{count, list};
use crate::organiser::study::{BlindCase, ByArm, Scrubbed, Warning};

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub arms: ByArm<String>,
    pub pairs: usize,
    pub cases: usize,
    /// How many of the pairs keep their verdicts from an earlier session.
    pub carried: usize,
    pub left_out: Vec<LeftOutRun>,
    pub warnings: Vec<Warning>,
    pub withheld_files: usize,
    pub cuts: usize,
    pub suspects: usize,
    /// For one reviewer to read every pair that is not carried.
    pub reading_minutes: usize,
    /// For each reviewer to read their share of those.
    #[serde(skip)]
    pub minutes_each: usize,
}

#[derive(Debug, Serialize)]
pub struct LeftOutRun {
    pub case: String,
    pub run: String,
    pub reason: String,
}

impl Summary {
    pub(super) fn add(&mut self, case: &BlindCase, origins: &[Origin]) {
        self.carried += origins.iter().filter(|origin| origin.is_carried()).count();
        self.pairs += case.pairs.len();
        self.cases += usize::from(!case.pairs.is_empty());
        let suspects =
            |files: &[Scrubbed]| files.iter().map(|file| file.suspects.len()).sum::<usize>();
        if !case.pairs.is_empty() {
            self.suspects += suspects(&case.task);
        }
        for run in &case.runs {
            match &run.left_out {
                Some(reason) => self.left_out.push(LeftOutRun {
                    case: case.facts.id.clone(),
                    run: run.facts.label.clone(),
                    reason: reason.to_string(),
                }),
                None => {
                    self.suspects += suspects(&run.files);
                    self.withheld_files += run.withheld.len();
                    self.cuts += run.files.iter().map(|file| file.cuts.0.len()).sum::<usize>();
                }
            }
        }
    }

    /// "3 runs (no partner in the other arm) and 2 runs (identical to its partner)".
    pub fn left_out_reasons(&self) -> String {
        let reasons = BTreeMap::from_iter(self.left_out.iter().counts_by(|run| &run.reason));
        list(reasons.iter().map(|(reason, &runs)| format!("{} ({reason})", count(runs, "run"))))
    }

    pub(super) fn why_empty(&self) -> String {
        let ByArm { treatment, baseline } = &self.arms;
        if self.left_out.is_empty() {
            return format!("{treatment} and {baseline} have no runs");
        }
        format!("{treatment} and {baseline} have {}", self.left_out_reasons())
    }
}
