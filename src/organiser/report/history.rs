//! Several sessions as the history of one skill.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::Report;
use super::judges::JudgeReport;
use super::pool::Pool;
use crate::organiser::results::Results;
use crate::organiser::stats::Threshold;

pub struct History {
    /// In the order in which they were named, which is taken to be the oldest first.
    pub(super) sessions: Vec<Report>,
    /// Each judge as measured on all the sessions together.
    pub judges: Vec<JudgeReport>,
    pub(super) threshold: Threshold,
}

/// One case through the sessions.
pub(super) struct CaseHistory<'a> {
    /// Its id in the last session that has it.
    pub case: &'a str,
    /// The treatment's score in each session.
    pub scores: Vec<Option<f64>>,
}

impl History {
    pub fn new(sessions: &[Results], threshold: Threshold) -> Result<Self> {
        let reports = sessions.iter().map(|results| Report::new(results, threshold));
        Ok(Self {
            sessions: reports.try_collect()?,
            judges: JudgeReport::all(&Pool::of_several(sessions)?, threshold)?,
            threshold,
        })
    }

    pub fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Json<'a, Session> {
            sessions: Vec<Session>,
            judges: &'a [JudgeReport],
        }
        Json { sessions: self.sessions.iter().map(Report::json).collect(), judges: &self.judges }
    }

    /// The last session's cases come first, with its worst at the top.
    pub(super) fn cases(&self) -> Vec<CaseHistory<'_>> {
        let mut rows = HashMap::new();
        let mut histories = Vec::new();
        for (position, report) in self.sessions.iter().enumerate().rev() {
            let cases = &report.scoreboard.last_blind().by_case;
            let uses = cases.iter().counts_by(|case| &case.identity);
            for case in cases {
                // Cases that share a prompt, and differ in their files, go by their ids too.
                let id = (uses[&case.identity] > 1).then_some(&case.case);
                let row = *rows.entry((&case.identity, id)).or_insert(histories.len());
                if row == histories.len() {
                    let scores = vec![None; self.sessions.len()];
                    histories.push(CaseHistory { case: &case.case, scores });
                }
                histories[row].scores[position] = case.score;
            }
        }
        histories
    }
}
