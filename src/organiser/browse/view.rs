//! Laying out and drawing the `browse` screen.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::open_pair::{Passage, Subject, arm_in};
use super::outcomes::name_winner;
use super::{Browse, Mode};
use crate::base::words::{clip, list};
use crate::organiser::study::{CaseNumber, PairNumber};
use crate::reviewer::Pass;
use crate::reviewer::screen::reader::file_and_line;
use crate::terminal::panel::Panel;
use crate::terminal::picker::Picker;
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{clipped, draw_bar, height, line, span};

/// No row of a list is wider than this, so no more of a long text is laid out for one.
const MAX_ROW_CHARACTERS: usize = 300;

#[derive(Debug, Clone, Copy, Default)]
pub struct Areas {
    whole: Rect,
    header: Rect,
    task: Rect,
    pub panes: Rect,
    panel: Rect,
    pub passages: Rect,
    /// Everything below the header, for the page of details.
    pub page: Rect,
}

impl Browse<'_> {
    pub(super) fn areas(&self, whole: Rect) -> Areas {
        let passage_rows = self.open.passages.len().min(usize::from(whole.height / 6)) as u16;
        let [header, page] =
            whole.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        let [task, panes, panel, passages] = page.layout(&Layout::vertical([
            Constraint::Length(height(&self.open.reader.task_lines(&self.open.pair, whole))),
            Constraint::Min(3),
            Constraint::Length(self.panel(whole.width).height()),
            Constraint::Length(passage_rows),
        ]));
        Areas { whole, header, task, panes, panel, passages, page }
    }

    pub(super) fn draw_all(&self, buffer: &mut Buffer) {
        let (areas, open) = (self.areas, &self.open);
        self.draw_header(buffer);
        if let Mode::Details(page) = &self.mode {
            return page.draw_page("This pair", buffer);
        }
        open.reader.draw_task_lines(&open.pair, areas.whole, areas.task, buffer);
        open.reader.draw(&open.pair, &open.annotations(), buffer);
        self.panel(areas.whole.width).draw(areas.panel, buffer);
        self.passage_list().draw(areas.passages, buffer, |row| self.passage_line(row));
        if let Mode::Pairs(list) = &self.mode {
            list.draw_floating("Pairs", areas.panes, buffer, |row| {
                self.pair_line(self.listed[row])
            });
        }
        if let Mode::Cases(list, cases) = &self.mode {
            list.draw_floating("Cases", areas.panes, buffer, |row| self.case_line(cases[row]));
        }
    }

    fn draw_header(&self, buffer: &mut Buffer) {
        let case = self.results.index.pair(self.open.number).case().id();
        let title = Line::from(vec![
            span(" blindpair", ACCENT),
            span(format_args!(" · {} · ", self.results.location.name()), PLAIN),
            span(case, STRONG),
        ]);
        let filter = match self.filter.describe(self.results, &self.outcomes).as_str() {
            "" => String::new(),
            filter => format!("only {} · ", clip(filter, 50)),
        };
        let position = format!("pair {} of {} ", self.position() + 1, self.listed.len());
        let counts = Line::from(vec![span(filter, ACCENT), span(position, PLAIN)]);
        draw_bar(title, counts, self.areas.header, buffer);
    }

    fn panel(&self, screen_width: u16) -> Panel<'_> {
        let width = screen_width.saturating_sub(Panel::FRAME_WIDTH);
        let reader = &self.open.reader;
        let panel = reader.search_panel().unwrap_or_else(|| match self.mode {
            Mode::Passages(list) => {
                let words = self.passage_in_words(&self.open.passages[list.chosen], 1000);
                Panel::plain(clipped(words, STRONG, width, 4))
            }
            _ => Panel::plain(self.summary(width)),
        });
        match self.message.as_deref().or(reader.comparison_note()) {
            Some(message) => panel.with_notices(clipped(message, ACCENT, width, 2)),
            None => panel,
        }
    }

    fn summary(&self, width: u16) -> Vec<Line<'static>> {
        let mut lines = clipped(self.verdicts_in_brief(), STRONG, width, 2);
        let others =
            [self.grades_in_brief(), self.judges_in_brief()].into_iter().flatten().join("  ");
        if !others.is_empty() {
            lines.extend(clipped(others, PLAIN, width, 2));
        }
        lines
    }

    /// Outside the list no row is chosen, and the first are the ones in view.
    pub(super) fn passage_list(&self) -> Picker {
        match self.mode {
            Mode::Passages(list) => list,
            _ => {
                let length = self.open.passages.len().min(self.areas.passages.height.into());
                Picker { chosen: length, length }
            }
        }
    }

    fn passage_line(&self, index: usize) -> Line<'static> {
        let passage = &self.open.passages[index];
        let (sign, style) = match passage.flaw() {
            Some(flaw) => ((index + 1).to_string(), if flaw.serious { ALERT } else { STRONG }),
            None => ("-".to_owned(), FAINT),
        };
        Line::from(vec![
            span(format_args!("{sign:<3}"), style),
            span(format_args!("{}  ", self.locate(passage)), FAINT),
            span(self.passage_in_words(passage, MAX_ROW_CHARACTERS), PLAIN),
        ])
    }

    /// Such as `with_skill answer.md:12`.
    pub(super) fn locate(&self, passage: &Passage) -> String {
        let Passage { within, path, range, .. } = passage;
        let owner = arm_in(*within).map_or("task", |arm| &self.results.arms()[arm]);
        format!("{owner} {}", file_and_line(&self.open.pair, *within, path, range.start))
    }

    /// Of a note, or of what was cut, at most `length` characters are given.
    pub(super) fn passage_in_words(&self, passage: &Passage, length: usize) -> String {
        match &passage.subject {
            Subject::Flaw(flaw) => {
                let mut about = vec![self.results.name(flaw.reviewer)];
                if flaw.pass == Pass::Discussion {
                    about.push("in the discussion".to_owned());
                }
                if flaw.is_missing() {
                    about.push(format!("missing from {}", self.results.name_fault(flaw)));
                } else if flaw.arms().count() > 1 {
                    about.push("in both".to_owned());
                }
                if flaw.serious {
                    about.push("serious".to_owned());
                }
                format!("{}: {}", about.join(", "), clip(flaw.note.as_str(), length))
            }
            Subject::Cut { original, replacement, kind } => {
                let (original, kind) = (clip(original, length), kind.replace('_', " "));
                match replacement.trim() {
                    "" => format!("Cut ({kind}): “{original}”"),
                    seen => format!("Cut ({kind}): “{original}”, shown as “{seen}”"),
                }
            }
            Subject::Renamed(path) => format!("Shown under the name {path}"),
        }
    }

    fn pair_line(&self, number: PairNumber) -> Line<'static> {
        let outcome = &self.outcomes[number];
        let case = clip(self.results.index.pair(number).case().id(), 32);
        let judges = self.outcomes.judges.iter().enumerate();
        let dissenters = judges.filter(|&(judge, _)| outcome.is_contradicted_by(judge));
        let dissent = match list(dissenters.map(|(_, name)| name)).as_str() {
            "" => String::new(),
            names => format!(" · disputed by {names}"),
        };
        Line::from(vec![
            span(format_args!("{case:<32}  "), PLAIN),
            span(name_winner(self.results, outcome.winner), STRONG),
            span(if outcome.is_split { " · split" } else { "" }, PLAIN),
            span(dissent, PLAIN),
        ])
    }

    fn case_line(&self, case: Option<CaseNumber>) -> Line<'static> {
        let Some(case) = case.map(|number| self.results.index.case(number)) else {
            return line("All cases", STRONG);
        };
        Line::from(vec![
            span(format_args!("{:<32}  ", clip(case.id(), 32)), PLAIN),
            span(clip(&case.facts.prompt, MAX_ROW_CHARACTERS), FAINT),
        ])
    }
}
