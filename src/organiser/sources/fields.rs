//! Prompts, answers, grades and costs, under the many names that harnesses give them.

use itertools::Itertools;
use serde_json::Value;

use super::{Output, transcript};
use crate::base::document::Document;
use crate::base::input::{cell_text, json, parse_flag};
use crate::organiser::study::{Cost, Grade};

/// The first of these fields that is there.
pub fn first<'a>(object: &'a Value, names: &[&str]) -> &'a Value {
    let mut values = names.iter().filter_map(|name| object.get(name));
    values.find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

pub fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| parse_flag(&cell_text(value)?))
}

/// A number, or a pass or fail as 1 or 0.
pub fn number(value: &Value) -> Option<f64> {
    let spelt = || value.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite());
    value.as_f64().or_else(spelt).or_else(|| flag(value).map(f64::from))
}

/// The total of those token counts that are there. No run takes none, so 0 is missing.
pub fn tokens(usage: &Value, names: &[&str]) -> Option<u64> {
    let total: f64 = names.iter().filter_map(|name| number(&usage[name])).sum();
    (1.0..1e18).contains(&total).then_some(total as u64)
}

/// Any value as something to read: a string as it is, anything else laid out.
pub fn prose(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => (!text.trim().is_empty()).then(|| text.clone()),
        Value::Array(parts) if parts.iter().all(Value::is_string) => {
            (!parts.is_empty()).then(|| parts.iter().filter_map(Value::as_str).join("\n"))
        }
        other => Some(format!("{other:#}")),
    }
}

/// A task from a string, the user's messages, or an object of named inputs.
pub fn prompt(input: &Value) -> Option<String> {
    match input {
        Value::Object(_) if input.get("messages").is_none() => named_inputs(entries(input)),
        other => transcript::chat::prompt(other).or_else(|| prose(other)),
    }
}

/// A lone input as it is; several, each under its name.
pub fn named_inputs<'a>(inputs: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Option<String> {
    let text = |value| transcript::chat::prompt(value).or_else(|| prose(value));
    let inputs = inputs.into_iter().filter_map(|(name, value)| Some((name, text(value)?)));
    match inputs.at_most_one() {
        Ok(only) => only.map(|(_, text)| text),
        Err(several) => {
            Some(several.map(|(name, text)| format!("**{name}:** {text}")).join("\n\n"))
        }
    }
}

pub fn text_output(text: &str) -> Output {
    let is_json = json::parse_embedded(&Value::from(text)).as_str().is_none();
    let name = if is_json { "answer.json" } else { "answer.md" };
    Output::Files(vec![Document::new(name, text)])
}

/// What a run returned: text, a conversation's last answer, or structure laid out.
pub fn output(value: &Value) -> Output {
    match (value, transcript::of_value(value)) {
        (_, Some(transcript)) => transcript.output,
        (Value::Null, _) => Output::Files(Vec::new()),
        (Value::String(text), _) => text_output(text),
        (other, _) => text_output(&format!("{other:#}")),
    }
}

/// As [`output`], for a function's result: `{"answer": …}` is its answer.
pub fn returned(value: &Value) -> Output {
    let fields = entries(value).filter(|(_, value)| !value.is_null());
    let fields =
        fields.filter(|(name, _)| !matches!(*name, "messages" | "usage" | "intermediate_steps"));
    match fields.exactly_one() {
        Ok((_, only)) if only.is_string() || transcript::of_value(only).is_some() => output(only),
        _ => output(value),
    }
}

/// The wording of an assertion or a grade, whichever shape it has.
pub fn wording(item: &Value) -> Option<String> {
    cell_text(if item.is_object() { &item[wording_key(item)?] } else { item })
}

pub fn wording_key(item: &Value) -> Option<&'static str> {
    const NAMES: &[&str] =
        &["text", "expectation", "assertion", "description", "criterion", "name", "check", "id"];
    NAMES.iter().copied().find(|name| cell_text(&item[name]).is_some())
}

/// From a list of grades, or an object that holds one.
pub fn grades(file: &Value) -> Vec<Grade> {
    const LISTS: &[&str] = &[
        "expectations",
        "assertion_results",
        "assertions",
        "grades",
        "evaluations",
        "results",
        "checks",
    ];
    const VERDICTS: &[&str] = &["passed", "pass", "result", "grade", "verdict", "status", "met"];
    let mut lists = LISTS.iter().map(|name| items(&file[name])).chain([items(file)]);
    let list = lists.find(|list| list.first().is_some_and(Value::is_object));
    let grade = |item: &Value| {
        Some(Grade {
            text: wording(item)?,
            passed: VERDICTS.iter().find_map(|name| flag(&item[name])),
        })
    };
    list.unwrap_or_default().iter().filter_map(grade).collect()
}

/// From a timing, metrics or configuration file. A character count is never taken for tokens.
pub fn cost(file: &Value) -> Cost {
    let figure = |names: &[&str]| number(first(file, names)).filter(|figure| *figure > 0.0);
    let seconds =
        figure(&["total_duration_seconds", "duration_seconds", "time_seconds", "elapsed_seconds"]);
    let counts: [&[&str]; 3] = [&["total_tokens"], &["tokens"], &["input_tokens", "output_tokens"]];
    Cost {
        tokens: counts.iter().find_map(|names| tokens(file, names)),
        seconds: seconds.or(figure(&["duration_ms", "elapsed_ms"]).map(|ms| ms / 1000.0)),
        usd: figure(&["total_cost_usd", "cost_usd"]),
    }
}

pub fn is_length_stop(reason: &Value) -> bool {
    matches!(reason.as_str(), Some("length" | "max_tokens" | "max_output_tokens" | "model_length"))
}
