//! How far the reviewers agree, and the checks on how they decided.

use crate::base::words::{clip, count, list};
use crate::organiser::report::Report;
use crate::organiser::report::figures::{MISSING, index, maybe, p_value, percent, rate};
use crate::organiser::report::page::{Extent, Row, Section};
use crate::organiser::stats::{Agreement, BlindState, Position};

impl Report {
    pub(super) fn reviewers(&self, extent: Extent) -> Section {
        let mut section = extent.section("Reviewers");
        agreement(&mut section, &self.agreement, "pair");
        if self.position.flagged {
            section.warn(
                "Sides are swapped between reviewers, so favouring one side lowers their \
                agreement.",
            );
        }
        let rows = self.preference.by_reviewer.iter().map(|reviewer| {
            let verdicts = reviewer.verdicts;
            let [wins, left] = [reviewer.win_rate, reviewer.left_rate]
                .map(|it| maybe(it.map(|it| it.value), percent));
            Row::new(
                &reviewer.name,
                [
                    format!("{}-{}-{}", verdicts.treatment, verdicts.tie, verdicts.baseline),
                    wins,
                    left,
                ],
            )
        });
        section.table(&["Reviewer", "Won-tied-lost", "Win rate", "Chose left"], 12, rows);
        if self.preference.tie_breaks > 0 {
            let tie_breaks = count(self.preference.tie_breaks, "tie-break");
            section.say(format_args!("{tie_breaks} settled split pairs, and entered no rate."));
        }
        if self.skips.total > 0 {
            let reasons = self.skips.reasons.iter().take(extent.rows(6));
            let reasons = reasons.map(|(reason, times)| format!("{} ({times})", clip(reason, 60)));
            section.say(format_args!(
                "{}, none counted as a tie: {}.",
                count(self.skips.total, "skip"),
                list(reasons)
            ));
        }
        section.say("The result holds for new cases as these reviewers would judge them.");
        section
    }

    pub(super) fn checks(&self, extent: Extent) -> Section {
        let mut section = extent.section("Checks");
        position(&mut section, self.position);
        if let Some(longer) = self.length.effect.longer_rate {
            let reading = match self.length.effect.flagged {
                true => "more than chance explains, though length may be a real merit",
                false => "no evidence that length matters",
            };
            section
                .say(format_args!("Length: the longer output wins {}; {reading}.", rate(longer)));
        }
        if let Some(arm) = self.length.goes_with {
            section.say(format_args!(
                "{} is nearly always the longer, so length and arm cannot be told apart.",
                self.arms[arm]
            ));
        }
        let figure = self.blind.overall.index.map(index).unwrap_or_default();
        let scale = format!("Index {figure}, where 0 is chance and 1 always right.");
        match self.blind.overall.state {
            BlindState::NotMeasured => {
                section.say("Blind: not measured, since no reviewer guessed the arms.")
            }
            BlindState::Held => section.say(format_args!("Blind: it held. {scale}")),
            BlindState::NoEvidence => {
                section.say(format_args!("Blind: no evidence that it broke. {scale}"))
            }
            BlindState::Identifiable => {
                let [won, tied, lost] = self
                    .blind
                    .by_verdict
                    .map(|it| it.map_or(MISSING.to_owned(), |it| format!("{:+.2}", it.value)));
                section.warn(format_args!(
                    "Blind: reviewers could tell the arms apart. {scale} It is {won} where they \
                     preferred the \
                     treatment, {tied} in ties and {lost} where they preferred the baseline. \
                     Guessing that the \
                     better output is the treatment gives about +0.7, 0 and -0.7, so the ties \
                     tell most."
                ));
            }
        }
        section
    }
}

pub fn position(section: &mut Section, position: Position) {
    match position.left_rate.zip(position.p_value) {
        Some((left, p)) if position.flagged => {
            section.warn(format_args!(
                "Position: the left side wins {}, {}, whatever stands there.",
                rate(left),
                p_value(p)
            ));
        }
        Some((left, _)) => section
            .say(format_args!("Position: no evidence of bias; the left side wins {}.", rate(left))),
        None => {}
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
    section.say(format_args!(
        "Agreement is {}: the same label on {} of {}, opposite ones on {}. Krippendorff's alpha \
         is {alpha}.",
        rate(share),
        agreement.unanimous,
        count(agreement.items, noun),
        agreement.opposite
    ));
    if agreement.lopsided && agreement.alpha.is_some() {
        section.say("One label dominates, so alpha understates the agreement.");
    }
}
