//! The review screen. Like all of the blind half, it knows sides and no arms.

mod action;
mod checklist;
mod citing;
mod deciding;
mod discussion;
mod flaw_list;
#[rustfmt::skip]
mod keys;
mod pages;
mod panel;
mod plain_files;
pub mod reader;
mod saving;
#[cfg(test)]
mod tests;
mod unconfirmed;
mod update;
mod view;

use std::time::{Duration, Instant};

use reader::{Bookmark, Preferences, Reader};
use unconfirmed::Destination;

use crate::reviewer::{Choice, FilePosition, Flaw, Pass, ReviewState, UnfinishedFlaw};
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::text_box::TextBox;

/// A longer gap between keys is a break, and does not count as time spent on the pair.
const MAX_READING_GAP: Duration = Duration::from_secs(180);

pub struct Review {
    state: ReviewState,
    /// The name of the session or the packet.
    name: String,
    /// What the last page tells the reviewer to do.
    next_step: String,
    reader: Reader,
    mode: Mode,
    /// It is shown until the next key.
    message: Option<String>,
    /// Why the last commit failed, until one succeeds.
    save_error: Option<String>,
    undo: Vec<Undoable>,
    /// Where the reviewer was reading when they went to the list of flaws.
    before_flaw_list: Option<Bookmark>,
    /// In the checklist pass, the index of the assertion being marked.
    assertion: usize,
    last_key: Instant,
    last_commit: Instant,
    /// Where the last sitting stopped, until there is a layout to find it in.
    resume_at: Option<FilePosition>,
    areas: view::Areas,
}

enum Mode {
    /// The opening page, or the other reviewers' verdicts in full.
    Page(Box<Pane>),
    Reading,
    Note(TextBox),
    EarlierNotes(Picker, Vec<String>),
    Flaws(Picker),
    Verdict(Choice),
    Comment(Choice, TextBox),
    Guess,
    Skip(TextBox),
    /// With the positions of the finished pairs that have unconfirmed changes.
    Pairs(Picker, Vec<usize>),
    Closing(Box<Pane>),
    /// The reviewer is leaving a finished pair that they have changed.
    Unconfirmed(Destination),
    /// The reviewer has asked to quit with work that cannot be saved.
    Leaving,
}

/// Something that the reviewer threw away, and may want back.
enum Undoable {
    DeletedFlaw { index: usize, flaw: Flaw },
    AbandonedNote(UnfinishedFlaw),
}

impl Review {
    pub fn new(state: ReviewState, name: String, next_step: String) -> Self {
        let resume_at = if state.pass() == Pass::Verdicts { state.draft.position } else { None };
        let mut review = Self {
            reader: Reader::new(state.pair(), Preferences::default()),
            resume_at,
            state,
            name,
            next_step,
            mode: Mode::Reading,
            message: None,
            save_error: None,
            undo: Vec::new(),
            before_flaw_list: None,
            assertion: 0,
            last_key: Instant::now(),
            last_commit: Instant::now(),
            areas: view::Areas::default(),
        };
        review.begin_pair();
        if !review.state.is_resumed() {
            review.show_opening();
        } else if review.state.next_remaining().is_none() && !review.state.has_unconfirmed_work() {
            review.show_closing();
        }
        review
    }

    pub fn state(&self) -> &ReviewState {
        &self.state
    }

    fn begin_pair(&mut self) {
        self.undo.clear();
        self.assertion = 0;
        self.go_to_unmarked();
        self.return_to_pair();
    }

    /// Goes back to reading or, if a note was being written on the pair, to that note.
    fn return_to_pair(&mut self) {
        self.mode = match &self.state.draft.typing {
            Some(typing) if self.state.pass() != Pass::Checklist => {
                Mode::Note(citing::note_box(&typing.note))
            }
            _ => Mode::Reading,
        };
    }

    fn turn_to(&mut self, position: usize) {
        let turned = self.state.turn_to(position);
        if self.committed(turned).is_some() {
            self.reader = Reader::new(self.state.pair(), self.reader.preferences());
            self.begin_pair();
        }
    }

    fn say(&mut self, message: impl ToString) {
        self.message = Some(message.to_string());
    }

    /// Adds the time since the last key to the time spent on the pair.
    fn count_time(&mut self) {
        let gap = self.last_key.elapsed();
        self.last_key = Instant::now();
        let is_on_pair = !matches!(self.mode, Mode::Page(_) | Mode::Closing(_));
        if is_on_pair && gap < MAX_READING_GAP {
            self.state.draft.seconds += gap.as_secs_f64();
        }
    }
}
