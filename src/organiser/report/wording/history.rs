//! Several sessions in words: how the result moved, where it stands, and the judges over all.

use itertools::Itertools;

use super::cases::won_tied_lost;
use super::judges;
use crate::base::words::{count, list};
use crate::organiser::report::Report;
use crate::organiser::report::figures::{MISSING, maybe, percent, rate};
use crate::organiser::report::history::History;
use crate::organiser::report::page::{Extent, Line, Page, Row, Section};

/// More columns than this leave no room for the names of the cases.
const MOST_COLUMNS: usize = 8;

impl History {
    pub fn page(&self, extent: Extent) -> Page {
        let mut sections = vec![self.opening(extent), self.results(extent), self.scores(extent)];
        if let Some(last) = self.sessions.last() {
            let own = [
                last.treatment_faults(extent),
                last.earlier_findings(extent),
                last.comments(extent),
                last.carry_over(extent),
            ];
            sections.extend(own.map(|section| of_session(section, last)));
            sections.push(last.next_steps(extent));
        }
        let mut pooled = judges::sections(&self.judges, extent, self.threshold);
        if let Some(first) = pooled.first_mut() {
            first.say(
                "Judges are measured on all these sessions together. A case that was run again is \
                 still one case, and a carried verdict counts once.",
            );
        }
        sections.extend(pooled);
        let names = list(self.sessions.iter().map(|report| &report.session));
        let conclusion = self.sessions.last().map(headline).unwrap_or_default();
        Page::new(format_args!("The history of {names}"), conclusion, sections)
    }

    fn opening(&self, extent: Extent) -> Section {
        let mut section = extent.opening();
        if let [.., previous, _] = &self.sessions[..] {
            section.say(format_args!("Before it, {}", headline(previous)));
        }
        for notice in self.sessions.iter().filter_map(|report| report.notice.as_ref()).unique() {
            section.warn(notice);
        }
        for report in self.sessions.iter().filter(|report| report.left_out.reviews_not_made > 0) {
            let missing = count(report.left_out.reviews_not_made, "review");
            section.warn(format_args!("{} was unblinded with {missing} not made.", report.session));
        }
        section
    }

    fn results(&self, extent: Extent) -> Section {
        let mut section = extent.section("The treatment in each session");
        let same_arms = self.sessions.iter().map(|report| &report.arms).all_equal();
        let rows = self.sessions.iter().zip(1..).map(|(report, number): (_, usize)| {
            let preference = &report.scoreboard.last_blind().preference;
            let mut name = format!("{number}. {}", report.session);
            if !same_arms {
                name += &format!(" ({} against {})", report.arms.treatment, report.arms.baseline);
            }
            let win_rate = preference.win_rate.filter(|&share| extent.shows(share));
            let serious = report.treatment_faults.iter().filter(|fault| fault.serious).count();
            let figures = [
                won_tied_lost(preference.cases),
                win_rate.map_or(MISSING.to_owned(), rate),
                format!("{} ({serious})", report.treatment_faults.len()),
            ];
            Row::new(name, figures)
        });
        let head = ["Session", "Cases won-even-lost", "Win rate", "Faults (serious)"];
        section.table(&head, self.sessions.len(), rows.collect_vec().into_iter());
        if !same_arms {
            section.warn("The sessions compare different arms, so their results are not a trend.");
        }
        section
    }

    fn scores(&self, extent: Extent) -> Section {
        let mut section = extent.section("Its score in each case, session by session");
        let hidden = self.sessions.len().saturating_sub(extent.rows(MOST_COLUMNS));
        let numbers = (hidden..self.sessions.len()).map(|it| (it + 1).to_string()).collect_vec();
        let head = ["Case"].into_iter().chain(numbers.iter().map(String::as_str)).collect_vec();
        let rows = self.cases().into_iter().map(|history| {
            let scores = history.scores.into_iter().skip(hidden);
            Row::new(history.case, scores.map(|score| maybe(score, percent)))
        });
        section.table(&head, 20, rows);
        section
    }
}

fn headline(report: &Report) -> String {
    format!("{}: {}", report.session, report.scoreboard.headline())
}

fn of_session(mut section: Section, report: &Report) -> Section {
    let name = |heading: Line| Line::new(format_args!("{}: {}", report.session, heading.as_str()));
    section.heading = section.heading.map(name);
    section
}
