//! The result for each skill, and for each case.

use itertools::Itertools;

use super::carry_over::{win_rate, winner};
use super::seen::preferred;
use crate::organiser::report::Report;
use crate::organiser::report::figures::{maybe, percent};
use crate::organiser::report::page::{Bar, Entry, Extent, Row, Section};
use crate::organiser::report::preference::Tally;
use crate::organiser::report::standings::CaseResult;

const NO_SKILL: &str = "No skill named";

/// The figures under the heading "Won-tied-lost".
pub fn won_tied_lost(tally: Tally) -> String {
    format!("{}-{}-{}", tally.treatment, tally.tie, tally.baseline)
}

impl Report {
    pub(super) fn skills(&self, extent: Extent) -> Section {
        let mut section = extent.section("What was preferred for each skill");
        let entries = self.scoreboard.last_blind().by_skill.iter().map(|result| {
            let (skill, preference) = (result.skill.as_deref(), &result.preference);
            let mut words = match preference.cases.total() {
                0 => "no verdicts".to_owned(),
                _ => preferred(preference.cases),
            };
            if let Some(figures) = win_rate(preference, extent) {
                words += &format!(". Win rate {figures}; {}", winner(preference));
            }
            Entry::new(format_args!("{}: {words}.", skill.unwrap_or(NO_SKILL)))
        });
        section.list(30, entries);
        section
    }

    pub(super) fn cases(&self, extent: Extent) -> Section {
        let standings = self.scoreboard.last_blind();
        let cases = &standings.by_case;
        let mut section = extent.section(match self.scoreboard.settled_blind() {
            Some(_) => "Cases with their splits settled, the treatment's worst first",
            None => "Cases, the treatment's worst first",
        });
        let mut head = vec!["Case", "Won-tied-lost", "Score"];
        let has_grades = self.graders.pass_rate.is_some();
        if has_grades {
            head.push("Passes, T / B");
        }
        let row = |case: &CaseResult| {
            let mut figures = vec![won_tied_lost(case.verdicts), maybe(case.score, percent)];
            if has_grades {
                let passes = case.pass_rate.map(|rate| maybe(rate, percent));
                figures.push(format!("{} / {}", passes.treatment, passes.baseline));
            }
            Row::new(&case.case, figures).with_bar(case.score.map(Bar::lean))
        };
        let mut rows = Vec::new();
        if standings.by_skill.is_empty() {
            rows.extend(cases.iter().map(row));
        } else {
            // Skills stand in the order of their worst case.
            let by_skill = cases.iter().into_group_map_by(|case| &case.skill);
            for skill in cases.iter().map(|case| &case.skill).unique() {
                let name = skill.as_ref().map_or(NO_SKILL.to_owned(), |it| format!("Skill: {it}"));
                rows.push(Row::heading(name));
                rows.extend(by_skill[skill].iter().copied().map(row));
            }
        }
        section.table(&head, 20, rows.into_iter());
        if cases
            .iter()
            .any(|case| case.score.is_some_and(|it| differs_from_counts(it, case.verdicts)))
        {
            section.say("A score counts each pair once, however many verdicts the pair has.");
        }
        section
    }
}

/// Whether a weighted share would be printed otherwise than the plain share of these counts.
pub fn differs_from_counts(share: f64, tally: Tally) -> bool {
    let plain = (tally.treatment as f64 + tally.tie as f64 / 2.0) / tally.total() as f64;
    percent(share) != percent(plain)
}
