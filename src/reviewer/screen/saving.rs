//! When work is committed, and what happens where it cannot be.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{Mode, Review};
use crate::base::db::explain;
use crate::reviewer::Quote;
use crate::terminal::app::Flow;

/// How long typing may go uncommitted.
const TYPING_LAG: Duration = Duration::from_millis(200);
/// How long a pause must be for the place to be committed.
const PAUSE: Duration = Duration::from_secs(2);
/// With no screen left to hold up, a lock is worth waiting for.
const LAST_PATIENCE: Duration = Duration::from_secs(30);

impl Review {
    /// Notes how a commit went, so that the screen never says "saved" falsely.
    pub(super) fn committed<T>(&mut self, result: Result<T>) -> Option<T> {
        self.last_commit = Instant::now();
        self.trouble = result.as_ref().err().map(explain);
        result.ok()
    }

    pub(super) fn save(&mut self) -> bool {
        let saved = self.desk.save();
        self.committed(saved).is_some()
    }

    pub(super) fn quit(&mut self) -> Flow {
        if matches!(self.mode, Mode::Leaving) || !self.desk.has_unsaved_work() || self.save() {
            return Flow::Quit;
        }
        self.mode = Mode::Leaving;
        Flow::Stay
    }

    /// Returns whether it tried. After a failure only the reviewer tries again, since each try may wait for a lock.
    pub(super) fn save_if_due(&mut self) -> bool {
        let is_due = self.trouble.is_none()
            && match self.desk.has_unsaved_work() {
                true => self.last_commit.elapsed() > TYPING_LAG,
                false => self.last_key.elapsed() > PAUSE && self.desk.has_changed(),
            };
        if is_due {
            self.save();
        }
        is_due
    }

    /// The error holds whatever the reviewer wrote and could not be saved.
    pub(super) fn save_at_last(&mut self) -> Result<()> {
        if self.desk.has_unsaved_work() && !matches!(self.mode, Mode::Leaving) {
            self.desk.store().wait_at_most(LAST_PATIENCE)?;
        }
        match self.desk.has_changed().then(|| self.desk.save()) {
            Some(Err(error)) if self.desk.has_unsaved_work() => {
                let (pair, work) = (self.desk.position() + 1, self.work_in_words());
                Err(error).context(format!(
                    "your notes on pair {pair} are not saved, so here they are:\n{work}\nThe cause"
                ))
            }
            _ => Ok(()),
        }
    }

    fn work_in_words(&self) -> String {
        let (desk, draft) = (&self.desk, &self.desk.draft);
        let line =
            |against, quote: &Quote, note: &str| format!("  {against}, {:?}: {note}", quote.text());
        let flaws = desk.flaws().iter().map(|it| line(it.against, &it.quote, it.note.as_str()));
        let typing = draft.typing.iter().map(|it| line(it.against, &it.quote, &it.note));
        let remarks = [desk.remarks().comment, draft.skip_reason.clone()];
        flaws.chain(typing).chain(remarks).filter(|text| !text.is_empty()).join("\n")
    }
}
