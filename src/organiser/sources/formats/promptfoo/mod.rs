//! promptfoo's results, as JSON, JSON Lines or CSV.

mod arms;
mod grades;
mod vars;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use arms::{Setting, name_arms};
pub use grades::assertion_wording;
use itertools::Itertools;
use serde_json::Value;
pub use vars::prompt_of_vars;
use vars::{Sent, Tests};

use super::rows::{has_columns, object};
use crate::base::disk::folder_of;
use crate::base::input::{Column, Row, Table, cell_text, fold};
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::fields::{self, first, items};
use crate::organiser::sources::listing::Listing;
use crate::organiser::sources::model::Output;
use crate::organiser::sources::warning::Code;
use crate::organiser::study::{Cost, Grade};

const THINKING: &str = "Thinking: ";

pub fn document(path: &Path, file: &Value) -> Result<Option<Listing>> {
    let results = if file["results"].is_object() { &file["results"] } else { file };
    let rows = items(&results["results"]);
    if rows.first().is_none_or(|row| row.get("promptIdx").is_none()) {
        let has_table = results["table"]["head"]["prompts"].is_array();
        let has_totals =
            results["version"].is_number() && results["stats"]["successes"].is_number();
        ensure!(
            !has_table && !has_totals,
            "these are promptfoo results of version {}, which does not say whose each output is; \
             run the eval again with a current promptfoo, which writes version 3",
            results["version"]
        );
        return Ok(None);
    }
    let origins = (1..).map(|number| format!("{}, result {number}", path.display()));
    let mut listing = read(path, origins.zip(rows).collect(), file);
    let configs = ["promptfooconfig.yaml", "promptfooconfig.yml"];
    listing.cases_path =
        configs.iter().find_map(|name| path.with_file_name(name).canonicalize().ok());
    Ok(Some(listing))
}

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    if !has_columns(table, &["promptIdx"]) {
        return Ok(None);
    }
    let columns = table.columns().collect_vec();
    let results = table.rows().map(|row| object(row, &columns)).collect_vec();
    let rows = table.rows().map(Row::origin).zip(&results).collect();
    Ok(Some(read(Path::new(&table.name), rows, &Value::Null)))
}

/// `file` is the whole JSON document, which JSON Lines lack.
fn read(path: &Path, mut rows: Vec<(String, &Value)>, file: &Value) -> Listing {
    let index = |value: &Value| fields::number(value).unwrap_or(0.0) as usize;
    let column = |row: &Value| index(&row["promptIdx"]);
    rows.sort_by_key(|(_, row)| (index(&row["testIdx"]), column(row)));
    let setting = |row: &Value| Setting {
        label: cell_text(&row["prompt"]["label"]).unwrap_or_default(),
        template: cell_text(&file["results"]["prompts"][column(row)]["raw"]),
        provider: cell_text(&row["provider"]["label"])
            .or(cell_text(&row["provider"]["id"]))
            .unwrap_or_default(),
    };
    let by_column: BTreeMap<_, _> = rows.iter().map(|(_, row)| (column(row), *row)).collect();
    let settings = by_column.values().map(|row| setting(row)).collect_vec();
    let sent = rows.iter().map(|(_, row)| Sent {
        arm: by_column.range(..column(row)).count(),
        vars: &row["vars"],
        prompt: row["prompt"]["raw"].as_str().unwrap_or_default(),
    });
    let sent = sent.collect_vec();
    let mut listing = Listing::default();
    let names = name_arms(&settings, &mut listing);
    let mut tests =
        Tests::new(folder_of(path), file["config"]["basePath"].as_str(), &settings, &sent);
    for ((origin, row), sent) in rows.iter().zip(&sent) {
        let arm = &names[sent.arm];
        listing.alias(arm, cell_text(&row["provider"]["id"]).unwrap_or_default());
        let skills = items(&row["response"]["metadata"]["skillCalls"]).iter();
        listing.skills.extend(skills.filter_map(|call| cell_text(&call["name"])));
        let test = &row["testCase"];
        let (case, mut task) = tests.identify(cell_text(&test["description"]), sent.vars);
        task.source_id = cell_text(first(&test["metadata"], &["case_id", "id"])).or(task.source_id);
        let attempt = attempt(origin, row, &mut listing);
        listing.push_to(case, arm, task, attempt);
    }
    listing
}

fn attempt(origin: &str, row: &Value, listing: &mut Listing) -> Attempt {
    let response = &row["response"];
    // The row's own `error` is also set when an assertion fails, or cannot be made.
    let has_failed = response["output"].is_null() || cell_text(&response["error"]).is_some();
    let error = has_failed.then(|| cell_text(&row["error"]).unwrap_or("no output".to_owned()));
    let (grades, score) = grades::of_result(row);
    let usage = [&row["tokenUsage"], &response["tokenUsage"]];
    // The time of a cached or failed call is not the model's.
    let is_timed = !has_failed && response["cached"] != true;
    let mut attempt = Attempt {
        grades,
        score,
        cost: Cost {
            tokens: usage.iter().find_map(|usage| fields::tokens(usage, &["total"])),
            seconds: if is_timed {
                fields::number(&row["latencyMs"]).map(|ms| ms / 1000.0)
            } else {
                None
            },
            usd: fields::positive(&row["cost"]),
        },
        ..output(origin, &response["output"], listing)
    };
    attempt.trace.cut_off |= fields::is_early_stop(&response["finishReason"]);
    attempt.or_failed(error)
}

/// Some providers put the model's reasoning before its answer. Only a signature marks its end.
fn output(origin: &str, value: &Value, listing: &mut Listing) -> Attempt {
    let Some(text) = value.as_str().filter(|text| text.starts_with(THINKING)) else {
        return Attempt::of_output(origin, value);
    };
    let signed = text.split_once("\nSignature: ").and_then(|(_, rest)| rest.split_once("\n\n"));
    let answer = signed.filter(|(signature, _)| !signature.contains([' ', '\n']));
    if answer.is_none() {
        listing.warnings.push(Code::ReasoningInOutput.warn(origin));
    }
    Attempt::new(origin, Output::of_text(answer.map_or(text, |(_, answer)| answer)))
}

/// The columns of one arm in the CSV.
struct ArmColumns {
    output: Column,
    status: Column,
    score: Column,
    reason: Option<Column>,
}

/// Headers repeat, so each arm is read by position: its output, then `Status` and `Score`.
pub fn csv(table: &Table) -> Result<Option<Listing>> {
    let columns = table.columns().collect_vec();
    let arm = |(index, window): (usize, &[(_, &str); 3])| {
        let [(output, header), (status, name), (score, _)] = *window;
        let (provider, label) = provider_and_label(header)?;
        let setting =
            Setting { label: label.to_owned(), template: None, provider: provider.to_owned() };
        let reason = columns[index..].iter().find(|(_, name)| fold(name) == "grader_reason");
        let columns = ArmColumns { output, status, score, reason: reason.map(|it| it.0) };
        (fold(name) == "status").then_some((setting, columns))
    };
    let (settings, arms): (Vec<_>, Vec<_>) =
        columns.array_windows().enumerate().filter_map(arm).unzip();
    let outputs = columns.iter().filter(|(_, name)| provider_and_label(name).is_some()).count();
    let statuses = columns.iter().filter(|(_, name)| fold(name) == "status").count();
    ensure!(
        statuses < 2 || outputs.min(statuses) <= arms.len(),
        "these are promptfoo results whose columns have been moved. Only its place says whose a \
         Status is, so use the file as promptfoo wrote it"
    );
    let Some(first_arm) = arms.first() else {
        return Ok(None);
    };
    let before_arms = columns.iter().copied().filter(|(column, _)| *column < first_arm.output);
    let (described, vars): (Vec<_>, Vec<_>) =
        before_arms.partition(|(_, name)| *name == "Description");
    let description = described.first().map(|&(column, _)| column);
    let vars = table.rows().map(|row| object(row, &vars)).collect_vec();
    let sent = vars.iter().map(|vars| Sent { arm: 0, vars, prompt: "" }).collect_vec();
    let mut tests = Tests::new(folder_of(Path::new(&table.name)), None, &settings, &sent);
    let mut listing = Listing::default();
    let names = name_arms(&settings, &mut listing);
    for (row, vars) in table.rows().zip(&vars) {
        let (case, task) = tests.identify(row.text(description), vars);
        for (name, columns) in names.iter().zip(&arms) {
            if let Some(attempt) = csv_attempt(row, columns, &mut listing)? {
                listing.push_to(case.clone(), name, task.clone(), attempt);
            }
        }
    }
    Ok(Some(listing))
}

/// From the header of an arm's outputs.
fn provider_and_label(header: &str) -> Option<(&str, &str)> {
    header.strip_prefix('[')?.split_once("] ")
}

/// `None` where the test was not run on this arm.
fn csv_attempt(row: Row, columns: &ArmColumns, listing: &mut Listing) -> Result<Option<Attempt>> {
    let Some(status) = row.text(columns.status).map(|status| fold(&status)) else {
        return Ok(None);
    };
    let cell = row.nested(columns.output);
    // An apostrophe keeps a spreadsheet from taking the answer for a formula.
    let unguarded = cell.as_str().and_then(|text| text.strip_prefix('\''));
    let unguarded =
        unguarded.filter(|rest| rest.starts_with(['=', '+', '-', '@'])).map(Value::from);
    let mut attempt = output(&row.origin(), unguarded.as_ref().unwrap_or(&cell), listing);
    let reason = row.text(columns.reason).unwrap_or_default();
    if reason != grades::NO_ASSERTIONS && !grades::is_error_in_grading(&reason) {
        let text = "Passes the test's assertions".to_owned();
        attempt.grades.push(Grade { text, passed: Some(status == "pass") });
        attempt.score = row.number(columns.score)?;
    }
    Ok(Some(attempt.or_failed((status == "error").then(|| "the provider failed".to_owned()))))
}
