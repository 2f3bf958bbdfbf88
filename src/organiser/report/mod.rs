//! One report value, and its views: text, Markdown, HTML and JSON.

mod agree;
mod checklist;
pub mod export;
pub mod figures;
mod judges;
mod ledgers;
mod page;
mod preference;
mod view;
mod wording;

use std::collections::BTreeMap;

pub use agree::{Columns, Labels};
use anyhow::Result;
use checklist::Checklist;

use itertools::Itertools;
use judges::JudgeReport;
use ledgers::{Costs, Graders};
pub use page::Extent;
use preference::{CaseResult, Faults, Preference, Skips};
use serde::Serialize;
pub use view::html;

use crate::organiser::assertions::{Board, Digest, Tested, test_all};
use crate::organiser::results::{Results, SetAside};
use crate::organiser::stats::{
    Agreement, Blind, LengthEffect, Position, Rate, Sample, Threshold, Vote,
};
use crate::organiser::study::{Arm, ByArm};

#[derive(Debug, Serialize)]
pub struct Report {
    session: String,
    notice: Option<String>,
    #[serde(flatten)]
    arms: ByArm<String>,
    pairs: usize,
    cases: usize,
    preference: Preference,
    /// The treatment's worst first.
    by_case: Vec<CaseResult>,
    faults: ByArm<Faults>,
    skips: Skips,
    agreement: Agreement,
    position: Position,
    length: Length,
    blind: BlindCheck,
    threshold: Threshold,
    pub judges: Vec<JudgeReport>,
    graders: Graders,
    checklist: Option<Checklist>,
    cost: Costs,
    findings: Vec<Digest>,
    assertions: Vec<Tested>,
    left_out: LeftOut,
    warnings: Vec<DetailedWarning>,
}

#[derive(Debug, Serialize)]
struct Length {
    #[serde(flatten)]
    effect: LengthEffect,
    /// The arm that is the longer so nearly always that length and arm cannot be told apart.
    goes_with: Option<Arm>,
}

#[derive(Debug, Serialize)]
struct BlindCheck {
    #[serde(flatten)]
    overall: Blind,
    /// The index among verdicts for the treatment, ties, and verdicts for the baseline.
    by_verdict: [Option<Rate>; 3],
}

#[derive(Debug, Serialize)]
struct LeftOut {
    /// By reason.
    runs: BTreeMap<String, ByArm<usize>>,
    /// By name.
    withheld_files: BTreeMap<String, usize>,
    cuts: usize,
    flaws_at_cuts: usize,
    reviews_not_made: usize,
    set_aside: Vec<SetAside>,
}

#[derive(Debug, Serialize)]
struct DetailedWarning {
    code: String,
    message: String,
    details: Vec<String>,
}

/// The columns of a table of verdicts.
const VOTES: [Vote<Arm>; 3] = [Vote::For(Arm::Treatment), Vote::Tie, Vote::For(Arm::Baseline)];

impl Report {
    pub fn new(results: &Results, threshold: Threshold) -> Result<Self> {
        let sample = results.sample();
        let items = sample.0.iter().map(|pair| pair.item()).collect_vec();
        let names =
            (0..results.reviewers.len()).map(|reviewer| results.name(reviewer)).collect_vec();
        let board = Board::load(results)?;
        let checklist = Checklist::new(results, threshold);
        let warnings = results.key.warnings()?.into_iter().map(|warning| DetailedWarning {
            code: warning.code,
            message: warning.message,
            details: warning.details,
        });
        Ok(Self {
            session: results.location.name(),
            notice: results.index.study.notice.clone(),
            arms: results.arms().clone(),
            pairs: results.index.pairs().len(),
            cases: results.index.reviewed_cases().count(),
            preference: Preference::new(results, &sample),
            by_case: CaseResult::all(results, &sample),
            faults: ByArm::from_fn(|arm| Faults::new(results, arm)),
            skips: Skips::new(results),
            agreement: Agreement::of(&items, &names),
            position: sample.position(),
            length: Length::new(&sample),
            blind: BlindCheck {
                overall: sample.blind(|_| true),
                by_verdict: VOTES.map(|vote| sample.blind(|review| review.vote == vote).index),
            },
            threshold,
            judges: JudgeReport::all(results, &sample, &items, checklist.as_ref(), threshold)?,
            graders: Graders::new(results),
            checklist,
            cost: Costs::new(results),
            findings: board.findings().iter().map(|finding| finding.digest(results)).collect(),
            assertions: test_all(results, board.assertions())?,
            left_out: LeftOut::new(results),
            warnings: warnings.collect(),
        })
    }

    /// With its conclusion, for a script that only passes it on.
    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Concluded<'a> {
            conclusion: String,
            #[serde(flatten)]
            report: &'a Report,
        }
        Concluded { conclusion: self.conclusion(), report: self }
    }
}

impl Length {
    fn new(sample: &Sample) -> Self {
        let longer = |arm| sample.0.iter().filter(|pair| pair.longer == Some(arm)).count();
        Self {
            effect: sample.length(),
            goes_with: Arm::BOTH.into_iter().find(|&arm| longer(arm) * 10 > sample.0.len() * 9),
        }
    }
}

impl LeftOut {
    fn new(results: &Results) -> Self {
        let mut runs = BTreeMap::<_, ByArm<usize>>::new();
        let mut withheld_files = BTreeMap::new();
        for run in results.index.runs() {
            if let Some(reason) = &run.left_out {
                runs.entry(reason.to_string()).or_default()[run.facts.arm] += 1;
                continue;
            }
            for file in &run.withheld {
                *withheld_files.entry(file.path.clone()).or_default() += 1;
            }
        }
        Self {
            runs,
            withheld_files,
            cuts: results.cut_count(),
            flaws_at_cuts: results.flaws.iter().filter(|flaw| flaw.touches_cut).count(),
            reviews_not_made: results.unreviewed,
            set_aside: results.set_aside.clone(),
        }
    }
}
