//! The diff of the two open files, which is worked out in the background.

use std::sync::Arc;
use std::time::Duration;

use super::{Message, Reader};
use crate::reviewer::Side;
use crate::terminal::text::{Diff, Job, MAX_FOREGROUND_BYTES, diff};

/// Most diffs are done within this, and so appear without a frame in between.
const QUICK_DIFF_WAIT: Duration = Duration::from_millis(2);

pub enum Comparison {
    Off,
    Working(Job<Diff>),
    Aligned,
    /// There is nothing to mark, for this reason.
    Unmarked(Message),
}

impl Reader {
    pub(super) fn is_comparing(&self) -> bool {
        !matches!(self.comparison, Comparison::Off)
    }

    pub(super) fn is_aligned(&self) -> bool {
        matches!(self.comparison, Comparison::Aligned)
    }

    /// Says why the diff that was asked for shows nothing.
    pub fn comparison_note(&self) -> Option<Message> {
        match self.comparison {
            Comparison::Unmarked(reason) => Some(reason),
            Comparison::Off | Comparison::Working(_) | Comparison::Aligned => None,
        }
    }

    pub(super) fn compare(&mut self) {
        let texts = Side::BOTH.map(|side| self.sides[side].text());
        let bytes = texts.iter().map(|text| text.len()).sum();
        if let Some(job) = Job::start(bytes, move |sender| drop(sender.send(diff(texts)))) {
            self.comparison = Comparison::Working(job);
            self.take_diff(if bytes > MAX_FOREGROUND_BYTES {
                Duration::ZERO
            } else {
                QUICK_DIFF_WAIT
            });
        }
    }

    /// Returns whether a diff arrived within `timeout`.
    pub(super) fn take_diff(&mut self, timeout: Duration) -> bool {
        let Comparison::Working(job) = &self.comparison else {
            return false;
        };
        let Ok(diff) = job.results.recv_timeout(timeout) else {
            return false;
        };
        self.comparison = match diff {
            Diff::Same => Comparison::Unmarked("These two files are the same."),
            Diff::LittleShared => {
                Comparison::Unmarked("These two files share little, so no differences are marked.")
            }
            Diff::TooLong => {
                Comparison::Unmarked("These two files have too many lines to compare.")
            }
            Diff::Aligned([left, right]) => {
                self.sides.left.pane.compare(Arc::clone(&left), Arc::clone(&right));
                self.sides.right.pane.compare(right, left);
                Comparison::Aligned
            }
        };
        self.align();
        true
    }

    /// Brings the other side of a diff to the rows of the side that has the cursor.
    pub(super) fn align(&mut self) {
        if self.is_aligned() {
            self.lead(self.side.into(), |_| {});
        }
    }

    pub(super) fn stop_comparing(&mut self) {
        if self.is_aligned() {
            self.sides.left.pane.stop_comparing();
            self.sides.right.pane.stop_comparing();
        }
        self.comparison = Comparison::Off;
    }
}
