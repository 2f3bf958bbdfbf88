//! An agent's or a chat's record, of which reviewers get what was said and nothing else.

mod atif;
pub(super) mod chat;
mod claude_code;
mod codex;
mod gemini;
mod opencode;

use itertools::Itertools;
use serde_json::Value;

use super::conversation::{Dialogue, Turn};
use super::model::Output;
pub use super::model::ToolCall;
use crate::base::input::json;
use crate::organiser::study::Cost;

/// Gives `None` for events that are not its own.
type Reader = fn(&[Value]) -> Option<Transcript>;

const AGENTS: [Reader; 7] = [
    claude_code::read_stream,
    claude_code::read_session,
    codex::read,
    gemini::read_stream,
    gemini::read_result,
    opencode::read,
    atif::read,
];

#[derive(Debug, Clone, PartialEq)]
pub struct Transcript {
    /// What was said before the final answer.
    pub turns: Vec<Turn>,
    /// The final answer, or why there is none.
    pub output: Output,
    pub cost: Cost,
    pub cut_off: bool,
    pub tool_calls: Vec<ToolCall>,
    /// What the agent needs to resume the conversation.
    pub session_id: Option<String>,
    /// The status of the request on which the run failed.
    pub http_status: Option<u16>,
    /// The skills that the agent was offered, where it says so.
    pub skills_listed: Option<Vec<String>>,
}

impl Transcript {
    fn new(output: Output) -> Self {
        Self {
            turns: Vec::new(),
            output,
            cost: Cost::default(),
            cut_off: false,
            tool_calls: Vec::new(),
            session_id: None,
            http_status: None,
            skills_listed: None,
        }
    }

    fn failed(why: impl Into<String>) -> Self {
        Self::new(Output::Failed(why.into()))
    }

    /// The dialogue's last turn is the answer, unless there was an error.
    fn of_dialogue(mut dialogue: Dialogue, error: Option<String>) -> Self {
        let output = match (error, dialogue.take_answer()) {
            (Some(error), _) => Output::Failed(error),
            (None, Some(answer)) => Output::of_text(&answer),
            (None, None) => Output::Failed(NO_ANSWER.to_owned()),
        };
        Self { turns: dialogue.into_turns(), ..Self::new(output) }
    }

    pub fn answer(&self) -> Option<&str> {
        self.output.answer()
    }
}

pub(super) const NO_ANSWER: &str = "the conversation ends before a final answer";
const NO_RESULT: &str = "the stream ends before its result";

fn of_events(events: &[Value]) -> Option<Transcript> {
    AGENTS.iter().find_map(|read| read(events)).or_else(|| chat::read(events))
}

pub(super) fn of_value(value: &Value) -> Option<Transcript> {
    match value {
        Value::Array(events) => of_events(events),
        Value::Object(_) => of_events(std::slice::from_ref(value)),
        _ => None,
    }
}

/// What an agent printed or stored, or a list of chat messages.
pub fn of_text(text: &str) -> Option<Transcript> {
    of_events(&events_in(text))
}

/// As [`of_text`], where a list of chat messages would be the work and not a record of it.
pub fn of_agent_text(text: &str) -> Option<Transcript> {
    let events = events_in(text);
    AGENTS.iter().find_map(|read| read(&events))
}

/// Lines that are not JSON are skipped: captures have standard error mixed in.
fn events_in(text: &str) -> Vec<Value> {
    match json::parse_values(text) {
        Ok(values) => values.into_iter().map(|located| located.value).collect(),
        Err(_) => {
            let lines = text.lines().filter(|line| line.trim_start().starts_with('{'));
            lines.filter_map(|line| json::parse(line).ok()).collect()
        }
    }
}

/// A tool that was only offered says nothing of what the run did.
pub(super) fn without_tool_definitions(log: String) -> String {
    fn remove(value: &mut Value) {
        if let Value::Object(fields) = value {
            fields.retain(|key, _| key != "tools" && key != "tool_definitions");
            fields.values_mut().for_each(remove);
        }
    }
    if !log.contains("\"tools\":") && !log.contains("\"tool_definitions\":") {
        return log;
    }
    let mut events = events_in(&log);
    if events.is_empty() {
        return log;
    }
    events.iter_mut().for_each(remove);
    events.iter().join("\n")
}

/// The last event of a type.
fn last_of<'a>(events: &'a [Value], kind: &str) -> Option<&'a Value> {
    events.iter().rfind(|event| event["type"] == kind)
}

fn http_status(value: &Value) -> Option<u16> {
    value.as_u64()?.try_into().ok()
}

/// The status in a message such as "last status: 429 Too Many Requests".
fn http_status_in(message: &str) -> Option<u16> {
    let words = message.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut neighbours = words.filter(|word| !word.is_empty()).tuple_windows();
    neighbours.find_map(|(label, number)| {
        let status = number.parse().ok()?;
        (matches!(label, "status" | "code") && (400..600).contains(&status)).then_some(status)
    })
}
