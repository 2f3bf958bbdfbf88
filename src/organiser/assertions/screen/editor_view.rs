//! Drawing the assertion editor: its fields, the back-test, and the runs.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::editor::{Editor, Focus, MOST_HITS};
use super::keys::Field;
use crate::base::words::{clip, count};
use crate::organiser::assertions::BackTest;
use crate::organiser::grading::{Cases, FITTED, Score, Tally};
use crate::organiser::study::{CaseNumber, RunNumber};
use crate::terminal::pane::Marks;
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{
    clipped, draw_lines, draw_panel, frame, height, line, popup, span, wrapped,
};

const LABEL: u16 = 12;

#[derive(Debug, Clone, Copy, Default)]
pub struct Areas {
    form: Rect,
    summary: Rect,
    runs: Rect,
    pub text: Rect,
}

/// A row of the form: its key, its label, its value, and the field that it edits.
struct Entry(char, &'static str, String, Option<Field>);

impl Editor<'_> {
    fn entries(&self) -> Vec<Entry> {
        let kind = self
            .kind
            .map_or("wording alone, for an LLM grader".to_owned(), |kind| kind.to_string());
        let mut entries = vec![
            Entry('w', "Wording", self.draft.wording.clone(), Some(Field::Wording)),
            Entry('t', "Kind", kind, None),
        ];
        if self.kind.is_some() {
            let files = if self.files.trim().is_empty() { "all files" } else { &self.files };
            entries.push(Entry('p', "Pattern", self.value.clone(), Some(Field::Pattern)));
            entries.push(Entry('f', "Files", files.to_owned(), Some(Field::Files)));
        }
        entries.push(Entry('c', "Cases", self.draft.cases.to_string(), None));
        entries.extend(
            self.draft.replaces.iter().map(|old| Entry(' ', "Replaces", old.clone(), None)),
        );
        entries
    }

    fn entry_lines(Entry(_, _, value, field): &Entry, width: u16) -> Vec<Line<'static>> {
        clipped(value, PLAIN, width.saturating_sub(LABEL + 4), if field.is_some() { 3 } else { 1 })
    }

    pub fn fit(&mut self, area: Rect) {
        let form: u16 =
            self.entries().iter().map(|entry| height(&Self::entry_lines(entry, area.width))).sum();
        let rows = [
            Constraint::Length(form + 2),
            Constraint::Length(height(&self.summary(area.width))),
            Constraint::Fill(1),
        ];
        let [form, summary, below] = area.layout(&Layout::vertical(rows));
        let [runs, text] =
            below.layout(&Layout::horizontal([Constraint::Percentage(45), Constraint::Fill(1)]));
        if std::mem::replace(&mut self.areas, Areas { form, summary, runs, text }).text != text {
            self.show_hit();
        }
    }

    fn summary(&self, width: u16) -> Vec<Line<'static>> {
        let test = match self.outcomes() {
            Ok(test) => test,
            Err(error) => return clipped(format_args!(" No back-test: {error}."), ALERT, width, 3),
        };
        if test.0.is_empty() {
            return wrapped(
                " No pattern decides this. To back-test it, read each run and press y for a pass \
                 or x for a fail.",
                PLAIN,
                width,
            );
        }
        let row = |label: &str, score: Score, hint: &str| {
            let label = span(format_args!(" {label:<13}"), STRONG);
            Line::from(vec![
                label,
                span(format_args!("pass: {score}: "), PLAIN),
                span(score.reading(), ACCENT),
                span(hint, FAINT),
            ])
        };
        let (own, all) = (
            test.score(self.results, |case| self.draft.cases.include(case)),
            test.score(self.results, |_| true),
        );
        let is_narrow = self.draft.cases != Cases::All;
        let mut lines = Vec::from_iter(is_narrow.then(|| row("These cases", own, "")));
        lines.push(row("All cases", all, if is_narrow { "  a widens" } else { "" }));
        lines.extend(self.kind.map(|kind| {
            let found = all.0.map(|Tally { passed, total }| {
                format!("{} of {total}", if kind.is_negated() { total - passed } else { passed })
            });
            line(
                format_args!(
                    "{:14}found in {} treatment runs and {} baseline runs",
                    "", found.treatment, found.baseline
                ),
                PLAIN,
            )
        }));
        lines.push(self.cited_line(test));
        lines.push(line(format_args!(" {FITTED}"), FAINT));
        lines
    }

    fn cited_line(&self, test: &BackTest) -> Line<'static> {
        let failed = self.cited.iter().filter(|run| test.0.get(run) == Some(&false)).count();
        let style = if failed == self.cited.len() { PLAIN } else { ALERT };
        Line::from(vec![
            span(" Cited runs   ", STRONG),
            span(format_args!("it fails {failed} of {}", self.cited.len()), style),
        ])
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        let Areas { form, summary, runs, .. } = self.areas;
        let mut rest = draw_panel("Assertion", !self.is_browsing(), form, buffer);
        for entry in self.entries() {
            let lines = Self::entry_lines(&entry, form.width);
            let [row, below] = rest.layout(&Layout::vertical([
                Constraint::Length(height(&lines)),
                Constraint::Fill(1),
            ]));
            let [label, value] =
                row.layout(&Layout::horizontal([Constraint::Length(LABEL), Constraint::Fill(1)]));
            draw_lines(
                vec![Line::from(vec![
                    span(entry.0, ACCENT),
                    span(format_args!(" {}", entry.1), STRONG),
                ])],
                label,
                buffer,
            );
            match &self.focus {
                Focus::Field(field, text, _) if entry.3 == Some(*field) => text.draw(value, buffer),
                _ => draw_lines(lines, value, buffer),
            }
            rest = below;
        }
        draw_lines(self.summary(summary.width), summary, buffer);
        let title = count(self.listed.len(), "run");
        self.list.draw(draw_panel(title, self.is_browsing(), runs, buffer), buffer, |row| {
            self.run_line(self.listed[row])
        });
        let file =
            self.listed.get(self.list.chosen).and_then(|&run| self.runs.files(run).get(self.file));
        let found = self
            .hits
            .iter()
            .filter(|hit| hit.file == self.file)
            .map(|hit| hit.range.clone())
            .collect();
        self.pane.draw(
            frame(file.map_or("", |file| &file.path), false),
            &Marks { found, ..Marks::default() },
            buffer,
        );
        if let Focus::Cases(list) = &self.focus {
            list.draw(
                draw_panel("Cases", true, popup(list.length, form.union(runs)), buffer),
                buffer,
                |case| {
                    let facts = &self.results.index.case(CaseNumber(case)).record().facts;
                    let mark = if self.draft.cases.include(&facts.id) { 'x' } else { ' ' };
                    Line::from(vec![
                        span(format_args!("[{mark}] {}  ", facts.id), PLAIN),
                        span(clip(&facts.prompt, 100), FAINT),
                    ])
                },
            );
        }
    }

    fn run_line(&self, run: RunNumber) -> Line<'static> {
        let facts = &self.results.index.run(run).record().facts;
        let outcome = match self.outcomes().ok().and_then(|test| test.0.get(&run)) {
            Some(true) => span("pass ", PLAIN),
            Some(false) => span("FAIL ", STRONG),
            None => span("  ?  ", FAINT),
        };
        let matches = match self.hits_in(run).len() {
            0 => String::new(),
            hits => format!("{hits}{} ", if hits == MOST_HITS { "+" } else { "×" }),
        };
        Line::from(vec![
            outcome,
            span(format_args!("{:<10}", facts.arm.to_string()), PLAIN),
            span(if self.cited.contains(&run) { "cited " } else { "" }, ACCENT),
            span(matches, STRONG),
            span(format_args!("run {} of {}", facts.label, self.case_of(run)), FAINT),
        ])
    }
}
