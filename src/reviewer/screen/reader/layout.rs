//! Which panes are on the screen, and where.

use ratatui::layout::Rect;

use super::Reader;
use crate::reviewer::Within;

/// Below this width two columns are too narrow to read, and the sides take turns.
const MIN_WIDTH_FOR_COLUMNS: u16 = 100;

impl Reader {
    fn has_two_columns(&self) -> bool {
        self.area.width >= MIN_WIDTH_FOR_COLUMNS && !self.preferences.is_zoomed
    }

    pub(super) fn visible(&self) -> Vec<Within> {
        if self.has_two_columns() && !self.is_on_task {
            vec![Within::Left, Within::Right]
        } else {
            vec![self.focus()]
        }
    }

    /// The files on the screen, each by its index in its side or the task.
    pub fn visible_files(&self) -> Vec<(Within, usize)> {
        self.visible().into_iter().map(|within| (within, self.files(within).open_index())).collect()
    }

    pub fn fit(&mut self, area: Rect) {
        self.area = area;
        let width = if self.has_two_columns() { area.width / 2 } else { area.width };
        self.task.pane.fit(area);
        self.sides.left.pane.fit(Rect { width, ..area });
        self.sides.right.pane.fit(Rect { x: area.right() - width, width, ..area });
        self.align();
    }
}
