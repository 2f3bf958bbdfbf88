//! Reading a pair: its two sides and its task, and the ways to look at them.
//!
//! The review screen and the organiser's `browse` both show a pair through a [`Reader`].

mod annotations;
mod comparing;
mod counterpart;
mod documents;
mod file_set;
#[rustfmt::skip]
mod keys;
mod layout;
mod searching;
mod update;
mod view;

use std::time::Duration;

pub use annotations::{Annotations, Citation, FileCuts, file_and_line, short_name};
use comparing::Comparison;
use counterpart::counterpart;
use file_set::FileSet;
pub use keys::{Action, READING, VIEWS};
use ratatui::layout::Rect;

use crate::reviewer::folding::first_file;
use crate::reviewer::{BySide, FilePosition, Fold, Pair, Side, Within};
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::text::{Search, ViewMode};
use crate::terminal::text_box::TextBox;

/// Something to tell the person who is reading.
pub type Message = &'static str;

/// How someone likes to read, which outlasts a pair.
#[derive(Debug, Clone, Copy, Default)]
pub struct Preferences {
    view_mode: ViewMode,
    is_zoomed: bool,
    scrolls_together: bool,
}

pub struct Reader {
    sides: BySide<FileSet>,
    task: FileSet,
    /// What the sides are called, if not "left" and "right".
    names: Option<BySide<String>>,
    /// The side that has the cursor, or stands beside the task while that has it.
    side: Side,
    task_pane: TaskPane,
    preferences: Preferences,
    comparison: Comparison,
    search: Option<Search>,
    prompt: Option<Prompt>,
    area: Rect,
}

/// While the task is open, it takes the place of the output that is not in hand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TaskPane {
    Closed,
    Beside,
    Focused,
}

/// Where each pane's cursor was, and which pane was in hand.
#[derive(Clone, Copy)]
pub struct Bookmark {
    positions: [FilePosition; 3],
    side: Side,
    task_pane: TaskPane,
}

/// A question that the reader asks, which takes every key until it is answered.
enum Prompt {
    Search { query: TextBox, origin: FilePosition },
    Files(Picker),
}

impl Reader {
    pub fn new(pair: &Pair, preferences: Preferences) -> Self {
        let folds = BySide::from_fn(|side| pair.folds(side.into()));
        let first = |side| first_file(&pair.sides[side], &folds[side]);
        let left = first(Side::Left);
        let beside = counterpart(&pair.sides.left[left], &pair.sides.right);
        let right = beside
            .filter(|&file| folds.right[file].is_none())
            .unwrap_or_else(|| first(Side::Right));
        Self {
            sides: BySide {
                left: FileSet::new(&pair.sides.left, folds.left, left, preferences.view_mode),
                right: FileSet::new(&pair.sides.right, folds.right, right, preferences.view_mode),
            },
            task: FileSet::new(&pair.task, pair.folds(Within::Task), 0, preferences.view_mode),
            names: None,
            side: Side::Left,
            task_pane: TaskPane::Closed,
            preferences,
            comparison: Comparison::Off,
            search: None,
            prompt: None,
            area: Rect::ZERO,
        }
    }

    pub fn with_names(self, names: BySide<String>) -> Self {
        Self { names: Some(names), ..self }
    }

    pub fn preferences(&self) -> Preferences {
        self.preferences
    }

    pub fn side(&self) -> Side {
        self.side
    }

    pub fn set_side(&mut self, side: Side) {
        self.side = side;
    }

    pub fn focus(&self) -> Within {
        match self.task_pane {
            TaskPane::Focused => Within::Task,
            TaskPane::Closed | TaskPane::Beside => self.side.into(),
        }
    }

    fn focus_on(&mut self, within: Within) {
        let Some(side) = within.side() else {
            self.task_pane = TaskPane::Focused;
            return;
        };
        self.side = side;
        if self.task_pane == TaskPane::Focused {
            let has_room = self.visible().len() > 1;
            self.task_pane = if has_room { TaskPane::Beside } else { TaskPane::Closed };
        }
    }

    fn files(&self, within: Within) -> &FileSet {
        within.side().map_or(&self.task, |side| &self.sides[side])
    }

    fn files_mut(&mut self, within: Within) -> &mut FileSet {
        within.side().map_or(&mut self.task, |side| &mut self.sides[side])
    }

    fn all_file_sets(&mut self) -> [&mut FileSet; 3] {
        [&mut self.sides.left, &mut self.sides.right, &mut self.task]
    }

    /// The pane that has the cursor.
    pub fn pane(&self) -> &Pane {
        &self.files(self.focus()).pane
    }

    fn pane_mut(&mut self) -> &mut Pane {
        &mut self.files_mut(self.focus()).pane
    }

    /// The path of the file that has the cursor.
    pub fn path(&self) -> &str {
        self.files(self.focus()).path()
    }

    pub fn position(&self) -> FilePosition {
        self.position_in(self.focus())
    }

    fn position_in(&self, within: Within) -> FilePosition {
        let files = self.files(within);
        FilePosition { within, file: files.open_index(), offset: files.pane.offset() }
    }

    pub fn bookmark(&self) -> Bookmark {
        // The side in hand comes last, since opening a file also opens its counterpart.
        let order = [Within::Task, self.side.other().into(), self.side.into()];
        Bookmark {
            positions: order.map(|within| self.position_in(within)),
            side: self.side,
            task_pane: self.task_pane,
        }
    }

    pub fn return_to(&mut self, pair: &Pair, bookmark: Bookmark) {
        for position in bookmark.positions {
            if position != self.position_in(position.within) {
                self.jump(pair, position);
            }
        }
        (self.side, self.task_pane) = (bookmark.side, bookmark.task_pane);
    }

    pub fn fold(&self, within: Within, file: usize) -> Option<Fold> {
        self.files(within).folds.get(file).copied().flatten()
    }

    /// Every file, in the order of the list of files: those that are folded away come last.
    fn listed_files(&self, pair: &Pair) -> Vec<(Within, usize)> {
        let mut files = all_files(pair);
        files.sort_by_key(|&(within, file)| self.fold(within, file).is_some());
        files
    }

    /// Drops the selection, once it has been used. The cursor stays in its pane.
    pub fn finish_citing(&mut self) {
        self.pane_mut().release();
    }

    /// Opens a file and, on the other side, its counterpart.
    fn open(&mut self, pair: &Pair, within: Within, file: usize) -> Option<Message> {
        self.focus_on(within);
        if file == self.files(within).open_index() {
            return None;
        }
        let opened = pair.files(within).get(file)?;
        let view_mode = self.preferences.view_mode;
        let Some(side) = within.side() else {
            self.task.open(file, view_mode);
            return None;
        };
        let was_comparing = self.is_comparing();
        self.stop_comparing();
        self.sides[side].open(file, view_mode);
        let beside = counterpart(opened, &pair.sides[side.other()]);
        if let Some(beside) = beside {
            self.sides[side.other()].open(beside, view_mode);
        }
        if was_comparing {
            self.compare();
        }
        beside.is_none().then_some("The other side has no file like this one.")
    }

    pub fn jump(&mut self, pair: &Pair, position: FilePosition) {
        self.open(pair, position.within, position.file);
        // Opening the task rearranges the panes, and a jump needs the size that its pane will have.
        self.fit(self.area);
        self.lead(position.within, |pane| pane.jump(position.offset));
    }

    /// Goes to a byte of the file with this path.
    pub fn jump_to(&mut self, pair: &Pair, within: Within, path: &str, offset: usize) {
        let file = pair.files(within).iter().position(|file| file.path == path);
        self.jump(pair, FilePosition { within, file: file.unwrap_or(0), offset });
    }

    /// Changes one pane, and takes the other side along where they move together.
    fn lead(&mut self, within: Within, change: impl FnOnce(&mut Pane)) {
        let pane = &mut self.files_mut(within).pane;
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
        } else if self.preferences.scrolls_together {
            follower.scroll(leader.rows_from(before));
        }
    }

    /// Takes in what background work has finished, and returns whether there was any.
    pub fn catch_up(&mut self) -> bool {
        let mut has_changed = self.take_diff(Duration::ZERO);
        for files in self.all_file_sets() {
            has_changed |= files.catch_up();
        }
        has_changed
    }

    /// Waits for all background work.
    #[cfg(test)]
    pub fn finish(&mut self) {
        self.take_diff(Duration::from_secs(60));
        for files in self.all_file_sets() {
            files.pane.finish();
            if let Some(picture) = &mut files.picture {
                picture.finish();
            }
        }
    }
}

/// Every file of a pair, by its index in its side or the task.
pub fn all_files(pair: &Pair) -> Vec<(Within, usize)> {
    let files_of = |within| (0..pair.files(within).len()).map(move |file| (within, file));
    [Within::Left, Within::Right, Within::Task].into_iter().flat_map(files_of).collect()
}
