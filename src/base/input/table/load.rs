//! Finds the form, the separator, the sheet and the header of a table.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::Table;
use crate::base::input::cell::{Notation, cell_text, fold, has_decimal_comma};
use crate::base::input::delimited::{Records, SEPARATORS};
use crate::base::input::json::{self, Located};
use crate::base::input::record::Record;
use crate::base::input::{text, workbook};

/// How far down the header is looked for.
const TOP_ROWS: usize = 30;

impl Table {
    /// Reads a file, or standard input for `-`, by its content. The `expected` column
    /// names need not all be there: they tell the header from a title above it.
    pub fn read(path: &Path, expected: &[&str]) -> Result<Self> {
        Self::from_bytes(&text::name_of(path), &text::read_bytes(path)?, expected)
    }

    pub fn from_bytes(name: &str, bytes: &[u8], expected: &[&str]) -> Result<Self> {
        let load = || {
            if workbook::is_archive(bytes) {
                return Self::from_workbook(name, bytes, expected);
            }
            ensure!(
                !bytes.starts_with(b"\xd0\xcf\x11\xe0"),
                "an old or password-protected workbook; save it as plain xlsx or CSV"
            );
            if let Some(advice) = advice_on_format(bytes) {
                bail!(advice);
            }
            let text = text::decode(bytes)?;
            if json::looks_like(&text) {
                Self::from_json(name, json::parse_values(&text)?)
            } else {
                Self::from_delimited(name, &text, expected)
            }
        };
        load().with_context(|| name.to_owned())
    }

    /// A row for each object, and a column for each key that any of them has.
    pub fn from_json(name: &str, values: Vec<Located>) -> Result<Self> {
        let (mut headers, mut positions) = (Vec::new(), HashMap::<String, Vec<usize>>::new());
        let mut records = Vec::new();
        for Located { line, value } in values {
            let Value::Object(fields) = value else {
                bail!("line {line}: a row must be a JSON object, in braces");
            };
            let mut cells = BTreeMap::new();
            for (key, value) in fields {
                // Spellings of a key share a column, unless one row has both.
                let alike = positions.entry(fold(&key)).or_default();
                let free = alike.iter().copied().filter(|at| !cells.contains_key(at));
                let index = free.min_by_key(|&at| headers[at] != key);
                let index = index.unwrap_or_else(|| {
                    alike.push(headers.len());
                    headers.push(key.trim().to_owned());
                    headers.len() - 1
                });
                cells.insert(index, value);
            }
            records.push(Record::new(line, cells));
        }
        records.retain(|record| record.extent() > 0);
        Ok(Self { is_nested: true, ..Self::new(name, headers, records) })
    }

    pub fn from_delimited(name: &str, text: &str, expected: &[&str]) -> Result<Self> {
        // Where the file's lines end in CRLF, so do the lines inside its cells.
        let text = match text.find(['\r', '\n']).map(|at| &text[at..]) {
            Some(end) if end.starts_with("\r\n") => text.replace("\r\n", "\n").into(),
            Some(end) if !end.contains('\n') => text.replace('\r', "\n").into(),
            _ => std::borrow::Cow::from(text),
        };
        let records = |separator| {
            let records = Records::new(&text, separator).map_ok(|(line, cells)| {
                Record::new(line, cells.into_iter().map(Value::from).enumerate().collect())
            });
            records.filter_ok(|record| record.extent() > 0 && !record.is_code_fence())
        };
        let fit = |&separator: &char| {
            let top = records(separator).flatten().take(TOP_ROWS).collect_vec();
            let (at, known) = find_header(&top, expected)?;
            let width = top[at].cells.len();
            let even = top.iter().filter(|record| record.cells.len() == width);
            Some((known, width > 1, even.count(), width))
        };
        let separator = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(',');
        let mut table = Self::under_header(name, records(separator).try_collect()?, expected)?;
        if separator == ';' {
            table.notation = Notation::DecimalComma;
        }
        table.check_widths(text.ends_with('\n'))?;
        Ok(table)
    }

    fn check_widths(&self, ends_with_newline: bool) -> Result<()> {
        let width = self.headers.len();
        if let Some(record) = self.records.iter().find(|record| record.extent() > width) {
            bail!(
                "line {} has {} cells under a header of {width}; \
                 put quotes round a cell that holds the separator",
                record.line,
                record.extent()
            );
        }
        let named = self.columns().count();
        match self.records.last() {
            Some(last) if last.cells.len() < named && !ends_with_newline => bail!(
                "line {} stops after {} of {named} cells; the file may have been cut off",
                last.line,
                last.cells.len()
            ),
            _ => Ok(()),
        }
    }

    fn from_workbook(name: &str, bytes: &[u8], expected: &[&str]) -> Result<Self> {
        let known = |records: &[Record]| find_header(records, expected).map(|(_, known)| known);
        let sheets = workbook::sheets(bytes)?.into_iter();
        let mut best = sheets.max_set_by_key(|(_, records)| known(records));
        if best.len() > 1 && known(&best[0].1) > Some(0) {
            let names = crate::base::words::list(best.iter().map(|(name, _)| name));
            bail!(
                "the sheets {names} each look like the table; keep one in a file, or hide the rest"
            );
        }
        best.sort_by_key(|(_, records)| records.len());
        let records = best.pop().map(|(_, records)| records);
        Self::under_header(name, records.unwrap_or_default(), expected)
    }

    fn under_header(name: &str, mut records: Vec<Record>, expected: &[&str]) -> Result<Self> {
        let (at, _) = find_header(&records, expected).context("the file is empty")?;
        let mut rows = records.split_off(at + 1);
        let cells = &records[at].cells;
        let width = cells.keys().last().map_or(0, |last| last + 1);
        let header = |index| cells.get(&index).and_then(cell_text).unwrap_or_default();
        let is_padded = |cell: &Value| cell.as_str().is_some_and(|text| text.starts_with(' '));
        if cells.values().map(is_padded).dedup().eq([false, true]) {
            // The header was typed as "a, b, c", so that space is no part of any cell.
            for cell in rows.iter_mut().flat_map(|row| row.cells.values_mut().skip(1)) {
                if let Some(text) = cell.as_str().and_then(|text| text.strip_prefix(' ')) {
                    *cell = text.into();
                }
            }
        }
        Ok(Self::new(name, (0..width).map(header).collect(), rows))
    }

    fn new(name: &str, headers: Vec<String>, records: Vec<Record>) -> Self {
        let cells = records.iter().flat_map(|record| record.cells.values());
        let mut short = cells.filter_map(Value::as_str).filter(|text| text.len() < 30);
        let notation =
            if short.any(has_decimal_comma) { Notation::DecimalComma } else { Notation::Unknown };
        Self { name: name.to_owned(), headers, records, notation, is_nested: false }
    }
}

/// What to do with a file that holds data in a form that is not read.
fn advice_on_format(bytes: &[u8]) -> Option<String> {
    use infer::archive;
    let packed_with = match bytes {
        [b'P', b'A', b'R', b'1', ..] => {
            return Some("a Parquet file; save it as JSON Lines".into());
        }
        _ if archive::is_sqlite(bytes) => {
            return Some("a database; export it as JSON Lines".into());
        }
        _ if archive::is_gz(bytes) => "gzip",
        _ if archive::is_zst(bytes) => "zstd",
        _ if archive::is_xz(bytes) => "xz",
        _ if archive::is_7z(bytes) => "7-Zip",
        _ if archive::is_tar(bytes) => "tar",
        _ if bytes.starts_with(b"BZh") && bytes.get(4..10) == Some(b"1AY&SY") => "bzip2",
        _ => return None,
    };
    Some(format!("packed with {packed_with}; unpack it first"))
}

/// The header's index and how many expected names it has. It is as wide as most rows,
/// which a title is not; of those it is the first with the most expected names.
fn find_header(records: &[Record], expected: &[&str]) -> Option<(usize, usize)> {
    let top = &records[..records.len().min(TOP_ROWS)];
    let usual = top.iter().map(Record::extent).sorted().nth(top.len() / 2)?;
    let expected = expected.iter().map(|name| fold(name)).collect_vec();
    let known = |record: &Record| {
        let names = record.cells.values().filter_map(Value::as_str);
        let names = names.filter(|name| name.len() < 200).map(fold).unique();
        names.filter(|name| expected.contains(name)).count()
    };
    let rank = |&(at, known): &(usize, usize)| {
        // One familiar word may be a label in the data; two are a header.
        let strong = if known > 1 { known } else { 0 };
        (strong, top[at].extent() >= usual, Reverse(at))
    };
    top.iter().map(known).enumerate().max_by_key(rank)
}
