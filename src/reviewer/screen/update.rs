//! Which keys work in each mode of the review screen, and where each action goes.

use std::convert::identity;

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::action::{Action, FlawsAction, Judge, Navigate};
use super::{Mode, Review, keys, plain_files, reader};
use crate::reviewer::{Pass, Within};
use crate::terminal::bindings::{ALWAYS, Dialog, GENERAL, LIST, MOVING, TYPING};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::Move;
use crate::terminal::picker::Picker;
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::text_box::TextBox;
use crate::terminal::{Flow, Screen};

impl Screen for Review {
    type Action = Action;

    fn help() -> String {
        [
            keys::JUDGING.markdown(),
            MOVING.markdown(),
            reader::READING.markdown(),
            reader::VIEWS.markdown(),
            keys::PAIRS.markdown(),
            keys::NOTE.markdown(),
            keys::FLAWS.markdown(),
            keys::VERDICT.markdown(),
            keys::CHECKING.markdown(),
            GENERAL.markdown(),
            ALWAYS.markdown(),
        ]
        .join("\n")
    }

    fn keys(&self) -> Keymap<Action> {
        let moving = || Keymap::of(&MOVING, Action::Move);
        let own = match self.mode {
            Mode::Opening(_) => Keymap::of(&keys::OPENING, identity).chain(moving()),
            Mode::Reading => {
                let navigating = Keymap::of(&keys::PAIRS, Action::Navigate);
                self.reader.keys(Action::Read, self.keys_of_pass(), navigating)
            }
            Mode::Note(_) => Keymap::of(&keys::NOTE, Action::Note),
            Mode::EarlierNotes(..) => moving().with(&LIST, Action::PickEarlierNote),
            Mode::Flaws(_) => Keymap::of(&MOVING, FlawsAction::Move)
                .with(&keys::FLAWS, identity)
                .map(Action::Flaws),
            Mode::Verdict(_) => Keymap::of(&keys::VERDICT, Action::Verdict),
            Mode::Comment(..) => Keymap::of(&TYPING, |_| Action::EndComment),
            Mode::Guess => Keymap::of(&keys::GUESS, Action::Guess),
            Mode::Skip(_) => Keymap::of(&keys::SKIP, Action::Skip),
            Mode::Pairs(_) => moving().with(&LIST, Action::PickPair),
            Mode::Closing(_) => Keymap::of(&keys::CLOSING, identity),
            Mode::Leaving => return Keymap::of(&keys::LEAVING, Action::Leave),
        };
        match self.save_error {
            Some(_) => Keymap::of(&keys::UNSAVED, identity).chain(own),
            None => own,
        }
    }

    fn suggests(&self, action: Action) -> bool {
        match action {
            Action::Read(action) => self.reader.suggests(action, self.state.pair()),
            Action::Judge(Judge::Undo) | Action::Flaws(FlawsAction::Undo) => !self.undo.is_empty(),
            _ => true,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        self.count_time();
        self.message = None;
        match action {
            Action::Read(action) => {
                self.message = self.reader.act(action, self.state.pair()).map(str::to_owned);
            }
            Action::Judge(action) => self.judge(action),
            Action::Check(action) => self.check(action),
            Action::Navigate(action) => self.navigate(action),
            Action::Move(step) => self.move_in_page_or_list(step),
            Action::Close
            | Action::PickPair(Dialog::Cancel)
            | Action::PickEarlierNote(Dialog::Cancel) => self.return_to_pair(),
            Action::PickPair(Dialog::Confirm) => self.open_chosen_pair(),
            Action::PickEarlierNote(Dialog::Confirm) => self.reuse_chosen_note(),
            Action::Note(action) => self.act_on_note(action),
            Action::Flaws(action) => self.act_on_flaws(action),
            Action::Verdict(action) => self.act_on_verdict(action),
            Action::EndComment => self.end_comment(),
            Action::Guess(guess) => self.guess(guess),
            Action::Skip(action) => self.act_on_skip(action),
            Action::SaveAgain => _ = self.save(),
            Action::Leave(action) => return self.act_on_leaving(action),
        }
        Flow::Stay
    }

    fn quit(&mut self) -> Flow {
        self.count_time();
        self.message = None;
        self.save_and_quit()
    }

    fn point(&mut self, pointer: Pointer) {
        self.count_time();
        if let Some(index) = self.clicked_flaw(pointer) {
            return self.list_flaws(index);
        }
        match &mut self.mode {
            Mode::Opening(page) => page.point(pointer),
            Mode::Pairs(list) => {
                if list.point(pointer, list.floating_rows(self.areas.panes)) {
                    self.act(Action::PickPair(Dialog::Confirm));
                }
            }
            Mode::Reading => {
                if let Some(message) = self.reader.point(pointer, self.state.pair()) {
                    self.say(message);
                }
            }
            _ => self.reader.scroll_only(pointer),
        }
    }

    fn text_box(&mut self) -> Option<&mut TextBox> {
        match &mut self.mode {
            Mode::Note(text) | Mode::Comment(_, text) | Mode::Skip(text) => Some(text),
            Mode::Reading => self.reader.text_box(),
            _ => None,
        }
    }

    fn typed(&mut self) {
        self.count_time();
        self.message = None;
        match &self.mode {
            Mode::Note(note) => {
                if let Some(typing) = &mut self.state.draft.typing {
                    typing.note = note.text();
                }
            }
            Mode::Comment(_, comment) => self.state.remarks_mut().comment = comment.text(),
            Mode::Skip(reason) => self.state.draft.skip_reason = reason.text(),
            _ => self.reader.typed(self.state.pair()),
        }
    }

    fn fit(&mut self, area: Rect) {
        self.areas = self.areas(area);
        self.reader.fit(self.areas.panes);
        if let Some(position) = self.resume_at.take() {
            self.reader.jump(self.state.pair(), position);
        }
        if let Mode::Opening(page) | Mode::Closing(page) = &mut self.mode {
            return page.fit(self.areas.page);
        }
        let draft = &mut self.state.draft;
        draft.seen.extend(self.reader.visible_files());
        // The prompt is always at the top of the screen.
        draft.seen.insert((Within::Task, 0));
        draft.position = Some(self.reader.position());
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.draw_all(buffer);
    }

    fn tick(&mut self) -> bool {
        let has_tried_to_save = self.save_if_due();
        let has_new_text = self.reader.catch_up();
        has_tried_to_save || has_new_text
    }

    fn close(&mut self) -> Result<()> {
        self.save_before_exit()
    }
}

impl Review {
    fn keys_of_pass(&self) -> Keymap<Action> {
        match self.state.pass() {
            Pass::Verdicts | Pass::Discussion => Keymap::of(&keys::JUDGING, Action::Judge),
            Pass::Checklist => Keymap::of(&keys::CHECKING, Action::Check),
        }
    }

    fn judge(&mut self, action: Judge) {
        let last_flaw = self.state.flaws().len().saturating_sub(1);
        match action {
            Judge::Cite(kind) => self.cite(kind),
            Judge::Choose(choice) => self.open_verdict(choice),
            Judge::ToggleLastSerious => self.toggle_serious(last_flaw),
            Judge::ListFlaws => self.list_flaws(last_flaw),
            Judge::Undo => self.undo(),
            Judge::Skip => self.open_skip(),
            Judge::ToggleLeak => self.toggle_leak(),
        }
    }

    fn navigate(&mut self, action: Navigate) {
        let (position, count) = (self.state.position(), self.state.queue().len());
        match action {
            Navigate::ListPairs => self.mode = Mode::Pairs(Picker::new(position, count)),
            Navigate::StepPair(direction) => self.turn_to(direction.wrapping_step(position, count)),
            Navigate::SaveFiles => match plain_files::save(self.state.pair(), ".".as_ref()) {
                Ok(folder) => {
                    self.say(format_args!("Both sides and the task are in {}", folder.display()));
                }
                Err(error) => self.say(format_args!("{error:#}")),
            },
            Navigate::ShowOpening => self.show_opening(),
        }
    }

    fn move_in_page_or_list(&mut self, step: Move) {
        match &mut self.mode {
            Mode::Opening(page) => page.go(step),
            Mode::Pairs(list) | Mode::EarlierNotes(list, _) => list.go(step),
            _ => {}
        }
    }

    fn open_chosen_pair(&mut self) {
        if let Mode::Pairs(list) = self.mode {
            self.turn_to(list.chosen);
        }
    }

    fn clicked_flaw(&self, pointer: Pointer) -> Option<usize> {
        let can_click = matches!(self.mode, Mode::Reading | Mode::Flaws(_));
        if !can_click || self.reader.is_prompting() || pointer.gesture != Gesture::Press {
            return None;
        }
        self.flaw_list().row_at(pointer.at, self.areas.flaws)
    }
}
