//! Opik's web export of one experiment or of a comparison, or its command line's export.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::rows::{columns_under, listed_scores, object, rows_with, scores_in};
use crate::base::input::{Column, Row, Table, cell_text, fold};
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::{Listing, UNNAMED};
use crate::organiser::sources::task::Task;
use crate::organiser::study::{Cost, Grade};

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
            ..Attempt::of_returned(origin, &item["evaluation_task_output"])
        };
        let id = cell_text(&item["dataset_item_id"]);
        listing.push(&arm, id.clone(), task(id, &item["dataset_item_data"]), attempt);
    }
    Ok(Some(listing))
}

/// A dataset item holds the expected output beside the inputs.
fn task(id: Option<String>, item: &Value) -> Task {
    let is_expected = |name: &str| {
        ["expected", "reference", "ground_truth"].iter().any(|it| fold(name).starts_with(it))
    };
    let (expected, inputs): (Vec<_>, Vec<_>) =
        entries(item).filter(|(name, _)| *name != "id").partition(|(name, _)| is_expected(name));
    Task {
        source_id: id,
        expected: Task::of_named_inputs(expected).prompt,
        ..Task::of_named_inputs(inputs)
    }
}

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    let dataset = columns_under(table, "dataset.");
    let headers = table.columns().filter(|(column, _)| dataset.iter().all(|it| it.0 != *column));
    let arms = headers.filter_map(|(_, name)| experiment_of(name)).unique().collect_vec();
    if dataset.is_empty() || arms.is_empty() {
        return Ok(None);
    }
    let id = table.column("id")?;
    let mut listing = Listing::default();
    let answers = table.columns().filter(|(_, name)| experiment_of(name).is_some());
    let texts = answers.chain(dataset.iter().copied()).map(|(column, _)| column).collect_vec();
    let rows = rows_with(table, &texts, &mut listing);
    for arm in &arms {
        let prefix = if arm == UNNAMED { String::new() } else { format!("{arm}.") };
        let under = |field: &str| columns_under(table, &format!("{prefix}{field}"));
        let column = |field: &str| table.column(&format!("{prefix}{field}"));
        let mut outputs = [under("output."), under("evaluation_task.")].concat();
        // CSV also spreads a nested value over columns of its own.
        outputs.retain(|(_, key)| !key.contains('.'));
        let mut feedback = under("feedback_scores.");
        feedback.retain(|(_, name)| !fold(name).ends_with("_reason"));
        let inputs = without_answers(table, &dataset, &outputs);
        let assertions = under("assertion_");
        let (duration, tokens, usd) =
            (column("duration")?, column("usage.total_tokens")?, column("total_estimated_cost")?);
        for &row in &rows {
            let attempt = Attempt {
                grades: grades(&present(row, &assertions)),
                scores: scores_in(row, &present_columns(row, &feedback)),
                cost: Cost {
                    tokens: row.count(tokens)?,
                    seconds: row.number(duration)?.map(|ms| ms / 1000.0),
                    usd: row.number(usd)?,
                },
                ..Attempt::of_returned(row.origin(), &present(row, &outputs))
            };
            listing.push(arm, row.text(id), task(row.text(id), &present(row, &inputs)), attempt);
        }
    }
    Ok(Some(listing))
}

/// An experiment's name may hold dots, so it ends where a known field begins.
fn experiment_of(header: &str) -> Option<String> {
    let header = format!(".{header}");
    let lower = header.to_ascii_lowercase();
    let end = [".output.", ".evaluation_task."].iter().find_map(|field| lower.find(field))?;
    Some(header[..end].trim_start_matches('.').to_owned())
}

/// A dataset that was made from traces holds each answer too.
fn without_answers<'a>(
    table: &Table,
    dataset: &[(Column, &'a str)],
    outputs: &[(Column, &str)],
) -> Vec<(Column, &'a str)> {
    let answer = outputs.iter().find(|(_, name)| outputs.len() == 1 || fold(name) == "output");
    let is_answer = |field: Column| {
        answer
            .is_some_and(|(answer, _)| table.rows().all(|row| row.text(field) == row.text(*answer)))
    };
    dataset.iter().copied().filter(|(field, _)| !is_answer(*field)).collect()
}

/// From the cells `1.name`, `1.result`, `2.name` and so on.
fn grades(cells: &Value) -> Vec<Grade> {
    let grade = |(key, name): (&str, &Value)| {
        let result = &cells[format!("{}.result", key.strip_suffix(".name")?)];
        Some(Grade { text: cell_text(name)?, passed: fields::flag(result) })
    };
    entries(cells).filter_map(grade).collect()
}

/// Opik writes a missing value as `-` or `undefined`.
fn present_columns<'a>(row: Row, columns: &[(Column, &'a str)]) -> Vec<(Column, &'a str)> {
    let is_present = |(column, _): &(Column, &str)| {
        row.text(*column).is_some_and(|text| text != "-" && text != "undefined")
    };
    columns.iter().copied().filter(is_present).collect()
}

fn present(row: Row, columns: &[(Column, &str)]) -> Value {
    let present = present_columns(row, columns);
    if present.is_empty() { Value::Null } else { object(row, &present) }
}
