//! Langfuse's experiment items from its API, or its export of traces.

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::rows::{has_columns, listed_scores, scores};
use crate::base::input::{Row, Table, cell_text, fold, json};
use crate::base::words::count;
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::fields::{self, first, items};
use crate::organiser::sources::listing::{Listing, UNNAMED};
use crate::organiser::sources::task::Task;
use crate::organiser::sources::warning::Code;

/// The lists in an export of traces that are not the values of a score.
const OTHER_LISTS: [&str; 6] = ["tags", "comments", "input", "output", "expectedoutput", "scores"];

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    if !has_columns(table, &["experimentItemId"])
        && !has_columns(table, &["bookmarked", "metadata"])
    {
        return Ok(None);
    }
    let traces = table.rows().map(|row| (row, decode_row(table, row))).collect_vec();
    let has_arms = traces.iter().any(|(_, trace)| arm_of(trace).is_some());
    let (mut listing, mut strays) = (Listing::default(), 0);
    for (row, trace) in &traces {
        let arm = arm_of(trace);
        if has_arms && arm.is_none() {
            strays += 1;
            continue;
        }
        let score_columns =
            table.columns().filter(|(_, name)| !OTHER_LISTS.contains(&&*fold(name)));
        let latest =
            score_columns.filter_map(|(_, name)| Some((name, items(&trace[fold(name)]).last()?)));
        let attempt = Attempt {
            scores: [listed_scores(&trace["scores"]), scores(latest)].concat(),
            ..Attempt::of_returned(row.origin(), &trace["output"])
        };
        let error = error_of(trace, &attempt);
        let task = Task {
            source_id: cell_text(&trace["experimentitemid"])
                .or(cell_text(&trace["metadata"]["dataset_item_id"])),
            expected: fields::prose(&trace["expectedoutput"]),
            ..Task::of_input(&trace["input"])
        };
        let arm = arm.as_deref().unwrap_or(UNNAMED);
        listing.push(arm, task.source_id.clone(), task, attempt.or_failed(error));
    }
    if strays > 0 {
        let traces = count(strays, "trace");
        let detail = format!("{traces} with no experiment, as a run that failed early leaves");
        listing.warnings.push(Code::IgnoredRows.warn(detail));
    }
    Ok(Some(listing))
}

fn arm_of(trace: &Value) -> Option<String> {
    cell_text(first(trace, &["experimentname", "experimentid"]))
        .or(cell_text(&trace["metadata"]["experiment_run_name"]))
}

/// An export of traces has no level. There, the SDK writes a failure as the output, and scores nothing.
fn error_of(trace: &Value, attempt: &Attempt) -> Option<String> {
    if trace["level"] == "ERROR" {
        return cell_text(&trace["statusmessage"]).or(Some("the run failed".to_owned()));
    }
    let output = trace["output"].as_str()?;
    let is_error =
        trace["level"].is_null() && attempt.scores.is_empty() && output.starts_with("Error: ");
    is_error.then(|| output.to_owned())
}

/// The row as an object with folded keys. Values are JSON text even inside JSON,
/// and older versions encoded them twice.
fn decode_row(table: &Table, row: Row) -> Value {
    let decode = |value: &Value| {
        let mut value = value.clone();
        for _ in 0..2 {
            if let Some(inner) =
                value.as_str().and_then(|it| serde_json::from_str::<String>(it).ok())
            {
                value = inner.into();
            }
        }
        if cell_text(&value).is_none() {
            Value::Null
        } else {
            json::parse_embedded(&value).into_owned()
        }
    };
    table.columns().map(|(column, name)| (fold(name), decode(row.value(column)))).collect()
}
