//! The review screen. Like all of the blind half, it knows sides and no arms.

mod citing;
mod counterpart;
mod deciding;
mod pages;
mod plain_files;
mod reader;
mod saving;
mod shelf;
#[cfg(test)]
mod tests;
mod tray;
mod view;

use std::time::{Duration, Instant};

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use reader::{Comparison, Habits, Reader};

use crate::reviewer::{Choice, FilePosition, Flaw, Pass, ReviewState, UnfinishedFlaw, Within};
use crate::terminal::action::{Action, Gesture, Move, Pointer, Way};
use crate::terminal::app::{Flow, Screen};
use crate::terminal::bindings as keys;
use crate::terminal::keys::Group;
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::text_box::TextBox;

/// A longer gap between keys is a break, not reading.
const LONGEST_READ: Duration = Duration::from_secs(180);

pub struct Review {
    desk: ReviewState,
    /// Of the session or the packet.
    name: String,
    /// What the last page tells the reviewer to do.
    next_step: String,
    reader: Reader,
    mode: Mode,
    /// Shown until the next key.
    message: Option<String>,
    /// Why the last commit failed, until one succeeds.
    trouble: Option<String>,
    undo: Vec<Undone>,
    /// In the checklist pass, the assertion in hand.
    item: usize,
    last_key: Instant,
    last_commit: Instant,
    /// Where the last sitting stopped, until there is a layout to find it in.
    resume_at: Option<FilePosition>,
    areas: view::Areas,
}

enum Mode {
    Opening(Box<Pane>),
    Reading,
    /// With the place that the search started from.
    Searching(TextBox, FilePosition),
    Note(TextBox),
    EarlierNotes(Picker, Vec<String>),
    Flaws(Picker),
    Verdict(Choice),
    Comment(Choice, TextBox),
    Guess,
    Skip(TextBox),
    Files(Picker),
    Pairs(Picker),
    Closing(Box<Pane>),
    /// Asked to quit with work that cannot be saved.
    Leaving,
}

enum Undone {
    Flaw(usize, Flaw),
    Note(UnfinishedFlaw),
}

impl Review {
    pub fn new(desk: ReviewState, name: String, next_step: String) -> Self {
        let mut review = Self {
            reader: Reader::new(desk.pair(), Habits::default()),
            resume_at: desk.draft.position.filter(|_| desk.pass() == Pass::Verdicts),
            desk,
            name,
            next_step,
            mode: Mode::Reading,
            message: None,
            trouble: None,
            undo: Vec::new(),
            item: 0,
            last_key: Instant::now(),
            last_commit: Instant::now(),
            areas: view::Areas::default(),
        };
        review.begin_pair();
        if !review.desk.is_resumed() {
            review.show_opening();
        } else if review.desk.next_remaining().is_none() && !review.desk.has_unconfirmed_work() {
            review.show_closing();
        }
        review
    }

    pub fn desk(&self) -> &ReviewState {
        &self.desk
    }

    fn begin_pair(&mut self) {
        self.undo.clear();
        self.item = 0;
        self.go_to_unmarked();
        self.read_on();
    }

    /// Back to the pair, or to the note that was being written on it.
    fn read_on(&mut self) {
        let typing = self.desk.draft.typing.as_ref().filter(|_| self.desk.pass() == Pass::Verdicts);
        self.mode =
            typing.map_or(Mode::Reading, |typing| Mode::Note(citing::note_box(&typing.note)));
    }

    fn turn_to(&mut self, position: usize) {
        let turned = self.desk.turn_to(position);
        if self.committed(turned).is_some() {
            self.reader = Reader::new(self.desk.pair(), self.reader.habits);
            self.begin_pair();
        }
    }

    fn say(&mut self, message: impl ToString) {
        self.message = Some(message.to_string());
    }

    fn note_activity(&mut self) {
        let gap = std::mem::replace(&mut self.last_key, Instant::now()).elapsed();
        if gap < LONGEST_READ && !matches!(self.mode, Mode::Opening(_) | Mode::Closing(_)) {
            self.desk.draft.seconds += gap.as_secs_f64();
        }
    }

    /// Every file of the pair, as the list shows them.
    fn files(&self) -> Vec<(Within, usize)> {
        let of = |within| (0..self.desk.pair().files(within).len()).map(move |file| (within, file));
        [Within::Left, Within::Right, Within::Task].into_iter().flat_map(of).collect()
    }

    fn act_while_reading(&mut self, action: Action) {
        let (position, count) = (self.desk.position(), self.desk.queue().len());
        match action {
            Action::Cite | Action::CiteMissing | Action::CiteBoth => self.cite(action),
            Action::Flaws => self.list_flaws(usize::MAX),
            Action::Serious => self.toggle_serious(self.desk.flaws().len().saturating_sub(1)),
            Action::Undo => self.undo(),
            Action::Choose(choice) => self.open_verdict(choice),
            Action::Skip => {
                self.mode = Mode::Skip(TextBox::new(
                    &self.desk.draft.skip_reason,
                    "Why? For example: outside my field",
                ))
            }
            Action::Mark(passed) => self.mark(passed),
            Action::Item(way) => {
                self.item = way.around(self.item, self.desk.pair().assertions.len())
            }
            Action::Find => self.mode = Mode::Searching(TextBox::new("", ""), self.reader.place()),
            Action::Files => {
                let (files, here) = (self.files(), self.reader.place());
                let open = files.iter().position(|&file| file == (here.within, here.file));
                self.mode = Mode::Files(Picker::new(open.unwrap_or(0), files.len()));
            }
            Action::Pairs => self.mode = Mode::Pairs(Picker::new(position, count)),
            Action::Pair(way) => self.turn_to(way.around(position, count)),
            Action::SaveFiles => match plain_files::save(self.desk.pair(), ".".as_ref()) {
                Ok(folder) => {
                    self.say(format_args!("Both sides and the task are in {}", folder.display()))
                }
                Err(error) => self.say(format_args!("{error:#}")),
            },
            Action::Opening => self.show_opening(),
            _ => self.message = self.reader.act(action, self.desk.pair()).map(str::to_owned),
        }
    }
}

impl Screen for Review {
    const HELP: &[&Group] = keys::REVIEW_HELP;

    fn keys(&self) -> Vec<&'static Group> {
        let work =
            if self.desk.pass() == Pass::Verdicts { &keys::JUDGING } else { &keys::CHECKING };
        let own = match self.mode {
            Mode::Opening(_) => vec![&keys::OPENING, &keys::MOVING],
            Mode::Reading => vec![&keys::MOVING, &keys::READING, work, &keys::VIEWS, &keys::PAIRS],
            Mode::Searching(..) | Mode::Comment(..) => vec![&keys::TYPING],
            Mode::Note(_) => vec![&keys::NOTE],
            Mode::EarlierNotes(..) | Mode::Files(_) | Mode::Pairs(_) => {
                vec![&keys::MOVING, &keys::LIST]
            }
            Mode::Flaws(_) => vec![&keys::MOVING, &keys::FLAWS],
            Mode::Verdict(_) => vec![&keys::VERDICT],
            Mode::Guess => vec![&keys::GUESS],
            Mode::Skip(_) => vec![&keys::SKIP],
            Mode::Closing(_) => vec![&keys::CLOSING],
            Mode::Leaving => return vec![&keys::LEAVING],
        };
        self.trouble.iter().map(|_| &keys::UNSAVED).chain(own).collect()
    }

    fn suggests(&self, action: Action) -> bool {
        match action {
            Action::Undo => !self.undo.is_empty(),
            Action::Match(_) => self.reader.search.is_some(),
            Action::Move(Move::Landmark(_)) => {
                matches!(self.reader.comparison, Comparison::Aligned)
            }
            Action::Files => self.files().len() > 3,
            // The top of the screen has this key already.
            Action::Task => self.reader.is_on_task,
            _ => true,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        self.note_activity();
        self.message = None;
        match (&mut self.mode, action) {
            (_, Action::Quit) | (Mode::Leaving, Action::Confirm) => return self.quit(),
            (Mode::Leaving, Action::Retry) => {
                return if self.save() { Flow::Quit } else { Flow::Stay };
            }
            (_, Action::Retry) => _ = self.save(),
            (Mode::Reading | Mode::Closing(_), Action::Pairs) | (Mode::Reading, _) => {
                self.act_while_reading(action)
            }
            (Mode::Note(_) | Mode::EarlierNotes(..) | Mode::Flaws(_), _) => {
                self.act_on_flaws(action)
            }
            (Mode::Verdict(_) | Mode::Comment(..) | Mode::Guess | Mode::Skip(_), _) => {
                self.act_on_decision(action)
            }
            (Mode::Opening(page), Action::Move(step)) => page.go(step),
            (Mode::Files(list) | Mode::Pairs(list), Action::Move(step)) => list.go(step),
            (&mut Mode::Files(list), Action::Confirm) => {
                let (within, file) = self.files()[list.chosen];
                self.message = self.reader.open(self.desk.pair(), within, file).map(str::to_owned);
                self.read_on();
            }
            (&mut Mode::Pairs(list), Action::Confirm) => self.turn_to(list.chosen),
            (&mut Mode::Searching(_, origin), Action::Back) => {
                self.reader.look_for("");
                self.reader.jump(self.desk.pair(), origin);
                self.read_on();
            }
            _ => self.read_on(),
        }
        Flow::Stay
    }

    fn point(&mut self, pointer: Pointer) {
        self.note_activity();
        let flaws = self.flaw_list();
        match (&mut self.mode, pointer.gesture) {
            (Mode::Opening(page), _) => page.point(pointer),
            (Mode::Files(list) | Mode::Pairs(list), Gesture::Wheel(way)) => {
                list.go(Move::Line(way))
            }
            (Mode::Files(list) | Mode::Pairs(list), Gesture::Press) => {
                if let Some(row) = list.row_at(pointer.at, self.areas.list) {
                    list.chosen = row;
                    self.act(Action::Confirm);
                }
            }
            (Mode::Reading | Mode::Flaws(_), Gesture::Press)
                if let Some(flaw) = flaws.row_at(pointer.at, self.areas.list) =>
            {
                self.list_flaws(flaw)
            }
            (Mode::Reading, _) | (_, Gesture::Wheel(_)) => self.reader.point(pointer),
            _ => {}
        }
    }

    fn text_box(&mut self) -> Option<&mut TextBox> {
        match &mut self.mode {
            Mode::Searching(text, _)
            | Mode::Note(text)
            | Mode::Comment(_, text)
            | Mode::Skip(text) => Some(text),
            _ => None,
        }
    }

    fn typed(&mut self) {
        self.note_activity();
        self.message = None;
        match &self.mode {
            Mode::Searching(query, origin) => {
                self.reader.look_for(&query.text());
                self.reader.jump(self.desk.pair(), *origin);
                self.reader.go_to_match(self.desk.pair(), origin.offset, Way::On);
            }
            Mode::Note(note) => {
                self.desk.draft.typing.iter_mut().for_each(|typing| typing.note = note.text())
            }
            Mode::Comment(_, comment) => self.desk.remarks_mut().comment = comment.text(),
            Mode::Skip(reason) => self.desk.draft.skip_reason = reason.text(),
            _ => {}
        }
    }

    fn fit(&mut self, area: Rect) {
        self.areas = self.areas(area);
        self.reader.fit(self.areas.panes);
        if let Some(place) = self.resume_at.take() {
            self.reader.jump(self.desk.pair(), place);
        }
        if let Mode::Opening(page) | Mode::Closing(page) = &mut self.mode {
            return page.fit(self.areas.page);
        }
        let shown = self
            .reader
            .visible()
            .into_iter()
            .map(|within| (within, self.reader.shelf(within).file()));
        self.desk.draft.seen.extend(shown.chain([(Within::Task, 0)]));
        self.desk.draft.position = Some(self.reader.place());
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.draw_all(buffer);
    }

    fn tick(&mut self) -> bool {
        self.save_if_due() | self.reader.catch_up()
    }

    fn close(&mut self) -> Result<()> {
        self.save_at_last()
    }
}
