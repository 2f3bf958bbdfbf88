//! Changes to a finished pair, which count only once its verdict is confirmed again.

use ratatui::text::Line;

use super::action::UnconfirmedAction;
use super::{Mode, Review};
use crate::base::words::clip;
use crate::reviewer::{Decision, Flaw, Pass, State};
use crate::terminal::Flow;
use crate::terminal::panel::Panel;
use crate::terminal::theme::{PLAIN, STRONG};
use crate::terminal::widgets::{clipped, line};

const MAX_CHANGES_SHOWN: usize = 4;

/// Where the reviewer was going when they were asked about their changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Pair(usize),
    Exit,
}

impl Review {
    /// A note that is still being typed is not asked about, since it cannot be confirmed.
    pub(super) fn has_changes_to_confirm(&self) -> bool {
        let (state, draft) = (&self.state, &self.state.draft);
        let is_finished = state.pass() != Pass::Checklist && state.state() != State::Remaining;
        is_finished && draft.typing.is_none() && draft.is_unconfirmed(state.decision())
    }

    /// Goes there, but first asks about any changes that would be left behind.
    pub(super) fn leave_for(&mut self, destination: Destination) -> Flow {
        let was_asked = matches!(self.mode, Mode::Unconfirmed(_) | Mode::Leaving);
        if self.has_changes_to_confirm() && !was_asked {
            self.mode = Mode::Unconfirmed(destination);
            return Flow::Stay;
        }
        self.go_to(destination)
    }

    fn go_to(&mut self, destination: Destination) -> Flow {
        match destination {
            Destination::Pair(position) => {
                self.turn_to(position);
                Flow::Stay
            }
            Destination::Exit => self.save_and_quit(),
        }
    }

    pub(super) fn act_on_unconfirmed(&mut self, action: UnconfirmedAction) -> Flow {
        let Mode::Unconfirmed(destination) = self.mode else {
            return Flow::Stay;
        };
        let may_leave = match action {
            UnconfirmedAction::Confirm => self.confirm_changes(),
            UnconfirmedAction::Drop => {
                let dropped = self.state.drop_unconfirmed();
                self.committed(dropped).is_some()
            }
            UnconfirmedAction::Postpone => true,
            UnconfirmedAction::Stay => false,
        };
        if !may_leave {
            self.return_to_pair();
            return Flow::Stay;
        }
        self.go_to(destination)
    }

    /// Returns whether the changes now count.
    fn confirm_changes(&mut self) -> bool {
        if self.state.verdict().is_some() && !self.has_enough_flaws() {
            return false;
        }
        let decided = self.state.stand();
        self.was_accepted(decided)
    }

    pub(super) fn unconfirmed_panel(&self, width: u16) -> Panel<'_> {
        let changes = self.changes_in_words();
        let mut lines: Vec<Line> = Vec::new();
        for change in changes.iter().take(MAX_CHANGES_SHOWN) {
            lines.extend(clipped(change, PLAIN, width, 1));
        }
        if changes.len() > MAX_CHANGES_SHOWN {
            lines.push(line(format!("and {} more", changes.len() - MAX_CHANGES_SHOWN), PLAIN));
        }
        lines.extend(clipped("Your changes count only once you confirm them.", STRONG, width, 1));
        Panel::question("You changed this finished pair", lines)
    }

    fn changes_in_words(&self) -> Vec<String> {
        let mut changes = Vec::new();
        if let Some(verdict) = self.state.verdict() {
            let (before, now) = (verdict.flaws(), self.state.flaws());
            let note = |flaw: &Flaw| clip(flaw.note.as_str(), 200);
            for flaw in now.iter().filter(|flaw| !before.contains(flaw)) {
                changes.push(format!("New or edited: {}", note(flaw)));
            }
            let is_gone = |old: &&Flaw| now.iter().all(|flaw| flaw.quote != old.quote);
            changes
                .extend(before.iter().filter(is_gone).map(|it| format!("Deleted: {}", note(it))));
        }
        if self.state.decision().map(Decision::remarks) != Some(self.state.remarks()) {
            changes.push("The comment or a mark is changed.".to_owned());
        }
        changes
    }
}
