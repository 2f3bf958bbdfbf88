//! The checklist pass, in which each side is marked against each assertion.

use itertools::Itertools;

use super::Review;
use super::action::Check;
use crate::reviewer::{Mark, Side, State};
use crate::terminal::panel::Panel;
use crate::terminal::theme::{ACCENT, PLAIN, STRONG};
use crate::terminal::widgets::{clipped, span, title_case};

impl Review {
    pub(super) fn check(&mut self, action: Check) {
        match action {
            Check::Mark(passed) => self.mark(passed),
            Check::StepAssertion(direction) => {
                let count = self.state.pair().assertions.len();
                self.assertion = direction.wrapping_step(self.assertion, count);
            }
        }
    }

    fn mark(&mut self, passed: Option<bool>) {
        let was_done = self.state.state() == State::Done;
        let mark = Mark { assertion: self.assertion + 1, side: self.reader.side(), passed };
        let marked = self.state.mark(mark);
        if !self.was_accepted(marked) {
            return;
        }
        let has_more = self.go_to_unmarked();
        // Someone who came back to change a mark may want to change another.
        if !has_more && !was_done {
            self.move_on();
        }
    }

    fn mark_of(&self, assertion: usize, side: Side) -> Option<&Mark> {
        self.state.marks().iter().find(|mark| mark.subject() == (assertion + 1, side))
    }

    /// Returns whether anything is left to mark. Each assertion is asked of left, then of right.
    pub(super) fn go_to_unmarked(&mut self) -> bool {
        let count = self.state.pair().assertions.len();
        let assertions = (self.assertion..count).chain(0..self.assertion);
        let mut questions = assertions.cartesian_product(Side::BOTH);
        let next = questions.find(|&(assertion, side)| self.mark_of(assertion, side).is_none());
        if let Some((assertion, side)) = next {
            self.assertion = assertion;
            self.reader.set_side(side);
        }
        next.is_some()
    }

    pub(super) fn checklist_panel(&self, width: u16) -> Panel<'_> {
        let (assertions, side_in_hand) = (&self.state.pair().assertions, self.reader.side());
        let answer = |side: Side| {
            let word = match self.mark_of(self.assertion, side).map(|mark| mark.passed) {
                None => "?",
                Some(None) => "unsure",
                Some(Some(true)) => "pass",
                Some(Some(false)) => "fail",
            };
            let (pointer, style) =
                if side == side_in_hand { ("> ", ACCENT) } else { ("  ", PLAIN) };
            span(format_args!("{pointer}{}: {word:<10}", title_case(side)), style)
        };
        let wording = assertions.get(self.assertion).map_or("", String::as_str);
        let mut lines = clipped(wording, STRONG, width, 5);
        lines.push(Side::BOTH.map(answer).into_iter().collect());
        let (number, count) = (self.assertion + 1, assertions.len());
        Panel::question(format!("Does {side_in_hand} meet assertion {number} of {count}?"), lines)
    }
}
