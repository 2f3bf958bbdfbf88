//! OpenAI's and Anthropic's messages: a list, a response, or a request with its response.

use itertools::Itertools;
use serde_json::Value;

use super::Transcript;
use crate::organiser::sources::fields::{self, first, items, text_output};

pub fn read(events: &[Value]) -> Option<Transcript> {
    let (request, response) = match events {
        [only] if only.get("response").is_some_and(Value::is_object) => {
            (&only["request"], &only["response"])
        }
        [only] => (only, only),
        _ => (&Value::Null, &Value::Null),
    };
    let history = [items(&request["messages"]), items(&request["input"]), events];
    let history = history.into_iter().find(|list| is_conversation(list)).unwrap_or_default();
    let choice = &response["choices"][0];
    let is_responses_api = response["object"] == "response";
    let last = if choice["message"].is_object() {
        &choice["message"]
    } else if is_responses_api {
        items(&response["output"]).last().unwrap_or(&Value::Null)
    } else if response["role"] == "assistant" {
        response
    } else if let Some(error) =
        response["error"]["message"].as_str().filter(|_| request != response)
    {
        return Some(Transcript::failed(error));
    } else {
        history.last()?
    };
    let mut transcript = answer(last);
    transcript.prompt = user_text(history).or_else(|| request["input"].as_str().map(str::to_owned));
    let usage = &response["usage"];
    transcript.cost.tokens = tokens(usage);
    let stops = [
        &choice["finish_reason"],
        &response["stop_reason"],
        &response["incomplete_details"]["reason"],
    ];
    transcript.cut_off = stops.into_iter().any(fields::is_length_stop);
    Some(transcript)
}

/// Anthropic counts cached input apart, and OpenAI within its total.
pub fn tokens(usage: &Value) -> Option<u64> {
    let parts =
        ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    fields::tokens(usage, &["total_tokens"]).or_else(|| fields::tokens(usage, &parts))
}

fn is_conversation(list: &[Value]) -> bool {
    const ROLES: [&str; 4] = ["system", "developer", "user", "assistant"];
    let has_role =
        |message: &Value| message["role"].as_str().is_some_and(|role| ROLES.contains(&role));
    list.first().is_some_and(has_role)
        && list.iter().any(|message| message.get("content").is_some())
}

fn answer(message: &Value) -> Transcript {
    let text = text_of(&message["content"]).or_else(|| fields::prose(&message["refusal"]));
    let call = match items(&message["content"]).iter().rfind(|block| block["type"] == "tool_use") {
        Some(block) => block,
        None if message["type"] == "function_call" => message,
        None => &message["tool_calls"][0]["function"],
    };
    // Frameworks get a structured answer by having the model call a tool named for it.
    let is_answer = |name: &str| name.starts_with("final_") || name.contains("structured");
    match (text, call["name"].as_str()) {
        (_, Some(name)) if is_answer(name) => {
            let arguments =
                crate::base::input::json::parse_embedded(first(call, &["arguments", "input"]));
            Transcript::new(text_output(&format!("{arguments:#}")))
        }
        (Some(text), None) if message["role"] == "assistant" => Transcript::new(text_output(&text)),
        _ => Transcript::failed("the conversation ends before a final answer"),
    }
}

/// Only blocks that are known to be plain text, so that a new kind can never leak.
pub fn text_of(content: &Value) -> Option<String> {
    let is_text = |block: &&Value| {
        matches!(block["type"].as_str(), Some("text" | "input_text" | "output_text"))
    };
    let blocks = items(content).iter().filter(is_text).filter_map(|block| block["text"].as_str());
    let text = content.as_str().into_iter().chain(blocks).join("\n\n");
    (!text.trim().is_empty()).then_some(text)
}

/// What the user said, where the value is a conversation.
pub fn prompt(value: &Value) -> Option<String> {
    let messages = items(value.get("messages").unwrap_or(value));
    user_text(messages).or_else(|| is_conversation(messages).then(String::new))
}

fn user_text(messages: &[Value]) -> Option<String> {
    let asked = messages.iter().filter(|message| message["role"] == "user");
    asked
        .filter_map(|message| text_of(&message["content"]))
        .reduce(|all, next| format!("{all}\n\n{next}"))
}
