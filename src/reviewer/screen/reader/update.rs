//! What each key and the mouse do to the reader.

use std::convert::identity;

use super::{Action, Message, Prompt, READING, Reader, TaskPane, VIEWS, all_files};
use crate::reviewer::{Pair, Within};
use crate::terminal::bindings::{Dialog, LIST, MOVING, TYPING};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::{Direction, Move};
use crate::terminal::picker::Picker;
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::text::ViewMode;
use crate::terminal::text_box::TextBox;

impl Reader {
    /// The reader's keys among those of its screen. The screen's `main` keys stand early in the
    /// footer and its `minor` keys last; neither works while the reader is asking a question.
    pub fn keys<A: Copy>(
        &self,
        wrap: fn(Action) -> A,
        main: Keymap<A>,
        minor: Keymap<A>,
    ) -> Keymap<A> {
        let moving = Keymap::of(&MOVING, Action::Move);
        match self.prompt {
            Some(Prompt::Search { .. }) => Keymap::of(&TYPING, Action::Answer).map(wrap),
            Some(Prompt::Files(_)) => moving.with(&LIST, Action::Answer).map(wrap),
            None => {
                let reading = moving.with(&READING, identity).map(wrap);
                reading.chain(main).with(&VIEWS, wrap).chain(minor)
            }
        }
    }

    pub fn is_prompting(&self) -> bool {
        self.prompt.is_some()
    }

    /// Whether the footer should spend room on this action.
    pub fn suggests(&self, action: Action, pair: &Pair) -> bool {
        match action {
            Action::StepMatch(_) => self.search.is_some(),
            Action::Move(Move::Landmark(_)) => self.is_aligned(),
            Action::ListFiles => all_files(pair).len() > 3,
            // The top of the screen shows this key until the task is open.
            Action::GoToTask => self.task_pane != TaskPane::Closed,
            _ => true,
        }
    }

    pub fn act(&mut self, action: Action, pair: &Pair) -> Option<Message> {
        match action {
            Action::Move(step) => return self.go(step),
            Action::Extend(step) => {
                self.pane_mut().start_selecting();
                self.lead(self.focus(), |pane| pane.go(step));
            }
            Action::ToggleSelection if self.pane().selection().is_some() => {
                self.pane_mut().release();
            }
            Action::ToggleSelection => self.pane_mut().start_selecting(),
            Action::SwitchSide => return self.switch_side(pair),
            Action::BackOut => self.back_out(),
            Action::GoToTask if self.focus() == Within::Task => self.task_pane = TaskPane::Closed,
            Action::GoToTask => self.focus_on(Within::Task),
            Action::ListFiles => {
                let (files, here) = (self.listed_files(pair), self.position());
                let open = files.iter().position(|&file| file == (here.within, here.file));
                self.prompt = Some(Prompt::Files(Picker::new(open.unwrap_or(0), files.len())));
            }
            Action::StepFile(direction) => {
                return self.open(pair, self.focus(), self.files(self.focus()).step(direction));
            }
            Action::StartSearch => {
                let query = TextBox::new("", "");
                self.prompt = Some(Prompt::Search { query, origin: self.position() });
            }
            Action::StepMatch(direction) => return self.step_match(pair, direction),
            Action::ToggleDiff if self.is_comparing() => self.stop_comparing(),
            Action::ToggleDiff => {
                self.task_pane = TaskPane::Closed;
                self.compare();
            }
            Action::ToggleZoom => self.preferences.is_zoomed = !self.preferences.is_zoomed,
            Action::ToggleScrollTogether => return Some(self.toggle_scroll_together()),
            Action::ToggleRaw => self.toggle_raw(),
            Action::OpenInViewer => return Some(self.open_in_viewer(pair)),
            Action::Answer(answer) => return self.answer(answer, pair),
        }
        None
    }

    fn switch_side(&mut self, pair: &Pair) -> Option<Message> {
        let is_task_open = self.task_pane != TaskPane::Closed;
        match self.focus() {
            Within::Task => self.focus_on(self.side.into()),
            Within::Left | Within::Right => self.side = self.side.other(),
        }
        // Someone who checks an output against its input wants the same words in both.
        if is_task_open && self.search.is_some() {
            return self.go_to_match(pair, self.pane().offset(), Direction::Forward);
        }
        None
    }

    fn go(&mut self, step: Move) -> Option<Message> {
        if let Some(Prompt::Files(list)) = &mut self.prompt {
            list.go(step);
            return None;
        }
        match step {
            Move::Landmark(direction) if self.pane().landmark(direction).is_none() => {
                return Some(if self.is_aligned() {
                    "No more differences that way."
                } else {
                    "No more headings that way."
                });
            }
            Move::End(_) if self.preferences.scrolls_together && self.focus() != Within::Task => {
                self.sides.left.pane.go(step);
                self.sides.right.pane.go(step);
            }
            _ => self.lead(self.focus(), |pane| pane.go(step)),
        }
        None
    }

    fn answer(&mut self, answer: Dialog, pair: &Pair) -> Option<Message> {
        match (self.prompt.take()?, answer) {
            (Prompt::Files(list), Dialog::Confirm) => {
                let &(within, file) = self.listed_files(pair).get(list.chosen)?;
                return self.open(pair, within, file);
            }
            (Prompt::Search { origin, .. }, Dialog::Cancel) => {
                self.set_search(None);
                self.jump(pair, origin);
            }
            (Prompt::Search { .. }, Dialog::Confirm) => {
                self.go_to_match_elsewhere(pair);
            }
            (Prompt::Files(_), Dialog::Cancel) => {}
        }
        None
    }

    fn toggle_scroll_together(&mut self) -> Message {
        self.preferences.scrolls_together = !self.preferences.scrolls_together;
        if self.preferences.scrolls_together {
            "The sides scroll together."
        } else {
            "The sides scroll apart."
        }
    }

    fn toggle_raw(&mut self) {
        let view_mode = match self.preferences.view_mode {
            ViewMode::Raw => ViewMode::Rendered,
            ViewMode::Rendered => ViewMode::Raw,
        };
        self.preferences.view_mode = view_mode;
        self.stop_comparing();
        for files in self.all_file_sets() {
            files.show_as(view_mode);
        }
    }

    /// Undoes one thing at a time, starting with what was most likely done last.
    fn back_out(&mut self) {
        if self.search.is_some() && self.pane().selection().is_none() {
            self.search = None;
            self.pane_mut().release();
        } else if self.pane().has_narrow_cursor_or_selection() {
            self.pane_mut().release();
        } else if self.task_pane != TaskPane::Closed {
            self.task_pane = TaskPane::Closed;
        } else if self.is_comparing() {
            self.stop_comparing();
        } else {
            self.preferences.is_zoomed = false;
        }
    }

    pub fn point(&mut self, pointer: Pointer, pair: &Pair) -> Option<Message> {
        match &mut self.prompt {
            Some(Prompt::Files(list)) => {
                if list.point(pointer, list.floating_rows(self.area)) {
                    return self.answer(Dialog::Confirm, pair);
                }
            }
            Some(Prompt::Search { .. }) => self.scroll_only(pointer),
            None => self.point_at_pane(pointer),
        }
        None
    }

    /// While something is being typed the wheel still scrolls, but a click moves nothing.
    pub fn scroll_only(&mut self, pointer: Pointer) {
        if matches!(pointer.gesture, Gesture::Wheel(_)) {
            self.point_at_pane(pointer);
        }
    }

    fn point_at_pane(&mut self, pointer: Pointer) {
        let is_under = |within: &Within| self.files(*within).pane.area().contains(pointer.at);
        let target = match pointer.gesture {
            // A selection stays in the pane where it began, wherever it is dragged.
            Gesture::Drag => Some(self.focus()),
            Gesture::Press | Gesture::Wheel(_) => self.visible().into_iter().find(is_under),
        };
        let Some(target) = target else {
            return;
        };
        if pointer.gesture == Gesture::Press {
            self.focus_on(target);
        }
        self.lead(target, |pane| pane.point(pointer));
    }
}
