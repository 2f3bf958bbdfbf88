//! Zip archives, and the sheets of an xlsx workbook.

use std::io::Cursor;

use anyhow::{Context, Result};
use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx};
use serde_json::Value;
use zip::ZipArchive;

use super::Limit;
use super::record::Record;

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
    let mut sheets = Vec::new();
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let mut records: Vec<Record> = Vec::new();
        let mut cells = book.worksheet_cells_reader(&sheet.name)?;
        while let Some(cell) = cells.next_cell()? {
            let value = match Data::from(cell.get_value().clone()) {
                Data::Empty => continue,
                Data::Int(number) => Value::from(number),
                Data::Float(number) => Value::from(number),
                Data::Bool(flag) => Value::from(flag),
                other => Value::from(other.to_string()),
            };
            let (row, column) = cell.get_position();
            let (line, column) = (row as usize + 1, column as usize);
            anyhow::ensure!(column < 1 << 14, "row {line} is wider than a sheet can be");
            match records.last_mut() {
                Some(record) if record.line == line => record.cells.extend([(column, value)]),
                _ => records.push(Record { line, cells: [(column, value)].into() }),
            }
        }
        records.retain(|record| record.extent() > 0);
        sheets.push((sheet.name, records));
    }
    Ok(sheets)
}
