//! A page's pieces of text as fixed-width lines, so that columns of figures stay under their titles.

use itertools::Itertools;
use pdf_inspector::TextItem;

use crate::base::convert::outline::{labelled, script};

/// All distances are in ems. Pieces whose baselines are this close share a line.
const SAME_LINE: f32 = 0.55;
/// A smaller piece that is this far above or below its neighbour is a superscript or a subscript.
const SHIFT: f32 = 0.15;
/// A wider gap between two pieces is a space.
const SPACE: f32 = 0.12;
/// A wider gap starts a new column.
const COLUMN_GAP: f32 = 0.9;
/// A wider step between two lines is a blank line.
const PARAGRAPH_STEP: f32 = 1.7;
/// The width of one character of the result, from the narrowest to the usual one.
const CHARACTER: (f32, f32) = (0.4, 0.6);
const LAST_COLUMN: usize = 200;

pub fn lay_out(mut items: Vec<&TextItem>) -> String {
    items.retain(|item| !item.text.trim().is_empty());
    items.sort_by(|one, other| one.height.total_cmp(&other.height));
    let Some(median) = items.get(items.len() / 2) else {
        return String::new();
    };
    let em = median.height.max(1.0);
    let margin = items.iter().map(|item| item.x).fold(f32::INFINITY, f32::min);
    let lines = into_lines(items);
    let character = tightest_column(&lines).clamp(CHARACTER.0 * em, CHARACTER.1 * em);
    let column_of = |item: &TextItem| (((item.x - margin) / character) as usize).min(LAST_COLUMN);

    let mut text = String::new();
    for line in &lines {
        if line.starts_paragraph {
            text.push('\n');
        }
        text.push_str(write_line(&line.items, column_of).trim_end());
        text.push('\n');
    }
    text
}

struct Line<'a> {
    /// From left to right.
    items: Vec<&'a TextItem>,
    starts_paragraph: bool,
}

fn into_lines(mut items: Vec<&TextItem>) -> Vec<Line<'_>> {
    items.sort_by(|one, other| other.y.total_cmp(&one.y));
    let mut lines = Vec::new();
    let mut last_baseline = f32::NEG_INFINITY;
    let mut rest = &items[..];
    while let Some(&top) = rest.first() {
        let is_on_line =
            |item: &&&TextItem| top.y - item.y <= SAME_LINE * top.height.max(item.height);
        let length = rest.iter().take_while(is_on_line).count().max(1);
        let (line, below) = rest.split_at(length);
        lines.push(Line {
            items: line.iter().copied().sorted_by(|one, other| one.x.total_cmp(&other.x)).collect(),
            starts_paragraph: last_baseline - top.y > PARAGRAPH_STEP * top.height,
        });
        last_baseline = line[length - 1].y;
        rest = below;
    }
    lines
}

/// The widest that a character can be if no cell is to push the next one out of its column.
fn tightest_column(lines: &[Line]) -> f32 {
    let neighbours = lines.iter().flat_map(|line| line.items.iter().copied().tuple_windows());
    let cells = neighbours.filter(|&(cell, next)| gap_between(cell, next) > COLUMN_GAP);
    let widths =
        cells.map(|(cell, next)| (next.x - cell.x) / (cell.text.chars().count() + 2) as f32);
    widths.fold(f32::MAX, f32::min)
}

fn em_of(one: &TextItem, other: &TextItem) -> f32 {
    one.height.max(other.height).max(1.0)
}

fn gap_between(previous: &TextItem, item: &TextItem) -> f32 {
    (item.x - previous.x - previous.width) / em_of(previous, item)
}

/// Words that a printed redline has struck out must not read as if they stood.
fn words_of(item: &TextItem) -> String {
    if !item.is_strikeout {
        return item.text.clone();
    }
    let words = item.text.trim();
    item.text.replacen(words, &labelled("struck out", words), 1)
}

fn write_line(items: &[&TextItem], column_of: impl Fn(&TextItem) -> usize) -> String {
    if items.iter().filter(|item| is_right_to_left(&item.text)).count() * 2 > items.len() {
        let pieces: Vec<_> = items.iter().rev().map(|item| item.text.trim()).collect();
        return pieces.join(" ");
    }
    let mut line = String::new();
    let mut width = 0;
    let mut previous: Option<&TextItem> = None;
    for &item in items {
        let padding = column_of(item).saturating_sub(width);
        let piece = match previous {
            None => " ".repeat(padding) + &words_of(item),
            Some(previous) => follow(previous, item, padding),
        };
        width += piece.chars().count();
        line.push_str(&piece);
        previous = Some(item);
    }
    line
}

/// An item's text, with what parts it from the one before it.
fn follow(previous: &TextItem, item: &TextItem, padding: usize) -> String {
    let words = words_of(item);
    let gap = gap_between(previous, item);
    let rise = (item.y - previous.y) / em_of(previous, item);
    let is_spaced = previous.text.ends_with(' ') || item.text.starts_with(' ');
    // A piece that starts well inside the last is another cell, which that one has overrun.
    if !(-SAME_LINE..=COLUMN_GAP).contains(&gap) {
        " ".repeat(padding.max(2)) + words.trim_start()
    } else if gap > SPACE && !is_spaced {
        format!(" {words}")
    } else if item.height < previous.height && rise.abs() > SHIFT && !is_spaced {
        script(if rise > 0.0 { '^' } else { '_' }, words.trim())
    } else {
        words
    }
}

/// Whether it has a letter of Hebrew, Arabic or a script like them.
fn is_right_to_left(text: &str) -> bool {
    text.contains(|it| matches!(it, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
}
