//! One report value, and its views: text, Markdown, HTML and JSON.

mod agree;
mod checklist;
mod checks;
pub mod export;
mod feedback;
pub mod figures;
mod history;
mod judges;
mod leaks;
mod ledgers;
pub mod page;
mod pool;
mod preference;
mod remarks;
mod reports;
mod since;
mod standings;
mod view;
mod wording;

use std::collections::BTreeMap;

pub use agree::{Columns, Labels};
use anyhow::Result;
use checklist::Checklist;
use checks::{BlindCheck, Length};
pub use feedback::Feedback;

use itertools::Itertools;
use judges::JudgeReport;
use ledgers::{Costs, Graders};
pub use page::Extent;
use pool::Pool;
use remarks::{Comment, FaultCounts, Skips, TreatmentFault};
pub use reports::Reports;
use serde::Serialize;
use since::Since;
use standings::Scoreboard;
pub use view::html;

use crate::organiser::assertions::{Board, Digest, Tested, test_all};
use crate::organiser::results::{Results, SetAside};
use crate::organiser::stats::{Agreement, Position, Threshold};
use crate::organiser::study::ByArm;

#[derive(Debug, Serialize)]
pub struct Report {
    session: String,
    /// How a suggested command names the session.
    #[serde(skip)]
    argument: String,
    notice: Option<String>,
    #[serde(flatten)]
    arms: ByArm<String>,
    pairs: usize,
    cases: usize,
    #[serde(flatten)]
    scoreboard: Scoreboard,
    since: Option<Since>,
    faults: ByArm<FaultCounts>,
    treatment_faults: Vec<TreatmentFault>,
    comments: Vec<Comment>,
    skips: Skips,
    agreement: Agreement,
    position: Position,
    length: Length,
    blind: BlindCheck,
    threshold: Threshold,
    judges: Vec<JudgeReport>,
    graders: Graders,
    checklist: Option<Checklist>,
    cost: Costs,
    findings: Vec<Digest>,
    assertions: Vec<Tested>,
    left_out: LeftOut,
    warnings: Vec<DetailedWarning>,
}

#[derive(Debug, Serialize)]
struct LeftOut {
    /// How many runs are in no pair, by the reason.
    runs: BTreeMap<String, ByArm<usize>>,
    /// How many runs had a file of each name withheld.
    withheld_files: BTreeMap<String, usize>,
    cuts: usize,
    flaws_at_cuts: usize,
    reviews_not_made: usize,
    set_aside: Vec<SetAside>,
    unconfirmed: Vec<SetAside>,
    superseded: Vec<SetAside>,
}

#[derive(Debug, Serialize)]
struct DetailedWarning {
    code: String,
    message: String,
    details: Vec<String>,
}

impl Report {
    pub fn new(results: &Results, threshold: Threshold) -> Result<Self> {
        let sample = results.sample();
        let items = sample.0.iter().map(|pair| pair.item()).collect_vec();
        let names =
            (0..results.reviewers.len()).map(|reviewer| results.name(reviewer)).collect_vec();
        let board = Board::load(results)?;

        let warnings = results.key.warnings()?.into_iter().map(|warning| DetailedWarning {
            code: warning.code,
            message: warning.message,
            details: warning.details,
        });
        Ok(Self {
            session: results.location.name(),
            argument: results.location.argument(),
            notice: results.index.study.notice.clone(),
            arms: results.arms().clone(),
            pairs: results.index.pairs().len(),
            cases: results.index.reviewed_cases().count(),
            scoreboard: Scoreboard::new(results, &sample)?,
            since: Since::new(results, &sample)?,
            faults: ByArm::from_fn(|arm| FaultCounts::new(results, arm)),
            treatment_faults: TreatmentFault::all(results, board.findings()),
            comments: Comment::all(results),
            skips: Skips::new(results),
            agreement: Agreement::of(&items, &names),
            position: sample.position(),
            length: Length::new(&sample),
            blind: BlindCheck::new(&sample),
            threshold,
            judges: JudgeReport::all(&Pool::of_one(results, sample), threshold)?,
            graders: Graders::new(results),
            checklist: Checklist::new(results, threshold),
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
            unconfirmed: results.unconfirmed.clone(),
            superseded: results.superseded.clone(),
        }
    }
}
