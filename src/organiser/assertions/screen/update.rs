//! Which keys work in each mode of the findings screen, and where each event goes.

use std::convert::identity;
use std::time::Duration;

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::editor::RuleKind;
use super::keys::{self, Action, EditorAction, ListAction};
use super::{Findings, Mode, Notice};
use crate::base::db::explain;
use crate::organiser::browse::Browse;
use crate::terminal::bindings::{Dialog, LIST, MOVING, PAGE};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::Move;
use crate::terminal::pane::Pane;
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::text_box::TextBox;
use crate::terminal::{Flow, Screen};

impl Findings<'_> {
    fn try_to(&mut self, action: Action) -> Result<()> {
        match action {
            Action::List(action) => self.act_on_list(action)?,
            Action::Move(step) => match &mut self.mode {
                Mode::Assertions(page) | Mode::Preview(page, _) => page.go(step),
                Mode::Replacing(list, _) => list.go(step),
                Mode::List | Mode::Editing(_) | Mode::Browsing(_) => {}
            },
            Action::Editor(action) => {
                if let Mode::Editing(editor) = &mut self.mode {
                    editor.act(action)?;
                }
            }
            Action::Browse(action) => {
                if let Mode::Browsing(browse) = &mut self.mode {
                    browse.act(action);
                }
            }
            Action::Replace(Dialog::Confirm) => self.replace_chosen()?,
            Action::Preview(Dialog::Confirm) => self.apply_preview()?,
            Action::SaveAssertion => self.save()?,
            Action::Close | Action::Replace(Dialog::Cancel) | Action::Preview(Dialog::Cancel) => {
                self.mode = Mode::List;
            }
        }
        Ok(())
    }

    pub(super) fn pane(&mut self) -> Option<&mut Pane> {
        match &mut self.mode {
            Mode::Assertions(page) | Mode::Preview(page, _) => Some(page),
            Mode::Editing(editor) => Some(&mut editor.pane),
            Mode::Browsing(_) => None,
            Mode::List | Mode::Replacing(..) => self.quote.as_mut().map(|quote| &mut quote.pane),
        }
    }
}

impl Screen for Findings<'_> {
    type Action = Action;

    fn help() -> String {
        [keys::FINDINGS.markdown(), keys::EDITOR.markdown()].join("\n")
    }

    fn current_help(&self) -> String {
        if matches!(self.mode, Mode::Browsing(_)) { Browse::help() } else { Self::help() }
    }

    fn keys(&self) -> Keymap<Action> {
        let moving = || Keymap::of(&MOVING, Action::Move);
        match &self.mode {
            Mode::List => {
                // The findings' own keys come first, since `g` also moves to the start.
                Keymap::of(&keys::FINDINGS, identity)
                    .with(&MOVING, ListAction::Move)
                    .map(Action::List)
            }
            Mode::Assertions(_) | Mode::Preview(_, None) => {
                moving().with(&PAGE, |()| Action::Close)
            }
            Mode::Replacing(..) => moving().with(&LIST, Action::Replace),
            Mode::Editing(editor) => editor.keys(),
            Mode::Browsing(browse) => browse.keys().map(Action::Browse),
            Mode::Preview(..) => Keymap::of(&keys::PREVIEW, Action::Preview).chain(moving()),
        }
    }

    fn suggests(&self, action: Action) -> bool {
        match action {
            Action::Editor(EditorAction::Mark { .. }) => {
                matches!(&self.mode, Mode::Editing(editor) if editor.kind == RuleKind::Wording)
            }
            Action::Browse(action) => {
                matches!(&self.mode, Mode::Browsing(browse) if browse.suggests(action))
            }
            Action::List(ListAction::Merge) => !self.picked.is_empty(),
            Action::List(ListAction::Write) => !self.board.assertions().is_empty(),
            Action::List(ListAction::PickSimilar) => {
                self.walk.is_some() || !self.similar.is_empty()
            }
            Action::List(ListAction::Split | ListAction::StepFlaw(_)) => {
                self.finding().flaws.len() > 1
            }
            _ => true,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        self.notice = None;
        if let Err(error) = self.try_to(action) {
            self.say(format_args!("Not done: {}.", explain(&error)));
        }
        Flow::Stay
    }

    fn quit(&mut self) -> Flow {
        if matches!(self.mode, Mode::Browsing(_)) {
            self.mode = Mode::List;
            return Flow::Stay;
        }
        let was_warned = self.notice == Some(Notice::UnsavedAssertion);
        if was_warned || !matches!(self.mode, Mode::Editing(_)) {
            return Flow::Quit;
        }
        self.notice = Some(Notice::UnsavedAssertion);
        Flow::Stay
    }

    fn point(&mut self, pointer: Pointer) {
        if let Mode::Browsing(browse) = &mut self.mode {
            return browse.point(pointer);
        }
        let row = match self.mode {
            Mode::List => self.list().row_at(pointer.at, self.areas.rows()),
            _ => None,
        };
        match (row, pointer.gesture) {
            (Some(_), Gesture::Wheel(direction)) => {
                self.act(Action::List(ListAction::Move(Move::Line(direction))));
            }
            (Some(row), Gesture::Press) => {
                self.notice = self.choose(row).err().map(|error| Notice::Message(explain(&error)));
            }
            (None, Gesture::Wheel(_)) => {
                if let Some(pane) = self.pane() {
                    pane.point(pointer);
                }
            }
            (None, Gesture::Press) | (_, Gesture::Drag) => {}
        }
    }

    fn text_box(&mut self) -> Option<&mut TextBox> {
        match &mut self.mode {
            Mode::Editing(editor) => editor.text_box(),
            Mode::Browsing(browse) => browse.text_box(),
            _ => None,
        }
    }

    fn typed(&mut self) {
        match &mut self.mode {
            Mode::Editing(editor) => editor.typed(),
            Mode::Browsing(browse) => browse.typed(),
            _ => {}
        }
    }

    fn fit(&mut self, area: Rect) {
        let (before, areas) = (self.areas.quote, self.areas(area));
        self.areas = areas;
        if before != areas.quote
            && let Some(quote) = &mut self.quote
        {
            quote.pane.fit(areas.quote);
            quote.pane.centre_on(quote.range.start);
        }
        match &mut self.mode {
            Mode::Assertions(page) | Mode::Preview(page, _) => page.fit(areas.body),
            Mode::Editing(editor) => editor.fit(areas.body),
            Mode::Browsing(browse) => browse.fit(area),
            Mode::List | Mode::Replacing(..) => {}
        }
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.draw_all(buffer);
    }

    fn tick(&mut self) -> bool {
        let has_news = match &mut self.mode {
            Mode::Browsing(browse) => browse.tick(),
            Mode::Editing(editor) => editor.wait_for_test(Duration::ZERO),
            _ => false,
        };
        let has_rendered = self.pane().is_some_and(Pane::catch_up);
        has_news || has_rendered
    }
}
