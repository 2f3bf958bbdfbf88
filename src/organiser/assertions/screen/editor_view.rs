//! Drawing the assertion editor: its fields, the back-test, and the runs.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::editor::{Areas, Editor, Focus, RuleKind};
use super::keys::Field;
use super::live_test::{LiveTest, MOST_HITS};
use crate::base::words::{clip, count};
use crate::organiser::assertions::backtest::BackTest;
use crate::organiser::grading::{Cases, FITTED, Kind, Score, Tally};
use crate::organiser::study::{CaseNumber, RunNumber};
use crate::terminal::pane::Marks;
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{
    clipped, draw_lines, draw_panel, frame, height, line, popup, span, wrapped,
};

const LABEL_WIDTH: u16 = 12;

struct FormRow {
    key: char,
    label: &'static str,
    value: String,
    /// The field that is typed into here.
    field: Option<Field>,
}

impl FormRow {
    fn new(key: char, label: &'static str, value: impl ToString) -> Self {
        Self { key, label, value: value.to_string(), field: None }
    }

    fn typed_as(self, field: Field) -> Self {
        Self { field: Some(field), ..self }
    }

    fn lines(&self, form_width: u16) -> Vec<Line<'static>> {
        let most_lines = match self.field {
            Some(Field::Wording) => 5,
            Some(Field::Pattern | Field::Files) => 3,
            None => 1,
        };
        clipped(&self.value, PLAIN, form_width.saturating_sub(LABEL_WIDTH + 4), most_lines)
    }
}

impl Editor<'_> {
    fn form_rows(&self) -> Vec<FormRow> {
        let files = if self.files.trim().is_empty() { "all files" } else { &self.files };
        let files = FormRow::new('f', "Files", files).typed_as(Field::Files);
        let mut rows =
            vec![FormRow::new('w', "Wording", &self.draft.wording).typed_as(Field::Wording)];
        match self.kind {
            RuleKind::Wording => {
                rows.extend([FormRow::new('t', "Kind", "wording alone, for an LLM grader"), files]);
            }
            RuleKind::Pattern(kind) => {
                let pattern = FormRow::new('p', "Pattern", &self.pattern).typed_as(Field::Pattern);
                rows.extend([FormRow::new('t', "Kind", kind), pattern, files]);
            }
            RuleKind::Script => rows.push(FormRow::new(' ', "Kind", &self.draft.rule)),
        }
        rows.push(FormRow::new('c', "Cases", &self.draft.cases));
        rows.extend(self.draft.replaces.iter().map(|old| FormRow::new(' ', "Replaces", old)));
        rows
    }

    pub fn fit(&mut self, area: Rect) {
        let form_rows: u16 =
            self.form_rows().iter().map(|row| height(&row.lines(area.width))).sum();
        let summary_rows = height(&self.summary(area.width));
        let [form, summary, below] =
            area.layout(&Layout::vertical([Length(form_rows + 2), Length(summary_rows), Fill(1)]));
        let [runs, text] = below.layout(&Layout::horizontal([Percentage(45), Fill(1)]));
        let has_text_moved = self.areas.text != text;
        self.areas = Areas { form, summary, runs, text };
        if has_text_moved {
            self.show_hit();
        }
    }

    fn summary(&self, width: u16) -> Vec<Line<'static>> {
        if let Some(LiveTest::Failed(error)) = &self.live_test {
            return clipped(format_args!(" No back-test: {error}."), ALERT, width, 3);
        }
        let Some(test) = self.back_test() else {
            return wrapped(
                " Back-testing… Esc, or a change to the pattern, stops it.",
                PLAIN,
                width,
            );
        };
        if test.0.is_empty() && self.kind == RuleKind::Wording {
            let advice = " No pattern decides this. To back-test it, read each run and press y for \
                          a pass or x for a fail. If a piece of text decides it, press p.";
            return wrapped(advice, PLAIN, width);
        }
        let all = test.score(self.results, &Cases::All);
        let mut lines = match &self.draft.cases {
            Cases::All => vec![score_line("All cases", all, "")],
            own => vec![
                score_line("These cases", test.score(self.results, own), ""),
                score_line("All cases", all, "  a widens"),
            ],
        };
        if let RuleKind::Pattern(kind) = self.kind {
            lines.push(found_line(kind, all));
        }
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
        self.draw_form(buffer);
        draw_lines(self.summary(summary.width), summary, buffer);
        let inside = draw_panel(count(self.listed.len(), "run"), self.is_browsing(), runs, buffer);
        self.list.draw(inside, buffer, |row| self.run_line(self.listed[row]));
        self.draw_file(buffer);
        if let Focus::Cases(list) = &self.focus {
            let inside = draw_panel("Cases", true, popup(list.length, form.union(runs)), buffer);
            list.draw(inside, buffer, |row| self.case_line(CaseNumber(row)));
        }
    }

    fn draw_form(&self, buffer: &mut Buffer) {
        let form = self.areas.form;
        let mut rest = draw_panel("Assertion", !self.is_browsing(), form, buffer);
        for row in self.form_rows() {
            let lines = row.lines(form.width);
            let [own, below] = rest.layout(&Layout::vertical([Length(height(&lines)), Fill(1)]));
            let [label, value] = own.layout(&Layout::horizontal([Length(LABEL_WIDTH), Fill(1)]));
            let name = vec![span(row.key, ACCENT), span(format_args!(" {}", row.label), STRONG)];
            draw_lines(vec![Line::from(name)], label, buffer);
            match &self.focus {
                Focus::Field { field, text_box, .. } if row.field == Some(*field) => {
                    text_box.draw(value, buffer);
                }
                _ => draw_lines(lines, value, buffer),
            }
            rest = below;
        }
    }

    fn draw_file(&self, buffer: &mut Buffer) {
        let in_view = self.file_in_view();
        let path = self.chosen_files().get(in_view).map_or("", |file| &file.path);
        let hits = self.hits_in(self.chosen_run()).iter().filter(|hit| hit.file == in_view);
        let marks =
            Marks { found: hits.map(|hit| hit.range.clone()).collect(), ..Marks::default() };
        self.pane.draw(frame(path, false), &marks, buffer);
    }

    fn case_line(&self, case: CaseNumber) -> Line<'static> {
        let facts = &self.results.index.case(case).record().facts;
        let mark = if self.draft.cases.include(&facts.id) { 'x' } else { ' ' };
        Line::from(vec![
            span(format_args!("[{mark}] {}  ", facts.id), PLAIN),
            span(clip(&facts.prompt, 100), FAINT),
        ])
    }

    fn run_line(&self, number: RunNumber) -> Line<'static> {
        let run = self.results.index.run(number);
        let outcome = match self.back_test().and_then(|test| test.0.get(&number)) {
            Some(true) => span("pass ", PLAIN),
            Some(false) => span("FAIL ", STRONG),
            None => span("  ?  ", FAINT),
        };
        let matches = match self.hits_in(Some(number)).len() {
            0 => String::new(),
            MOST_HITS => format!("{MOST_HITS}+ "),
            hits => format!("{hits}× "),
        };
        Line::from(vec![
            outcome,
            span(format_args!("{:<10}", run.arm().to_string()), PLAIN),
            span(if self.cited.contains(&number) { "cited " } else { "" }, ACCENT),
            span(matches, STRONG),
            span(format_args!("run {} of {}", run.facts.label, run.case().id()), FAINT),
        ])
    }
}

fn score_line(label: &str, score: Score, hint: &str) -> Line<'static> {
    Line::from(vec![
        span(format_args!(" {label:<13}"), STRONG),
        span(format_args!("pass: {score}: "), PLAIN),
        span(score.reading(), ACCENT),
        span(hint, FAINT),
    ])
}

fn found_line(kind: Kind, score: Score) -> Line<'static> {
    let found = score.0.map(|Tally { passed, total }| {
        let with_match = if kind.is_negated() { total - passed } else { passed };
        format!("{with_match} of {total}")
    });
    let (treatment, baseline) = (found.treatment, found.baseline);
    let text = format!("{:14}found in {treatment} treatment runs and {baseline} baseline runs", "");
    line(text, PLAIN)
}
