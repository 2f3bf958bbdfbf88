//! Claude Code: `--output-format json` and `stream-json`, and its session files.

use itertools::Itertools;
use serde_json::Value;

use super::Transcript;
use super::chat::{text_of, tokens};
use crate::base::input::cell_text;
use crate::organiser::sources::fields::{self, entries, items, text_output};
use crate::organiser::study::Cost;

pub fn read_result(events: &[Value]) -> Option<Transcript> {
    let is_result = |event: &&Value| event["type"] == "result" && event["subtype"].is_string();
    let Some(result) = events.iter().rfind(is_result) else {
        let has_started =
            events.iter().any(|event| event["type"] == "system" && event["subtype"] == "init");
        return has_started.then(|| Transcript::failed("the stream ends before its result"));
    };
    let answer = fields::prose(fields::first(result, &["structured_output", "result"]));
    let mut transcript = match answer {
        answer if result["is_error"] != true && result["subtype"] == "success" => {
            Transcript::new(text_output(&answer.unwrap_or_default()))
        }
        why => Transcript::failed(why.or(cell_text(&result["subtype"])).unwrap_or_default()),
    };
    // `modelUsage` is a running total that includes subagents; `usage` is the main loop alone.
    let parts = ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
    let by_model =
        entries(&result["modelUsage"]).filter_map(|(_, usage)| fields::tokens(usage, &parts));
    transcript.cost = Cost {
        tokens: by_model.reduce(u64::saturating_add).or_else(|| tokens(&result["usage"])),
        ..fields::cost(result)
    };
    transcript.cut_off = fields::is_length_stop(&result["stop_reason"]);
    Some(transcript)
}

pub fn read_session(events: &[Value]) -> Option<Transcript> {
    let is_turn = |event: &&Value| event["sessionId"].is_string() && event["message"].is_object();
    let turns = events.iter().filter(is_turn).collect_vec();
    turns.first()?;
    let main = turns.iter().filter(|event| event["isSidechain"] != true).collect_vec();
    let asked = main.iter().filter_map(|event| typed_by_user(event));
    // The run ends where the user or a tool last spoke, and only text after that answers it.
    let is_input = |event: &&&Value| {
        let has_result =
            items(&event["message"]["content"]).iter().any(|block| block["type"] == "tool_result");
        has_result || typed_by_user(event).is_some()
    };
    let last = main.rsplit(is_input).next().unwrap_or_default();
    let last = last.iter().filter(|event| event["type"] == "assistant").collect_vec();
    let blocks = last.iter().flat_map(|event| items(&event["message"]["content"]));
    let has_failed = blocks.clone().any(|block| block["type"] == "tool_use")
        || last.iter().any(|event| event["isApiErrorMessage"] == true);
    let answer = last.iter().filter_map(|event| text_of(&event["message"]["content"])).join("\n\n");
    let mut transcript = match has_failed || answer.is_empty() {
        true => Transcript::failed("the session ends before a final answer"),
        false => Transcript::new(text_output(&answer)),
    };
    transcript.prompt = asked.reduce(|all, next| format!("{all}\n\n{next}"));
    // Each block of a message is a line of its own that repeats the message's usage.
    let messages =
        turns.iter().rev().map(|event| &event["message"]).unique_by(|it| it["id"].as_str());
    transcript.cost.tokens =
        messages.filter_map(|it| tokens(&it["usage"])).reduce(u64::saturating_add);
    Some(transcript)
}

fn typed_by_user(event: &Value) -> Option<String> {
    const NOT_TYPED: [&str; 4] =
        ["<command-", "<local-command-", "<system-reminder", "[Request interrupted"];
    let is_user =
        event["type"] == "user" && event["isMeta"] != true && event["isCompactSummary"] != true;
    let text = text_of(&event["message"]["content"]).filter(|_| is_user)?;
    (!NOT_TYPED.iter().any(|start| text.trim_start().starts_with(start))).then_some(text)
}
