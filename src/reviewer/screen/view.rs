//! Laying out and drawing the review screen.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::Block;

use super::reader::Comparison;
use super::shelf::MOST_MATCHES;
use super::tray::{Tray, title_case};
use super::{Mode, Review};
use crate::base::words::{clip, duration};
use crate::reviewer::{State, Within};
use crate::terminal::pane::Marks;
use crate::terminal::picker::Picker;
use crate::terminal::text::Form;
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, SELECTED, STRONG};
use crate::terminal::widgets::{
    clipped, draw_bar, draw_lines, draw_panel, frame, height, line, popup, span,
};

#[derive(Debug, Clone, Copy, Default)]
pub struct Areas {
    header: Rect,
    task: Rect,
    pub panes: Rect,
    tray: Rect,
    /// The rows of the list in hand: a floating one, or else the flaws.
    pub list: Rect,
    pub page: Rect,
}

const TASK_LABEL: &str = " Task  ";
const TASK_KEY: &str = " t whole task ";

impl Review {
    pub(super) fn areas(&self, area: Rect) -> Areas {
        let tray = self.tray(area.width);
        let flaws = match tray.has_flaws {
            true => u16::try_from(self.desk.flaws().len()).unwrap_or(u16::MAX).min(area.height / 8),
            false => 0,
        };
        let framing = if tray.title.is_some() { 2 } else { 0 };
        let tray_height =
            height(&tray.lines) + tray.text_box.map_or(0, |(_, rows)| rows) + flaws + framing;
        let rows = [
            Constraint::Length(1),
            Constraint::Length(height(&self.task_lines(area))),
            Constraint::Min(3),
            Constraint::Length(tray_height),
        ];
        let [header, task, panes, tray] = area.layout(&Layout::vertical(rows));
        let page = Rect { y: task.y, height: area.height - header.height, ..area };
        let list = match self.mode {
            Mode::Files(list) | Mode::Pairs(list) | Mode::EarlierNotes(list, _) => {
                popup(list.length, panes).inner(Margin::new(2, 1))
            }
            _ => Rect {
                y: tray.bottom() - flaws.min(tray.height),
                height: flaws.min(tray.height),
                ..tray
            },
        };
        Areas { header, task, panes, tray, list, page }
    }

    fn task_lines(&self, area: Rect) -> Vec<Line<'static>> {
        let width = area.width.saturating_sub((TASK_LABEL.len() + TASK_KEY.len()) as u16);
        let most = if self.reader.is_on_task { 0 } else { usize::from(area.height / 11).min(4) };
        clipped(clip(self.desk.pair().prompt(), 1200), PLAIN, width, most)
    }

    pub(super) fn draw_all(&self, buffer: &mut Buffer) {
        self.draw_header(buffer);
        if let Mode::Opening(page) | Mode::Closing(page) = &self.mode {
            return page.draw_page("blindpair", buffer);
        }
        let task = self.areas.task;
        draw_bar(line(TASK_LABEL, STRONG), line(TASK_KEY, FAINT), task, buffer);
        let text = Rect { x: task.x + TASK_LABEL.len() as u16, ..task }.intersection(task);
        draw_lines(self.task_lines(self.areas.header.union(self.areas.page)), text, buffer);
        for within in self.reader.visible() {
            self.reader.shelf(within).pane.draw(
                self.pane_frame(within),
                &self.marks(within),
                buffer,
            );
        }
        self.draw_tray(buffer);
        self.draw_list(buffer);
    }

    fn draw_header(&self, buffer: &mut Buffer) {
        let (desk, progress) = (&self.desk, self.desk.progress());
        let who = Line::from(vec![
            span(" blindpair", ACCENT),
            span(format_args!(" · {} · {}", self.name, desk.reviewer()), PLAIN),
        ]);
        let left = match desk.time_left() {
            _ if progress.remaining == 0 => "all done".to_owned(),
            Some(time) => format!("about {} left", duration(time.as_secs().div_ceil(60) as usize)),
            None => format!("{} to do", progress.remaining),
        };
        let safety = match (&self.trouble, desk.has_unsaved_work()) {
            (Some(_), _) => span("NOT SAVED ", ALERT),
            (None, true) => span("saving ", FAINT),
            (None, false) => span("saved ", PLAIN),
        };
        let place = format!("pair {} of {} · {left} · ", desk.position() + 1, desk.queue().len());
        draw_bar(who, Line::from(vec![span(place, PLAIN), safety]), self.areas.header, buffer);
    }

    fn pane_frame(&self, within: Within) -> Block<'static> {
        let (reader, shelf) = (&self.reader, self.reader.shelf(within));
        let alone = reader.visible().len() == 1;
        let mut block = frame(title_case(within), within == reader.focus());
        let elsewhere = match within.side() {
            Some(side) if alone => format!(" Tab {} ", title_case(side.other())),
            Some(_) => String::new(),
            None => " Esc back ".to_owned(),
        };
        let room = usize::from(shelf.pane.area().width).saturating_sub(elsewhere.len() + 12);
        block = block
            .title(self.tabs(within, room))
            .title(line(elsewhere, PLAIN.not_dim()).right_aligned());
        let view = match (&reader.comparison, reader.habits.form) {
            (Comparison::Aligned, _) if within != Within::Task => Some("diff: [ ] jump"),
            (Comparison::Working(_), _) => Some("comparing"),
            (_, Form::Raw) => Some("raw"),
            _ => None,
        };
        let tally = |within: Within| {
            let matches = reader.shelf(within).matches;
            format!("{matches}{} in {within}", if matches == MOST_MATCHES { "+" } else { "" })
        };
        let hidden = within.side().filter(|_| alone).map(|side| side.other().into());
        let found = reader
            .search
            .as_ref()
            .map(|_| format!("found {}", [within].into_iter().chain(hidden).map(tally).join(", ")));
        let notes = view
            .into_iter()
            .chain(reader.habits.is_together.then_some("together"))
            .chain(found.as_deref())
            .join(" · ");
        if notes.is_empty() {
            block
        } else {
            block.title_bottom(line(format_args!(" {notes} "), STRONG.not_dim()))
        }
    }

    /// Every file's name where they fit, and else the open one's with its number.
    fn tabs(&self, within: Within, room: usize) -> Line<'static> {
        let (files, shelf) = (self.desk.pair().files(within), self.reader.shelf(within));
        let tab = |(place, file): (usize, &crate::base::document::Document)| {
            let style = match self.desk.draft.seen.contains(&(within, place)) {
                _ if place == shelf.file() && files.len() > 1 => SELECTED.not_dim(),
                true => PLAIN.not_dim(),
                false => STRONG.not_dim(),
            };
            span(format_args!(" {} ", file.path.rsplit('/').next().unwrap_or_default()), style)
        };
        let all: Line = files.iter().enumerate().take(room).map(tab).collect();
        if all.width() <= room {
            return all;
        }
        let number = format!(" {} of {} files: o ", shelf.file() + 1, files.len());
        let excess = (shelf.path().chars().count() + number.len() + 3).saturating_sub(room);
        let path: String = (excess > 0)
            .then_some('…')
            .into_iter()
            .chain(shelf.path().chars().skip(excess))
            .collect();
        Line::from(vec![
            span(format_args!(" {path} "), SELECTED.not_dim()),
            span(number, STRONG.not_dim()),
        ])
    }

    fn marks(&self, within: Within) -> Marks<'_> {
        let path = self.reader.shelf(within).path();
        let sign = |place: usize| {
            u32::try_from(place + 1)
                .ok()
                .and_then(|number| char::from_digit(number, 10))
                .unwrap_or('+')
        };
        let flaws =
            self.desk.flaws().iter().enumerate().map(|(place, flaw)| (&flaw.quote, sign(place)));
        let quotes = flaws.chain(self.desk.draft.typing.iter().map(|typing| (&typing.quote, '*')));
        let here = quotes.filter(|(quote, _)| quote.within() == within && quote.path() == path);
        Marks {
            is_focused: within == self.reader.focus(),
            cited: here.map(|(quote, sign)| (quote.range(), sign)).collect(),
            found: Vec::new(),
            search: self.reader.search.as_ref(),
        }
    }

    fn draw_tray(&self, buffer: &mut Buffer) {
        let Tray { title, lines, text_box, .. } = self.tray(self.areas.tray.width);
        let inside = match title {
            Some(title) => draw_panel(title, true, self.areas.tray, buffer),
            None => self.areas.tray.inner(Margin::new(1, 0)),
        };
        let [above, below] = inside
            .layout(&Layout::vertical([Constraint::Length(height(&lines)), Constraint::Fill(1)]));
        draw_lines(lines, above, buffer);
        if let Some((text_box, _)) = text_box {
            text_box.draw(below, buffer);
        }
    }

    fn draw_list(&self, buffer: &mut Buffer) {
        let area = self.areas.list;
        let mut panel = |title: &str, list: &Picker| {
            let title = format!("{title}: {} of {}", list.chosen + 1, list.length);
            draw_panel(title, true, area.outer(Margin::new(2, 1)), buffer)
        };
        match &self.mode {
            Mode::Files(list) => {
                let files = self.files();
                list.draw(panel("Files", list), buffer, |row| self.file_line(files[row]));
            }
            Mode::Pairs(list) => {
                list.draw(panel("Your pairs", list), buffer, |row| self.pair_line(row))
            }
            Mode::EarlierNotes(list, notes) => {
                list.draw(panel("Your earlier notes", list), buffer, |row| {
                    line(clip(&notes[row], 200), PLAIN)
                })
            }
            _ => self.flaw_list().draw(area, buffer, |row| self.flaw_line(row)),
        }
    }

    fn file_line(&self, (within, place): (Within, usize)) -> Line<'static> {
        let file = &self.desk.pair().files(within)[place];
        let seen = if self.desk.draft.seen.contains(&(within, place)) {
            span("seen      ", FAINT)
        } else {
            span("not seen  ", STRONG)
        };
        let size = file.text().map_or("not text".to_owned(), |text| {
            crate::base::words::count(text.lines().count(), "line")
        });
        Line::from(vec![
            span(format_args!("{:<7}", title_case(within)), PLAIN),
            seen,
            span(&file.path, PLAIN),
            span(format_args!("  {size}"), FAINT),
        ])
    }

    fn pair_line(&self, position: usize) -> Line<'static> {
        let (id, state) = &self.desk.queue()[position];
        let state = match state {
            State::Remaining => span("to do    ", STRONG),
            State::Done => span("done     ", FAINT),
            State::Skipped => span("skipped  ", PLAIN),
        };
        let gist = self.desk.store().prompt_start(id).unwrap_or_default();
        Line::from(vec![
            span(format_args!("{:>3}  ", position + 1), PLAIN),
            state,
            span(clip(&gist, 100), PLAIN),
        ])
    }
}
