//! Drawing the reader: the start of the task, the panes in their frames, and the list of files.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Block;

use super::comparing::Comparison;
use super::file_set::MAX_MATCHES;
use super::{Annotations, Prompt, Reader, TaskPane};
use crate::base::words::{clip, count};
use crate::reviewer::{Fold, Pair, Within};
use crate::terminal::pane::Marks;
use crate::terminal::text::ViewMode;
use crate::terminal::theme::{FAINT, PLAIN, SELECTED, STRONG};
use crate::terminal::widgets::{clipped, draw_bar, draw_lines, frame, line, span, title_case};

const TASK_LABEL: &str = " Task  ";
const MAX_NAME_CHARACTERS: usize = 24;

impl Reader {
    /// What a side or the task is called within a sentence.
    fn name(&self, within: Within) -> String {
        match self.names.as_ref().zip(within.side()) {
            Some((names, side)) => clip(&names[side], MAX_NAME_CHARACTERS),
            None => within.to_string(),
        }
    }

    /// A name that was given is shown as it is, even in a title.
    fn title(&self, within: Within) -> String {
        let is_given = self.names.is_some() && within != Within::Task;
        if is_given { self.name(within) } else { title_case(within) }
    }

    /// The start of the prompt, for the top of a screen of this size.
    pub fn task_lines(&self, pair: &Pair, screen: Rect) -> Vec<Line<'static>> {
        if self.visible().contains(&Within::Task) {
            return Vec::new();
        }
        let width = screen.width.saturating_sub((TASK_LABEL.len() + task_hint(pair).len()) as u16);
        clipped(clip(pair.prompt(), 1200), PLAIN, width, usize::from(screen.height / 11).min(4))
    }

    pub fn draw_task_lines(&self, pair: &Pair, screen: Rect, area: Rect, buffer: &mut Buffer) {
        draw_bar(line(TASK_LABEL, STRONG), line(task_hint(pair), FAINT), area, buffer);
        let text = Rect { x: area.x + TASK_LABEL.len() as u16, ..area }.intersection(area);
        draw_lines(self.task_lines(pair, screen), text, buffer);
    }

    pub fn draw(&self, pair: &Pair, annotations: &Annotations, buffer: &mut Buffer) {
        for within in self.visible() {
            let frame = self.pane_frame(pair, within, annotations);
            self.files(within).pane.draw(frame, &self.marks(within, annotations), buffer);
            self.draw_picture_and_notice(within, buffer);
        }
        if let Some(Prompt::Files(list)) = &self.prompt {
            let files = self.listed_files(pair);
            let titles = [Within::Left, Within::Right, Within::Task].map(|it| self.title(it));
            let title_width = titles.iter().map(|title| title.chars().count()).max().unwrap_or(0);
            let row = |index: usize| {
                let (within, file) = files[index];
                let mut line = file_line(pair, files[index], self.fold(within, file), annotations);
                let owner = format!("{:<title_width$}  ", self.title(within));
                line.spans.insert(0, span(owner, PLAIN));
                line
            };
            list.draw_floating("Files", self.area, buffer, row);
        }
    }

    fn marks<'a>(&'a self, within: Within, annotations: &Annotations<'a>) -> Marks<'a> {
        let path = self.files(within).path();
        let here = annotations.citations.iter().filter(|it| it.within == within && it.path == path);
        let cuts = annotations.cuts.iter().find(|it| it.within == within && it.path == path);
        Marks {
            is_focused: within == self.focus(),
            cited: here.map(|citation| (citation.range.clone(), citation.sign)).collect(),
            cut: cuts.map_or(&[], |cuts| &cuts.ranges),
            found: Vec::new(),
            search: self.search.as_ref(),
        }
    }

    fn pane_frame(&self, pair: &Pair, within: Within, annotations: &Annotations) -> Block<'static> {
        let (title, way_out) = (self.title(within), self.way_out(within));
        let width = usize::from(self.files(within).pane.area().width);
        let room = width.saturating_sub(title.len().max("Right".len()) + way_out.len() + 7);
        let block = frame(title, within == self.focus())
            .title(self.tabs(pair, within, room, annotations))
            .title(line(way_out, PLAIN.not_dim()).right_aligned());
        let notes = self.frame_notes(pair, within);
        if notes.is_empty() {
            return block;
        }
        block.title_bottom(line(format_args!(" {} ", notes.join(" · ")), STRONG.not_dim()))
    }

    /// The key that leads from a pane to what cannot be seen from it.
    fn way_out(&self, within: Within) -> String {
        let has_cursor = within == self.focus();
        match self.hidden_partner(within) {
            Some(hidden) if has_cursor => format!(" Tab {} ", self.title(hidden)),
            None if within == Within::Task => " Esc close ".to_owned(),
            Some(_) | None => String::new(),
        }
    }

    /// For an output, the other output if that is not on the screen.
    fn hidden_partner(&self, within: Within) -> Option<Within> {
        let partner = within.side()?.other().into();
        (!self.visible().contains(&partner)).then_some(partner)
    }

    /// The ways in which a pane is not showing its file plainly, and the matches of a search.
    fn frame_notes(&self, pair: &Pair, within: Within) -> Vec<String> {
        let mut notes = Vec::new();
        if within == Within::Task && self.task_pane == TaskPane::Focused {
            notes.push(format!("Tab to {}", self.name(self.side.into())));
            if self.task.open_index() + 1 < pair.task.len() {
                notes.push("press . for the next file".to_owned());
            } else if pair.task.len() > 1 {
                notes.push("press , for the file before".to_owned());
            }
        }
        if self.is_aligned() && within != Within::Task {
            notes.push("diff: [ ] jump".to_owned());
        } else if matches!(self.comparison, Comparison::Working(_)) {
            notes.push("comparing".to_owned());
        } else if self.preferences.view_mode == ViewMode::Raw {
            notes.push("raw".to_owned());
        }
        let folded = self.files(within).folds.iter().flatten().count();
        if folded > 0 {
            notes.push(format!("{} folded: o", count(folded, "file")));
        }
        if self.preferences.scrolls_together {
            notes.push("together".to_owned());
        }
        if self.search.is_some() {
            notes.push(match self.hidden_partner(within) {
                Some(hidden) => format!("found {}, {}", self.tally(within), self.tally(hidden)),
                None => format!("found {}", self.tally(within)),
            });
        }
        notes
    }

    fn tally(&self, within: Within) -> String {
        let matches = self.files(within).matches;
        let more = if matches == MAX_MATCHES { "+" } else { "" };
        format!("{matches}{more} in {}", self.name(within))
    }

    /// Every file's name where they fit, and else the open one's with its number.
    fn tabs(
        &self,
        pair: &Pair,
        within: Within,
        room: usize,
        annotations: &Annotations,
    ) -> Line<'static> {
        let (files, open) = (pair.files(within), self.files(within).open_index());
        let tab = |index: usize| {
            let style = if index == open && files.len() > 1 {
                SELECTED
            } else if annotations.seen.contains(&(within, index)) {
                PLAIN
            } else {
                STRONG
            };
            let name = files[index].path.rsplit('/').next().unwrap_or_default();
            span(format_args!(" {name} "), style.not_dim())
        };
        let has_tab = |&index: &usize| index == open || self.fold(within, index).is_none();
        let all: Line = (0..files.len()).filter(has_tab).take(room).map(tab).collect();
        if all.width() <= room {
            return all;
        }
        let number = format!(" {} of {} files: o ", open + 1, files.len());
        let path = end_of(self.files(within).path(), room.saturating_sub(number.len() + 3));
        Line::from(vec![
            span(format_args!(" {path} "), SELECTED.not_dim()),
            span(number, STRONG.not_dim()),
        ])
    }
}

fn task_hint(pair: &Pair) -> String {
    match pair.task.len().saturating_sub(1) {
        0 => " t whole task ".to_owned(),
        inputs => format!(" t task + {} ", count(inputs, "file")),
    }
}

/// The last `length` characters of a path, after "…" if it has more.
fn end_of(path: &str, length: usize) -> String {
    match path.chars().count().saturating_sub(length) {
        0 => path.to_owned(),
        excess => format!("…{}", path.chars().skip(excess).collect::<String>()),
    }
}

fn file_line(
    pair: &Pair,
    (within, index): (Within, usize),
    fold: Option<Fold>,
    annotations: &Annotations,
) -> Line<'static> {
    let file = &pair.files(within)[index];
    let seen = if annotations.seen.contains(&(within, index)) {
        span("seen      ", FAINT)
    } else if fold.is_some() {
        span("folded    ", FAINT)
    } else {
        span("not seen  ", STRONG)
    };
    let size = match (fold, file.text()) {
        (Some(fold), _) => fold.to_string(),
        (None, Some(text)) => count(text.lines().count(), "line"),
        (None, None) if file.picture().is_some() => "a picture".to_owned(),
        (None, None) => "not text".to_owned(),
    };
    Line::from(vec![seen, span(&file.path, PLAIN), span(format_args!("  {size}"), FAINT)])
}
