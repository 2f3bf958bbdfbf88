//! Braintrust's experiment events: a row a span, gathered under their root.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::{object, scores};
use crate::base::input::{Table, cell_text};
use crate::organiser::sources::Output;
use crate::organiser::sources::arms::UNNAMED;
use crate::organiser::sources::fields::{self, entries, items};
use crate::organiser::sources::listing::{Attempt, Listing, Task};
use crate::organiser::study::Cost;

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    if table.column("root_span_id")?.is_none() {
        return Ok(None);
    }
    let columns = table.columns().collect_vec();
    let mut spans = table.rows().map(|row| (row, object(row, &columns))).collect_vec();
    // Later pages can repeat a span in an older version.
    let version =
        |span: &Value| cell_text(&span["_xact_id"]).and_then(|id| id.parse::<u128>().ok());
    spans.sort_by_key(|(_, span)| std::cmp::Reverse(version(span)));
    let spans = spans.into_iter().unique_by(|(row, span)| cell_text(&span["id"]).ok_or(row.line()));
    let spans = spans.sorted_by_key(|(row, _)| row.line()).collect_vec();
    let trees: HashMap<_, _> =
        spans.iter().map(|(_, span)| span).into_group_map_by(|span| &span["root_span_id"]);
    let is_one_arm = spans.iter().map(|(_, span)| &span["experiment_id"]).all_equal();

    let mut listing = Listing::default();
    for (row, root) in spans.iter().filter(|(_, span)| items(&span["span_parents"]).is_empty()) {
        let tree = &trees[&root["root_span_id"]];
        let of_kind = |kind: &'static str| {
            tree.iter().filter(move |span| span["span_attributes"]["type"] == kind)
        };
        let calls = of_kind("llm").filter(|span| span["span_attributes"]["purpose"] != "scorer");
        // The root's time includes scoring.
        let time = &of_kind("task").next().unwrap_or(&root)["metrics"];
        let output = cell_text(&root["error"])
            .map_or_else(|| fields::returned(&root["output"]), Output::Failed);
        let attempt = Attempt {
            scores: scores(
                tree.iter().flat_map(|span| entries(&span["scores"])).unique_by(|(name, _)| *name),
            ),
            cost: Cost {
                tokens: calls
                    .filter_map(|span| fields::tokens(&span["metrics"], &["tokens"]))
                    .reduce(u64::saturating_add),
                seconds: time["end"]
                    .as_f64()
                    .zip(time["start"].as_f64())
                    .map(|(end, start)| end - start),
                usd: None,
            },
            ..Attempt::new(row.origin(), output)
        };
        let mut input = root["input"].clone();
        input.sort_all_objects();
        let task = Task {
            source_id: cell_text(&root["origin"]["id"]),
            expected: fields::prose(&root["expected"]),
            ..Task::of_prompt(fields::prompt(&input))
        };
        let experiment = cell_text(&root["experiment_id"]).unwrap_or_default();
        let arm = if is_one_arm { UNNAMED } else { &experiment };
        listing.alias(arm, &experiment);
        listing.push(arm, task.source_id.clone(), task, attempt);
    }
    Ok(Some(listing))
}
