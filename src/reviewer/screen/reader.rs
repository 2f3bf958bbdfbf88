//! Reading a pair: its two sides and its task, and the ways to look at them.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use ratatui::layout::Rect;

use super::counterpart::counterpart;
use super::shelf::Shelf;
use crate::reviewer::{BySide, FilePosition, Pair, Side, Within};
use crate::terminal::action::{Action, Gesture, Move, Pointer, Way};
use crate::terminal::pane::Pane;
use crate::terminal::text::{Diff, Form, SMALL, Search, diff, in_background};

/// Below this, two columns are too narrow to read, and the sides take turns.
const TWO_COLUMNS: u16 = 100;
/// Most diffs are done within this, and so appear without a frame in between.
const GLANCE: Duration = Duration::from_millis(2);

/// How the reviewer likes to read, which outlasts a pair.
#[derive(Debug, Clone, Copy, Default)]
pub struct Habits {
    pub form: Form,
    pub is_zoomed: bool,
    pub is_together: bool,
}

pub enum Comparison {
    Off,
    Working(Receiver<Diff>),
    Aligned,
    Same,
    LittleShared,
}

pub struct Reader {
    sides: BySide<Shelf>,
    task: Shelf,
    /// The side that has the cursor, or had it before the task was opened.
    pub side: Side,
    pub is_on_task: bool,
    pub habits: Habits,
    pub comparison: Comparison,
    pub search: Option<Search>,
    area: Rect,
}

impl Reader {
    pub fn new(pair: &Pair, habits: Habits) -> Self {
        let beside = counterpart(&pair.sides.left[0], &pair.sides.right).unwrap_or(0);
        Self {
            sides: BySide {
                left: Shelf::new(&pair.sides.left, 0, habits.form),
                right: Shelf::new(&pair.sides.right, beside, habits.form),
            },
            task: Shelf::new(&pair.task, 0, habits.form),
            side: Side::Left,
            is_on_task: false,
            habits,
            comparison: Comparison::Off,
            search: None,
            area: Rect::ZERO,
        }
    }

    pub fn focus(&self) -> Within {
        if self.is_on_task { Within::Task } else { self.side.into() }
    }

    fn focus_on(&mut self, within: Within) {
        self.is_on_task = within == Within::Task;
        self.side = within.side().unwrap_or(self.side);
    }

    pub fn shelf(&self, within: Within) -> &Shelf {
        within.side().map_or(&self.task, |side| &self.sides[side])
    }

    fn shelf_mut(&mut self, within: Within) -> &mut Shelf {
        within.side().map_or(&mut self.task, |side| &mut self.sides[side])
    }

    fn shelves(&mut self) -> [&mut Shelf; 3] {
        [&mut self.sides.left, &mut self.sides.right, &mut self.task]
    }

    pub fn pane(&mut self) -> &mut Pane {
        &mut self.shelf_mut(self.focus()).pane
    }

    pub fn place(&self) -> FilePosition {
        let shelf = self.shelf(self.focus());
        FilePosition { within: self.focus(), file: shelf.file(), offset: shelf.pane.offset() }
    }

    fn is_split(&self) -> bool {
        self.area.width >= TWO_COLUMNS && !self.habits.is_zoomed
    }

    pub fn visible(&self) -> Vec<Within> {
        if self.is_split() && !self.is_on_task {
            vec![Within::Left, Within::Right]
        } else {
            vec![self.focus()]
        }
    }

    pub fn fit(&mut self, area: Rect) {
        self.area = area;
        let width = if self.is_split() { area.width / 2 } else { area.width };
        self.task.pane.fit(area);
        self.sides.left.pane.fit(Rect { width, ..area });
        self.sides.right.pane.fit(Rect { x: area.right() - width, width, ..area });
        self.align();
    }

    /// Returns something to tell the reviewer.
    pub fn act(&mut self, action: Action, pair: &Pair) -> Option<&'static str> {
        match action {
            Action::Move(Move::Landmark(way)) if self.pane().landmark(way).is_none() => {
                return Some(if matches!(self.comparison, Comparison::Aligned) {
                    "No more differences that way."
                } else {
                    "No more headings that way."
                });
            }
            Action::Move(step @ Move::End(_)) if self.habits.is_together && !self.is_on_task => {
                Side::BOTH.into_iter().for_each(|side| self.sides[side].pane.go(step));
            }
            Action::Move(step) => self.lead(self.focus(), |pane| pane.go(step)),
            Action::Extend(step) => {
                self.pane().start_selecting();
                self.lead(self.focus(), |pane| pane.go(step));
            }
            Action::Select if self.pane().selection().is_some() => _ = self.pane().release(),
            Action::Select => self.pane().start_selecting(),
            Action::Switch if self.is_on_task => self.is_on_task = false,
            Action::Switch => self.side = self.side.other(),
            Action::Task => self.is_on_task ^= true,
            Action::Zoom => self.habits.is_zoomed ^= true,
            Action::Together => {
                self.habits.is_together ^= true;
                return Some(if self.habits.is_together {
                    "The sides scroll together."
                } else {
                    "The sides scroll apart."
                });
            }
            Action::Raw => {
                self.habits.form =
                    if self.habits.form == Form::Raw { Form::Rendered } else { Form::Raw };
                self.stop_comparing();
                let form = self.habits.form;
                self.shelves().into_iter().for_each(|shelf| shelf.show_as(form));
            }
            Action::Diff if self.is_comparing() => self.stop_comparing(),
            Action::Diff => {
                self.is_on_task = false;
                self.compare();
            }
            Action::File(way) => {
                let file = way.around(self.place().file, pair.files(self.focus()).len());
                return self.open(pair, self.focus(), file);
            }
            Action::Match(way) => {
                let offset = self.place().offset + usize::from(way == Way::On);
                return (!self.go_to_match(pair, offset, way)).then_some("No match on this side.");
            }
            Action::Back => self.back_out(),
            _ => {}
        }
        None
    }

    /// One thing at a time, the latest first.
    fn back_out(&mut self) {
        if self.pane().selection().is_none() && self.search.is_some() {
            self.search = None;
            self.pane().release();
        } else if self.pane().release() || std::mem::take(&mut self.is_on_task) {
        } else if self.is_comparing() {
            self.stop_comparing();
        } else {
            self.habits.is_zoomed = false;
        }
    }

    pub fn point(&mut self, pointer: Pointer) {
        let under = self
            .visible()
            .into_iter()
            .find(|&within| self.shelf(within).pane.area().contains(pointer.at));
        match (pointer.gesture, under) {
            (Gesture::Drag, _) => self.lead(self.focus(), |pane| pane.point(pointer)),
            (gesture, Some(within)) => {
                if gesture == Gesture::Press {
                    self.focus_on(within);
                }
                self.lead(within, |pane| pane.point(pointer));
            }
            (_, None) => {}
        }
    }

    /// Changes one pane, and takes the other side along where they move together.
    fn lead(&mut self, within: Within, change: impl FnOnce(&mut Pane)) {
        let pane = &mut self.shelf_mut(within).pane;
        let before = pane.top();
        change(pane);
        let BySide { left, right } = &mut self.sides;
        let (leader, follower) = match within {
            Within::Left => (&left.pane, &mut right.pane),
            Within::Right => (&right.pane, &mut left.pane),
            Within::Task => return,
        };
        if matches!(self.comparison, Comparison::Aligned) {
            follower.follow(leader);
        } else if self.habits.is_together {
            follower.scroll(leader.rows_from(before));
        }
    }

    fn align(&mut self) {
        if matches!(self.comparison, Comparison::Aligned) {
            self.lead(self.side.into(), |_| {});
        }
    }

    /// Opens a file and, on the other side, its counterpart.
    pub fn open(&mut self, pair: &Pair, within: Within, file: usize) -> Option<&'static str> {
        self.focus_on(within);
        let opened = pair.files(within).get(file).filter(|_| file != self.shelf(within).file())?;
        let (form, was_comparing) =
            (self.habits.form, self.is_comparing() && within != Within::Task);
        if was_comparing {
            self.stop_comparing();
        }
        self.shelf_mut(within).open(file, form);
        let other = within.side()?.other();
        let beside = counterpart(opened, &pair.sides[other]);
        beside.into_iter().for_each(|file| self.sides[other].open(file, form));
        if was_comparing {
            self.compare();
        }
        beside.is_none().then_some("The other side has no file like this one.")
    }

    pub fn jump(&mut self, pair: &Pair, place: FilePosition) {
        self.open(pair, place.within, place.file);
        self.lead(place.within, |pane| pane.jump(place.offset));
    }

    pub fn look_for(&mut self, query: &str) {
        let search = Search::new(query);
        self.shelves().into_iter().for_each(|shelf| shelf.count(search.as_ref()));
        self.search = search;
    }

    /// Returns whether the side in focus has one.
    pub fn go_to_match(&mut self, pair: &Pair, offset: usize, way: Way) -> bool {
        let found = self
            .search
            .as_ref()
            .and_then(|search| self.shelf(self.focus()).find(search, offset, way));
        let Some((file, range)) = found else {
            return false;
        };
        self.open(pair, self.focus(), file);
        self.lead(self.focus(), |pane| pane.jump_onto(range));
        true
    }

    pub fn is_comparing(&self) -> bool {
        !matches!(self.comparison, Comparison::Off)
    }

    fn compare(&mut self) {
        let texts = Side::BOTH.map(|side| self.sides[side].text());
        let (sender, receiver) = mpsc::channel();
        let bytes = texts.iter().map(|text| text.len()).sum();
        if in_background(bytes, move || drop(sender.send(diff(texts)))) {
            self.comparison = Comparison::Working(receiver);
            self.take_diff(if bytes > SMALL { Duration::ZERO } else { GLANCE });
        }
    }

    fn take_diff(&mut self, patience: Duration) -> bool {
        let Comparison::Working(receiver) = &self.comparison else {
            return false;
        };
        self.comparison = match receiver.recv_timeout(patience) {
            Err(_) => return false,
            Ok(Diff::Same) => Comparison::Same,
            Ok(Diff::LittleShared) => Comparison::LittleShared,
            Ok(Diff::Aligned([left, right])) => {
                self.sides.left.pane.compare(Arc::clone(&left), Arc::clone(&right));
                self.sides.right.pane.compare(right, left);
                Comparison::Aligned
            }
        };
        self.align();
        true
    }

    fn stop_comparing(&mut self) {
        if let Comparison::Aligned = std::mem::replace(&mut self.comparison, Comparison::Off) {
            Side::BOTH.into_iter().for_each(|side| self.sides[side].pane.stop_comparing());
        }
    }

    /// Returns whether slow work has brought anything new.
    pub fn catch_up(&mut self) -> bool {
        self.shelves().map(|shelf| shelf.pane.catch_up()).contains(&true)
            | self.take_diff(Duration::ZERO)
    }

    #[cfg(test)]
    pub fn finish(&mut self) {
        self.take_diff(Duration::from_secs(60));
        self.shelves().into_iter().for_each(|shelf| shelf.pane.finish());
    }
}
