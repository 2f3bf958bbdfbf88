//! Opik's comparison of experiments, a row an item, or its command line's export of one.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::{columns_under, listed_scores, object, scores};
use crate::base::input::{Column, Row, Table, cell_text};
use crate::organiser::sources::arms::UNNAMED;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::{Attempt, Listing, Task};
use crate::organiser::study::Cost;

pub fn document(path: &Path, export: &Value) -> Result<Option<Listing>> {
    let rows = items(&export["items"]);
    if export.get("experiment").is_none()
        || rows.iter().all(|item| item.get("dataset_item_id").is_none())
    {
        return Ok(None);
    }
    let mut listing = Listing::default();
    let arm = cell_text(&export["experiment"]["name"]).unwrap_or_default();
    for (number, item) in (1..).zip(rows) {
        let origin = format!("{}, item {number}", path.display());
        let attempt = Attempt {
            grades: fields::grades(&item["assertion_results"]),
            scores: listed_scores(&item["feedback_scores"]),
            ..Attempt::new(origin, fields::returned(&item["evaluation_task_output"]))
        };
        let id = cell_text(&item["dataset_item_id"]);
        listing.push(&arm, id.clone(), task(id, &item["dataset_item_data"]), attempt);
    }
    Ok(Some(listing))
}

/// A dataset item holds the expected output beside the inputs.
fn task(id: Option<String>, item: &Value) -> Task {
    let is_expected = |name: &str| {
        ["expected", "reference", "ground_truth"].iter().any(|it| name.starts_with(it))
    };
    let (expected, inputs): (Vec<_>, Vec<_>) =
        entries(item).filter(|(name, _)| *name != "id").partition(|(name, _)| is_expected(name));
    Task {
        source_id: id,
        expected: fields::named_inputs(expected),
        ..Task::of_prompt(fields::named_inputs(inputs))
    }
}

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    let dataset = columns_under(table, "dataset.");
    // An experiment's name may hold dots, so it ends where a known field begins.
    let experiment = |name: &str| {
        let name = format!(".{name}");
        let end = [".output.", ".evaluation_task."].iter().find_map(|field| name.find(field))?;
        Some(name[..end].trim_start_matches('.').to_owned())
    };
    let headers = table.columns().filter(|(_, name)| !name.starts_with("dataset."));
    let arms = headers.filter_map(|(_, name)| experiment(name)).unique().collect_vec();
    if dataset.is_empty() || arms.is_empty() {
        return Ok(None);
    }
    let id = table.column("id")?;
    let mut listing = Listing::default();
    for arm in &arms {
        let prefix = if arm == UNNAMED { String::new() } else { format!("{arm}.") };
        let under = |field: &str| columns_under(table, &format!("{prefix}{field}"));
        let column = |field: &str| table.column(&format!("{prefix}{field}"));
        let (mut outputs, feedback) =
            ([under("output."), under("evaluation_task.")].concat(), under("feedback_scores."));
        // CSV also spreads a nested value over columns of its own.
        outputs.retain(|(_, key)| !key.contains('.'));
        let (duration, tokens, usd) =
            (column("duration")?, column("usage.total_tokens")?, column("total_estimated_cost")?);
        for row in table.rows() {
            let feedback = present(row, &feedback);
            let attempt = Attempt {
                scores: scores(entries(&feedback).filter(|(name, _)| !name.ends_with("_reason"))),
                cost: Cost {
                    tokens: row.count(tokens)?,
                    seconds: row.number(duration)?.map(|ms| ms / 1000.0),
                    usd: row.number(usd)?,
                },
                ..Attempt::new(row.origin(), fields::returned(&present(row, &outputs)))
            };
            listing.push(arm, row.text(id), task(row.text(id), &present(row, &dataset)), attempt);
        }
    }
    Ok(Some(listing))
}

/// Opik writes a missing value as `-` or `undefined`.
fn present(row: Row, columns: &[(Column, &str)]) -> Value {
    let is_present = |(column, _): &&(Column, &str)| {
        row.text(*column).is_some_and(|text| text != "-" && text != "undefined")
    };
    let present = columns.iter().filter(is_present).copied().collect_vec();
    if present.is_empty() { Value::Null } else { object(row, &present) }
}
