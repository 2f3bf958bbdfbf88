//! A run whose files are sorted into shown and withheld, and are not yet scrubbed.

use super::find::Terms;
use super::pairing;
use super::withhold::Delivery;
use crate::organiser::sources::{Output, Run, Trace};
use crate::organiser::study::{Arm, BlindRun, ByArm, LeftOut, RunFacts, Scrubbed, Withheld};

pub struct SortedRun {
    pub facts: RunFacts,
    pub delivery: Delivery,
    pub trace: Trace,
    pub error: Option<String>,
    /// Whether it, or its partner, left nothing to read but an account of itself.
    pub shows_account: bool,
}

impl SortedRun {
    pub fn new(prompt: &str, run: Run, terms: &Terms) -> Self {
        let (delivery, error) = match run.output {
            Output::Files(files) => (Delivery::new(prompt, files, &terms.known.skills), None),
            Output::Failed(error) => (Delivery::default(), Some(error)),
        };
        Self { facts: run.facts, delivery, trace: run.trace, error, shows_account: false }
    }

    /// The run as it stands until [`pairing::admit`] gives it a partner.
    pub fn with_files(&self, mut files: Vec<Scrubbed>) -> BlindRun {
        files.sort_by(|one, other| one.shown.path.cmp(&other.shown.path));
        let withheld = self.delivery.withheld.iter();
        let withheld =
            withheld.map(|(file, aside)| Withheld { path: file.path.clone(), reason: *aside });
        let left_out = match self.error {
            Some(_) => LeftOut::Failed,
            None if self.delivery.is_reviewable() => LeftOut::NoPartner,
            None => LeftOut::NothingToRead,
        };
        BlindRun {
            facts: self.facts.clone(),
            files,
            withheld: withheld.collect(),
            left_out: Some(left_out),
        }
    }
}

/// Pairs the runs that have something to review. An account that one side needs is shown on both.
pub fn pair(runs: &mut [SortedRun]) -> Vec<ByArm<usize>> {
    let reviewable = runs.iter().enumerate().filter(|(_, run)| run.delivery.is_reviewable());
    let pairs = pairing::pair(reviewable.map(|(index, run)| (index, &run.facts)));
    for pair in &pairs {
        let both = Arm::BOTH.map(|arm| pair[arm]);
        let needed = both.map(|index| runs[index].delivery.stand_ins()).concat();
        for index in both {
            runs[index].delivery.show(&needed);
            runs[index].shows_account = !needed.is_empty();
        }
    }
    pairs
}
