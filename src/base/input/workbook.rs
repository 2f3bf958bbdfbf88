//! Zip archives, and the sheets of an xlsx workbook.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Context, Result};
use calamine::{Data, Reader, SheetType, SheetVisible, Style, Xlsx};
use serde_json::Value;
use zip::ZipArchive;

use super::Limit;
use super::record::Record;
use crate::base::cell_format::CellFormats;

pub type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The reader refuses a member that outgrows its stated size, so the stated sizes bound it.
pub fn open_archive(bytes: &[u8]) -> Result<Archive<'_>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))
        .context("not a whole zip archive; it may have been cut off")?;
    let mut size = 0u64;
    for index in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(index)?.size());
    }
    Limit::UnpackedBytes.check(size)?;
    Ok(archive)
}

/// Each visible sheet's name and its rows that are not empty.
pub(super) fn sheets(bytes: &[u8]) -> Result<Vec<(String, Vec<Record>)>> {
    let archive = open_archive(bytes)?;
    // Every office file says so in one of these.
    let is_office_file =
        ["_rels/.rels", "mimetype"].iter().any(|name| archive.index_for_name(name).is_some());
    anyhow::ensure!(is_office_file, "a zip archive of other files; unpack it, and give the folder");
    let mut book =
        Xlsx::new(Cursor::new(bytes)).context("not an xlsx workbook; save it as xlsx or CSV")?;
    let counts_from_1904 = book.has_1904_epoch();
    let mut sheets = Vec::new();
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let mut records: Vec<Record> = Vec::new();
        let mut cells = book.worksheet_cells_reader(&sheet.name)?;
        let formats = CellFormats::new(cells.styles().iter().map(format_of), counts_from_1904);
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let value = match Data::from(cell.get_value().clone()) {
                Data::Empty => continue,
                Data::Int(number) => Value::from(number),
                Data::Float(number) => Value::from(number),
                Data::DateTime(serial) => Value::from(serial.as_f64()),
                Data::Bool(flag) => Value::from(flag),
                other => Value::from(other.to_string()),
            };
            let (row, column) = cell.get_position();
            let (line, column) = (row as usize + 1, column as usize);
            anyhow::ensure!(column < 1 << 14, "row {line} is wider than a sheet can be");
            if records.last().is_none_or(|record| record.line != line) {
                records.push(Record::new(line, BTreeMap::new()));
            }
            if let Some(record) = records.last_mut() {
                let shown = value.as_f64().and_then(|number| formats.show(number, style));
                let value = match shown {
                    // The number of days behind a date means nothing to anyone.
                    Some(date) if formats.is_date(style) => Value::from(date),
                    Some(shown) => {
                        record.shown.insert(column, shown);
                        value
                    }
                    None => value,
                };
                record.cells.insert(column, value);
            }
        }
        records.retain(|record| record.extent() > 0);
        sheets.push((sheet.name, records));
    }
    Ok(sheets)
}

fn format_of(style: &Style) -> (u32, Option<&str>) {
    let format = style.number_format.as_ref();
    (format.and_then(|it| it.format_id).unwrap_or(0), format.map(|it| it.format_code.as_str()))
}
