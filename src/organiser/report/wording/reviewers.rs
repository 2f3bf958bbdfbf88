//! How far the reviewers agree, and the checks on how they decided.

use super::cases::{differs_from_counts, won_tied_lost};
use crate::base::words::{clip, count, list, list_first};
use crate::organiser::report::Report;
use crate::organiser::report::checks::Guesses;
use crate::organiser::report::figures::{MISSING, index, p_value, percent, rate, signed};
use crate::organiser::report::page::{Extent, Row, Section};
use crate::organiser::report::preference::ReviewerResult;
use crate::organiser::stats::{Agreement, BlindState, Position};

impl Report {
    pub(super) fn reviewers(&self, extent: Extent) -> Section {
        let mut section = extent.section(match self.scoreboard.settled {
            Some(_) => "Reviewers, each on their own",
            None => "Reviewers",
        });
        match self.agreement.percent {
            Some(share) if !extent.shows(share) => section.say(format_args!(
                "They gave the same verdict on {} of {}.",
                self.agreement.unanimous,
                count(self.agreement.items, "pair")
            )),
            None if extent != Extent::All => {}
            _ => agreement(&mut section, &self.agreement, "pair"),
        }
        if self.position.flagged {
            section.warn(
                "Sides are swapped between reviewers, so favouring one side lowers their \
                 agreement.",
            );
        }
        let reviewers = &self.scoreboard.independent.preference.by_reviewer;
        let with_verdicts = reviewers.iter().filter(|it| it.verdicts.total() > 0).count();
        if with_verdicts > 1 || extent == Extent::All {
            each_reviewer(&mut section, reviewers);
        }
        if self.skips.total > 0 {
            let reasons = self.skips.reasons.iter();
            let reasons = reasons.map(|(reason, times)| format!("{} ({times})", clip(reason, 60)));
            section.say(format_args!(
                "{}, none counted as a tie: {}.",
                count(self.skips.total, "skip"),
                list_first(extent.rows(6), reasons)
            ));
        }
        section
    }

    pub(super) fn checks(&self, extent: Extent) -> Section {
        let mut section = extent.section("Checks");
        position(&mut section, self.position, extent);
        if let Some(longer) = self.length.effect.longer_rate.filter(|&it| extent.shows(it)) {
            let reading = if self.length.effect.flagged {
                "more than chance explains, though length may be a real merit"
            } else {
                "no evidence that length matters"
            };
            section
                .say(format_args!("Length: the longer output wins {}; {reading}.", rate(longer)));
            if let Some(arm) = self.length.goes_with {
                section.say(format_args!(
                    "{} is nearly always the longer, so length and arm cannot be told apart.",
                    self.arms[arm]
                ));
            }
        }
        self.say_whether_the_blind_held(&mut section, extent);
        if let Some(since) = &self.since {
            since.say_whether_outputs_were_known(&mut section);
        }
        section
    }

    fn say_whether_the_blind_held(&self, section: &mut Section, extent: Extent) {
        let guesses = self.blind.guesses.words();
        let scale = match self.blind.overall.index {
            Some(figure) if extent.shows(figure) => {
                format!("Index {}, where 0 is chance and 1 always right.", index(figure))
            }
            _ => String::new(),
        };
        match self.blind.overall.state {
            BlindState::NotMeasured => {
                section.say("Blind: not measured, since no reviewer guessed the arms.");
            }
            BlindState::Held => section.say(format_args!("Blind: it held; {guesses}. {scale}")),
            BlindState::NoEvidence if self.blind.guesses.are_all_right() => section.warn(
                format_args!("Blind: {guesses}, though on too few cases to rule out luck. {scale}"),
            ),
            BlindState::NoEvidence => {
                section.say(format_args!("Blind: {guesses}, which chance could explain. {scale}"));
            }
            BlindState::Identifiable => {
                let indices = self.blind.by_verdict.map(|it| it.map(|index| index.value));
                section.warn(format_args!(
                    "Blind: reviewers could tell the arms apart; {guesses}. {scale} {}",
                    index_by_verdict(indices)
                ));
            }
        }
    }
}

/// The indices are of verdicts for the treatment, ties, and verdicts for the baseline.
fn index_by_verdict(indices: [Option<f64>; 3]) -> String {
    let verdicts =
        ["where they preferred the treatment", "in ties", "where they preferred the baseline"];
    let known = indices.into_iter().zip(verdicts);
    let known = known.filter_map(|(index, among)| Some(format!("{} {among}", signed(index?, 2))));
    format!(
        "The index is {}. Guessing that the better output is the treatment gives about +0.7 where \
         it wins, 0 in ties and -0.7 where it loses, so ties tell most.",
        list(known)
    )
}

impl Guesses {
    pub(super) fn words(self) -> String {
        let Self { right, wrong, unsure } = self;
        if self.are_all_right() {
            return format!("every guess at the arm was right, {right} of {right}");
        }
        format!("the guesses at the arm were {right} right, {wrong} wrong and {unsure} unsure")
    }
}

fn each_reviewer(section: &mut Section, reviewers: &[ReviewerResult]) {
    let rows = reviewers.iter().map(|reviewer| {
        let [wins, left] = [reviewer.win_rate, reviewer.left_rate]
            .map(|share| share.map_or(MISSING.to_owned(), |share| percent(share.value)));
        Row::new(&reviewer.name, [won_tied_lost(reviewer.verdicts), wins, left])
    });
    section.table(&["Reviewer", "Won-tied-lost", "Win rate", "Chose left"], 12, rows);
    let is_weighted = |reviewer: &ReviewerResult| {
        reviewer.win_rate.is_some_and(|share| differs_from_counts(share.value, reviewer.verdicts))
    };
    if reviewers.iter().any(is_weighted) {
        section.say("The counts are of pairs, but the rates weigh each case equally.");
    }
}

pub fn position(section: &mut Section, position: Position, extent: Extent) {
    let Some((left, p)) = position.left_rate.zip(position.p_value) else {
        return;
    };
    let wins = format!("the left side wins {}", rate(left));
    if position.flagged {
        section.warn(format_args!("Position: {wins}, {}, whatever stands there.", p_value(p)));
    } else if extent.shows(left) {
        section.say(format_args!("Position: no evidence of bias; {wins}."));
    }
}

pub fn agreement(section: &mut Section, agreement: &Agreement, noun: &str) {
    let Some(share) = agreement.percent else {
        return section.warn(format_args!(
            "No {noun} was labelled twice, so this cannot show whether another person would agree, \
             or whether the side of the screen mattered."
        ));
    };
    let alpha =
        agreement.alpha.map_or("undefined, since every verdict was the same".to_owned(), index);
    let (share, items) = (rate(share), count(agreement.items, noun));
    let Agreement { unanimous, opposite, .. } = agreement;
    let lead = if agreement.most_raters > 2 {
        format!("Agreement between two raters of one {noun} is {share}. All gave the same label")
    } else {
        format!("Agreement is {share}: the same label")
    };
    section.say(format_args!(
        "{lead} on {unanimous} of {items}, and there were opposite ones on {opposite}. \
         Krippendorff's alpha is {alpha}."
    ));
    if agreement.lopsided && agreement.alpha.is_some() {
        section.say("One label dominates, so alpha understates the agreement.");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_that_is_missing_is_left_out_of_the_sentence() {
        let words = index_by_verdict([Some(1.0), None, None]);
        assert!(words.starts_with("The index is +1.00 where they preferred the treatment. "));
    }
}
