//! Braintrust: an experiment's spans from the SDK or the API, or its web export, a row a run.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::rows::{columns_under, has_columns, object, scores, scores_in};
use crate::base::input::{Row, Table, cell_text, fold};
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::{Listing, UNNAMED};
use crate::organiser::sources::task::Task;
use crate::organiser::study::Cost;

pub fn spans(table: &Table) -> Result<Option<Listing>> {
    if !has_columns(table, &["root_span_id"]) {
        return Ok(None);
    }
    let mut spans = read_rows(table);
    // Later pages can repeat a span in an older version.
    let version = |span: &Value| cell_text(&span["xact_id"])?.parse::<u128>().ok();
    spans.sort_by_key(|(_, span)| std::cmp::Reverse(version(span)));
    let spans = spans.into_iter().unique_by(|(row, span)| cell_text(&span["id"]).ok_or(row.line()));
    let spans = spans.sorted_by_key(|(row, _)| row.line()).collect_vec();
    let trees: HashMap<_, _> =
        spans.iter().map(|(_, span)| span).into_group_map_by(|span| &span["root_span_id"]);
    let roots = spans.iter().filter(|(_, span)| items(&span["span_parents"]).is_empty());
    let runs = roots.map(|(row, root)| (root, attempt(*row, root, &trees[&root["root_span_id"]])));
    Ok(Some(listing(runs.collect())))
}

pub fn summaries(table: &Table) -> Result<Option<Listing>> {
    let flat_scores = columns_under(table, "scores.");
    let is_own = has_columns(table, &["input", "output"])
        && (has_columns(table, &["__bt_assignments"])
            || has_columns(table, &["scores", "metrics"]));
    if !is_own || has_columns(table, &["arm"]) {
        return Ok(None);
    }
    let rows = read_rows(table);
    let runs = rows.iter().map(|(row, summary)| {
        let mut attempt = attempt(*row, summary, &[summary]);
        attempt.scores.extend(scores_in(*row, &flat_scores));
        (summary, attempt)
    });
    Ok(Some(listing(runs.collect())))
}

/// Each row as an object with folded keys. CSV writes even a string as JSON, in quotes.
fn read_rows(table: &Table) -> Vec<(Row<'_>, Value)> {
    let names = table.columns().map(|(column, name)| (column, fold(name))).collect_vec();
    let columns = names.iter().map(|(column, name)| (*column, name.as_str())).collect_vec();
    let mut rows = table.rows().map(|row| (row, object(row, &columns))).collect_vec();
    let decoded = |value: &Value| serde_json::from_str::<Value>(value.as_str()?).ok();
    let keys = ["input", "output", "expected"];
    let cells = || rows.iter().flat_map(|(_, row)| keys.map(|key| &row[key]));
    let is_encoded = !table.is_json() && cells().all(|it| !it.is_string() || decoded(it).is_some());
    if is_encoded {
        for (_, row) in &mut rows {
            for key in keys.into_iter().chain(["error"]) {
                if let Some(value) = decoded(&row[key]) {
                    row[key] = value;
                }
            }
        }
    }
    rows
}

fn listing(runs: Vec<(&Value, Attempt)>) -> Listing {
    let mut listing = Listing::default();
    listing.scorers.are_all_upright = true;
    let is_one_arm = runs.iter().map(|(root, _)| &root["experiment_id"]).all_equal();
    for (root, attempt) in runs {
        let mut input = root["input"].clone();
        input.sort_all_objects();
        let task = Task {
            source_id: cell_text(&root["origin"]["id"]),
            expected: fields::prose(&root["expected"]),
            ..Task::of_input(&input)
        };
        let experiment = cell_text(&root["experiment_id"]).unwrap_or_default();
        let arm = if is_one_arm { UNNAMED } else { &experiment };
        listing.alias(arm, &experiment);
        listing.alias_model(arm, root["metadata"]["model"].as_str().unwrap_or_default());
        listing.push(arm, task.source_id.clone(), task, attempt);
    }
    listing
}

fn attempt(row: Row, root: &Value, tree: &[&Value]) -> Attempt {
    let is_kind = |span: &Value, kind: &str| span["span_attributes"]["type"] == kind;
    let calls = tree.iter().filter(|span| is_kind(span, "llm") && !is_scoring(span, tree));
    let calls = calls.copied().collect_vec();
    let summary = &root["metrics"];
    let tokens = |metrics: &Value| {
        let names: [&[&str]; 3] =
            [&["tokens"], &["total_tokens"], &["prompt_tokens", "completion_tokens"]];
        names.iter().find_map(|names| fields::tokens(metrics, names))
    };
    let usd = |metrics: &Value| fields::positive(&metrics["estimated_cost"]);
    let elapsed = |span: &Value| {
        Some(fields::number(&span["metrics"]["end"])? - fields::number(&span["metrics"]["start"])?)
    };
    let scores = scores(tree.iter().flat_map(|span| entries(&span["scores"])).unique_by(|it| it.0));
    let seconds = match tree.iter().find(|span| is_kind(span, "task")) {
        Some(task) => elapsed(task),
        // The time from the root's start to its end includes scoring.
        None if scores.is_empty() => fields::number(&summary["duration"]).or(elapsed(root)),
        None => fields::number(&summary["duration"]),
    };
    let of_calls = || calls.iter().map(|call| &call["metrics"]);
    let mut attempt = Attempt { scores, ..Attempt::of_returned(row.origin(), &root["output"]) };
    attempt.cost = Cost {
        tokens: of_calls().filter_map(tokens).reduce(u64::saturating_add).or(tokens(summary)),
        seconds,
        usd: of_calls().filter_map(usd).sum1().or(usd(summary)),
    };
    let start = |call: &Value| fields::number(&call["metrics"]["start"]).unwrap_or(0.0);
    if let Some(last) = calls.iter().max_by(|one, other| start(one).total_cmp(&start(other))) {
        let reply = last["output"].get(0).unwrap_or(&last["output"]);
        attempt.trace.cut_off |= fields::stopped_early(reply);
    }
    attempt.or_failed(cell_text(&root["error"]))
}

/// Whether a span is a scorer's, or lies below one.
fn is_scoring(span: &Value, tree: &[&Value]) -> bool {
    let parent = |span: &&Value| {
        let id = items(&span["span_parents"]).first()?;
        tree.iter().copied().find(|other| other["span_id"] == *id)
    };
    // A damaged file may have a circle of parents.
    std::iter::successors(Some(span), parent).take(tree.len()).any(|span| {
        let attributes = &span["span_attributes"];
        attributes["purpose"] == "scorer" || attributes["type"] == "score"
    })
}
