//! Rows under a header, from CSV, TSV, xlsx, a JSON array or JSON Lines.

mod load;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt::Display;

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use serde_json::Value;

use super::cell::{self, Notation, cell_text, fold};
use super::json;
use super::record::Record;
use crate::base::words;

#[derive(Debug)]
pub struct Table {
    /// What messages call the file.
    pub name: String,
    headers: Vec<String>,
    records: Vec<Record>,
    notation: Notation,
    /// Whether a cell can be a list or an object. In a spreadsheet those are JSON text.
    is_nested: bool,
}

/// A position in the header. Names may repeat; positions do not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Column(usize);

impl Table {
    /// The columns that have a name, in order.
    pub fn columns(&self) -> impl Iterator<Item = (Column, &str)> {
        let headers = self.headers.iter().enumerate();
        headers
            .filter(|(_, name)| !name.is_empty())
            .map(|(index, name)| (Column(index), name.as_str()))
    }

    /// Whether the table came as JSON, and not from a spreadsheet or a delimited file.
    pub fn is_json(&self) -> bool {
        self.is_nested
    }

    pub fn header(&self, column: Column) -> &str {
        self.headers.get(column.0).map_or("", String::as_str)
    }

    /// The column of that name, in any case or spacing. Two of them are an error.
    pub fn column(&self, name: &str) -> Result<Option<Column>> {
        let folded = fold(name);
        let alike = self.columns().filter(|(_, header)| fold(header) == folded);
        let mut found = alike.max_set_by_key(|(_, header)| *header == name);
        if found.len() > 1 {
            bail!("{}: two columns are named {name}; rename one", self.name);
        }
        Ok(found.pop().map(|(column, _)| column))
    }

    /// As `column`, with an error that lists the columns where there is none.
    pub fn require(&self, name: &str) -> Result<Column> {
        self.column(name)?.with_context(|| {
            let found = words::list(self.columns().map(|(_, header)| header));
            format!("{} has no column {name}; it has {found}", self.name)
        })
    }

    /// Adds a column for a dotted path into another, such as `choices.0.text`, if any row has
    /// a value there. A negative index counts from the end of a list.
    pub fn add_path(&mut self, path: &str) -> Result<()> {
        if self.column(path)?.is_some() {
            return Ok(());
        }
        // A header may hold dots of its own, so the longest one that fits is taken.
        for (dot, _) in path.rmatch_indices('.') {
            let Some(Column(start)) = self.column(&path[..dot])? else { continue };
            let (added, mut has_value) = (self.headers.len(), false);
            for record in &mut self.records {
                let cell = record.cells.get(&start);
                if let Some(value) = cell.and_then(|cell| json::at_path(cell, &path[dot + 1..])) {
                    record.cells.insert(added, value);
                    has_value = true;
                }
            }
            if has_value {
                self.headers.push(path.to_owned());
                break;
            }
        }
        Ok(())
    }

    /// The rows that are not empty.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { table: self, record })
    }
}

/// Every getter also takes an `Option<Column>`, and a column that is absent reads as blank.
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    record: &'a Record,
}

impl<'a> Row<'a> {
    pub fn line(self) -> usize {
        self.record.line
    }

    /// "labels.csv, line 7".
    pub fn origin(self) -> String {
        format!("{}, line {}", self.table.name, self.line())
    }

    /// An error that names the file, the line and the column before its cause.
    pub fn error(self, column: Column, cause: impl Display) -> anyhow::Error {
        anyhow!("{}, {}: {cause}", self.origin(), self.table.header(column))
    }

    /// The cell as it stands: a string in CSV, anything in JSON, null where there is none.
    pub fn value(self, column: impl Into<Option<Column>>) -> &'a Value {
        let cell = column.into().and_then(|at| self.record.cells.get(&at.0));
        cell.unwrap_or(&Value::Null)
    }

    /// The cell as content. The JSON that a spreadsheet holds as text is read back into a value,
    /// and a number with a format is the text that the sheet shows.
    pub fn nested(self, column: impl Into<Option<Column>>) -> Cow<'a, Value> {
        let column = column.into();
        if let Some(shown) = column.and_then(|at| self.record.shown.get(&at.0)) {
            return Cow::Owned(shown.as_str().into());
        }
        match self.value(column) {
            value if self.table.is_nested => Cow::Borrowed(value),
            value => json::parse_embedded(value),
        }
    }

    /// The cell as a label: trimmed, and `None` where blank.
    pub fn text(self, column: impl Into<Option<Column>>) -> Option<String> {
        cell_text(self.value(column))
    }

    /// A run's label. A table that has been through pandas says `1.0` for `1`.
    pub fn ordinal(self, column: Option<Column>) -> Option<String> {
        let text = self.text(column)?;
        let whole = text.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok());
        Some(whole.unwrap_or(&text).to_owned())
    }

    pub fn required(self, column: Column) -> Result<String> {
        self.text(column)
            .ok_or_else(|| self.error(column, "is empty; fill it in or delete the row"))
    }

    pub fn number(self, column: impl Into<Option<Column>>) -> Result<Option<f64>> {
        self.figure(column.into(), self.table.notation)
    }

    /// A whole number that is not negative.
    pub fn count(self, column: impl Into<Option<Column>>) -> Result<Option<u64>> {
        let column = column.into();
        match column.zip(self.figure(column, Notation::Whole)?) {
            Some((column, number)) if number.fract() != 0.0 || !(0.0..1e18).contains(&number) => {
                Err(self.error(column, format_args!("{number} is not a count")))
            }
            found => Ok(found.map(|(_, number)| number as u64)),
        }
    }

    fn figure(self, column: Option<Column>, notation: Notation) -> Result<Option<f64>> {
        if let Some(number) = self.value(column).as_f64() {
            return Ok(Some(number));
        }
        let text = self.text(column).filter(|text| !cell::is_missing(text));
        let parse = |(column, text): (Column, String)| {
            cell::parse_number(&text, notation)
                .map_err(|cause| self.error(column, format_args!("{text:?} {cause}")))
        };
        column.zip(text).map(parse).transpose()
    }
}
