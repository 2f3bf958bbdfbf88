//! What the reviewers saw, in plain counts.

use super::carry_over::{win_rate, winner};
use crate::base::words::{count, list, list_first};
use crate::organiser::report::Report;
use crate::organiser::report::leaks::Leaks;
use crate::organiser::report::page::{Extent, Section};
use crate::organiser::report::preference::Tally;
use crate::organiser::report::standings::{Scoreboard, Splits};
use crate::organiser::study::Arm;

impl Scoreboard {
    /// "You preferred the baseline in all 3 cases."
    pub(in crate::organiser::report) fn headline(&self) -> String {
        let standings = self.last_blind();
        let cases = standings.preference.cases;
        if cases.total() == 0 {
            return "There are no verdicts, so nothing can be said about the arms.".to_owned();
        }
        let who = match self.settled_blind() {
            Some(_) => "With the splits settled, reviewers",
            None => self.who(),
        };
        let sentence = format!("{who} preferred {}.", preferred(cases));
        match standings.by_case.len() - cases.total() {
            0 => sentence,
            others => format!("{sentence} {} had no verdict.", count(others, "other case")),
        }
    }

    /// The one reviewer of a session is nearly always its organiser, who reads the report.
    fn who(&self) -> &str {
        let team = &self.independent.preference.by_reviewer;
        let voters: Vec<_> = team.iter().filter(|it| it.verdicts.total() > 0).collect();
        match voters[..] {
            [_] if team.len() == 1 => "You",
            [only] if only.name.eq_ignore_ascii_case("you") => "You",
            [_] => "One reviewer",
            _ => "Reviewers",
        }
    }
}

/// What follows "preferred": "the treatment in 5 of 9 cases and the baseline in 3; 1 was even".
pub fn preferred(cases: Tally) -> String {
    let leader = if cases.baseline > cases.treatment { Arm::Baseline } else { Arm::Treatment };
    let (won, lost, all) = (cases.wins(leader), cases.wins(leader.other()), cases.total());
    let every_case = match all {
        1 => "the 1 case".to_owned(),
        2 => "both cases".to_owned(),
        _ => format!("all {all} cases"),
    };
    if won == 0 {
        return format!("neither arm overall: it was even in {every_case}");
    }
    if won == all {
        return format!("the {leader} in {every_case}");
    }
    let mut words = format!("the {leader} in {won} of {all} cases");
    if lost > 0 {
        words += &format!(" and the {} in {lost}", leader.other());
    }
    match cases.tie {
        0 => words,
        1 => format!("{words}; 1 was even"),
        even => format!("{words}; {even} were even"),
    }
}

impl Report {
    pub(super) fn opening(&self, extent: Extent) -> Section {
        let mut section = extent.opening();
        if let Some(notice) = &self.notice {
            section.warn(notice);
        }
        self.say_how_it_was_decided(&mut section);
        let standings = self.scoreboard.last_blind();
        let cases = standings.preference.cases;
        // Where the baseline won every case, the headline has said so.
        if 0 < cases.baseline && cases.baseline < self.cases {
            let worse = standings.by_case.iter().filter(|case| case.worse);
            let names = list_first(5, worse.map(|case| &case.case));
            section.say(format_args!(
                "The baseline did better in {}: {names}.",
                count(cases.baseline, "case")
            ));
        }
        if let Some(since) = &self.since {
            since.say_what_was_carried(&mut section, self.pairs);
        }
        self.say_what_leaks_change(&mut section, extent);
        if self.skips.no_flaws_found > 0 {
            let skips = count(self.skips.no_flaws_found, "review");
            section.say(format_args!(
                "{skips} found no flaws and gave no verdict; those pairs are not a random sample."
            ));
        }
        if self.position.flagged {
            section.warn(
                "Reviewers favoured one side of the screen, so their verdicts say less about the \
                 outputs.",
            );
        }
        if self.left_out.reviews_not_made > 0 {
            let missing = count(self.left_out.reviews_not_made, "review");
            section.warn(format_args!("Unblinded with {missing} not made."));
        }
        section
    }

    fn say_what_leaks_change(&self, section: &mut Section, extent: Extent) {
        let Some(rest) = &self.scoreboard.last_blind().without_leaks else {
            return;
        };
        let Leaks { marked, with_suspects, pairs, .. } = self.scoreboard.leaks;
        let mut causes = Vec::new();
        if marked > 0 {
            causes.push(format!("reviewers marked {marked} as a leak"));
        }
        if with_suspects > 0 {
            causes.push(format!("{with_suspects} had an unsettled suspect"));
        }
        let mut result = match rest.cases.total() {
            0 => "no verdict is left".to_owned(),
            _ => format!("the preference is for {}", preferred(rest.cases)),
        };
        if let Some(figures) = win_rate(rest, extent) {
            result += &format!(". Win rate {figures}; {}", winner(rest));
        }
        section.warn(format_args!(
            "{} may have given the arm away: {}. Without {}, {result}.",
            count(pairs, "pair"),
            list(causes),
            if pairs == 1 { "it" } else { "them" }
        ));
    }

    fn say_how_it_was_decided(&self, section: &mut Section) {
        let Scoreboard { independent, settled, splits, .. } = &self.scoreboard;
        let independent = &independent.preference;
        let split_on = format!("Reviewers split on {}", count(splits.pairs, "pair"));
        if self.scoreboard.settled_blind().is_some() {
            return section.say(format_args!(
                "{split_on}: {}. Before that, each on their own, they preferred {}.",
                settling(splits),
                preferred(independent.cases)
            ));
        }
        let Tally { treatment, baseline, tie } = independent.verdicts;
        // With one verdict a case, this would only repeat the headline.
        if independent.verdicts != independent.cases {
            let splits = if splits.pairs > 0 { format!(" {split_on}.") } else { String::new() };
            section.say(format_args!(
                "{} went to the treatment, {baseline} to the baseline and {tie} tied.{splits}",
                count(treatment, "verdict")
            ));
        }
        if let Some(settled) = settled {
            section.warn(format_args!(
                "Not blind: they discussed {} after unblinding. With the splits settled, reviewers preferred {}. \
                 The rest of this report goes by their blind, independent verdicts.",
                count(splits.not_blind, "split"),
                preferred(settled.preference.cases)
            ));
        }
    }
}

/// "a tie-breaker settled 4, they discussed 2 and still differ on 1".
fn settling(splits: &Splits) -> String {
    let mut parts = Vec::new();
    if splits.by_tie_breaker > 0 {
        parts.push(format!("a tie-breaker settled {}", splits.by_tie_breaker));
    }
    match (splits.discussed, splits.still_split) {
        (0, _) => {}
        (discussed, 0) => parts.push(format!("they settled {discussed} in a blind discussion")),
        (discussed, differing) => parts.push(format!(
            "they discussed {discussed}, still blind, and went on differing on {differing}"
        )),
    }
    if splits.settled() < splits.pairs {
        parts.push(format!("{} stayed unsettled", splits.pairs - splits.settled()));
    }
    parts.join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arm_that_won_more_cases_is_named_first() {
        let words = |treatment, tie, baseline| preferred(Tally { treatment, baseline, tie });
        assert_eq!(words(0, 0, 3), "the baseline in all 3 cases");
        assert_eq!(words(2, 0, 0), "the treatment in both cases");
        assert_eq!(words(1, 2, 0), "the treatment in 1 of 3 cases; 2 were even");
        assert_eq!(
            words(3, 1, 5),
            "the baseline in 5 of 9 cases and the treatment in 3; 1 was even"
        );
        assert_eq!(words(0, 1, 0), "neither arm overall: it was even in the 1 case");
    }
}
