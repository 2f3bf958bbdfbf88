//! Laying out and drawing the review screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::reader::{Annotations, Citation};
use super::{Mode, Review};
use crate::base::words::{clip, duration};
use crate::reviewer::{Pass, State};
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{draw_bar, height, line, span};

#[derive(Debug, Clone, Copy, Default)]
pub struct Areas {
    whole: Rect,
    header: Rect,
    task: Rect,
    pub panes: Rect,
    panel: Rect,
    pub flaws: Rect,
    /// Everything below the header, for the opening and closing pages.
    pub page: Rect,
}

impl Review {
    pub(super) fn areas(&self, whole: Rect) -> Areas {
        let flaw_rows = match self.question(whole.width) {
            Some(_) => 0,
            None => {
                let share = if self.state.pass() == Pass::Discussion { 5 } else { 8 };
                self.flaw_list().length.min(usize::from(whole.height / share)) as u16
            }
        };
        let [header, page] =
            whole.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        let [task, panes, panel, flaws] = page.layout(&Layout::vertical([
            Constraint::Length(height(&self.reader.task_lines(self.state.pair(), whole))),
            Constraint::Min(3),
            Constraint::Length(self.panel(whole.width).height()),
            Constraint::Length(flaw_rows),
        ]));
        Areas { whole, header, task, panes, panel, flaws, page }
    }

    pub(super) fn draw_all(&self, buffer: &mut Buffer) {
        let (areas, pair) = (self.areas, self.state.pair());
        self.draw_header(buffer);
        if let Mode::Page(page) | Mode::Closing(page) = &self.mode {
            return page.draw_page("blindpair", buffer);
        }
        self.reader.draw_task_lines(pair, areas.whole, areas.task, buffer);
        self.reader.draw(pair, &self.annotations(), buffer);
        self.panel(areas.whole.width).draw(areas.panel, buffer);
        self.flaw_list().draw(areas.flaws, buffer, |row| self.flaw_line(row));
        if let Mode::Pairs(list, unconfirmed) = &self.mode {
            let row = |position| self.pair_line(position, unconfirmed.contains(&position));
            list.draw_floating("Your pairs", areas.panes, buffer, row);
        }
        if let Mode::EarlierNotes(list, notes) = &self.mode {
            let row = |index: usize| line(clip(&notes[index], 200), PLAIN);
            list.draw_floating("Your earlier notes", areas.panes, buffer, row);
        }
    }

    pub(super) fn pair_noun(&self) -> &'static str {
        if self.state.pass() == Pass::Discussion { "split" } else { "pair" }
    }

    fn draw_header(&self, buffer: &mut Buffer) {
        let (state, progress) = (&self.state, self.state.progress());
        let who = Line::from(vec![
            span(" blindpair", ACCENT),
            span(format_args!(" · {} · {}", self.name, state.reviewer()), PLAIN),
        ]);
        let to_do = match state.time_left() {
            _ if progress.remaining == 0 => "all done".to_owned(),
            Some(time) => format!("about {} left", duration(time.as_secs().div_ceil(60) as usize)),
            None => format!("{} to do", progress.remaining),
        };
        let safety = if self.save_error.is_some() {
            span("NOT SAVED ", ALERT)
        } else if state.has_unsaved_work() {
            span("saving ", FAINT)
        } else {
            span("saved ", PLAIN)
        };
        let noun = self.pair_noun();
        let pair =
            format!("{noun} {} of {} · {to_do} · ", state.position() + 1, state.queue().len());
        draw_bar(who, Line::from(vec![span(pair, PLAIN), safety]), self.areas.header, buffer);
    }

    fn annotations(&self) -> Annotations<'_> {
        let mut citations = Vec::new();
        for (index, flaw) in self.others_flaws().enumerate() {
            citations.push(Citation::of(&flaw.quote, Citation::letter(index)));
        }
        for (index, flaw) in self.state.flaws().iter().enumerate() {
            citations.push(Citation::of(&flaw.quote, Citation::digit(index)));
        }
        if let Some(typing) = &self.state.draft.typing {
            citations.push(Citation::of(&typing.quote, '*'));
        }
        Annotations { citations, cuts: &[], seen: &self.state.draft.seen }
    }

    fn pair_line(&self, position: usize, is_unconfirmed: bool) -> Line<'static> {
        let (id, progress) = &self.state.queue()[position];
        let progress = match progress {
            _ if is_unconfirmed => span("changed  ", ALERT),
            State::Remaining => span("to do    ", STRONG),
            State::Done => span("done     ", FAINT),
            State::Skipped => span("skipped  ", PLAIN),
        };
        let prompt = self.state.store().prompt_start(id).unwrap_or_default();
        Line::from(vec![
            span(format_args!("{:>3}  ", position + 1), PLAIN),
            progress,
            span(clip(&prompt, 100), PLAIN),
        ])
    }
}
