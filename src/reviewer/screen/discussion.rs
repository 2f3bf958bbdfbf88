//! A split that has been reopened: what the other reviewers made of it, and standing or changing.

use itertools::Itertools;
use ratatui::text::Line;

use super::reader::Citation;
use super::{Mode, Review};
use crate::base::words::{clip, list};
use crate::reviewer::{Choice, Flaw, OtherVerdict, State};
use crate::terminal::pane::Pane;
use crate::terminal::theme::{FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{clipped, title_case};

const MIRRORED: &str = "Their sides were swapped: “left” in their words is your right.";

impl Review {
    /// They follow the reviewer's own in the list, under letters instead of numbers.
    pub(super) fn others_flaws(&self) -> impl Iterator<Item = &Flaw> {
        self.state.others().iter().flat_map(|other| &other.flaws)
    }

    pub(super) fn stand(&mut self) {
        match self.state.verdict() {
            Some(verdict) => self.open_verdict(verdict.choice()),
            None => self.say("You have no verdict to stand by. Press 1, 2 or 0."),
        }
    }

    /// What the strip under the panes says during a discussion.
    pub(super) fn discussion_lines(&self, width: u16) -> Vec<Line<'static>> {
        let others = self.state.others();
        let mut lines = clipped(self.choices_in_words(), STRONG, width, 2);
        let words = match self.chosen_flaw() {
            Some(flaw) => {
                let index = self.flaw_list().chosen;
                let label = match index.checked_sub(self.state.flaws().len()) {
                    Some(index) => format!("Their flaw {}", Citation::letter(index)),
                    None => format!("Your flaw {}", index + 1),
                };
                format!("{label}: {}", clip(flaw.note.as_str(), 1000))
            }
            None => {
                let comments = others.iter().map(|other| clip(&other.comment, 400));
                let comments = comments.filter(|comment| !comment.is_empty());
                comments.map(|comment| format!("They say: {comment}")).join(" ")
            }
        };
        if !words.is_empty() {
            lines.extend(clipped(words, PLAIN, width, 3));
        }
        if others.iter().all(|other| other.mirrored) {
            lines.extend(clipped(MIRRORED, FAINT, width, 1));
        } else if others.iter().any(|other| other.mirrored) {
            lines.extend(clipped(
                "Some had the sides swapped. Press c to see who.",
                FAINT,
                width,
                1,
            ));
        }
        lines
    }

    fn choices_in_words(&self) -> String {
        let own = match (self.state.verdict(), self.state.state()) {
            (Some(verdict), State::Remaining) => {
                format!("You chose {}. ", name_choice(verdict.choice()))
            }
            (Some(verdict), _) => format!("Your answer is {}. ", name_choice(verdict.choice())),
            (None, _) => String::new(),
        };
        let others = self.state.others();
        let who = if others.len() == 1 { "The other reviewer" } else { "The others" };
        format!("{own}{who} chose {}.", list(others.iter().map(|other| name_choice(other.choice))))
    }

    /// The page is plain text, so that nothing which a colleague wrote is read as markup.
    pub(super) fn show_others(&mut self) {
        let mut letters = (0..).map(Citation::letter);
        let others = self.state.others().iter();
        let page = others.map(|other| self.in_full(other, &mut letters)).join("\n\n\n");
        self.mode = Mode::Page(Box::new(Pane::page("others", &page)));
    }

    fn in_full(&self, other: &OtherVerdict, letters: impl Iterator<Item = char>) -> String {
        let mut paragraphs = vec![format!("Another reviewer chose {}.", name_choice(other.choice))];
        if other.mirrored {
            paragraphs.push(format!("{MIRRORED} All else here is turned to your sides."));
        }
        if !other.comment.trim().is_empty() {
            paragraphs.push(format!("Their comment: {}", other.comment.trim()));
        }
        for (flaw, letter) in other.flaws.iter().zip(letters) {
            paragraphs.push(format!(
                "{letter}  Against {}{}\n{} {}: “{}”\n{}",
                flaw.against,
                if flaw.serious { ", and serious" } else { "" },
                title_case(flaw.quote.within()),
                self.locate(&flaw.quote),
                clip(flaw.quote.text(), 400),
                flaw.note.as_str(),
            ));
        }
        paragraphs.join("\n\n")
    }
}

/// A choice as it follows "chose".
pub fn name_choice(choice: Choice) -> String {
    choice.winner().map_or("a tie".to_owned(), |side| side.to_string())
}
