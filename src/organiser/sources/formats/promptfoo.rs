//! promptfoo's results, as JSON, JSON Lines or CSV. An arm is a prompt with a provider.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use crate::base::input::{Table, cell_text};
use crate::organiser::sources::Output;
use crate::organiser::sources::cases::CasesFile;
use crate::organiser::sources::fields::{self, entries, first, items};
use crate::organiser::sources::listing::{Attempt, Listing, Task};
use crate::organiser::study::{Cost, Grade};

/// A column of promptfoo's own table.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Setting {
    prompt: String,
    provider: String,
}

/// Each arm is named by what differs between them.
fn name_arms(settings: &[Setting], listing: &mut Listing) -> Vec<String> {
    let name = |(place, Setting { prompt, provider }): (usize, &Setting)| {
        let name = if settings.iter().map(|it| &it.prompt).all_unique() {
            prompt.clone()
        } else if settings.iter().map(|it| &it.provider).all_unique() {
            provider.clone()
        } else if settings.iter().map(|it| (&it.prompt, &it.provider)).all_unique() {
            format!("[{provider}] {prompt}")
        } else {
            format!("[{provider}] {prompt} #{}", place + 1)
        };
        listing.alias(&name, prompt);
        listing.alias(&name, provider);
        name
    };
    settings.iter().enumerate().map(name).collect()
}

pub fn document(path: &Path, file: &Value) -> Result<Option<Listing>> {
    let rows = items(&file["results"]["results"]);
    if rows.first().is_none_or(|row| row.get("promptIdx").is_none()) {
        return Ok(None);
    }
    let places = (1..).map(|number| format!("{}, result {number}", path.display()));
    let mut listing = read(places.zip(rows.iter().cloned()).collect());
    let configs =
        ["promptfooconfig.yaml", "promptfooconfig.yml"].map(|name| path.with_file_name(name));
    listing.cases_file = configs.iter().find_map(|config| CasesFile::target(config).ok());
    Ok(Some(listing))
}

pub fn rows(table: &Table) -> Result<Option<Listing>> {
    if table.column("promptIdx")?.is_none() {
        return Ok(None);
    }
    let columns = table.columns().collect_vec();
    Ok(Some(read(table.rows().map(|row| (row.origin(), super::object(row, &columns))).collect())))
}

fn read(mut rows: Vec<(String, Value)>) -> Listing {
    rows.sort_by_key(|(_, row)| (row["testIdx"].as_u64(), row["promptIdx"].as_u64()));
    let setting = |row: &Value| Setting {
        prompt: cell_text(&row["prompt"]["label"]).unwrap_or_default(),
        provider: ["label", "id"]
            .iter()
            .find_map(|key| cell_text(&row["provider"][key]))
            .unwrap_or_default(),
    };
    let settings: BTreeMap<_, _> =
        rows.iter().map(|(_, row)| (row["promptIdx"].as_u64(), setting(row))).collect();
    let mut listing = Listing::default();
    let names = name_arms(&settings.values().cloned().collect_vec(), &mut listing);
    let arms: BTreeMap<_, _> = settings.keys().zip(names).collect();
    let mut cases = Cases::default();
    for (origin, row) in &rows {
        let arm = &arms[&row["promptIdx"].as_u64()];
        listing.alias(arm, cell_text(&row["provider"]["id"]).unwrap_or_default());
        let skills = items(&row["response"]["metadata"]["skillCalls"]).iter();
        listing.skills.extend(skills.filter_map(|call| cell_text(&call["name"])));
        let test = &row["testCase"];
        let vars = entries(&row["vars"]);
        let (id, mut task) = cases.identify(cell_text(&test["description"]), vars);
        task.source_id = cell_text(first(&test["metadata"], &["case_id", "id"])).or(task.source_id);
        listing.push(arm, id, task, attempt(origin, row));
    }
    listing
}

/// Tests have no id, so a case is its description with its variables.
#[derive(Default)]
struct Cases(BTreeMap<String, Vec<Option<String>>>);

impl Cases {
    fn identify<'a>(
        &mut self,
        description: Option<String>,
        vars: impl Iterator<Item = (&'a str, &'a Value)>,
    ) -> (Option<String>, Task) {
        let prompt = prompt_of_vars(vars);
        let id = description.clone().map(|description| {
            let prompts = self.0.entry(description.clone()).or_default();
            if !prompts.contains(&prompt) {
                prompts.push(prompt.clone());
            }
            match prompts.iter().position(|known| *known == prompt) {
                Some(place @ 1..) => format!("{description} ({})", place + 1),
                _ => description,
            }
        });
        let task = Task { source_id: description, ..Task::of_prompt(prompt) };
        (id, task)
    }
}

/// Names that begin with `_` are promptfoo's own.
pub fn prompt_of_vars<'a>(vars: impl Iterator<Item = (&'a str, &'a Value)>) -> Option<String> {
    fields::named_inputs(
        vars.filter(|(name, _)| !name.starts_with('_')).sorted_by_key(|(name, _)| *name),
    )
}

fn attempt(origin: &str, row: &Value) -> Attempt {
    let response = &row["response"];
    // `error` is also set when an assertion merely fails.
    let has_failed = row["failureReason"] == 2 || response["output"].is_null();
    let output = match &response["output"] {
        _ if has_failed => {
            Output::Failed(cell_text(&row["error"]).unwrap_or("no output".to_owned()))
        }
        Value::String(text) => fields::text_output(without_thinking(text)),
        other => fields::output(other),
    };
    let grade = |component: &Value| {
        Some(Grade {
            // A set has no assertion of its own, and its members are listed beside it.
            text: assertion_wording(&component["assertion"])?,
            passed: component["pass"].as_bool(),
        })
    };
    let usage = [&row["tokenUsage"], &response["tokenUsage"]];
    let mut attempt = Attempt {
        grades: items(&row["gradingResult"]["componentResults"]).iter().filter_map(grade).collect(),
        score: row["score"].as_f64(),
        cost: Cost {
            tokens: usage.iter().find_map(|usage| fields::tokens(usage, &["total"])),
            // The time of a cached or failed call is not the model's.
            seconds: row["latencyMs"]
                .as_f64()
                .filter(|_| !has_failed && response["cached"] != true)
                .map(|ms| ms / 1000.0),
            usd: row["cost"].as_f64().filter(|usd| *usd > 0.0),
        },
        ..Attempt::new(origin, output)
    };
    attempt.trace.cut_off = fields::is_length_stop(&response["finishReason"]);
    attempt
}

/// What an entry of an `assert` list is called in reports: a rubric's own words, or `type: value`.
pub fn assertion_wording(assertion: &Value) -> Option<String> {
    Some(match (assertion["type"].as_str()?, cell_text(&assertion["value"])) {
        ("llm-rubric", Some(value)) => value,
        (kind, Some(value)) => format!("{kind}: {value}"),
        (kind, None) => kind.to_owned(),
    })
}

/// Some providers put the model's reasoning before its answer.
fn without_thinking(text: &str) -> &str {
    let Some(rest) = text.strip_prefix("Thinking: ") else {
        return text;
    };
    let after_signature = rest.split_once("\nSignature: ").map_or(rest, |(_, after)| after);
    after_signature.split_once("\n\n").map_or(text, |(_, answer)| answer)
}

/// Headers repeat, so each arm is read by position: its output, then `Status` and `Score`.
pub fn csv(table: &Table) -> Result<Option<Listing>> {
    let columns = table.columns().collect_vec();
    let arm = |(place, window): (usize, &[(_, &str); 3])| {
        let [(output, header), (status, name), (score, _)] = *window;
        let (provider, prompt) = header.strip_prefix('[')?.split_once("] ")?;
        let setting = Setting { prompt: prompt.to_owned(), provider: provider.to_owned() };
        name.eq_ignore_ascii_case("status").then_some((place, setting, [output, status, score]))
    };
    let arms = columns.array_windows().enumerate().filter_map(arm).collect_vec();
    let Some(&(first_arm, ..)) = arms.first() else {
        return Ok(None);
    };
    let (described, vars): (Vec<_>, Vec<_>) =
        columns[..first_arm].iter().partition(|(_, name)| *name == "Description");
    let description = described.first().map(|&(column, _): &(_, &str)| column);
    let mut listing = Listing::default();
    let names =
        name_arms(&arms.iter().map(|(_, setting, _)| setting.clone()).collect_vec(), &mut listing);
    let mut cases = Cases::default();
    for row in table.rows() {
        let (id, task) = cases.identify(row.text(description), entries(&super::object(row, &vars)));
        for (name, &(_, _, [output, status, score])) in names.iter().zip(&arms) {
            let output = match (
                row.text(status).map(|it| it.to_uppercase()).as_deref(),
                &*row.nested(output),
            ) {
                (None, _) => continue,
                (Some("ERROR"), _) => Output::Failed("the provider failed".to_owned()),
                (_, Value::String(text)) => {
                    let unguarded = text
                        .strip_prefix('\'')
                        .filter(|rest| rest.starts_with(['=', '+', '-', '@']));
                    fields::text_output(without_thinking(unguarded.unwrap_or(text)))
                }
                (_, other) => fields::output(other),
            };
            let attempt =
                Attempt { score: row.number(score)?, ..Attempt::new(row.origin(), output) };
            listing.push(name, id.clone(), task.clone(), attempt);
        }
    }
    Ok(Some(listing))
}
