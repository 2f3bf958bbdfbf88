//! Markdown tables, with their columns lined up and their cells wrapped.

use std::ops::Range;

use itertools::Itertools;

use super::wrap::Glyph;
use super::{Role, Row, Sheet};

/// Columns narrower than this break every word.
const NARROWEST: usize = 7;
const GAP: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Table {
    titles: Vec<Range<usize>>,
    /// The width that each column would like.
    wanted: Vec<usize>,
}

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

impl Table {
    /// From its lines, without the rule under the first.
    pub fn measure<'a>(sheet: &Sheet, lines: impl Iterator<Item = &'a Range<usize>>) -> Self {
        let mut table = Self::default();
        for cells in lines.map(|line| cells(sheet, line)) {
            table.wanted.resize(table.wanted.len().max(cells.len()), 1);
            for (wanted, cell) in table.wanted.iter_mut().zip(&cells) {
                *wanted = Row(sheet.glyphs(cell.clone())).width().max(*wanted);
            }
            if table.titles.is_empty() {
                table.titles = cells;
            }
        }
        table
    }

    pub fn row<'a>(
        &self,
        sheet: &'a Sheet,
        line: &Range<usize>,
        width: usize,
    ) -> Option<Vec<Row<'a>>> {
        let cells = cells(sheet, line);
        match fit(&self.wanted, width) {
            Some(widths) => Some(side_by_side(sheet, cells, &widths)),
            None => (cells != self.titles && width >= 4 * NARROWEST)
                .then(|| self.record(sheet, cells, width)),
        }
    }

    /// Where the columns do not fit, each cell goes below the last, beside its column's title.
    fn record<'a>(&self, sheet: &'a Sheet, cells: Vec<Range<usize>>, width: usize) -> Vec<Row<'a>> {
        let titles = self
            .titles
            .iter()
            .map(|title| sheet.wrap(title.clone(), 0, width / 3).swap_remove(0))
            .collect_vec();
        let margin = titles.iter().map(Row::width).max().unwrap_or(0) + 2;
        let mut rows = Vec::new();
        for (column, cell) in cells.into_iter().enumerate() {
            let mut title = titles.get(column).cloned();
            for row in sheet.wrap(cell, 0, width - margin) {
                let mut label = title.take().unwrap_or_default().padded(margin).0;
                label
                    .iter_mut()
                    .for_each(|glyph| (glyph.source, glyph.ink) = (0..0, Role::Faint.into()));
                rows.push(Row([label, row.0].concat()));
            }
        }
        rows.push(Row::of("╌", width));
        rows
    }

    pub fn rule<'a>(&self, width: usize) -> Vec<Row<'a>> {
        let widths = fit(&self.wanted, width).unwrap_or(vec![width]);
        let parts = widths.into_iter().map(|width| Row::of("─", width).0).collect_vec();
        vec![Row(parts.join(&["─", "┼", "─"].map(Glyph::decoration)[..]))]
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

fn side_by_side<'a>(sheet: &'a Sheet, cells: Vec<Range<usize>>, widths: &[usize]) -> Vec<Row<'a>> {
    let cells = cells
        .into_iter()
        .zip(widths)
        .map(|(cell, &width)| sheet.wrap(cell, 0, width))
        .collect_vec();
    let row = |depth: usize| {
        let part = |(column, &width): (usize, &usize)| {
            cells
                .get(column)
                .and_then(|cell| cell.get(depth))
                .cloned()
                .unwrap_or_default()
                .padded(width)
                .0
        };
        Row(widths
            .iter()
            .enumerate()
            .map(part)
            .collect_vec()
            .join(&[" ", "│", " "].map(Glyph::decoration)[..]))
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(1)).map(row).collect()
}
