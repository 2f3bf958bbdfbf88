//! Chat messages, as OpenAI, Anthropic, Google and LangChain write them: a list, a response,
//! or a request with its response.

use itertools::Itertools;
use serde_json::Value;

use super::{NO_ANSWER, Transcript};
use crate::base::input::json;
use crate::organiser::sources::conversation::{Dialogue, Role, Turn};
use crate::organiser::sources::fields::{self, entries, first, items};
use crate::organiser::sources::model::Output;

pub fn read(events: &[Value]) -> Option<Transcript> {
    let (request, response) = match events {
        [only] if only.get("response").is_some_and(Value::is_object) => {
            (&only["request"], &only["response"])
        }
        [only] => (only, only),
        _ => (&Value::Null, &Value::Null),
    };
    let lists = ["messages", "input", "contents"].map(|key| items(&request[key]));
    let mut lists = lists.into_iter().chain([events]);
    let mut history = lists.find(|list| is_conversation(list)).unwrap_or_default();
    let error = response["error"]["message"].as_str().filter(|_| request != response);
    let (choice, candidate) = (&response["choices"][0], &response["candidates"][0]);
    let last_message = history.last().map_or(&Value::Null, body_of);
    let output = if choice["message"].is_object() {
        answer(&choice["message"])
    } else if role_of(&candidate["content"]).is_some() {
        answer(&candidate["content"])
    } else if let Some(error) = error {
        Output::Failed(error.to_owned())
    } else if response["object"] == "response" {
        answer(items(&response["output"]).last().unwrap_or(&Value::Null))
    } else if role_of(response) == Some(Role::Assistant) && request != response {
        answer(response)
    } else {
        answer(history.split_off_last()?)
    };
    let mut dialogue = Dialogue::default();
    let system = first(request, &["system", "instructions"]);
    dialogue.say(Role::System, &text_of(system, Role::System).unwrap_or_default());
    dialogue.say(Role::User, request["input"].as_str().unwrap_or_default());
    history.iter().for_each(|message| add(&mut dialogue, message));
    dialogue.take_answer();

    let mut transcript = Transcript { turns: dialogue.into_turns(), ..Transcript::new(output) };
    transcript.cost.tokens = tokens(&response["usage"])
        .or_else(|| fields::tokens(&response["usageMetadata"], &["totalTokenCount"]));
    let stops = [choice, candidate, response, last_message, &last_message["response_metadata"]];
    transcript.cut_off = stops.into_iter().any(fields::stopped_early)
        || fields::is_early_stop(&response["incomplete_details"]["reason"]);
    Some(transcript)
}

/// The turns of a list of messages, or of an object that holds one.
pub fn turns(value: &Value) -> Option<Vec<Turn>> {
    let messages = items(value.get("messages").unwrap_or(value));
    if !is_conversation(messages) {
        return None;
    }
    let mut dialogue = Dialogue::default();
    messages.iter().for_each(|message| add(&mut dialogue, message));
    Some(dialogue.into_turns())
}

/// Whether the text is messages as Python prints them, which cannot be taken apart safely.
pub fn is_printed_by_python(text: &str) -> bool {
    let is_structure = ["content=", "[", "{"].iter().any(|start| text.starts_with(start));
    is_structure && (text.contains(" additional_kwargs={") || text.contains("{'role': '"))
}

/// Anthropic counts cached input apart, and OpenAI within its total.
pub fn tokens(usage: &Value) -> Option<u64> {
    let parts =
        ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    fields::tokens(usage, &["total_tokens"]).or_else(|| fields::tokens(usage, &parts))
}

fn is_conversation(list: &[Value]) -> bool {
    list.first().and_then(role_of).is_some()
        && list.iter().any(|message| !content_of(message).is_null())
}

/// LangChain wraps a message's fields when it serialises one.
fn body_of(message: &Value) -> &Value {
    let wrapped = first(message, &["kwargs", "data"]);
    if wrapped.get("content").is_some() { wrapped } else { message }
}

fn content_of(message: &Value) -> &Value {
    first(body_of(message), &["content", "parts", "value"])
}

/// `None` for a tool's result, and for what is no message.
fn role_of(message: &Value) -> Option<Role> {
    let class = items(&message["id"]).last().unwrap_or(&Value::Null);
    let names = [&message["role"], &message["from"], &body_of(message)["type"], class];
    match names.into_iter().find_map(Value::as_str)?.trim().to_ascii_lowercase().as_str() {
        "system" | "developer" | "systemmessage" => Some(Role::System),
        "user" | "human" | "prompter" | "humanmessage" => Some(Role::User),
        "assistant" | "ai" | "model" | "gpt" | "bot" | "chatbot" | "aimessage" => {
            Some(Role::Assistant)
        }
        _ => None,
    }
}

fn add(dialogue: &mut Dialogue, message: &Value) {
    let content = content_of(message);
    let is_tool_result = items(content).iter().any(|block| block["type"] == "tool_result");
    if call_in(message).is_some() {
        dialogue.call_tool();
    } else if let Some(role) = role_of(message)
        && !is_tool_result
    {
        dialogue.say(role, &text_of(content, role).unwrap_or_default());
    }
}

/// The last tool that a message calls.
fn call_in(message: &Value) -> Option<&Value> {
    if message["type"] == "function_call" {
        return Some(message);
    }
    let blocks = items(content_of(message)).iter().rev();
    let mut in_blocks = blocks.filter_map(|block| {
        block.get("functionCall").or((block["type"] == "tool_use").then_some(block))
    });
    let listed = items(&body_of(message)["tool_calls"]).last();
    let function = listed.map(|call| match &call["function"] {
        function @ Value::Object(_) => function,
        _ => call,
    });
    in_blocks.next().or(function)
}

fn answer(message: &Value) -> Output {
    // Frameworks get a structured answer by having the model call a tool named for it.
    let is_answer = |name: &str| name.starts_with("final_") || name.contains("structured");
    let text = match call_in(message) {
        Some(call) if call["name"].as_str().is_some_and(is_answer) => {
            let arguments = first(call, &["arguments", "input", "args"]);
            Some(format!("{:#}", json::parse_embedded(arguments)))
        }
        None if role_of(message) == Some(Role::Assistant) => {
            text_of(content_of(message), Role::Assistant)
                .or_else(|| fields::prose(&message["refusal"]))
        }
        _ => None,
    };
    text.map_or_else(|| Output::Failed(NO_ANSWER.to_owned()), |text| Output::of_text(&text))
}

/// Only blocks that are known to be plain text, so that a new kind can never leak.
pub fn text_of(content: &Value, role: Role) -> Option<String> {
    let text = match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => {
            // An assistant's sentence is split into blocks wherever a citation starts or ends.
            let joint = if role == Role::Assistant { "" } else { "\n\n" };
            let stretches = blocks.split(|block| block_text(block).is_none());
            let stretches = stretches.map(|it| it.iter().filter_map(block_text).join(joint));
            stretches.filter(|text| !text.is_empty()).join("\n\n")
        }
        Value::Object(_) if content.get("type").is_some() && content.get("text").is_some() => {
            block_text(content)?.to_owned()
        }
        Value::Object(_) => match entries(content).exactly_one() {
            Ok((_, Value::String(only))) => only.clone(),
            _ => format!("{content:#}"),
        },
        _ => return None,
    };
    (!text.trim().is_empty()).then_some(text)
}

fn block_text(block: &Value) -> Option<&str> {
    match block["type"].as_str() {
        Some("text" | "input_text" | "output_text") => block["text"].as_str(),
        Some("refusal") => block["refusal"].as_str(),
        Some("image" | "image_url" | "input_image") => Some("[a picture, which is not shown]"),
        Some(_) => None,
        None if block["thought"] == true => None,
        None => block.as_str().or(block["text"].as_str()),
    }
}
