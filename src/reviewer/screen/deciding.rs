//! Ending a pair: a verdict and its guess, a skip, or the checklist's marks.

use anyhow::Result;
use itertools::Itertools;

use super::{Mode, Review};
use crate::base::words::count;
use crate::reviewer::{Choice, Decision, Flaw, Mark, Side, Skip, Standing, State};
use crate::terminal::action::Action;
use crate::terminal::text_box::TextBox;

impl Review {
    pub(super) fn flaws_needed(&self) -> usize {
        self.desk.store().setup().min_flaws.get().saturating_sub(Flaw::count(self.desk.flaws()))
    }

    pub(super) fn open_verdict(&mut self, choice: Choice) {
        match self.desk.store().setup().min_flaws.check(self.desk.flaws()) {
            Ok(()) => self.mode = Mode::Verdict(choice),
            Err(too_few) => self.say(format_args!(
                "Not yet: {too_few}. Cite {} with f or m, or skip the pair with s.",
                count(self.flaws_needed(), "more flaw")
            )),
        }
    }

    pub(super) fn act_on_decision(&mut self, action: Action) {
        match (&self.mode, action) {
            (Mode::Verdict(_), Action::Choose(choice)) | (&Mode::Comment(choice, _), _) => {
                self.mode = Mode::Verdict(choice)
            }
            (&Mode::Verdict(choice), Action::Comment) => {
                self.mode = Mode::Comment(
                    choice,
                    TextBox::new(
                        &self.desk.remarks().comment,
                        "Anything that the flaws do not say",
                    ),
                );
            }
            (Mode::Verdict(_), Action::Unacceptable(side)) => {
                self.desk.remarks_mut().unacceptable[side] ^= true
            }
            (&Mode::Verdict(choice), Action::Confirm) => {
                let confirmed = self.desk.confirm(choice);
                match self.counts(confirmed) {
                    true if self.desk.wants_guess() => self.mode = Mode::Guess,
                    true => self.move_on(),
                    false => {}
                }
            }
            (Mode::Guess, Action::Guess(guess)) => {
                let guessed = self.desk.guess(guess);
                if self.committed(guessed).is_some() {
                    self.move_on();
                }
            }
            (Mode::Guess, _) => self.move_on(),
            (Mode::Skip(_), Action::Switch) => {
                self.mode = Mode::Skip(TextBox::new(Skip::no_flaws_found().reason(), ""))
            }
            (Mode::Skip(reason), Action::Confirm) => {
                let Some(skip) = Skip::new(&reason.text()) else {
                    return self.say(
                        "A skip needs a reason. Type one, or press Tab for \"No flaws found\".",
                    );
                };
                let skipped = self.desk.decide(Decision::Skip(skip));
                if self.counts(skipped) {
                    self.move_on();
                }
            }
            _ => self.read_on(),
        }
    }

    /// Whether a decision was committed and stands.
    fn counts(&mut self, decided: Result<Standing>) -> bool {
        let standing = self.committed(decided);
        if standing.is_some_and(|standing| standing != Standing::Current) {
            self.say(
                "The organiser has closed this pass. Your work is kept, but it no longer counts.",
            );
        }
        standing == Some(Standing::Current)
    }

    fn move_on(&mut self) {
        let done = self.desk.position() + 1;
        match self.desk.next_remaining() {
            Some(next) => {
                self.turn_to(next);
                self.say(format_args!("Pair {done} is saved. To revise it, press p."));
            }
            None => self.show_closing(),
        }
    }

    pub(super) fn mark(&mut self, passed: Option<bool>) {
        let was_done = self.desk.state() == State::Done;
        let marked =
            self.desk.mark(Mark { assertion: self.item + 1, side: self.reader.side, passed });
        if self.counts(marked) && !self.go_to_unmarked() && !was_done {
            self.move_on();
        }
    }

    /// Returns whether anything is left to mark. Each assertion is asked of left, then of right.
    pub(super) fn go_to_unmarked(&mut self) -> bool {
        let items = (self.item..self.desk.pair().assertions.len()).chain(0..self.item);
        let is_unmarked = |&(item, side): &(usize, Side)| {
            self.desk.marks().iter().all(|mark| mark.subject() != (item + 1, side))
        };
        let next = items.cartesian_product(Side::BOTH).find(is_unmarked);
        (self.item, self.reader.side) = next.unwrap_or((self.item, self.reader.side));
        next.is_some()
    }
}
