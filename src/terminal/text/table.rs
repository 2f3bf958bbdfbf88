//! Markdown tables, with their columns lined up and their cells wrapped.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use super::glyph::Glyph;
use super::styled_text::{Line, Table};
use super::{Role, Row, StyledText};

/// Narrower columns would put every word on a row of its own.
const MIN_COLUMN_WIDTH: usize = 7;
/// Anything longer is a hash, an address or the like, and may be broken.
const MAX_WORD_WIDTH: usize = 32;
const COLUMN_GAP: [&str; 3] = [" ", "│", " "];
const RULE_CROSSING: [&str; 3] = ["─", "┼", "─"];

/// `lines` are the table's, without the rule under the first.
pub fn measure(styled: &StyledText, lines: &[Range<usize>]) -> Table {
    let Some(header) = lines.first() else {
        return Table::default();
    };
    let (mut natural_widths, mut least_widths) = (Vec::new(), Vec::new());
    for cells in lines.iter().map(|line| cells(styled, line)) {
        natural_widths.resize(natural_widths.len().max(cells.len()), 1);
        least_widths.resize(natural_widths.len(), 1);
        for (column, cell) in cells.into_iter().enumerate() {
            let natural = Row(styled.glyphs(cell.clone())).width();
            let word = styled.widest_word(cell).clamp(MIN_COLUMN_WIDTH, MAX_WORD_WIDTH);
            natural_widths[column] = natural.max(natural_widths[column]);
            least_widths[column] = natural.min(word).max(least_widths[column]);
        }
    }
    Table { start: header.start, titles: cells(styled, header), natural_widths, least_widths }
}

/// The cells are split here and not by the parser, which drops those that the header lacks.
fn cells(styled: &StyledText, line: &Range<usize>) -> Vec<Range<usize>> {
    let text = &styled.text[line.clone()];
    let bars = text.match_indices('|').map(|(at, _)| at).filter(|&at| !text[..at].ends_with('\\'));
    // Where cells are set off by spaces, the bars in `P(A|B)`, `|x|` and `a || b` are signs.
    let is_spaced = text.trim_start().starts_with("| ") && text.trim_end().ends_with(" |");
    let is_gap = |next: Option<char>| next.is_none_or(char::is_whitespace);
    let stands_alone =
        |at: usize| is_gap(text[..at].chars().next_back()) && is_gap(text[at + 1..].chars().next());
    let bars = bars.filter(|&at| !is_spaced || stands_alone(at));
    let (mut cells, mut start) = (Vec::new(), 0);
    for end in bars.chain([text.len()]) {
        let cell = &text[start..end];
        let first = line.start + end - cell.trim_start().len();
        cells.push(first..first + cell.trim().len());
        start = end + 1;
    }
    // The bars at the two ends of a row are optional, and border no cell.
    if cells.last().is_some_and(Range::is_empty) {
        cells.pop();
    }
    if cells.first().is_some_and(Range::is_empty) {
        cells.remove(0);
    }
    cells
}

/// Returns `None` where the line is best shown as it was typed.
pub fn rows<'a>(styled: &'a StyledText, line: &Line, width: usize) -> Option<Vec<Row<'a>>> {
    let table = styled.table_of(line)?;
    let cells = cells(styled, &line.range());
    if let Some(widths) = column_widths(table, width) {
        return Some(side_by_side(styled, cells, &widths));
    }
    if cells == table.titles || width < 4 * MIN_COLUMN_WIDTH {
        return None;
    }
    Some(as_record(styled, table, cells, width))
}

pub fn rule<'a>(styled: &StyledText, line: &Line, width: usize) -> Row<'a> {
    let widths = styled.table_of(line).and_then(|table| column_widths(table, width));
    let parts = widths.unwrap_or(vec![width]).into_iter().map(|width| Row::filled("─", width).0);
    Row(parts.collect_vec().join(&RULE_CROSSING.map(Glyph::decoration)[..]))
}

/// Each column gets its least width, and the rest goes to the narrowest that still wrap.
/// Returns `None` where the columns do not fit.
fn column_widths(table: &Table, width: usize) -> Option<Vec<usize>> {
    let natural = &table.natural_widths;
    let mut widths = table.least_widths.clone();
    let gaps = widths.len().checked_sub(1)? * COLUMN_GAP.len();
    let spare = width.checked_sub(gaps + widths.iter().sum::<usize>())?;
    for _ in 0..spare {
        let wrapping = (0..widths.len()).filter(|&column| widths[column] < natural[column]);
        let narrowest = wrapping.min_by_key(|&column| (widths[column], Reverse(natural[column])));
        let Some(column) = narrowest else {
            break;
        };
        widths[column] += 1;
    }
    Some(widths)
}

fn side_by_side<'a>(
    styled: &'a StyledText,
    cells: Vec<Range<usize>>,
    widths: &[usize],
) -> Vec<Row<'a>> {
    let wrapped = cells.into_iter().zip(widths).map(|(cell, &width)| styled.wrap(cell, 0, width));
    let wrapped = wrapped.collect_vec();
    let row = |depth: usize| {
        let parts = widths.iter().enumerate().map(|(column, &width)| {
            let part = wrapped.get(column).and_then(|cell| cell.get(depth));
            part.cloned().unwrap_or_default().padded(width).0
        });
        Row(parts.collect_vec().join(&COLUMN_GAP.map(Glyph::decoration)[..]))
    };
    (0..wrapped.iter().map(Vec::len).max().unwrap_or(1)).map(row).collect()
}

/// Puts each cell below the last, beside its column's title.
fn as_record<'a>(
    styled: &'a StyledText,
    table: &Table,
    cells: Vec<Range<usize>>,
    width: usize,
) -> Vec<Row<'a>> {
    let first_row = |title: &Range<usize>| {
        let room = styled.widest_word(title.clone()).clamp(width / 3, width / 2);
        styled.wrap(title.clone(), 0, room).swap_remove(0)
    };
    let titles = table.titles.iter().map(first_row).collect_vec();
    let margin = titles.iter().map(Row::width).max().unwrap_or(0) + 2;
    let mut rows = Vec::new();
    for (column, cell) in cells.into_iter().enumerate() {
        let mut title = titles.get(column).cloned();
        for row in styled.wrap(cell, 0, width - margin) {
            let mut label = title.take().unwrap_or_default().padded(margin).0;
            // The title belongs to another line, so it must not be selected with this one.
            for glyph in &mut label {
                glyph.source = 0..0;
                glyph.style = Role::Faint.into();
            }
            rows.push(Row([label, row.0].concat()));
        }
    }
    rows.push(Row::filled("╌", width));
    rows
}
