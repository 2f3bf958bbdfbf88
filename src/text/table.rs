//! Markdown tables, with their columns lined up and their cells wrapped.

use std::ops::Range;

use itertools::Itertools;

use super::wrap::Glyph;
use super::{Row, Sheet};

/// A table whose columns would be narrower than this is easier to read as it was written.
const NARROWEST: usize = 7;
const GAP: usize = 3;

/// Split here and not by the parser, which drops the cells that the header lacks.
fn cells(sheet: &Sheet, line: &Range<usize>) -> Vec<Range<usize>> {
    let text = &sheet.text[line.clone()];
    let bars = text.match_indices('|').map(|(at, _)| at).filter(|&at| !text[..at].ends_with('\\'));
    let mut start = 0;
    let cell = |end: usize| {
        let (cell, at) = (&text[start..end], line.start + start);
        start = end + 1;
        let at = at + cell.len() - cell.trim_start().len();
        at..at + cell.trim().len()
    };
    let mut cells = bars.chain([text.len()]).map(cell).collect_vec();
    cells.pop_if(|last| last.start == last.end);
    if cells.first().is_some_and(Range::is_empty) {
        cells.remove(0);
    }
    cells
}

/// Widens `columns` to what this line would like.
pub fn measure(sheet: &Sheet, line: &Range<usize>, columns: &mut Vec<usize>) {
    for (column, cell) in cells(sheet, line).into_iter().enumerate() {
        columns.resize(columns.len().max(column + 1), 1);
        columns[column] = columns[column].max(Row(sheet.glyphs(cell)).width());
    }
}

/// Narrow columns get what they want, and the wide ones share the rest.
fn fit(wanted: &[usize], width: usize) -> Option<Vec<usize>> {
    let mut room = width.checked_sub(GAP * wanted.len().checked_sub(1)?)?;
    let mut widths = wanted.to_vec();
    for (done, column) in (0..wanted.len()).sorted_by_key(|&column| wanted[column]).enumerate() {
        widths[column] = wanted[column].min(room / (wanted.len() - done));
        if widths[column] < wanted[column].min(NARROWEST) {
            return None;
        }
        room -= widths[column];
    }
    Some(widths)
}

pub fn row<'a>(
    sheet: &'a Sheet,
    line: &Range<usize>,
    wanted: &[usize],
    width: usize,
) -> Option<Vec<Row<'a>>> {
    let widths = fit(wanted, width)?;
    let cells = cells(sheet, line).into_iter().zip(&widths);
    let cells = cells.map(|(cell, &width)| sheet.wrap(cell, 0, width)).collect_vec();
    let row = |depth: usize| {
        let parts = widths.iter().enumerate().map(|(column, &width)| {
            let mut part =
                cells.get(column).and_then(|cell| cell.get(depth)).cloned().unwrap_or_default();
            part.0.extend(Row::of(" ", width.saturating_sub(part.width())).0);
            part.0
        });
        Row(parts.collect_vec().join(&[" ", "│", " "].map(Glyph::decoration)[..]))
    };
    Some((0..cells.iter().map(Vec::len).max().unwrap_or(1)).map(row).collect())
}

pub fn rule<'a>(wanted: &[usize], width: usize) -> Option<Vec<Row<'a>>> {
    let parts = fit(wanted, width)?.into_iter().map(|width| Row::of("─", width).0).collect_vec();
    Some(vec![Row(parts.join(&["─", "┼", "─"].map(Glyph::decoration)[..]))])
}
