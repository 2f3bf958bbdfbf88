//! The report in words: what was seen, what to mend, how far it carries over, and then the detail.

mod carry_over;
mod cases;
mod faults;
mod history;
mod judges;
mod labels;
mod left_out;
mod next_steps;
mod reviewers;
mod seen;
mod since;
mod source;

pub(super) use faults::chose;

use super::Report;
use super::page::{Extent, Page, Section};
use crate::base::words::count;

impl Report {
    pub fn page(&self, extent: Extent) -> Page {
        let mut sections = self.answer(extent);
        sections.extend([
            self.next_steps(extent),
            self.quality(extent),
            self.costs(extent),
            self.cases(extent),
            self.reviewers(extent),
            self.checks(extent),
        ]);
        sections.extend(judges::sections(&self.judges, extent, self.threshold));
        sections.extend([
            self.checklist(extent),
            self.graded(extent),
            self.findings(extent),
            self.added(extent),
            self.left_out(extent),
        ]);
        Page::new(self.title(), self.scoreboard.headline(), sections)
    }

    /// The start of the report, for a command that goes on to name the next steps itself.
    pub fn lead(&self) -> Page {
        Page::new(self.title(), self.scoreboard.headline(), self.answer(Extent::Brief))
    }

    /// What was seen and how far it carries over, for a script that only passes it on.
    pub(super) fn conclusion(&self) -> String {
        let preference = &self.scoreboard.last_blind().preference;
        let headline = self.scoreboard.headline();
        if preference.verdicts.total() == 0 {
            return headline;
        }
        format!("{headline} {}", carry_over::on_new_cases(preference))
    }

    fn answer(&self, extent: Extent) -> Vec<Section> {
        vec![
            self.opening(extent),
            self.skills(extent),
            self.treatment_faults(extent),
            self.earlier_findings(extent),
            self.comments(extent),
            self.carry_over(extent),
        ]
    }

    fn title(&self) -> String {
        format!(
            "{}: {} (treatment) against {} (baseline), {} in {}",
            self.session,
            self.arms.treatment,
            self.arms.baseline,
            count(self.pairs, "pair"),
            count(self.cases, "case")
        )
    }
}
