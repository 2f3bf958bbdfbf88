//! `codex exec --json`.

use serde_json::{Value, json};

use super::{NO_ANSWER, ToolCall, Transcript, http_status_in, last_of};
use crate::base::input::cell_text;
use crate::organiser::sources::fields;
use crate::organiser::sources::model::Output;

pub fn read(events: &[Value]) -> Option<Transcript> {
    let start = events.iter().rposition(|event| event["type"] == "turn.started")?;
    let turn = &events[start..];
    // Messages before the last are commentary.
    let message = completed_items(turn).rfind(|item| item["type"] == "agent_message");
    let answer = message.and_then(|item| item["text"].as_str());
    let mut transcript =
        match (last_of(turn, "turn.failed"), last_of(turn, "turn.completed"), answer) {
            (Some(failed), ..) => {
                let why = cell_text(&failed["error"]["message"]).unwrap_or_default();
                Transcript { http_status: http_status_in(&why), ..Transcript::failed(why) }
            }
            (None, Some(_), Some(answer)) => Transcript::new(Output::of_text(answer)),
            _ => Transcript::failed(NO_ANSWER),
        };
    // Usage is a running total, and cached input is part of the input.
    transcript.cost.tokens = last_of(events, "turn.completed")
        .and_then(|event| fields::tokens(&event["usage"], &["input_tokens", "output_tokens"]));
    transcript.session_id =
        last_of(events, "thread.started").and_then(|event| cell_text(&event["thread_id"]));
    transcript.tool_calls = completed_items(events).filter_map(tool_call).collect();
    Some(transcript)
}

fn completed_items(events: &[Value]) -> impl DoubleEndedIterator<Item = &Value> {
    events.iter().filter(|event| event["type"] == "item.completed").map(|event| &event["item"])
}

fn tool_call(item: &Value) -> Option<ToolCall> {
    let kind = item["type"].as_str()?;
    let input = match kind {
        "command_execution" => json!({"command": item["command"]}),
        "file_change" => json!({"changes": item["changes"]}),
        "web_search" => json!({"query": item["query"]}),
        "mcp_tool_call" => json!({"tool": item["tool"], "arguments": item["arguments"]}),
        _ => return None,
    };
    let has_failed = matches!(item["status"].as_str(), Some("failed" | "declined"))
        || item["exit_code"].as_i64().is_some_and(|code| code != 0);
    Some(ToolCall { name: kind.to_owned(), input, succeeded: Some(!has_failed) })
}
