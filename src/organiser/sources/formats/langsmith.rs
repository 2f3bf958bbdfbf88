//! LangSmith: the SDK's `to_pandas()`, saved as CSV or JSON Lines, or the web export.

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::rows::{cell, columns_under, has_columns, object, rows_with, scores_in};
use crate::base::input::{Row, Table, fold};
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::listing::{Listing, UNNAMED};
use crate::organiser::sources::task::Task;
use crate::organiser::sources::transcript::chat;
use crate::organiser::study::Cost;

/// A file holds one arm.
pub fn dataframe(table: &Table) -> Result<Option<Listing>> {
    let [plural, singular, outputs, reference, feedback] =
        ["inputs.", "input.", "outputs.", "reference.", "feedback."]
            .map(|prefix| columns_under(table, prefix));
    let inputs = [plural, singular].concat();
    if inputs.is_empty() || outputs.is_empty() {
        return Ok(None);
    }
    let (example, error, time) =
        (table.column("example_id")?, table.column("error")?, table.column("execution_time")?);
    let mut listing = Listing::default();
    let texts = inputs.iter().chain(&outputs).map(|&(column, _)| column).collect_vec();
    for row in rows_with(table, &texts, &mut listing) {
        let mut attempt = attempt(row, &object(row, &outputs))?.or_failed(row.text(error));
        attempt.scores = scores_in(row, &feedback);
        attempt.cost.seconds = row.number(time)?;
        let task = task(row.text(example), &object(row, &inputs), &object(row, &reference));
        listing.push(UNNAMED, row.text(example), task, attempt);
    }
    Ok(Some(listing))
}

/// Of one experiment, or of a comparison, which names each row's.
pub fn web_export(table: &Table) -> Result<Option<Listing>> {
    const FIXED: [&str; 12] = [
        "id",
        "inputs",
        "reference_outputs",
        "session_name",
        "repetition",
        "outputs",
        "run",
        "status",
        "error",
        "latency",
        "tokens",
        "total_cost",
    ];
    let marks = ["reference_outputs", "session_name", "total_cost"];
    if !has_columns(table, &["inputs", "outputs"])
        || !marks.iter().any(|it| has_columns(table, &[it]))
    {
        return Ok(None);
    }
    let feedback = table.columns().filter(|(_, name)| !FIXED.contains(&&*fold(name))).collect_vec();
    let column = |name| table.column(name);
    let (id, session, repetition) = (column("id")?, column("session_name")?, column("repetition")?);
    let (status, error) = (column("status")?, column("error")?);
    let (latency, tokens, usd) = (column("latency")?, column("tokens")?, column("total_cost")?);
    let mut listing = Listing::default();
    let texts = [table.require("inputs")?, table.require("outputs")?];
    for row in rows_with(table, &texts, &mut listing) {
        let unfinished = row.text(status).filter(|status| fold(status) != "success");
        let attempt = Attempt {
            label: row.ordinal(repetition),
            scores: scores_in(row, &feedback),
            cost: Cost {
                tokens: row.count(tokens)?.filter(|tokens| *tokens > 0),
                seconds: row.number(latency)?,
                usd: row.number(usd)?.filter(|usd| *usd > 0.0),
            },
            ..attempt(row, &cell(table, row, "outputs"))?.or_failed(row.text(error).or(unfinished))
        };
        let [inputs, reference] = ["inputs", "reference_outputs"].map(|it| cell(table, row, it));
        let arm = row.text(session).unwrap_or_default();
        listing.push(&arm, row.text(id), task(row.text(id), &inputs, &reference), attempt);
    }
    Ok(Some(listing))
}

fn task(source_id: Option<String>, inputs: &Value, reference: &Value) -> Task {
    Task { source_id, expected: Task::of_input(reference).into_text(), ..Task::of_input(inputs) }
}

/// Messages that were saved as Python prints them hold the system prompt and the model's name.
fn attempt(row: Row, outputs: &Value) -> Result<Attempt> {
    let attempt = Attempt::of_returned(row.origin(), outputs);
    ensure!(
        !attempt.output.answer().is_some_and(chat::is_printed_by_python),
        "{}: the output is a list of messages as Python prints it, with its system prompt and \
         model. Save the results with\n  df.to_json(\"results.jsonl\", orient=\"records\", \
         lines=True, default_handler=lambda it: it.model_dump() if hasattr(it, \"model_dump\") \
         else str(it))",
        row.origin()
    );
    Ok(attempt)
}
