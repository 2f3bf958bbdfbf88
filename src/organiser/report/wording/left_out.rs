//! What entered no figure, and what `new` warned of.

use itertools::Itertools;

use crate::base::words::{clip, count, list_first};
use crate::organiser::report::Report;
use crate::organiser::report::page::{Entry, Extent, Row, Section};
use crate::organiser::results::SetAside;

/// The warnings that the report gives in its own words, or that mattered only before the review.
const NOT_REPEATED: [&str; 4] =
    ["too_few_cases", "too_few_for_gate", "one_side_new", "long_review"];

impl Report {
    pub(super) fn left_out(&self, extent: Extent) -> Section {
        let mut section = extent.section("Left out, and warnings");
        let left_out = &self.left_out;
        let runs = left_out
            .runs
            .iter()
            .map(|(reason, runs)| Row::new(reason, [runs.treatment, runs.baseline]));
        section.table(&["Runs in no pair", "Treatment", "Baseline"], 10, runs);
        if !left_out.withheld_files.is_empty() {
            let files = left_out.withheld_files.iter();
            section.say(format_args!(
                "Withheld: {}.",
                list_first(extent.rows(8), files.map(|(name, times)| format!("{name} ({times})")))
            ));
        }
        if left_out.cuts > 0 {
            section.say(format_args!(
                "Scrubbing made {}. Flaws that touch one, and so may be its doing: {}.",
                count(left_out.cuts, "cut"),
                left_out.flaws_at_cuts
            ));
        }
        let mut aside = left_out.set_aside.iter().chain(&left_out.unconfirmed).collect_vec();
        if extent == Extent::All {
            aside.extend(&left_out.superseded);
        }
        section.list(10, aside.into_iter().map(set_aside));
        let mut warnings = Vec::new();
        for warning in &self.warnings {
            if extent == Extent::All || !NOT_REPEATED.contains(&warning.code.as_str()) {
                let details = warning.details.iter().take(extent.rows(3));
                warnings.push(Entry::new(&warning.message).with_lines(details));
            }
        }
        section.list(20, warnings.into_iter());
        section
    }
}

fn set_aside(work: &SetAside) -> Entry {
    let winner = work.winner.iter().map(|winner| format!("Verdict: {winner}"));
    let flaws = work
        .flaws
        .iter()
        .map(|flaw| format!("{}, “{}”: {}", flaw.arm, clip(&flaw.quote, 40), flaw.note));
    let lines = winner.chain(work.comment.lines().map(str::to_owned)).chain(flaws);
    let heading = format!(
        "Kept, but in no figure ({}): {}'s work on {}, pair {}",
        work.standing, work.reviewer, work.case, work.pair
    );
    Entry::new(heading).with_lines(lines)
}
