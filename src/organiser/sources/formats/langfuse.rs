//! Langfuse's experiment items from its API, or its export of traces.

use std::borrow::Cow;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::{listed_scores, object, scores};
use crate::base::input::{Table, cell_text, json};
use crate::organiser::sources::Output;
use crate::organiser::sources::arms::UNNAMED;
use crate::organiser::sources::fields::{self, first, items};
use crate::organiser::sources::listing::{Attempt, Listing, Task};

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    let has = |name| table.column(name).is_ok_and(|column| column.is_some());
    if !(has("experimentItemId") || has("bookmarked") && has("metadata")) {
        return Ok(None);
    }
    let columns = table.columns().collect_vec();
    // In an export of traces, a column for each score follows the fixed ones.
    let scored = columns.iter().skip_while(|(_, name)| *name != "comments").skip(1).collect_vec();
    let mut listing = Listing::default();
    for row in table.rows() {
        let item = object(row, &columns);
        let metadata = decoded(&item["metadata"]);
        let arm = cell_text(first(&item, &["experimentName", "experimentId"]))
            .or(cell_text(&metadata["experiment_run_name"]));
        let output = match item["level"] == "ERROR" {
            true => Output::Failed(
                cell_text(&item["statusMessage"]).unwrap_or("the run failed".to_owned()),
            ),
            false => fields::returned(&decoded(&item["output"])),
        };
        let latest =
            scored.iter().filter_map(|&&(_, name)| Some((name, items(&item[name]).last()?)));
        let attempt = Attempt {
            scores: [listed_scores(&item["scores"]), scores(latest)].concat(),
            ..Attempt::new(row.origin(), output)
        };
        let task = Task {
            source_id: cell_text(&item["experimentItemId"])
                .or(cell_text(&metadata["dataset_item_id"])),
            expected: fields::prose(&item["expectedOutput"]),
            ..Task::of_prompt(fields::prompt(&decoded(&item["input"])))
        };
        listing.push(arm.as_deref().unwrap_or(UNNAMED), task.source_id.clone(), task, attempt);
    }
    Ok(Some(listing))
}

/// Values are JSON text even inside JSON, and older versions encoded them twice.
fn decoded(value: &Value) -> Cow<'_, Value> {
    match value.as_str().and_then(|text| serde_json::from_str::<String>(text).ok()) {
        Some(inner) => Cow::Owned(json::parse_embedded(&inner.into()).into_owned()),
        None => json::parse_embedded(value),
    }
}
