//! `opencode run --format json`.

use itertools::Itertools;
use serde_json::Value;

use super::{NO_RESULT, ToolCall, Transcript, http_status};
use crate::base::input::cell_text;
use crate::organiser::sources::conversation::{Dialogue, Role};
use crate::organiser::sources::fields;
use crate::organiser::study::Cost;

pub fn read(events: &[Value]) -> Option<Transcript> {
    let is_own = |event: &&Value| event["sessionID"].is_string() && event["type"].is_string();
    let events = events.iter().filter(is_own).collect_vec();
    let last = events.last()?;
    let parts = |kind: &'static str| {
        events.iter().filter(move |event| event["type"] == kind).map(|event| &event["part"])
    };
    // Text in an earlier step is commentary, or the answer to an earlier turn.
    let last_step = events.rsplit(|event| event["type"] == "step_start").next()?;
    let mut dialogue = Dialogue::default();
    for event in last_step.iter().filter(|event| event["type"] == "text") {
        dialogue.say(Role::Assistant, event["part"]["text"].as_str().unwrap_or_default());
    }
    let finish = last_step.iter().rfind(|event| event["type"] == "step_finish");
    let reason = finish.map_or(&Value::Null, |event| &event["part"]["reason"]);
    if reason == "tool-calls" {
        dialogue.call_tool();
    }
    let failure = last_step.iter().rfind(|event| event["type"] == "error").map(|it| &it["error"]);
    let error = match failure {
        Some(error) => cell_text(&error["data"]["message"]).or(cell_text(error)),
        // The stream can close before the last step is reported, but its text is given whole.
        None if finish.is_none() && last["type"] != "text" => Some(NO_RESULT.to_owned()),
        None => None,
    };
    Some(Transcript {
        cost: Cost {
            tokens: parts("step_finish").filter_map(tokens).reduce(u64::saturating_add),
            seconds: None,
            usd: parts("step_finish").filter_map(|part| fields::positive(&part["cost"])).sum1(),
        },
        cut_off: fields::is_early_stop(reason),
        tool_calls: parts("tool_use").map(tool_call).collect(),
        session_id: cell_text(&last["sessionID"]),
        http_status: failure.and_then(|error| http_status(&error["data"]["statusCode"])),
        ..Transcript::of_dialogue(dialogue, error)
    })
}

/// Cached input is counted apart from the input.
fn tokens(step: &Value) -> Option<u64> {
    let usage = &step["tokens"];
    fields::tokens(usage, &["total"]).or_else(|| {
        let cached = fields::tokens(&usage["cache"], &["read", "write"]).unwrap_or(0);
        Some(fields::tokens(usage, &["input", "output", "reasoning"])?.saturating_add(cached))
    })
}

fn tool_call(part: &Value) -> ToolCall {
    ToolCall {
        name: cell_text(&part["tool"]).unwrap_or_default(),
        input: part["state"]["input"].clone(),
        succeeded: Some(part["state"]["status"] == "completed"),
    }
}
