//! Results that come as one file. Each format says whether a file is its own.

mod braintrust;
mod inspect;
mod langfuse;
mod langsmith;
mod opik;
pub mod plugin_eval;
pub mod promptfoo;
mod rows;
mod table;

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use strum::VariantNames;

use super::attempt::Attempt;
use super::fields::{entries, items};
use super::listing::{Listing, UNNAMED};
use super::model::Output;
use super::request::{Field, Request};
use super::task::Task;
use super::transcript::{self, Transcript, chat};
use crate::base::document::Document;
use crate::base::file_kind::FileKind;
use crate::base::input::json::{self, Located};
use crate::base::input::{Table, decode, fold, is_archive, name_of, read_bytes, read_text};

type DocumentReader = fn(&Path, &Value) -> Result<Option<Listing>>;
type TableReader = fn(&Table) -> Result<Option<Listing>>;

const DOCUMENTS: [DocumentReader; 4] =
    [promptfoo::document, plugin_eval::document, inspect::document, opik::document];
const TABLES: [TableReader; 8] = [
    promptfoo::rows,
    promptfoo::csv,
    langfuse::rows,
    braintrust::spans,
    braintrust::summaries,
    langsmith::dataframe,
    langsmith::web_export,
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
    Transcript(String, Transcript),
}

/// A file that the user named, so one that cannot be read is an error.
pub fn list(path: &Path, request: &Request) -> Result<Listing> {
    let is_prose = FileKind::of(&path.to_string_lossy()) == FileKind::Markdown;
    let content = if request.paths.len() > 1 && is_prose {
        let text = read_text(path)?;
        match transcript::of_agent_text(&text) {
            Some(transcript) => Content::Transcript(text, transcript),
            None => return Ok(lone_run(Attempt::new(name_of(path), Output::of_text(&text)))),
        }
    } else {
        load(path, request)?
    };
    match content {
        Content::Results(listing) => Ok(listing),
        Content::Rows(table) => table::read(&table, request),
        Content::Transcript(text, transcript) => {
            let mut attempt = Attempt::new(name_of(path), Output::NOTHING);
            attempt.trace.logs.push(Document::new("transcript", text));
            attempt.add_transcript(transcript);
            Ok(lone_run(attempt))
        }
    }
}

/// A file that merely lies in a folder. `None` where it is something else than results.
pub fn list_among_others(path: &Path, request: &Request) -> Result<Option<Listing>> {
    let must_be_results =
        path.extension().is_some_and(|it| it == "eval") || path.ends_with(plugin_eval::FILE_NAME);
    match load(path, request) {
        Ok(Content::Results(listing)) => Ok(Some(listing)),
        Ok(Content::Rows(table)) if table::has_runs(&table, request) => {
            table::read(&table, request).map(Some)
        }
        Err(error) if must_be_results || error.is::<Refused>() => Err(error),
        _ => Ok(None),
    }
}

/// Marks the error of a reader that knew the file for its own.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refused(String);

fn lone_run(attempt: Attempt) -> Listing {
    let mut listing = Listing::default();
    listing.push(UNNAMED, Some("case".to_owned()), Task::default(), attempt);
    listing
}

fn load(path: &Path, request: &Request) -> Result<Content> {
    let (name, bytes) = (name_of(path), read_bytes(path)?);
    if is_archive(&bytes)
        && let Some(listing) = inspect::archive(path, &bytes).with_context(|| name.clone())?
    {
        return Ok(Content::Results(listing));
    }
    let mut table = match decode(&bytes) {
        Ok(text) if json::looks_like(&text) => match load_json(path, text, request)? {
            Content::Rows(table) => table,
            other => return Ok(other),
        },
        // An agent's stream may start with what it wrote to standard error.
        Ok(text) if let Some(transcript) = transcript::of_agent_text(&text) => {
            return Ok(Content::Transcript(text, transcript));
        }
        _ => Table::from_bytes(&name, &bytes, &headers(request))?,
    };
    // Flags that name columns say that the table is to be read as they describe.
    if request.columns.is_empty() {
        for read in TABLES {
            if let Some(listing) = read(&table).map_err(|error| Refused(format!("{error:#}")))? {
                return Ok(Content::Results(listing));
            }
        }
    }
    for name in named_columns(request).chain(request.context.iter().map(String::as_str)) {
        table.add_path(name)?;
    }
    Ok(Content::Rows(table))
}

fn load_json(path: &Path, text: String, request: &Request) -> Result<Content> {
    let name = name_of(path);
    let values = match json::parse_values(&text) {
        Ok(values) => values,
        Err(error) => {
            let transcript = transcript::of_agent_text(&text).ok_or(error).context(name)?;
            return Ok(Content::Transcript(text, transcript));
        }
    };
    if let [only] = &values[..] {
        for read in DOCUMENTS {
            if let Some(listing) = read(path, &only.value).context(Refused(name.clone()))? {
                return Ok(Content::Results(listing));
            }
        }
    }
    let is_row = |value: &Value| {
        // An agent's event may have an `output` too, but it always has a `type`.
        let has_answer = value["output"].is_string() && value.get("type").is_none();
        value.get("arm").is_some() || has_answer
    };
    if request.columns.is_empty()
        && !values.iter().any(|located| is_row(&located.value))
        && let Some(transcript) = transcript::of_text(&text)
    {
        return Ok(Content::Transcript(text, transcript));
    }
    let is_alone = values.len() == 1;
    let rows = values.into_iter().flat_map(|value| unwrap_rows(value, is_alone, request));
    Table::from_json(&name, rows.collect()).context(name.clone()).map(Content::Rows)
}

/// An API gives its rows in pages, under one of a few keys. A file that is one object may keep
/// them under any key.
fn unwrap_rows(mut page: Located, is_alone: bool, request: &Request) -> Vec<Located> {
    const PAGE_KEYS: [&str; 3] = ["data", "events", "rows"];
    const PARTS_OF_A_ROW: [&str; 5] = ["choices", "messages", "content", "grades", "scores"];
    let is_field_of_row = |key: &str| {
        let is_start_of = |path: &str| fold(path.split('.').next().unwrap_or(path)) == fold(key);
        fold(key) == "output" || named_columns(request).any(is_start_of)
    };
    let lists = entries(&page.value).filter(|(key, list)| {
        let is_part_of_row =
            PARTS_OF_A_ROW.contains(key) || key.contains('.') || chat::turns(list).is_some();
        list[0].is_object() && (PAGE_KEYS.contains(key) || is_alone && !is_part_of_row)
    });
    let cells = |list: &Value| items(list).iter().map(|row| entries(row).count()).sum::<usize>();
    let fullest = lists.max_by_key(|(key, list)| (PAGE_KEYS.contains(key), cells(list)));
    let key = fullest.map(|(key, _)| key.to_owned());
    if let Some(key) = key
        && !entries(&page.value).any(|(key, _)| is_field_of_row(key))
        && let Value::Array(rows) = page.value[&key].take()
    {
        return rows.into_iter().map(|value| Located { line: page.line, value }).collect();
    }
    vec![page]
}

/// What the flags may name as columns.
fn named_columns(request: &Request) -> impl Iterator<Item = &str> {
    request.columns.iter().map(|renaming| renaming.column.as_str()).chain(request.named_arms())
}

/// The names by which a header is told from a title above it.
fn headers(request: &Request) -> Vec<&str> {
    const PLATFORMS: [&str; 9] = [
        "id",
        "input",
        "inputs",
        "outputs",
        "status",
        "example_id",
        "execution_time",
        "metadata",
        "duration",
    ];
    named_columns(request).chain(Field::VARIANTS.iter().copied()).chain(PLATFORMS).collect()
}
