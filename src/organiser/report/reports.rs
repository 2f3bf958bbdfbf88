//! The report on however many sessions were named.

use anyhow::{Result, bail};

use super::Report;
use super::history::History;
use super::judges::JudgeReport;
use super::page::{Extent, Page};
use crate::base::words::list;
use crate::organiser::results::Results;
use crate::organiser::stats::{Gate, Threshold};

pub enum Reports {
    One(Box<Report>),
    Several(History),
}

impl Reports {
    pub fn new(sessions: &[Results], threshold: Threshold) -> Result<Self> {
        Ok(match sessions {
            [only] => Self::One(Box::new(Report::new(only, threshold)?)),
            several => Self::Several(History::new(several, threshold)?),
        })
    }

    pub fn page(&self, extent: Extent) -> Page {
        match self {
            Self::One(report) => report.page(extent),
            Self::Several(history) => history.page(extent),
        }
    }

    pub fn json(&self) -> serde_json::Result<String> {
        match self {
            Self::One(report) => serde_json::to_string(&report.json()),
            Self::Several(history) => serde_json::to_string(&history.json()),
        }
    }

    /// How a judge stands on all the sessions together.
    pub fn gate(&self, name: &str) -> Result<Gate> {
        let (judges, holder): (&[JudgeReport], _) = match self {
            Self::One(report) => (&report.judges, "this session has"),
            Self::Several(history) => (&history.judges, "these sessions have"),
        };
        match judges.iter().find(|judge| judge.name == name) {
            Some(judge) => Ok(judge.gate),
            None if judges.is_empty() => bail!("there is no judge {name}; {holder} none"),
            None => {
                let names = list(judges.iter().map(|judge| &judge.name));
                bail!("there is no judge {name}; {holder} {names}")
            }
        }
    }
}
