//! Claude Code: `--output-format json` and `stream-json`, and its session files.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::chat::{text_of, tokens};
use super::{NO_RESULT, ToolCall, Transcript, http_status, last_of};
use crate::base::input::cell_text;
use crate::organiser::sources::conversation::{Dialogue, Role};
use crate::organiser::sources::fields::{self, entries, first, items};
use crate::organiser::sources::model::Output;
use crate::organiser::study::Cost;

pub fn read_stream(events: &[Value]) -> Option<Transcript> {
    let is_result = |event: &&Value| event["type"] == "result" && event["subtype"].is_string();
    let is_init = |event: &&Value| event["type"] == "system" && event["subtype"] == "init";
    let (result, init) = (events.iter().rfind(is_result), events.iter().rfind(is_init));
    let session = &result.or(init)?["session_id"];
    let skills = init.and_then(|init| init["skills"].as_array());
    Some(Transcript {
        tool_calls: tool_calls(events),
        session_id: cell_text(session),
        skills_listed: skills.map(|skills| skills.iter().filter_map(cell_text).collect()),
        ..result.map_or_else(|| Transcript::failed(NO_RESULT), read_result)
    })
}

fn read_result(result: &Value) -> Transcript {
    let text = fields::prose(first(result, &["structured_output", "result"]));
    // An error of the API has the subtype `success` too, with its message as the result.
    let output = if result["is_error"] != true && result["subtype"] == "success" {
        Output::of_text(&text.unwrap_or_default())
    } else {
        let why = text.or(fields::prose(&result["errors"])).or(cell_text(&result["subtype"]));
        Output::Failed(why.unwrap_or_default())
    };
    // `modelUsage` is a running total that includes subagents; `usage` is the main loop alone.
    let parts = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
    let by_model =
        entries(&result["modelUsage"]).filter_map(|(_, usage)| fields::tokens(usage, &parts));
    Transcript {
        cost: Cost {
            tokens: by_model.reduce(u64::saturating_add).or_else(|| tokens(&result["usage"])),
            ..fields::cost(result)
        },
        cut_off: fields::is_early_stop(&result["stop_reason"]),
        http_status: http_status(&result["api_error_status"]),
        ..Transcript::new(output)
    }
}

fn blocks_of(event: &Value) -> &[Value] {
    items(&event["message"]["content"])
}

fn tool_calls(events: &[Value]) -> Vec<ToolCall> {
    let blocks = |kind: &'static str| {
        events.iter().flat_map(blocks_of).filter(move |block| block["type"] == kind)
    };
    let results: HashMap<_, _> = blocks("tool_result")
        .map(|block| (&block["tool_use_id"], block["is_error"] != true))
        .collect();
    let call = |block: &Value| ToolCall {
        name: cell_text(&block["name"]).unwrap_or_default(),
        input: block["input"].clone(),
        succeeded: results.get(&block["id"]).copied(),
    };
    blocks("tool_use").map(call).collect()
}

pub fn read_session(events: &[Value]) -> Option<Transcript> {
    let is_message =
        |event: &&Value| event["sessionId"].is_string() && event["message"].is_object();
    let messages = events.iter().filter(is_message).collect_vec();
    let session_id = cell_text(&messages.first()?["sessionId"]);
    let (mut dialogue, mut error, mut cut_off) = (Dialogue::default(), None, false);
    for event in messages.iter().filter(|event| event["isSidechain"] != true) {
        let text = |role| text_of(&event["message"]["content"], role).unwrap_or_default();
        let has_block = |kind| blocks_of(event).iter().any(|block| block["type"] == kind);
        if has_block("tool_use") || has_block("tool_result") {
            dialogue.call_tool();
        } else if event["isApiErrorMessage"] == true {
            error = Some(text(Role::Assistant));
        } else if event["type"] == "assistant" {
            dialogue.say(Role::Assistant, &text(Role::Assistant));
            error = None;
            cut_off = fields::is_early_stop(&event["message"]["stop_reason"]);
        } else if event["isMeta"] != true && event["isCompactSummary"] != true {
            dialogue.say(Role::User, &text(Role::User));
        }
    }
    // Each block of a message is a line of its own that repeats the message's usage.
    let distinct = messages.iter().rev().map(|event| &event["message"]).unique_by(|it| &it["id"]);
    let totals = last_of(events, "cost-state").unwrap_or(&Value::Null);
    Some(Transcript {
        cost: Cost {
            tokens: distinct.filter_map(|it| tokens(&it["usage"])).reduce(u64::saturating_add),
            seconds: None,
            usd: fields::positive(&totals["totalCostUSD"]),
        },
        cut_off,
        tool_calls: tool_calls(events),
        session_id,
        ..Transcript::of_dialogue(dialogue, error)
    })
}
