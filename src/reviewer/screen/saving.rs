//! When work is committed, and what happens where it cannot be.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::action::LeaveAction;
use super::{Mode, Review};
use crate::base::db::explain;
use crate::reviewer::Quote;
use crate::terminal::Flow;

/// How long typing may go uncommitted.
const MAX_UNSAVED_TIME: Duration = Duration::from_millis(200);
/// How long a pause must be for the place to be committed.
const PAUSE_BEFORE_BOOKMARK: Duration = Duration::from_secs(2);
/// With no screen left to hold up, a lock is worth waiting for.
const FINAL_LOCK_TIMEOUT: Duration = Duration::from_secs(30);

impl Review {
    /// Notes how a commit went, so that the screen never says "saved" falsely.
    pub(super) fn committed<T>(&mut self, result: Result<T>) -> Option<T> {
        self.last_commit = Instant::now();
        self.save_error = result.as_ref().err().map(explain);
        result.ok()
    }

    pub(super) fn save(&mut self) -> bool {
        let saved = self.state.save();
        self.committed(saved).is_some()
    }

    /// Stays, to ask what to do, if there is work that cannot be saved. Asked twice, it quits.
    pub(super) fn save_and_quit(&mut self) -> Flow {
        if matches!(self.mode, Mode::Leaving) || !self.state.has_unsaved_work() {
            return Flow::Quit;
        }
        self.act_on_leaving(LeaveAction::SaveAndQuit)
    }

    pub(super) fn act_on_leaving(&mut self, action: LeaveAction) -> Flow {
        match action {
            LeaveAction::SaveAndQuit => {
                if self.save() {
                    return Flow::Quit;
                }
                self.mode = Mode::Leaving;
            }
            LeaveAction::Stay => self.return_to_pair(),
            LeaveAction::QuitUnsaved => return Flow::Quit,
        }
        Flow::Stay
    }

    /// Returns whether it tried to save.
    pub(super) fn save_if_due(&mut self) -> bool {
        let is_due = self.is_save_due();
        if is_due {
            self.save();
        }
        is_due
    }

    fn is_save_due(&self) -> bool {
        // After a failure only the reviewer tries again, since each try may wait for a lock.
        if self.save_error.is_some() {
            return false;
        }
        if self.state.has_unsaved_work() {
            return self.last_commit.elapsed() > MAX_UNSAVED_TIME;
        }
        self.state.has_changed() && self.last_key.elapsed() > PAUSE_BEFORE_BOOKMARK
    }

    /// The error holds whatever the reviewer wrote and could not be saved.
    pub(super) fn save_before_exit(&mut self) -> Result<()> {
        if self.state.has_unsaved_work() && !matches!(self.mode, Mode::Leaving) {
            self.state.store().wait_at_most(FINAL_LOCK_TIMEOUT)?;
        }
        if !self.state.has_changed() {
            return Ok(());
        }
        match self.state.save() {
            Err(error) if self.state.has_unsaved_work() => {
                let (pair, work) = (self.state.position() + 1, self.work_in_words());
                Err(error).context(format!(
                    "your notes on pair {pair} are not saved, so here they are:\n{work}\nThe cause"
                ))
            }
            // Only the place on the page or the time spent can have been lost.
            Err(_) | Ok(()) => Ok(()),
        }
    }

    fn work_in_words(&self) -> String {
        let (state, draft) = (&self.state, &self.state.draft);
        let line =
            |against, quote: &Quote, note: &str| format!("  {against}, {:?}: {note}", quote.text());
        let flaws = state.flaws().iter().map(|it| line(it.against, &it.quote, it.note.as_str()));
        let typing = draft.typing.iter().map(|it| line(it.against, &it.quote, &it.note));
        let remarks = [state.remarks().comment, draft.skip_reason.clone()];
        flaws.chain(typing).chain(remarks).filter(|text| !text.is_empty()).join("\n")
    }
}
