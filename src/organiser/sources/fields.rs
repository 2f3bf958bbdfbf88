//! Figures, grades and costs in JSON, under the many names that harnesses give them.

use itertools::Itertools;
use serde_json::Value;

use crate::base::input::{cell_text, fold, fold_key, parse_flag};
use crate::organiser::study::{Cost, Grade};

/// The first of these fields that is there.
pub fn first<'a>(object: &'a Value, names: &[&str]) -> &'a Value {
    let mut values = names.iter().filter_map(|name| object.get(name));
    values.find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// As [`first`], for a file that people type: a name matches in any case or spacing.
pub fn first_alike<'a>(object: &'a Value, names: &[&str]) -> &'a Value {
    let filled = entries(object).filter(|(_, value)| !value.is_null());
    let ranked = filled.filter_map(|(key, value)| {
        let key = fold_key(key);
        Some((names.iter().position(|name| *name == key)?, value))
    });
    ranked.min_by_key(|(rank, _)| *rank).map_or(&Value::Null, |(_, value)| value)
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

/// A time or a price. Harnesses write 0 for one that they did not measure.
pub fn positive(value: &Value) -> Option<f64> {
    number(value).filter(|figure| *figure > 0.0)
}

pub fn seconds_of_ms(value: &Value) -> Option<f64> {
    positive(value).map(|ms| ms / 1000.0)
}

/// The seconds between two ISO 8601 times. Without a zone, both are taken to be in the same one.
pub fn seconds_between(start: &Value, end: &Value) -> Option<f64> {
    let instant = |value: &Value| {
        let text = value.as_str()?;
        text.parse::<jiff::Timestamp>().or_else(|_| format!("{text}Z").parse()).ok()
    };
    let seconds = instant(end)?.duration_since(instant(start)?).as_secs_f64();
    (seconds >= 0.0).then_some(seconds)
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
    let figure = |names: &[&str]| positive(first(file, names));
    // skill-creator's total includes the time of the grader.
    let grading = figure(&["grader_duration_seconds"]).unwrap_or(0.0);
    let seconds = figure(&["executor_duration_seconds"])
        .or_else(|| {
            let total = figure(&["total_duration_seconds"])?;
            Some(if total > grading { total - grading } else { total })
        })
        .or_else(|| figure(&["duration_seconds", "time_seconds", "elapsed_seconds"]))
        .or_else(|| seconds_of_ms(first(file, &["duration_ms", "elapsed_ms"])));
    let counts: [&[&str]; 3] = [&["total_tokens"], &["tokens"], &["input_tokens", "output_tokens"]];
    Cost {
        tokens: counts.iter().find_map(|names| tokens(file, names)),
        seconds,
        usd: figure(&["total_cost_usd", "cost_usd"]),
    }
}

/// Whether a record of a reply gives a reason that [`is_early_stop`].
pub fn stopped_early(reply: &Value) -> bool {
    is_early_stop(first_alike(reply, &["finish_reason", "finishreason", "stop_reason"]))
}

/// Whether the model was stopped, by a length limit or a filter, before it had finished.
pub fn is_early_stop(reason: &Value) -> bool {
    const REASONS: [&str; 6] = [
        "length",
        "max_tokens",
        "max_output_tokens",
        "model_length",
        "model_context_window_exceeded",
        "content_filter",
    ];
    reason.as_str().is_some_and(|reason| REASONS.contains(&fold(reason).as_str()))
}
