//! What the reviewers found: the treatment's faults, their comments, and what became of findings.

use itertools::Itertools;

use crate::base::words::{count, list_first};
use crate::organiser::assertions::{Digest, Outcome};
use crate::organiser::grading::FITTED;
use crate::organiser::report::Report;
use crate::organiser::report::page::{Entry, Extent, Line, Quote, Row, Section};
use crate::organiser::report::remarks::{Comment, TreatmentFault};
use crate::organiser::stats::Vote;
use crate::organiser::study::Arm;

impl Report {
    pub(super) fn treatment_faults(&self, extent: Extent) -> Section {
        let mut section = extent.section("What the treatment got wrong");
        let counts = &self.faults.treatment;
        if counts.flaws == 0 && self.faults.baseline.flaws > 0 {
            section.say("No flaw was cited against it.");
        }
        // No serious fault is kept from the first screen to make room for the rest of the report.
        let serious = self.treatment_faults.iter().filter(|fault| fault.serious).count();
        let entries = self.treatment_faults.iter().map(|fault| fault.entry(extent));
        section.list(serious.clamp(4, 12), entries);
        if counts.unacceptable > 0 {
            let marked = counts.unacceptable;
            section.warn(format_args!("Marked as unacceptable: {marked} of its outputs."));
        }
        section
    }

    pub(super) fn comments(&self, extent: Extent) -> Section {
        let mut section = extent.section("Comments");
        let same_words = |comment: &'_ Comment| {
            (comment.reviewer.clone(), comment.vote, comment.comment.clone())
        };
        let cases = self.comments.iter().map(|it| (same_words(it), &it.case)).into_group_map();
        let entries = self.comments.iter().unique_by(|it| same_words(it)).map(|comment| {
            let cases = cases[&same_words(comment)].iter().unique();
            Entry::new(format_args!(
                "{} ({}, {} in {})",
                extent.clip(&comment.comment, 400),
                comment.reviewer,
                chose(comment.vote),
                list_first(extent.rows(3), cases)
            ))
        });
        section.list(5, entries.collect_vec().into_iter());
        section
    }

    /// The treatment's faults have led the report, so a short one adds only the baseline's.
    pub(super) fn findings(&self, extent: Extent) -> Section {
        let name = |finding: &Digest| {
            let mark = if finding.serious { "Serious: " } else { "" };
            let cut = if finding.touches_cut { " (at a cut)" } else { "" };
            let outcome = finding.outcome.map(|it| format!(" [{it}]")).unwrap_or_default();
            format!("{mark}{}{cut}{outcome}", extent.clip(&finding.note, 160))
        };
        if extent == Extent::All {
            let mut section = extent.section("Findings, the most important first");
            let rows = self.findings.iter();
            let rows = rows.map(|it| Row::new(name(it), [it.runs.treatment, it.runs.baseline]));
            section.table(&["Runs that it was cited against", "Treatment", "Baseline"], 0, rows);
            return section;
        }
        let mut section = extent.section("What only the baseline got wrong");
        let is_baselines = |finding: &&Digest| {
            finding.runs.treatment == 0 && finding.outcome != Some(Outcome::Dismissed)
        };
        let entries = self.findings.iter().filter(is_baselines).map(|finding| {
            Entry::new(format_args!("{} ({})", name(finding), count(finding.runs.baseline, "run")))
        });
        section.list(3, entries.collect_vec().into_iter());
        section
    }

    pub(super) fn added(&self, extent: Extent) -> Section {
        let mut section = extent.section("New assertions");
        let entries = self.assertions.iter().map(|tested| {
            let name = format!("{}: {}", tested.saved.id, tested.saved.assertion.wording);
            Entry::new(name).with_lines(tested.details())
        });
        section.list(20, entries);
        if !self.assertions.is_empty() {
            section.say(FITTED);
        }
        section
    }
}

/// "for the baseline", as in "ana, for the baseline".
pub fn chose(vote: Vote<Arm>) -> String {
    match vote {
        Vote::For(arm) => format!("for the {arm}"),
        Vote::Tie => "for a tie".to_owned(),
    }
}

impl TreatmentFault {
    fn entry(&self, extent: Extent) -> Entry {
        let mark = if self.serious { "Serious: " } else { "" };
        let note = Entry::new(format_args!("{mark}{}", extent.clip(&self.note, 300)));
        let source = match self.quoted_from {
            Some(Arm::Treatment) => self.path.clone(),
            Some(Arm::Baseline) => format!("the baseline's {}", self.path),
            None => "the task".to_owned(),
        };
        let quote = Quote {
            text: Line::new(extent.clip(&self.quote, 200)),
            source: Line::new(source),
            flaw: self.flaw,
        };
        Entry { strong: self.serious, ..note }.with_quote(quote).with_lines([self.spread(extent)])
    }

    /// Where it was cited, and what else bears on it.
    fn spread(&self, extent: Extent) -> String {
        let cases = list_first(extent.rows(3), &self.cases);
        let mut words = format!("{}: {cases}.", count(self.runs.treatment, "run"));
        if self.runs.baseline > 0 {
            words += &format!(" The baseline has it in {}.", count(self.runs.baseline, "run"));
        }
        match self.missed_by_graders {
            0 => {}
            all if all == self.runs.treatment => words += " The graders missed it.",
            some => words += &format!(" The graders missed it in {some}."),
        }
        if self.touches_cut {
            words += " The quote touches a cut, so blinding may have caused it.";
        }
        words
    }
}
