//! How far what was seen would hold on new cases, on new runs, and for other reviewers.

use crate::base::words::count;
use crate::organiser::judge::GRADERS;
use crate::organiser::report::Report;
use crate::organiser::report::figures::{p_value, rate};
use crate::organiser::report::page::{Bar, Extent, Row, Section};
use crate::organiser::report::preference::{OnTheseCases, Preference};
use crate::organiser::stats::Lean;

impl Report {
    pub(super) fn carry_over(&self, extent: Extent) -> Section {
        let mut section = extent.section("How far this carries over");
        let standings = self.scoreboard.last_blind();
        let preference = &standings.preference;
        if preference.verdicts.total() == 0 {
            return section;
        }
        section.say(on_new_cases(preference));
        if let Some(figures) = win_rate(preference, extent) {
            section.say(format_args!("Win rate of {}: {figures}.", self.arms.treatment));
        }
        if let Some(settled) = &self.scoreboard.settled {
            let (label, other) = match self.scoreboard.settled_blind() {
                Some(_) => ("Before the splits were settled", &self.scoreboard.independent),
                None => ("With the splits settled, which was not blind", settled),
            };
            if let Some(figures) = win_rate(&other.preference, extent) {
                section.say(format_args!("{label}: {figures}; {}.", winner(&other.preference)));
            }
        }
        let has_several_runs = preference.pairs.total() > preference.cases.total();
        if has_several_runs {
            section.say(on_these_cases(&standings.on_these_cases));
        }
        if !standings.by_skill.is_empty() {
            section.say("That is for the skills together, and need not hold for any one of them.");
        }
        if self.agreement.items == 0 {
            section.say("No pair had two verdicts, so another reviewer might not agree.");
        }
        section.plot(&["Rate, with its 95% interval", ""], self.intervals());
        section
    }

    fn intervals(&self) -> Vec<Row> {
        let win_rate = self.scoreboard.last_blind().preference.win_rate;
        let own = [
            (format!("Win rate of {}", self.arms.treatment), win_rate, Some(0.5)),
            ("Reviewers agree".to_owned(), self.agreement.percent, None),
            ("Left side wins".to_owned(), self.position.left_rate, Some(0.5)),
        ];
        let judges = self.judges.iter().map(|judge| {
            let name = match judge.name.as_str() {
                GRADERS => "The source's graders match reviewers".to_owned(),
                name => format!("Judge {name} matches reviewers"),
            };
            (name, judge.matching.rate, Some(self.threshold.get()))
        });
        let rows = own.into_iter().chain(judges).filter_map(|(name, figure, mark)| {
            let figure = figure.filter(|figure| figure.has_enough_cases())?;
            Some(Row::new(name, [rate(figure)]).with_bar(Some(Bar::interval(figure, mark))))
        });
        rows.collect()
    }
}

pub fn on_new_cases(preference: &Preference) -> String {
    match &preference.winner {
        Some(winner) => format!(
            "{winner} wins by more than chance explains, so expect it to win on new cases like \
             these, as these reviewers would judge them."
        ),
        None if preference.decided_cases < Lean::FEWEST_CASES => format!(
            "It is too soon to say how new cases would go: that takes at least {} cases that lean \
             one way, and this review has {}.",
            Lean::FEWEST_CASES,
            preference.decided_cases
        ),
        None => "No clear winner on new cases: chance could explain this. That does not show the \
                 arms to be equal."
            .to_owned(),
    }
}

fn on_these_cases(result: &OnTheseCases) -> String {
    let pairs = result.decided_pairs;
    let test = result.p_value.map(p_value).unwrap_or_default();
    match &result.winner {
        Some(winner) => format!(
            "On these cases, {winner} wins by more than chance explains ({test}, from {}), so \
             expect the same of new runs of these very cases.",
            count(pairs, "decided pair")
        ),
        None if pairs < Lean::FEWEST_CASES => format!(
            "On these cases, telling how new runs would go takes at least {} pairs that lean one \
             way, and this review has {pairs}.",
            Lean::FEWEST_CASES
        ),
        None => format!("On these cases, new runs could go either way ({test})."),
    }
}

/// "68% (56 to 78), p = 0.004, over 25 cases", where the extent shows a rate on that many.
pub fn win_rate(preference: &Preference, extent: Extent) -> Option<String> {
    let (share, p) = preference.win_rate.zip(preference.p_value)?;
    let figures = format!("{}, {}, over {}", rate(share), p_value(p), count(share.cases, "case"));
    extent.shows(share).then_some(figures)
}

pub fn winner(preference: &Preference) -> String {
    match &preference.winner {
        Some(winner) => format!("{winner} wins"),
        None => "no clear winner".to_owned(),
    }
}
