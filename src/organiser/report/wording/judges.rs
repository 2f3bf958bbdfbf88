//! Whether a judge can stand in for the reviewers.

use super::reviewers::position;
use crate::base::words::{clip, count, list};
use crate::organiser::judge::GRADERS;
use crate::organiser::report::Report;
use crate::organiser::report::figures::{percent, rate};
use crate::organiser::report::judges::JudgeReport;
use crate::organiser::report::page::{Entry, Extent, Row, Section};
use crate::organiser::stats::{Gate, Rate, Threshold};
use crate::organiser::study::Arm;

/// What a judge has judged.
#[derive(Clone, Copy)]
pub enum Subject {
    Pairs,
    /// The rows of a table of labels that were collected elsewhere.
    Items,
}

/// A section for each judge, but for those with too few cases, which get a line each.
pub fn sections(judges: &[JudgeReport], extent: Extent, threshold: Threshold) -> Vec<Section> {
    let (mut sections, mut thin) = (Vec::new(), extent.section("Judges: NOT ENOUGH DATA"));
    for judge in judges {
        if extent == Extent::All || judge.has_enough_cases() {
            sections.push(judge.section(extent, Subject::Pairs, threshold));
        } else {
            thin.say(judge.one_line());
            judge.warn_of_gaps(&mut thin, "pair");
        }
    }
    sections.push(thin);
    sections.retain(|section| !section.blocks.is_empty());
    sections
}

impl JudgeReport {
    fn has_enough_cases(&self) -> bool {
        let matching = &self.matching;
        let rates = [matching.rate, matching.like_for_like, self.tpr, self.tnr];
        self.gate != Gate::NotEnoughData || rates.iter().flatten().any(Rate::has_enough_cases)
    }

    fn one_line(&self) -> String {
        let who = if self.name == GRADERS { "The source's graders" } else { &self.name };
        match self.matching.eligible {
            0 => format!("{who}: no judged pair has a winner to match."),
            eligible => format!(
                "{who} matched the winner in {} of {}.",
                self.matching.matches,
                count(eligible, "pair")
            ),
        }
    }

    fn warn_of_gaps(&self, section: &mut Section, noun: &str) {
        if self.matching.unreadable > 0 {
            let unreadable = count(self.matching.unreadable, noun);
            section.warn(format_args!(
                "Its answer on {unreadable} could not be read; each is a miss."
            ));
        }
        if !self.other_prompt_in.is_empty() {
            let sessions = list(&self.other_prompt_in);
            section.warn(format_args!("It had another prompt in {sessions}, so that is left out."));
        }
    }

    pub(super) fn section(
        &self,
        extent: Extent,
        subject: Subject,
        threshold: Threshold,
    ) -> Section {
        let (noun, whose) = match subject {
            Subject::Pairs if self.name == GRADERS => ("pair", " (the source's own grades)"),
            Subject::Pairs => ("pair", ""),
            Subject::Items => ("item", ""),
        };
        let mut section = extent.section(format_args!("Judge {}{whose}: {}", self.name, self.gate));
        self.gate_lines(&mut section, noun, threshold);
        let matching = &self.matching;
        let with_ties = matching.with_ties;
        if let Some(share) = with_ties.rate
            && with_ties.items > matching.eligible
        {
            let which =
                if with_ties.items < matching.judged { " that have a majority" } else { "" };
            section.say(format_args!(
                "Over all {noun}s{which}, ties included, it matches {} of {}: {}.",
                with_ties.matches,
                with_ties.items,
                rate(share)
            ));
        }
        if let Some((judge, people)) = matching.like_for_like.zip(matching.between_raters) {
            section.say(format_args!(
                "Like for like, over all {noun}s: it agrees with a reviewer on {}, and reviewers \
                 with each other on {}.",
                rate(judge),
                rate(people)
            ));
        }
        self.warn_of_gaps(&mut section, noun);
        position(&mut section, self.position, extent);
        match self.length.longer_rate {
            Some(longer) if self.length.flagged => section.warn(format_args!(
                "Length: it picks the longer output more often than reviewers do, {} of the time.",
                rate(longer)
            )),
            Some(longer) => section.say(format_args!(
                "Length: no evidence that it favours length more than reviewers; the longer \
                 wins {}.",
                rate(longer)
            )),
            None => {}
        }
        if let Some(table) = self.table
            && table != [[0; 3]; 3]
        {
            let names = ["Reviewers: treatment", "Reviewers: tie or split", "Reviewers: baseline"];
            let rows = names.into_iter().zip(table).map(|(name, row)| Row::new(name, row));
            section.table(&["Judge:", "treatment", "tie", "baseline"], 3, rows);
        }
        if self.disputed_pairs > 0 {
            section.say(format_args!(
                "It differs from every reviewer on {}:",
                count(self.disputed_pairs, noun)
            ));
        }
        let disputes = self.disputes.iter().map(|dispute| {
            let flaws = dispute.flaws.iter().take(extent.rows(2));
            Entry::new(format_args!(
                "{}: it said {}; reviewers said {}",
                dispute.case,
                dispute.judge,
                list(&dispute.reviewers)
            ))
            .with_lines(flaws.map(|it| {
                format!(
                    "{} on {}: {} “{}”",
                    it.reviewer,
                    it.against,
                    clip(&it.note, 200),
                    clip(&it.quote, 100)
                )
            }))
        });
        section.list(3, disputes);
        section
    }

    fn gate_lines(&self, section: &mut Section, noun: &str, threshold: Threshold) {
        let (matching, bar) = (&self.matching, percent(threshold.get()));
        let who = if matching.single_rater {
            "the one reviewer names a winner"
        } else {
            "reviewers name the same winner"
        };
        match matching.rate {
            Some(share) => section.say(format_args!(
                "It matches {} of the {} where {who}: {}.",
                matching.matches,
                count(matching.eligible, noun),
                rate(share)
            )),
            None => section.say(format_args!("It judged no {noun} where {who}.")),
        }
        if let Some(confusion) = &self.confusion {
            for (name, verb, class) in
                [("positive", "passes", confusion.passes), ("negative", "fails", confusion.fails)]
            {
                let figure = class.rate.map_or("undefined".to_owned(), rate);
                section.say(format_args!(
                    "True-{name} rate {figure}: it {verb} {} of the {} that people do.",
                    class.matches, class.items
                ));
            }
            if confusion.split > 0 {
                section.say(format_args!(
                    "Left out: {} on which people split evenly.",
                    confusion.split
                ));
            }
            return section.say(format_args!("To pass, both rates must be shown to reach {bar}."));
        }
        section.say(match (self.gate, matching.more_items) {
            (Gate::Pass, _) => {
                format!("That is shown to reach {bar}, so it can gate changes on cases like these.")
            }
            (Gate::Fail, _) => {
                format!("That is shown to be under {bar}: do not let it gate changes.")
            }
            (_, Some(more)) => format!(
                "Deciding it against {bar} takes at least {more} more \
                reviewed {noun}s, from new cases."
            ),
            _ if matching.rate.is_none() => format!("So it cannot be held against {bar}."),
            _ => format!("That is too close to {bar} for more {noun}s to decide it."),
        });
    }
}

impl Report {
    pub(super) fn checklist(&self, extent: Extent) -> Section {
        let mut section = extent.section("Checklist");
        let Some(checklist) = &self.checklist else {
            return section;
        };
        section.say(format_args!(
            "{}, {} of them unsure. Left out, as one arm's own or about the skill: {}.",
            count(checklist.marks, "mark"),
            checklist.unsure,
            count(checklist.left_out, "assertion")
        ));
        let rows = Arm::BOTH.map(|arm| {
            let share = checklist.recall[arm].map_or("-".to_owned(), rate);
            Row::new(&self.arms[arm], [checklist.met.0[arm].to_string(), share])
        });
        let head = if checklist.planted {
            ["Arm", "Found", "Recall"]
        } else {
            ["Arm", "Met", "As reviewers mark it"]
        };
        section.table(&head, 2, rows.into_iter());
        let wrong = checklist.graded_wrongly.iter();
        let wrong = wrong
            .map(|it| Row::new(clip(&it.text, 160), [it.false_passes, it.false_fails, it.runs]));
        section.table(
            &["Graded wrongly most often", "False passes", "False fails", "Of"],
            8,
            wrong,
        );
        section
    }
}
