//! Which keys work in each mode of the review screen, and where each action goes.

use std::convert::identity;

use anyhow::Result;
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::action::{Action, Discuss, FlawsAction, Judge, Navigate};
use super::{Destination, Mode, Review, keys, plain_files, reader};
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
        help_tables().join("\n")
    }

    /// A later pass starts with its own keys.
    fn current_help(&self) -> String {
        let own = match self.state.pass() {
            Pass::Verdicts => return Self::help(),
            Pass::Discussion => keys::DISCUSSING.markdown(),
            Pass::Checklist => keys::CHECKING.markdown(),
        };
        [own].into_iter().chain(help_tables()).unique().join("\n")
    }

    fn keys(&self) -> Keymap<Action> {
        let moving = || Keymap::of(&MOVING, Action::Move);
        let own = match self.mode {
            Mode::Page(_) => Keymap::of(&keys::PAGE, identity).chain(moving()),
            Mode::Reading => {
                let navigating = Keymap::of(&keys::PAIRS, Action::Navigate);
                self.reader.keys(Action::Read, self.keys_of_pass(), navigating)
            }
            Mode::Note(_) => Keymap::of(&keys::NOTE, Action::Note),
            Mode::EarlierNotes(..) => moving().with(&LIST, Action::PickEarlierNote),
            Mode::Flaws(list) => {
                let is_own = list.chosen < self.state.flaws().len();
                let group = if is_own { &keys::FLAWS } else { &keys::OTHERS_FLAWS };
                let keys = Keymap::of(&MOVING, FlawsAction::Move).with(group, identity);
                // The answer to a split can be given straight from reading its flaws.
                keys.map(Action::Flaws).chain(self.keys_of_discussion())
            }
            Mode::Verdict(_) => Keymap::of(&keys::VERDICT, Action::Verdict),
            Mode::Comment(..) => Keymap::of(&TYPING, |_| Action::EndComment),
            Mode::Guess => Keymap::of(&keys::GUESS, Action::Guess),
            Mode::Skip(_) => Keymap::of(&keys::SKIP, Action::Skip),
            Mode::Pairs(..) => moving().with(&LIST, Action::PickPair),
            Mode::Closing(_) => Keymap::of(&keys::CLOSING, identity),
            Mode::Unconfirmed(_) => Keymap::of(&keys::UNCONFIRMED, Action::Unconfirmed),
            Mode::Leaving => return Keymap::of(&keys::LEAVING, Action::Leave),
        };
        match self.save_error {
            Some(_) => Keymap::of(&keys::UNSAVED, identity).chain(own),
            None => own,
        }
    }

    fn suggests(&self, action: Action) -> bool {
        match action {
            Action::Read(reader::Action::ToggleSelection) => self.state.pass() != Pass::Discussion,
            Action::Discuss(Discuss::ListOthersFlaws) => !matches!(self.mode, Mode::Flaws(_)),
            Action::Read(action) => self.reader.suggests(action, self.state.pair()),
            Action::Judge(Judge::Undo) | Action::Flaws(FlawsAction::Undo) => {
                !self.undo.is_empty() || self.state.waiting_notes() > 0
            }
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
            Action::Discuss(action) => self.discuss(action),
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
            Action::Unconfirmed(action) => return self.act_on_unconfirmed(action),
            Action::SaveAgain => _ = self.save(),
            Action::Leave(action) => return self.act_on_leaving(action),
        }
        Flow::Stay
    }

    fn quit(&mut self) -> Flow {
        self.count_time();
        self.message = None;
        self.leave_for(Destination::Exit)
    }

    fn point(&mut self, pointer: Pointer) {
        self.count_time();
        if let Some(index) = self.clicked_flaw(pointer) {
            return self.list_flaws(index);
        }
        match &mut self.mode {
            Mode::Page(page) => page.point(pointer),
            Mode::Pairs(list, _) => {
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
        if let Mode::Page(page) | Mode::Closing(page) = &mut self.mode {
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
            Pass::Verdicts => Keymap::of(&keys::JUDGING, Action::Judge),
            Pass::Discussion => self.keys_of_discussion().with(&keys::JUDGING, Action::Judge),
            Pass::Checklist => Keymap::of(&keys::CHECKING, Action::Check),
        }
    }

    fn keys_of_discussion(&self) -> Keymap<Action> {
        match self.state.pass() {
            Pass::Discussion => Keymap::of(&keys::DISCUSSING, Action::Discuss),
            Pass::Verdicts | Pass::Checklist => Keymap::empty(),
        }
    }

    fn discuss(&mut self, action: Discuss) {
        match action {
            Discuss::Stand => self.stand(),
            Discuss::Change(choice) => self.open_verdict(choice),
            Discuss::ListOthersFlaws => self.list_flaws(self.state.flaws().len()),
            Discuss::ShowOthers => self.show_others(),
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
            Navigate::ListPairs => {
                // A list that lacks these marks is still worth showing.
                let unconfirmed = self.state.unconfirmed_positions().unwrap_or_default();
                self.mode = Mode::Pairs(Picker::new(position, count), unconfirmed);
            }
            Navigate::StepPair(direction) => {
                self.leave_for(Destination::Pair(direction.wrapping_step(position, count)));
            }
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
            Mode::Page(page) => page.go(step),
            Mode::Pairs(list, _) | Mode::EarlierNotes(list, _) => list.go(step),
            _ => {}
        }
    }

    fn open_chosen_pair(&mut self) {
        if let Mode::Pairs(list, _) = self.mode {
            if list.chosen == self.state.position() {
                return self.return_to_pair();
            }
            self.leave_for(Destination::Pair(list.chosen));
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

fn help_tables() -> Vec<String> {
    vec![
        keys::JUDGING.markdown(),
        MOVING.markdown(),
        reader::READING.markdown(),
        reader::VIEWS.markdown(),
        keys::PAIRS.markdown(),
        keys::NOTE.markdown(),
        keys::FLAWS.markdown(),
        keys::VERDICT.markdown(),
        keys::UNCONFIRMED.markdown(),
        keys::DISCUSSING.markdown(),
        keys::CHECKING.markdown(),
        GENERAL.markdown(),
        ALWAYS.markdown(),
    ]
}
