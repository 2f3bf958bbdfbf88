//! What a round says of the one before it.

use itertools::Itertools;

use crate::base::words::count;
use crate::organiser::report::Report;
use crate::organiser::report::page::{Entry, Extent, Section};
use crate::organiser::report::since::Since;
use crate::organiser::stats::BlindState;
use crate::organiser::study::{Arm, FindingState, FollowedFinding};

impl Report {
    /// A short report follows only the treatment's faults, which are what the change was to mend.
    pub(super) fn earlier_findings(&self, extent: Extent) -> Section {
        let Some(Since { session, findings, .. }) = &self.since else {
            return extent.opening();
        };
        let mut section =
            extent.section(format_args!("What became of the faults found in {session}"));
        let is_shown = |it: &&FollowedFinding| extent == Extent::All || it.arm == Arm::Treatment;
        let shown = findings.iter().filter(is_shown).collect_vec();
        let entries = shown.iter().map(|finding| {
            let state = match finding.state {
                FindingState::Gone => "Gone",
                FindingState::StillThere => "Still there",
                FindingState::Unknown => "Unknown",
            };
            let mark = if finding.serious { " (serious)" } else { "" };
            let whose = if finding.arm == Arm::Baseline { ", in the baseline" } else { "" };
            Entry::new(format_args!("{state}{whose}: {}{mark}", extent.clip(&finding.note, 160)))
        });
        section.list(8, entries);
        if shown.iter().any(|finding| finding.state == FindingState::Unknown) {
            section.say(
                "A fault is unknown where its output has changed or its case was not run again, \
                 no assertion could decide it, and nobody gave its note again.",
            );
        }
        section
    }
}

impl Since {
    pub(super) fn say_what_was_carried(&self, section: &mut Section, pairs: usize) {
        if self.carried > 0 {
            section.say(format_args!(
                "Unchanged since {}, and not read again: {} of {}.",
                self.session,
                self.carried,
                count(pairs, "pair")
            ));
        }
    }

    pub(super) fn say_whether_outputs_were_known(&self, section: &mut Section) {
        let Some(familiar) = &self.familiar else {
            return;
        };
        let mut words = format!(
            "Known outputs: in {} a returning reviewer may have known one side from {}.",
            count(familiar.pairs, "pair"),
            self.session
        );
        if familiar.blind.guesses.total() == 0 {
            return section.warn(words + " They made no guess there, so that is not measured.");
        }
        words += &format!(" There, {}", familiar.blind.guesses.words());
        if familiar.blind_elsewhere.guesses.total() > 0 {
            words +=
                &format!("; elsewhere in this round, {}", familiar.blind_elsewhere.guesses.words());
        }
        match familiar.blind.overall.state {
            BlindState::Identifiable => section.warn(words + ". They could tell the arms apart."),
            _ => section.say(words + "."),
        }
    }
}
