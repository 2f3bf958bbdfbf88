//! Ending a pair with a verdict and its guess, or with a skip.

use anyhow::Result;

use super::action::{SkipAction, VerdictAction};
use super::{Mode, Review};
use crate::base::words::count;
use crate::reviewer::{Choice, Decided, Decision, Flaw, Guess, Pass, Skip};
use crate::terminal::text_box::TextBox;
use crate::terminal::widgets::title_case;

impl Review {
    pub(super) fn flaws_needed(&self) -> usize {
        self.state.store().setup().min_flaws.get().saturating_sub(Flaw::count(self.state.flaws()))
    }

    pub(super) fn open_verdict(&mut self, choice: Choice) {
        if self.has_enough_flaws() {
            self.mode = Mode::Verdict(choice);
        }
    }

    /// If there are too few for a verdict, the screen says so.
    pub(super) fn has_enough_flaws(&mut self) -> bool {
        let Err(too_few) = self.state.store().setup().min_flaws.check(self.state.flaws()) else {
            return true;
        };
        let can_skip = self.state.pass() == Pass::Verdicts;
        self.say(format_args!(
            "Not yet: {too_few}. Cite {} with f or m{}.",
            count(self.flaws_needed(), "more flaw"),
            if can_skip { ", or skip the pair with s" } else { "" }
        ));
        false
    }

    pub(super) fn act_on_verdict(&mut self, action: VerdictAction) {
        let Mode::Verdict(choice) = self.mode else {
            return;
        };
        match action {
            VerdictAction::Confirm => self.confirm(choice),
            VerdictAction::Cancel => self.return_to_pair(),
            VerdictAction::Change(choice) => self.mode = Mode::Verdict(choice),
            VerdictAction::ToggleLeak => self.toggle_leak(),
            VerdictAction::Comment => {
                let placeholder = "Anything that the flaws do not say";
                let comment = TextBox::new(&self.state.remarks().comment, placeholder);
                self.mode = Mode::Comment(choice, comment);
            }
            VerdictAction::ToggleUnacceptable(side) => {
                let unacceptable = &mut self.state.remarks_mut().unacceptable;
                unacceptable[side] = !unacceptable[side];
            }
        }
    }

    /// The mark is stored with the verdict or the skip, and the report counts such pairs apart.
    pub(super) fn toggle_leak(&mut self) {
        let remarks = self.state.remarks_mut();
        remarks.leak = !remarks.leak;
        self.save();
    }

    /// The comment is kept as it is typed, so both ways out of its box do the same.
    pub(super) fn end_comment(&mut self) {
        if let Mode::Comment(choice, _) = self.mode {
            self.mode = Mode::Verdict(choice);
        }
    }

    fn confirm(&mut self, choice: Choice) {
        let confirmed = self.state.confirm(choice);
        if !self.was_accepted(confirmed) {
            return;
        }
        if self.state.wants_guess() {
            self.mode = Mode::Guess;
        } else {
            self.move_on();
        }
    }

    pub(super) fn guess(&mut self, guess: Option<Guess>) {
        if let Some(guess) = guess {
            let guessed = self.state.guess(guess);
            if self.committed(guessed).is_none() {
                return;
            }
        }
        self.move_on();
    }

    pub(super) fn open_skip(&mut self) {
        let placeholder = "Why? For example: outside my field";
        self.mode = Mode::Skip(TextBox::new(&self.state.draft.skip_reason, placeholder));
    }

    pub(super) fn act_on_skip(&mut self, action: SkipAction) {
        let Mode::Skip(reason) = &mut self.mode else {
            return;
        };
        match action {
            SkipAction::Confirm => match Skip::new(&reason.text()) {
                Some(skip) => self.skip(skip),
                None => self
                    .say("A skip needs a reason. Type one, or press Tab for \"No flaws found\"."),
            },
            SkipAction::Cancel => self.return_to_pair(),
            SkipAction::NoFlawsFound => *reason = TextBox::new(Skip::no_flaws_found().reason(), ""),
        }
    }

    fn skip(&mut self, skip: Skip) {
        let skipped = self.state.decide(Decision::Skip(skip));
        if self.was_accepted(skipped) {
            self.move_on();
        }
    }

    /// Whether a decision was committed and counts. If not, the screen says why.
    pub(super) fn was_accepted(&mut self, decided: Result<Decided>) -> bool {
        let Some(decided) = self.committed(decided) else {
            return false;
        };
        match decided {
            Decided::Counts => {}
            Decided::Late => self.say(
                "This pair is closed, or its verdict was carried over. Your work is kept, but does not count.",
            ),
            Decided::CaughtUp => {
                self.return_to_pair();
                self.say(
                    "You decided this pair in another window. Nothing was changed; look again.",
                );
            }
        }
        decided == Decided::Counts
    }

    pub(super) fn move_on(&mut self) {
        let done = self.state.position() + 1;
        if let Some(next) = self.state.next_remaining() {
            self.turn_to(next);
            let noun = title_case(self.pair_noun());
            return self.say(format_args!("{noun} {done} is saved. To revise it, press p."));
        }
        let unconfirmed = self.state.unconfirmed_positions();
        match self.committed(unconfirmed).as_deref() {
            Some(&[first, ..]) => {
                self.turn_to(first);
                self.say("One thing is left: you changed this pair after you had finished it.");
            }
            Some([]) => self.show_closing(),
            None => self.return_to_pair(),
        }
    }
}
