//! Which keys work in each mode of the `browse` screen, and what they do.

use std::convert::identity;

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::filter::Filter;
use super::{Action, Browse, Mode, keys};
use crate::base::db::explain;
use crate::reviewer::screen::reader;
use crate::terminal::bindings::{Dialog, GENERAL_READ_ONLY, LIST, MOVING, PAGE};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::Move;
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::text_box::TextBox;
use crate::terminal::{Flow, Screen};

impl Screen for Browse<'_> {
    type Action = Action;

    fn help() -> String {
        [
            keys::BROWSING.markdown(),
            keys::FILTERS.markdown(),
            MOVING.markdown(),
            reader::VIEWS.markdown(),
            GENERAL_READ_ONLY.markdown(),
        ]
        .join("\n")
    }

    fn keys(&self) -> Keymap<Action> {
        let moving = || Keymap::of(&MOVING, Action::Move);
        let own = || Keymap::of(&keys::BROWSING, identity).with(&keys::FILTERS, identity);
        match self.mode {
            Mode::Reading => self.open.reader.keys(Action::Read, own(), Keymap::empty()),
            Mode::Passages(_) => moving().with(&keys::PASSAGES, identity).chain(own()),
            Mode::Pairs(_) | Mode::Cases(..) => moving().with(&LIST, Action::Pick),
            Mode::Details(_) => moving().with(&PAGE, |()| Action::Close),
        }
    }

    fn suggests(&self, action: Action) -> bool {
        match action {
            // There is nothing to cite here, and the filters need the room.
            Action::Read(reader::Action::ToggleSelection | reader::Action::Move(Move::Line(_))) => {
                false
            }
            Action::Read(action) => self.open.reader.suggests(action, &self.open.pair),
            Action::ClearFilter => self.filter != Filter::default(),
            Action::NextDissenter => !self.outcomes.judges.is_empty(),
            _ => true,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        self.message = None;
        if let Err(error) = self.try_to(action) {
            self.say(format_args!("Not done: {}.", explain(&error)));
        }
        Flow::Stay
    }

    fn point(&mut self, pointer: Pointer) {
        if let Some(index) = self.clicked_passage(pointer) {
            return self.choose_passage(index);
        }
        match &mut self.mode {
            Mode::Details(page) => page.point(pointer),
            Mode::Pairs(list) | Mode::Cases(list, _) => {
                if list.point(pointer, list.floating_rows(self.areas.panes)) {
                    self.act(Action::Pick(Dialog::Confirm));
                }
            }
            Mode::Passages(_) => self.open.reader.scroll_only(pointer),
            Mode::Reading => {
                if let Some(message) = self.open.reader.point(pointer, &self.open.pair) {
                    self.say(message);
                }
            }
        }
    }

    fn text_box(&mut self) -> Option<&mut TextBox> {
        self.open.reader.text_box()
    }

    fn typed(&mut self) {
        self.open.reader.typed(&self.open.pair);
    }

    fn fit(&mut self, area: Rect) {
        self.areas = self.areas(area);
        self.open.fit(self.areas.panes);
        if let Some(index) = self.wanted_passage.take() {
            self.open.go_to_passage(index);
            // That may have opened the task, which takes the place of its first lines.
            self.fit(area);
        }
        if let Mode::Details(page) = &mut self.mode {
            page.fit(self.areas.page);
        }
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.draw_all(buffer);
    }

    fn tick(&mut self) -> bool {
        let has_new_page = match &mut self.mode {
            Mode::Details(page) => page.catch_up(),
            _ => false,
        };
        self.open.reader.catch_up() || has_new_page
    }
}

impl Browse<'_> {
    fn try_to(&mut self, action: Action) -> Result<()> {
        let filter = self.filter;
        match action {
            Action::Read(action) => {
                self.message = self.open.reader.act(action, &self.open.pair).map(str::to_owned);
            }
            Action::StepPair(direction) => {
                let next = direction.wrapping_step(self.position(), self.listed.len());
                self.turn_to(self.listed[next])?;
            }
            Action::ListPairs => {
                self.mode = Mode::Pairs(Picker::new(self.position(), self.listed.len()));
            }
            Action::ListPassages => self.choose_passage(0),
            Action::ShowDetails => {
                self.mode = Mode::Details(Box::new(Pane::page("details", &self.details()?)));
            }
            Action::ListCases => self.list_cases(),
            Action::NextWinner => {
                self.apply_first(filter.with_later_winners(), Filter { winner: None, ..filter })?;
            }
            Action::ToggleSplits => {
                self.apply(Filter { only_splits: !filter.only_splits, ..filter })?;
            }
            Action::NextDissenter => {
                let later = filter.with_later_dissenters(self.outcomes.judges.len());
                self.apply_first(later, Filter { dissenter: None, ..filter })?;
            }
            Action::ClearFilter => self.apply(Filter::default())?,
            Action::Move(step) => self.move_in_page_or_list(step),
            Action::Pick(Dialog::Confirm) => self.pick()?,
            Action::Pick(Dialog::Cancel) | Action::Close => self.mode = Mode::Reading,
        }
        Ok(())
    }

    /// Applies the first of `filters` that leaves a pair or, if none does, the `wider` one.
    fn apply_first(&mut self, filters: Vec<Filter>, wider: Filter) -> Result<()> {
        let useful = filters.into_iter().find(|&filter| !self.passing(filter).is_empty());
        if useful.is_none() && wider == self.filter {
            self.say("No pair is like that.");
        }
        self.apply(useful.unwrap_or(wider))
    }

    fn list_cases(&mut self) {
        let mut cases = vec![None];
        cases.extend(self.results.index.reviewed_cases().map(|case| Some(case.number)));
        let present = Some(self.results.index.pair(self.open.number).case);
        let chosen = cases.iter().position(|&case| case == present).unwrap_or(0);
        self.mode = Mode::Cases(Picker::new(chosen, cases.len()), cases);
    }

    fn pick(&mut self) -> Result<()> {
        match &self.mode {
            Mode::Pairs(list) => self.turn_to(self.listed[list.chosen]),
            Mode::Cases(list, cases) => {
                self.apply(Filter { case: cases[list.chosen], ..self.filter })
            }
            Mode::Reading | Mode::Passages(_) | Mode::Details(_) => Ok(()),
        }
    }

    fn move_in_page_or_list(&mut self, step: Move) {
        match &mut self.mode {
            Mode::Details(page) => page.go(step),
            Mode::Pairs(list) | Mode::Cases(list, _) => list.go(step),
            Mode::Passages(list) => {
                list.go(step);
                self.wanted_passage = Some(list.chosen);
            }
            Mode::Reading => {}
        }
    }

    fn clicked_passage(&self, pointer: Pointer) -> Option<usize> {
        let can_click = matches!(self.mode, Mode::Reading | Mode::Passages(_));
        if !can_click || self.open.reader.is_prompting() || pointer.gesture != Gesture::Press {
            return None;
        }
        self.passage_list().row_at(pointer.at, self.areas.passages)
    }
}
