//! What the readers of platforms' tables share.

use std::borrow::Cow;

use serde_json::Value;

use crate::base::input::{Column, Row, Table};
use crate::base::words::count;
use crate::organiser::sources::fields::{self, items};
use crate::organiser::sources::listing::Listing;
use crate::organiser::sources::warning::Code;

pub type Scores = Vec<(String, Option<f64>)>;

pub fn has_columns(table: &Table, names: &[&str]) -> bool {
    names.iter().all(|name| table.column(name).is_ok_and(|column| column.is_some()))
}

/// The columns whose names start so, in any case or spacing, each with the rest of its name.
pub fn columns_under<'a>(table: &'a Table, prefix: &str) -> Vec<(Column, &'a str)> {
    let plain = |text: &str| text.to_lowercase().replace(' ', "_");
    let under = |(column, name): (_, &'a str)| {
        let (start, rest) = name.split_at_checked(prefix.len())?;
        (plain(start) == plain(prefix)).then_some((column, rest))
    };
    table.columns().filter_map(under).collect()
}

/// The rows that fill any of these columns. The others, such as a row of totals, are counted.
pub fn rows_with<'a>(table: &'a Table, columns: &[Column], listing: &mut Listing) -> Vec<Row<'a>> {
    let is_filled = |row: &Row| columns.iter().any(|&column| row.text(column).is_some());
    let (filled, others): (Vec<_>, Vec<_>) = table.rows().partition(is_filled);
    if !others.is_empty() {
        let detail = format!("{} with neither an input nor an output", count(others.len(), "row"));
        listing.warnings.push(Code::IgnoredRows.warn(detail));
    }
    filled
}

/// Those cells of a row as one object.
pub fn object(row: Row, columns: &[(Column, &str)]) -> Value {
    let cells = columns.iter().filter(|(column, _)| row.text(*column).is_some());
    Value::Object(
        cells.map(|&(column, name)| (name.to_owned(), row.nested(column).into_owned())).collect(),
    )
}

/// A row's cell by its column's name, in any case or spacing, or null.
pub fn cell<'a>(table: &Table, row: Row<'a>, name: &str) -> Cow<'a, Value> {
    let column = table.column(name).ok().flatten();
    if row.text(column).is_none() { Cow::Owned(Value::Null) } else { row.nested(column) }
}

/// Named scores, from a row's cells. They may be written with a decimal comma.
pub fn scores_in(row: Row, columns: &[(Column, &str)]) -> Scores {
    let filled = columns.iter().filter(|(column, _)| row.text(*column).is_some_and(|it| it != "-"));
    let score = |&(column, name): &(Column, &str)| {
        let number =
            row.number(column).ok().flatten().or_else(|| fields::number(row.value(column)));
        (name.to_owned(), number)
    };
    filled.map(score).collect()
}

/// Named scores, from `(name, value)`.
pub fn scores<'a>(named: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Scores {
    let given = named.into_iter().filter(|(_, value)| !value.is_null());
    given.map(|(name, value)| (name.to_owned(), fields::number(value))).collect()
}

/// Named scores, from a list of `{name, value}`.
pub fn listed_scores(list: &Value) -> Scores {
    scores(items(list).iter().filter_map(|score| Some((score["name"].as_str()?, &score["value"]))))
}
