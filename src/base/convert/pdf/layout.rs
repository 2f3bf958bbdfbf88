//! A page's pieces of text as fixed-width lines, so that columns of figures stay under their titles.

use pdf_inspector::TextItem;

use crate::base::convert::outline::script;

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
/// The width of one character of the result.
const CHARACTER: f32 = 0.6;
const LAST_COLUMN: usize = 200;

pub fn lay_out(mut items: Vec<&TextItem>) -> String {
    items.retain(|item| !item.text.trim().is_empty());
    items.sort_by(|one, other| one.height.total_cmp(&other.height));
    let Some(median) = items.get(items.len() / 2) else {
        return String::new();
    };
    let character = median.height.max(1.0) * CHARACTER;
    let margin = items.iter().map(|item| item.x).fold(f32::INFINITY, f32::min);
    let column_of = |item: &TextItem| (((item.x - margin) / character) as usize).min(LAST_COLUMN);

    items.sort_by(|one, other| other.y.total_cmp(&one.y));
    let mut text = String::new();
    let mut last_baseline = f32::NEG_INFINITY;
    let mut rest = &mut items[..];
    while let Some(&top) = rest.first() {
        let is_on_line =
            |item: &&&TextItem| top.y - item.y <= SAME_LINE * top.height.max(item.height);
        let length = rest.iter().take_while(is_on_line).count().max(1);
        let (line, below) = rest.split_at_mut(length);
        if last_baseline - top.y > PARAGRAPH_STEP * top.height {
            text.push('\n');
        }
        last_baseline = line[length - 1].y;
        line.sort_by(|one, other| one.x.total_cmp(&other.x));
        text.push_str(write_line(line, column_of).trim_end());
        text.push('\n');
        rest = below;
    }
    text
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
            None => " ".repeat(padding) + &item.text,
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
    let em = previous.height.max(item.height).max(1.0);
    let gap = (item.x - previous.x - previous.width) / em;
    let rise = (item.y - previous.y) / em;
    let is_spaced = previous.text.ends_with(' ') || item.text.starts_with(' ');
    // A piece that starts well inside the last is another cell, which that one has overrun.
    if !(-SAME_LINE..=COLUMN_GAP).contains(&gap) {
        " ".repeat(padding.max(2)) + item.text.trim_start()
    } else if gap > SPACE && !is_spaced {
        format!(" {}", item.text)
    } else if item.height < previous.height && rise.abs() > SHIFT && !is_spaced {
        script(if rise > 0.0 { '^' } else { '_' }, item.text.trim())
    } else {
        item.text.clone()
    }
}

/// Whether it has a letter of Hebrew, Arabic or a script like them.
fn is_right_to_left(text: &str) -> bool {
    text.contains(|it| matches!(it, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
}
