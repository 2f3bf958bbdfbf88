use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::Vet;
use super::queue::Item;
use crate::base::words::{clip, count, list};
use crate::organiser::blinding::Choice;
use crate::organiser::study::Unit;
use crate::terminal::theme;
use crate::terminal::widgets::{draw_bar, draw_lines, draw_panel, line, span, wrapped};

/// Lines that are longer than this are hard to read.
const WIDEST: u16 = 100;
const TALLEST: u16 = 16;

#[derive(Default)]
pub struct Areas {
    header: Rect,
    frame: Rect,
    pub text: Rect,
    remarks: Rect,
}

impl Areas {
    pub fn within(area: Rect) -> Self {
        let rows = [Constraint::Length(2), Constraint::Max(TALLEST), Constraint::Min(6)];
        let [header, frame, remarks] =
            area.centered_horizontally(Constraint::Max(WIDEST)).layout(&Layout::vertical(rows));
        let inside = Margin::new(2, 1);
        Self {
            header: header.inner(Margin::new(1, 0)),
            frame,
            text: frame.inner(inside),
            remarks: remarks.inner(Margin::new(2, 0)),
        }
    }
}

pub fn draw(vet: &Vet, buffer: &mut Buffer) {
    let (items, areas) = (vet.queue.items(), &vet.areas);
    let settled = items.iter().filter(|item| item.is_settled()).count();
    let progress = line(format_args!("{settled} of {} settled", items.len()), theme::FAINT);
    draw_bar(
        line("Does this give the arm away?", theme::STRONG),
        progress,
        Rect { height: 1, ..areas.header },
        buffer,
    );
    let failure = vet.failure.as_ref().map(|cause| {
        (format!("NOT SAVED: {cause}. Mend that, then press q to try once more."), theme::ALERT)
    });
    let own_remarks = vet.queue.current().map(|item| remarks(vet, item)).unwrap_or_default();
    let lines = failure.into_iter().chain(own_remarks);
    let lines = lines.flat_map(|(text, style)| wrapped(text, style, areas.remarks.width));
    draw_lines(lines.collect(), areas.remarks, buffer);
    let Some(item) = vet.queue.current() else {
        draw_panel("The end", true, areas.frame, buffer);
        return draw_lines(
            wrapped(ending(items.len() - settled), theme::PLAIN, areas.text.width),
            areas.text,
            buffer,
        );
    };
    let unit = match item.suspect.unit {
        Unit::Sentence => "Sentence",
        Unit::LineOfCode => "Line of code",
        Unit::FileName => "File name",
    };
    draw_panel(
        format_args!("{unit}, {} of {}", vet.queue.position() + 1, items.len()),
        true,
        areas.frame,
        buffer,
    );
    draw_lines(rows(vet, item), areas.text, buffer);
}

fn ending(unsettled: usize) -> String {
    if unsettled == 0 {
        return "Every suspect is settled. Press q to make the changes, or u to undo.".to_owned();
    }
    format!(
        "{} passed over. Press ← to go back, or q to make the other changes.",
        count(unsettled, "suspect")
    )
}

fn rows(vet: &Vet, item: &Item) -> Vec<Line<'static>> {
    let (top, selected) = (vet.top_row(), vet.selected());
    let style = |range: &Range<usize>| {
        let overlaps = |other: &Range<usize>| other.start < range.end && range.start < other.end;
        if selected.as_ref().is_some_and(overlaps) {
            theme::SELECTED
        } else if item.is_cut(range) {
            theme::CUT
        } else if item.suspect.terms.iter().any(overlaps) {
            theme::DIFFERENT.underlined()
        } else {
            theme::PLAIN
        }
    };
    let mut rows = vec![Line::default(); usize::from(vet.areas.text.height)];
    let mut previous_end = 0;
    for word in &vet.layout.words {
        if let Some(row) = word.row.checked_sub(top).and_then(|row| rows.get_mut(row)) {
            let gap = " ".repeat(word.columns.start.saturating_sub(row.width()));
            row.push_span(span(gap, style(&(previous_end..word.range.start))));
            row.push_span(span(&item.suspect.text[word.range.clone()], style(&word.range)));
        }
        previous_end = word.range.end;
    }
    rows
}

fn remarks(vet: &Vet, item: &Item) -> Vec<(String, Style)> {
    let quote = |text: &str| format!("\"{}\"", clip(text, 40));
    let mut remarks = Vec::new();
    if let Some(selected) = vet.selected() {
        let (before, after) =
            (&item.suspect.text[..selected.start], &item.suspect.text[selected.end..]);
        remarks.push((
            format!("It would read: {}", clip(&format!("{before}{after}"), 240)),
            theme::ACCENT,
        ));
        return remarks;
    }
    let decided = match item.ruling.choice {
        Some(Choice::Cut) if item.suspect.unit == Unit::Sentence => {
            Some("It will be cut.".to_owned())
        }
        Some(Choice::Cut) => Some("It will be renamed, or cut if it is a comment.".to_owned()),
        Some(Choice::Keep) => Some("It will be kept.".to_owned()),
        Some(Choice::LeaveOutPair) => Some("Its pair will be left out.".to_owned()),
        None if item.ruling.parts.is_empty() => None,
        None => {
            let parts =
                item.ruling.parts.iter().map(|part| quote(&item.suspect.text[part.clone()]));
            Some(format!("{} will be cut.", list(parts)))
        }
    };
    remarks.extend(decided.map(|text| (text, theme::ACCENT)));
    let terms = item.suspect.term_texts().unique().take(4).map(quote);
    remarks.push((format!("Marked: {}.", list(terms)), theme::PLAIN));
    if item.times > 1 {
        remarks.push((
            format!("It stands {} times, and one decision settles them all.", item.times),
            theme::PLAIN,
        ));
    }
    let alike = vet.queue.others_alike().count();
    if alike > 0 {
        remarks.push((
            format!("Keeping all would also keep {}.", count(alike, "other")),
            theme::FAINT,
        ));
    }
    if vet.layout.is_partial || vet.layout.rows() > usize::from(vet.areas.text.height) {
        remarks.push(("It goes on beyond the frame.".to_owned(), theme::FAINT));
    }
    remarks
}
