//! Which panes are on the screen, and where.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{Reader, TaskPane};
use crate::reviewer::{Side, Within};

/// Below this width two columns are too narrow to read.
const MIN_WIDTH_FOR_COLUMNS: u16 = 100;
/// Below this height two panes, one above the other, show too few lines.
const MIN_HEIGHT_FOR_ROWS: u16 = 14;

#[derive(PartialEq, Eq)]
enum Arrangement {
    Columns,
    /// In a narrow window the task stands above the output.
    Rows,
    /// Only the pane with the cursor is shown, and the others take turns with it.
    Single,
}

impl Reader {
    fn arrangement(&self) -> Arrangement {
        if self.preferences.is_zoomed {
            Arrangement::Single
        } else if self.area.width >= MIN_WIDTH_FOR_COLUMNS {
            Arrangement::Columns
        } else if self.task_pane != TaskPane::Closed && self.area.height >= MIN_HEIGHT_FOR_ROWS {
            Arrangement::Rows
        } else {
            Arrangement::Single
        }
    }

    pub(super) fn visible(&self) -> Vec<Within> {
        if self.arrangement() == Arrangement::Single {
            vec![self.focus()]
        } else if self.task_pane == TaskPane::Closed {
            vec![Within::Left, Within::Right]
        } else {
            vec![self.side.into(), Within::Task]
        }
    }

    /// The files on the screen, each by its index in its side or the task.
    pub fn visible_files(&self) -> Vec<(Within, usize)> {
        self.visible().into_iter().map(|within| (within, self.files(within).open_index())).collect()
    }

    pub fn fit(&mut self, area: Rect) {
        self.area = area;
        let [left, right, task] = match self.arrangement() {
            Arrangement::Single => [area; 3],
            Arrangement::Rows => {
                let [above, below] = area.layout(&Layout::vertical([Constraint::Fill(1); 2]));
                [below, below, above]
            }
            Arrangement::Columns => {
                // The columns are equally wide, so that the lines of a diff wrap alike.
                let left = Rect { width: area.width / 2, ..area };
                let right = Rect { x: area.right() - left.width, ..left };
                // An output never leaves its own column, so the task takes the other one.
                match self.side {
                    Side::Left => [left, right, right],
                    Side::Right => [left, right, left],
                }
            }
        };
        let notice_rows = self.notice_rows(left.width);
        let above_notice = |it: Rect| Rect { height: it.height.saturating_sub(notice_rows), ..it };
        self.sides.left.fit(above_notice(left));
        self.sides.right.fit(above_notice(right));
        self.task.fit(above_notice(task));
        self.align();
    }
}
