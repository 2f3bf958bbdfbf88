//! The files of one side or of the task, with one of them open.

use std::ops::Range;
use std::sync::Arc;

use ratatui::layout::{Margin, Rect};

use crate::base::document::Document;
use crate::reviewer::{Fold, viewer};
use crate::terminal::movement::Direction;
use crate::terminal::pane::Pane;
use crate::terminal::picture::Picture;
use crate::terminal::text::{Rendering, Search, ViewMode};

/// Counting further would make typing a search slow, and tell nothing more.
pub const MAX_MATCHES: usize = 1000;

struct File {
    path: String,
    text: Arc<str>,
    notice: Option<String>,
    picture: Option<Arc<[u8]>>,
    /// Where the cursor was when the file was last open.
    offset: usize,
}

pub(super) struct FileSet {
    files: Vec<File>,
    open: usize,
    pub pane: Pane,
    /// It lies over the pane, below the one line that stands for it.
    pub picture: Option<Picture>,
    /// For each file, why it is folded away.
    pub folds: Vec<Option<Fold>>,
    /// How often the search matches, in all the files.
    pub matches: usize,
}

impl FileSet {
    /// `files` is not empty: the store refuses such a pair.
    pub fn new(
        files: &[Document],
        folds: Vec<Option<Fold>>,
        open: usize,
        view_mode: ViewMode,
    ) -> Self {
        let file = |file: &Document| File {
            path: file.path.clone(),
            text: if file.picture().is_some() {
                "[The picture]".into()
            } else {
                file.readable().into()
            },
            notice: viewer::notice(file, files),
            picture: file.picture().map(|(_, bytes)| bytes.into()),
            offset: 0,
        };
        let files: Vec<_> = files.iter().map(file).collect();
        let pane = Pane::new(&files[open].path, Arc::clone(&files[open].text), view_mode);
        let picture = files[open].picture.clone().map(Picture::new);
        Self { files, open, pane, picture, folds, matches: 0 }
    }

    pub fn fit(&mut self, area: Rect) {
        self.pane.fit(area);
        if let Some(picture) = &mut self.picture {
            let inside = area.inner(Margin::new(1, 1));
            picture.fit(Rect {
                y: inside.y + 1,
                height: inside.height.saturating_sub(1),
                ..inside
            });
        }
    }

    /// Takes in what background work has finished, and returns whether there was any.
    pub fn catch_up(&mut self) -> bool {
        let has_picture = self.picture.as_mut().is_some_and(Picture::catch_up);
        self.pane.catch_up() || has_picture
    }

    pub fn notice(&self) -> Option<&str> {
        self.files[self.open].notice.as_deref()
    }

    /// The next file that is not folded away.
    pub fn step(&self, direction: Direction) -> usize {
        let next = |&file: &usize| Some(direction.wrapping_step(file, self.files.len()));
        let mut files = std::iter::successors(next(&self.open), next).take(self.files.len());
        files.find(|&file| self.folds[file].is_none()).unwrap_or(self.open)
    }

    pub fn open_index(&self) -> usize {
        self.open
    }

    pub fn path(&self) -> &str {
        &self.files[self.open].path
    }

    pub fn text(&self) -> Arc<str> {
        Arc::clone(&self.files[self.open].text)
    }

    pub fn open(&mut self, file: usize, view_mode: ViewMode) {
        if file == self.open || file >= self.files.len() {
            return;
        }
        self.files[self.open].offset = self.pane.offset();
        self.open = file;
        let area = self.pane.area();
        self.pane = Pane::new(self.path(), self.text(), view_mode);
        self.picture = self.files[file].picture.clone().map(Picture::new);
        self.fit(area);
        self.pane.jump(self.files[file].offset);
    }

    pub fn show_as(&mut self, view_mode: ViewMode) {
        self.pane.show(Rendering::new(self.path(), self.text(), view_mode));
    }

    pub fn count_matches(&mut self, search: Option<&Search>) {
        let hits = search.iter().flat_map(|search| {
            self.files.iter().flat_map(|file| search.within(&file.text, 0..file.text.len()))
        });
        self.matches = hits.take(MAX_MATCHES).count();
    }

    /// The first match from `offset` in the open file, going on through the others and round the end.
    pub fn find(
        &self,
        search: &Search,
        offset: usize,
        direction: Direction,
    ) -> Option<(usize, Range<usize>)> {
        let files = std::iter::successors(Some(self.open), |&file| {
            Some(direction.wrapping_step(file, self.files.len()))
        });
        files.take(self.files.len() + 1).enumerate().find_map(|(turn, file)| {
            let text = &self.files[file].text;
            let from = (turn == 0).then(|| text.ceil_char_boundary(offset));
            let hit = match direction {
                Direction::Forward => search.within(text, from.unwrap_or(0)..text.len()).next(),
                Direction::Backward => search.last_before(text, from.unwrap_or(text.len())),
            };
            Some((file, hit?))
        })
    }
}
