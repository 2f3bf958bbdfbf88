//! What to do with the result, each step with the command that does it.

use crate::base::words::count;
use crate::organiser::report::Report;
use crate::organiser::report::page::{Entry, Extent, Section};
use crate::organiser::stats::Lean;

impl Report {
    pub(super) fn next_steps(&self, extent: Extent) -> Section {
        let mut section = extent.section("What to do next");
        if self.scoreboard.independent.preference.verdicts.total() == 0 {
            return section;
        }
        section.say(self.advice());
        let step = |words: &str, command: &str| {
            Entry::new(words).with_command(format_args!("blindpair {command} {}", self.argument))
        };
        let mut steps = Vec::new();
        if !self.treatment_faults.is_empty() {
            steps.push(step("Hand the faults to whoever edits the skill:", "feedback"));
        }
        if self.findings.iter().any(|finding| finding.outcome.is_none()) {
            steps.push(step("Turn the flaws into assertions:", "findings"));
        }
        if !self.assertions.is_empty() {
            steps.push(step("Write the new assertions into the eval cases:", "assertions write"));
        }
        if !self.treatment_faults.is_empty() {
            steps.push(step(
                "After running it again, review only what changed:",
                "new RESULTS --since",
            ));
        }
        section.list(steps.len(), steps.into_iter());
        section
    }

    fn advice(&self) -> String {
        let standings = self.scoreboard.last_blind();
        let (preference, treatment) = (&standings.preference, &self.arms.treatment);
        if !standings.by_skill.is_empty() {
            return "Decide on each skill by its own result.".to_owned();
        }
        let has_serious_faults = self.treatment_faults.iter().any(|fault| fault.serious);
        let mend = if has_serious_faults { "Mend the serious faults. " } else { "" };
        match &preference.winner {
            Some(winner) if winner == treatment => {
                return format!("On quality, keep {treatment}. {mend}");
            }
            Some(_) => return format!("Do not adopt {treatment} as it is."),
            None => {}
        }
        if preference.cases.baseline > preference.cases.treatment {
            return "Mend the treatment first: it is behind on the cases that you have.".to_owned();
        }
        let more = match Lean::FEWEST_CASES.saturating_sub(preference.decided_cases) {
            0 => "add cases, which tell more than runs do".to_owned(),
            missing => format!("add at least {}", count(missing, "case")),
        };
        format!("{mend}To name a winner, {more}.")
    }
}
