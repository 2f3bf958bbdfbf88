//! Gemini CLI: `-o stream-json` and `-o json`.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::{NO_RESULT, ToolCall, Transcript, http_status, http_status_in, last_of};
use crate::base::input::cell_text;
use crate::organiser::sources::conversation::{Dialogue, Role};
use crate::organiser::sources::fields::{self, entries};

pub fn read_stream(events: &[Value]) -> Option<Transcript> {
    let start = events.iter().rposition(|event| event["type"] == "init")?;
    let session_id = cell_text(&events[start]["session_id"])?;
    let mut dialogue = Dialogue::default();
    // A message comes in pieces, which may end in the middle of a word.
    for chunk in events.chunk_by(|one, next| next["delta"] == true && one["role"] == next["role"]) {
        let text = chunk.iter().filter_map(|event| event["content"].as_str()).join("");
        match (chunk[0]["type"].as_str(), chunk[0]["role"].as_str()) {
            (Some("message"), Some("user")) => dialogue.say(Role::User, text.trim_end()),
            (Some("message"), Some("assistant")) => dialogue.say(Role::Assistant, &text),
            (Some("tool_use"), _) => dialogue.call_tool(),
            _ => {}
        }
    }
    let error = match last_of(&events[start..], "result") {
        Some(result) if result["status"] == "success" => None,
        Some(result) => cell_text(&result["error"]["message"]).or(cell_text(&result["status"])),
        None => Some(NO_RESULT.to_owned()),
    };
    let mut transcript = Transcript {
        http_status: error.as_deref().and_then(http_status_in),
        session_id: Some(session_id),
        tool_calls: tool_calls(events),
        ..Transcript::of_dialogue(dialogue, error)
    };
    // Each result counts its own turn alone.
    let stats = || events.iter().filter(|it| it["type"] == "result").map(|it| &it["stats"]);
    transcript.cost.tokens =
        stats().filter_map(|it| fields::tokens(it, &["total_tokens"])).reduce(u64::saturating_add);
    transcript.cost.seconds =
        stats().filter_map(|it| fields::seconds_of_ms(&it["duration_ms"])).sum1();
    Some(transcript)
}

fn tool_calls(events: &[Value]) -> Vec<ToolCall> {
    let of_type = |kind: &'static str| events.iter().filter(move |event| event["type"] == kind);
    let results: HashMap<_, _> =
        of_type("tool_result").map(|it| (&it["tool_id"], it["status"] == "success")).collect();
    let call = |event: &Value| ToolCall {
        name: cell_text(&event["tool_name"]).unwrap_or_default(),
        input: event["parameters"].clone(),
        succeeded: results.get(&event["tool_id"]).copied(),
    };
    of_type("tool_use").map(call).collect()
}

pub fn read_result(events: &[Value]) -> Option<Transcript> {
    let [result] = events else { return None };
    let (models, error) = (&result["stats"]["models"], &result["error"]);
    let is_failure = result["session_id"].is_string() && error["message"].is_string();
    if !models.is_object() && !is_failure {
        return None;
    }
    let mut dialogue = Dialogue::default();
    dialogue.say(Role::Assistant, result["response"].as_str().unwrap_or_default());
    let mut transcript = Transcript::of_dialogue(dialogue, cell_text(&error["message"]));
    transcript.session_id = cell_text(&result["session_id"]);
    transcript.http_status = http_status(&error["code"]).filter(|code| *code >= 400);
    transcript.cost.tokens = entries(models)
        .filter_map(|(_, model)| fields::tokens(&model["tokens"], &["total"]))
        .reduce(u64::saturating_add);
    Some(transcript)
}
