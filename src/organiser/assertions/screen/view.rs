//! Drawing the list of findings and the evidence for the chosen one.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Findings, Mode};
use crate::base::words::{clip, count, list};
use crate::organiser::assertions::finding::Digest;
use crate::organiser::grading::source_grade;
use crate::terminal::Screen;
use crate::terminal::pane::Marks;
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{
    clipped, draw_bar, draw_lines, draw_panel, frame, height, line, popup, span,
};

/// A window this wide shows the list and the evidence side by side.
const TWO_COLUMNS: u16 = 120;
const ASSERTIONS_TITLE: &str = "The case's assertions, and how the cited runs did";

#[derive(Debug, Clone, Copy, Default)]
pub struct Areas {
    header: Rect,
    notice: Rect,
    pub body: Rect,
    list: Rect,
    details: Rect,
    pub quote: Rect,
    /// Empty in a narrow window, where Tab shows them.
    assertions: Rect,
}

impl Areas {
    /// The findings themselves, below the frame and the column titles.
    pub fn rows(&self) -> Rect {
        let inside = self.list.inner(Margin::new(2, 1));
        Rect { y: inside.y + 1, height: inside.height.saturating_sub(1), ..inside }
    }
}

impl Findings<'_> {
    fn notices(&self, width: u16) -> Vec<Line<'static>> {
        let width = width.saturating_sub(2);
        match (&self.notice, &self.results.index.study.notice) {
            (Some(notice), _) => clipped(notice, ACCENT, width, 2),
            (None, Some(about_study)) => clipped(about_study, FAINT, width, 2),
            (None, None) => Vec::new(),
        }
    }

    pub(super) fn areas(&self, area: Rect) -> Areas {
        use Constraint::{Fill, Length};
        let [header, body, notice] = area.layout(&Layout::vertical([
            Length(1),
            Fill(1),
            Length(height(&self.notices(area.width))),
        ]));
        let details = |width: u16| Length(height(&self.details(width.saturating_sub(4))) + 2);
        if area.width < TWO_COLUMNS {
            let [list, details, quote] = body.layout(&Layout::vertical([
                Length(body.height * 2 / 5),
                details(area.width),
                Fill(1),
            ]));
            return Areas { header, notice, body, list, details, quote, assertions: Rect::ZERO };
        }
        let [left, right] = body.layout(&Layout::horizontal([Fill(1), Fill(1)]));
        let [list, assertions] = left.layout(&Layout::vertical([Fill(3), Fill(2)]));
        let [details, quote] = right.layout(&Layout::vertical([details(right.width), Fill(1)]));
        Areas { header, notice, body, list, details, quote, assertions }
    }

    pub(super) fn draw_all(&self, buffer: &mut Buffer) {
        if let Mode::Browsing(browse) = &self.mode {
            return browse.draw(buffer);
        }
        let (areas, findings) = (self.areas, self.board.findings());
        let open = findings.iter().filter(|finding| finding.outcome.is_none()).count();
        draw_bar(
            Line::from(vec![
                span(" blindpair", ACCENT),
                span(format_args!(" · {} · findings", self.results.location.name()), PLAIN),
            ]),
            line(
                format_args!(
                    "{open} of {} open · {} ",
                    findings.len(),
                    count(self.board.assertions().len(), "assertion")
                ),
                PLAIN,
            ),
            areas.header,
            buffer,
        );
        draw_lines(self.notices(areas.notice.width), areas.notice.inner(Margin::new(1, 0)), buffer);
        match &self.mode {
            Mode::List => self.draw_board(buffer),
            Mode::Browsing(_) => {}
            Mode::Assertions(page) => page.draw_page(ASSERTIONS_TITLE, buffer),
            Mode::Preview(page, _) => page.draw_page("The edit of the eval cases", buffer),
            Mode::Editing(editor) => editor.draw(buffer),
            Mode::Replacing(list, present) => {
                self.draw_board(buffer);
                let inside = draw_panel(
                    "Which assertion is wrong?",
                    true,
                    popup(list.length, areas.body),
                    buffer,
                );
                list.draw(inside, buffer, |row| line(&present[row], PLAIN));
            }
        }
    }

    fn draw_board(&self, buffer: &mut Buffer) {
        let areas = self.areas;
        let inside = draw_panel("Findings, the most important first", true, areas.list, buffer);
        draw_lines(vec![line("        treat base  (runs cited)", FAINT)], inside, buffer);
        self.list().draw(areas.rows(), buffer, |index| self.finding_line(index));
        let inside =
            draw_panel(format_args!("Finding {}", self.chosen + 1), false, areas.details, buffer);
        draw_lines(self.details(inside.width), inside, buffer);
        let inside = draw_panel(ASSERTIONS_TITLE, false, areas.assertions, buffer);
        let lines = self.assertion_lines().into_iter().take(inside.height.into());
        let lines = lines.flat_map(|(text, style)| clipped(text, style, inside.width, 2));
        draw_lines(lines.collect(), inside, buffer);
        if let Some(quote) = &self.quote {
            let whose = self.flaw().within.map_or("task", |arm| &self.results.arms()[arm]);
            let title = format!(
                "{} · {whose} · {}",
                self.results.pair_of(self.flaw()).case().id(),
                quote.path
            );
            let marks = Marks {
                cited: vec![(quote.range.clone(), '*')],
                found: vec![quote.range.clone()],
                ..Marks::default()
            };
            quote.pane.draw(frame(title, false), &marks, buffer);
        }
    }

    fn finding_line(&self, index: usize) -> Line<'static> {
        let Digest { note, runs, serious, outcome, .. } =
            self.board.findings()[index].digest(self.results);
        let sign = if self.picked.contains(&index) {
            '*'
        } else if self.walk.as_ref().map_or(&self.similar, |walk| &walk.similar).contains(&index) {
            '≈'
        } else {
            ' '
        };
        Line::from(vec![
            span(sign, ACCENT),
            span(format_args!("{:>3} ", index + 1), FAINT),
            span(format_args!("{:>6}{:>5}  ", runs.treatment, runs.baseline), PLAIN),
            span(outcome.map(|outcome| format!("[{outcome}] ")).unwrap_or_default(), ACCENT),
            span(if serious { "serious " } else { "" }, ALERT),
            span(clip(&note, 200), if outcome.is_some() { FAINT } else { PLAIN }),
        ])
    }

    fn details(&self, width: u16) -> Vec<Line<'static>> {
        let (digest, flaw, results) =
            (self.finding().digest(self.results), self.flaw(), self.results);
        let fault = if flaw.is_missing() { "missing from" } else { "against" };
        let cited = format!(
            "{} of {}, {} {fault} {}: {}",
            self.flaw + 1,
            digest.flaws,
            results.name(flaw.reviewer),
            results.name_fault(flaw),
            flaw.note.as_str()
        );
        let cases = count(digest.cases.len(), "case");
        let mut facts = vec![format!("Cited by {} in {cases}.", list(&digest.reviewers))];
        if digest.missed_by_graders > 0 {
            let runs = count(digest.missed_by_graders, "cited run");
            facts.push(format!("{runs} passed every assertion."));
        }
        if digest.disputed_pairs > 0 {
            let pairs = count(digest.disputed_pairs, "pair");
            facts.push(format!("The graders chose otherwise on {pairs}."));
        }
        if digest.touches_cut {
            facts.push("It touches a cut, so blinding may have caused it.".to_owned());
        }
        if !self.similar.is_empty() {
            let numbers = self.similar.iter().map(|index| index + 1).join(", ");
            facts.push(format!("Similar: {numbers} (n)."));
        }
        if self.areas.assertions.is_empty() {
            facts.push("Tab: its assertions.".to_owned());
        }
        let mut lines = clipped(cited, STRONG, width, 3);
        lines.extend(clipped(facts.join(" "), PLAIN, width, 3));
        let saved = self.board.assertion_of(self.chosen);
        lines.extend(saved.iter().flat_map(|saved| {
            clipped(
                format_args!("Assertion {}: {}", saved.id, saved.assertion.wording),
                ACCENT,
                width,
                1,
            )
        }));
        lines
    }

    /// The assertions of the case in view, with the grades of the runs that were cited in it.
    pub(super) fn assertion_lines(&self) -> Vec<(String, Style)> {
        let case = self.results.pair_of(self.flaw()).case();
        if case.facts.assertions.is_empty() {
            return vec![("This case has no assertions.".to_owned(), PLAIN)];
        }
        let at_fault = self.finding().runs_at_fault(self.results);
        let runs = case.runs().filter(|run| at_fault.contains(&run.number)).collect_vec();
        let describe = |text: &String| {
            let grades = runs.iter().filter_map(|run| source_grade(&case.facts, &run.facts, text));
            let grades = grades.collect_vec();
            let failed = grades.iter().filter(|&&passed| !passed).count();
            let (outcome, style) = match (failed, grades.len()) {
                (_, 0) => ("ungraded".to_owned(), PLAIN),
                (0, graded) => (format!("pass {graded}/{graded}"), PLAIN),
                (failed, graded) => (format!("FAIL {failed}/{graded}"), STRONG),
            };
            (format!("{outcome}  {}", clip(text, 2000)), style)
        };
        case.facts.assertions.iter().map(describe).collect()
    }
}
