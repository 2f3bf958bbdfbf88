//! `codex exec --json`.

use serde_json::Value;

use super::Transcript;
use crate::base::input::cell_text;
use crate::organiser::sources::fields::{self, text_output};

pub fn read(events: &[Value]) -> Option<Transcript> {
    let start = events.iter().rposition(|event| event["type"] == "turn.started")?;
    let turn = &events[start..];
    let last = |kind: &str| turn.iter().rfind(|event| event["type"] == kind);
    let is_message = |event: &&Value| {
        event["type"] == "item.completed" && event["item"]["type"] == "agent_message"
    };
    let answer = turn.iter().rfind(is_message).and_then(|event| event["item"]["text"].as_str());
    let mut transcript = match (last("turn.failed"), last("turn.completed"), answer) {
        (Some(failed), ..) => {
            Transcript::failed(cell_text(&failed["error"]["message"]).unwrap_or_default())
        }
        (None, Some(_), Some(answer)) => Transcript::new(text_output(answer)),
        _ => Transcript::failed("the turn ends before a final answer"),
    };
    // Usage is a running total, and cached input is part of the input.
    let usage = events.iter().rfind(|event| event["type"] == "turn.completed");
    transcript.cost.tokens =
        usage.and_then(|event| fields::tokens(&event["usage"], &["input_tokens", "output_tokens"]));
    Some(transcript)
}
