//! Results that come as one file. Each format says whether a file is its own.

mod braintrust;
mod inspect;
mod langfuse;
mod langsmith;
mod opik;
pub mod plugin_eval;
pub mod promptfoo;
mod table;

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use strum::VariantNames;

use super::arms::UNNAMED;
use super::listing::{Attempt, Listing, Task};
use super::model::Field;
use super::{Output, Request, transcript};
use crate::base::document::Document;
use crate::base::file_kind::FileKind;
use crate::base::input::json::{self, Located};
use crate::base::input::{Column, Table, decode, is_archive, name_of, read_bytes};

type DocumentReader = fn(&Path, &Value) -> Result<Option<Listing>>;
type TableReader = fn(&Table) -> Result<Option<Listing>>;

const DOCUMENTS: [DocumentReader; 4] =
    [promptfoo::document, plugin_eval::document, inspect::document, opik::document];
const TABLES: [TableReader; 6] = [
    promptfoo::rows,
    promptfoo::csv,
    langfuse::rows,
    braintrust::rows,
    langsmith::rows,
    opik::rows,
];

/// The forms that results come in, the fullest first.
const EXTENSIONS: [&str; 7] = ["eval", "json", "jsonl", "ndjson", "xlsx", "csv", "tsv"];

pub fn may_hold_results(path: &Path) -> bool {
    rank(path).is_some()
}

pub fn rank(path: &Path) -> Option<usize> {
    let extension = path.extension()?;
    EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))
}

enum Content {
    Results(Listing),
    /// Rows that no platform claims, which may be our own form.
    Rows(Table),
    Transcript(String, transcript::Transcript),
}

/// A file that the user named, so one that cannot be read is an error.
pub fn list(path: &Path, request: &Request) -> Result<Option<Listing>> {
    if request.paths.len() > 1 && FileKind::of(&path.to_string_lossy()) == FileKind::Markdown {
        let answer = super::fields::text_output(&crate::base::input::read_text(path)?);
        return Ok(Some(lone_run(Task::default(), Attempt::new(name_of(path), answer))));
    }
    Ok(Some(match load(path, request)? {
        Content::Results(listing) => listing,
        Content::Rows(table) => table::read(&table, request)?,
        Content::Transcript(text, told) => {
            let task = Task::of_prompt(told.prompt.clone());
            let mut attempt = Attempt::new(name_of(path), Output::Files(Vec::new()));
            attempt.trace.logs.push(Document::new("transcript", text));
            told.complete(&mut attempt);
            lone_run(task, attempt)
        }
    }))
}

/// A file that merely lies in a folder. `None` where it is something else than results.
pub fn list_among_others(path: &Path, request: &Request) -> Result<Option<Listing>> {
    match load(path, request) {
        Ok(Content::Results(listing)) => Ok(Some(listing)),
        Ok(Content::Rows(table)) if table::has_runs(&table, request) => {
            table::read(&table, request).map(Some)
        }
        Err(error)
            if path.extension().is_some_and(|it| it == "eval")
                || path.ends_with(plugin_eval::FILE_NAME) =>
        {
            Err(error)
        }
        _ => Ok(None),
    }
}

fn lone_run(task: Task, attempt: Attempt) -> Listing {
    let mut listing = Listing::default();
    listing.push(UNNAMED, Some("case".to_owned()), task, attempt);
    listing
}

fn load(path: &Path, request: &Request) -> Result<Content> {
    let (name, bytes) = (name_of(path), read_bytes(path)?);
    let table = if is_archive(&bytes) {
        if let Some(listing) = inspect::archive(path, &bytes).with_context(|| name.clone())? {
            return Ok(Content::Results(listing));
        }
        Table::from_bytes(&name, &bytes, &headers(request))?
    } else {
        match decode(&bytes).ok().filter(|text| json::looks_like(text)) {
            Some(text) => match load_json(path, text).with_context(|| name.clone())? {
                Content::Rows(table) => table,
                other => return Ok(other),
            },
            None => Table::from_bytes(&name, &bytes, &headers(request))?,
        }
    };
    // Flags that name columns say that the table is to be read as they describe.
    for read in TABLES.iter().filter(|_| request.columns.is_empty()) {
        if let Some(listing) = read(&table)? {
            return Ok(Content::Results(listing));
        }
    }
    Ok(Content::Rows(table))
}

fn load_json(path: &Path, text: String) -> Result<Content> {
    let mut values = match json::parse_values(&text) {
        Ok(values) => values,
        Err(error) => {
            let told = transcript::of_text(&text).filter(|told| told.cost != Default::default());
            return told.map(|told| Content::Transcript(text, told)).ok_or(error);
        }
    };
    if let [only] = &values[..] {
        for read in DOCUMENTS {
            if let Some(listing) = read(path, &only.value)? {
                return Ok(Content::Results(listing));
            }
        }
    }
    let is_row = |value: &Value| {
        value.get("arm").is_some() || value["output"].is_string() && value.get("type").is_none()
    };
    if !values.iter().any(|located| is_row(&located.value))
        && let Some(told) = transcript::of_text(&text)
    {
        return Ok(Content::Transcript(text, told));
    }
    values = values.into_iter().flat_map(unwrap_page).collect();
    Table::from_json(&name_of(path), values).map(Content::Rows)
}

/// An API gives its rows in pages, under one of a few keys.
fn unwrap_page(mut page: Located) -> Vec<Located> {
    for key in ["data", "events", "rows"] {
        let has_rows = page.value[key][0].is_object() && page.value.get("output").is_none();
        if let (true, Some(Value::Array(rows))) =
            (has_rows, page.value.get_mut(key).filter(|_| has_rows).map(Value::take))
        {
            return rows.into_iter().map(|value| Located { line: page.line, value }).collect();
        }
    }
    vec![page]
}

/// The names by which a header is told from a title above it.
fn headers(request: &Request) -> Vec<&str> {
    let flags = [&request.treatment, &request.baseline].into_iter().flatten();
    let named = request.columns.iter().map(|renaming| &renaming.column).chain(flags);
    let platforms = ["id", "input", "status", "example_id", "execution_time", "metadata"];
    named.map(String::as_str).chain(Field::VARIANTS.iter().copied()).chain(platforms).collect()
}

/// The columns whose names start so, each with the rest of its name.
fn columns_under<'a>(table: &'a Table, prefix: &str) -> Vec<(Column, &'a str)> {
    let under = |(column, name): (_, &'a str)| Some((column, name.strip_prefix(prefix)?));
    table.columns().filter_map(under).collect()
}

/// Those cells of a row as one object.
fn object(row: crate::base::input::Row, columns: &[(Column, &str)]) -> Value {
    let cells = columns.iter().filter(|(column, _)| row.text(*column).is_some());
    Value::Object(
        cells.map(|&(column, name)| (name.to_owned(), row.nested(column).into_owned())).collect(),
    )
}

/// Named scores, from `(name, value)`.
fn scores<'a>(named: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Vec<(String, f64)> {
    let score = |(name, value): (&str, _)| Some((name.to_owned(), super::fields::number(value)?));
    named.into_iter().filter_map(score).collect()
}

/// Named scores, from a list of `{name, value}`.
fn listed_scores(list: &Value) -> Vec<(String, f64)> {
    let items = super::fields::items(list).iter();
    scores(items.filter_map(|score| Some((score["name"].as_str()?, &score["value"]))))
}
