//! What the reader adds for a file that is not plain text: a notice under its pane, and a viewer.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{Message, Reader};
use crate::reviewer::{Pair, Within, viewer};
use crate::terminal::picture;
use crate::terminal::theme::PLAIN;
use crate::terminal::widgets::{clipped, draw_lines, height};

const MAX_NOTICE_ROWS: usize = 3;

impl Reader {
    pub(super) fn open_in_viewer(&self, pair: &Pair) -> Message {
        match viewer::open(pair, self.focus(), self.position().file) {
            Ok(()) => "A copy is opening in your system's viewer.",
            Err(refusal) => refusal.into(),
        }
    }

    /// The rows that the notices take under panes of this width. Both sides give up the same.
    pub(super) fn notice_rows(&self, width: u16) -> u16 {
        let rows =
            self.visible().into_iter().map(|within| height(&self.notice_lines(within, width)));
        rows.max().unwrap_or(0)
    }

    fn notice_lines(&self, within: Within, width: u16) -> Vec<Line<'static>> {
        let files = self.files(within);
        let Some(notice) = files.notice() else {
            return Vec::new();
        };
        let is_coarse = files.picture.is_some() && picture::is_coarse();
        let warning = if is_coarse { " This terminal draws it coarsely." } else { "" };
        clipped(format!("{notice}{warning}"), PLAIN, width.saturating_sub(1), MAX_NOTICE_ROWS)
    }

    /// Draws what lies over and under a pane.
    pub(super) fn draw_picture_and_notice(&self, within: Within, buffer: &mut Buffer) {
        let files = self.files(within);
        if let Some(picture) = &files.picture {
            picture.draw(buffer);
        }
        let pane = files.pane.area();
        let below = Rect { x: pane.x + 1, y: pane.bottom(), ..pane }.intersection(self.area);
        draw_lines(self.notice_lines(within, pane.width), below, buffer);
    }
}
