//! An agent's or a chat's record, of which reviewers get the final answer and nothing else.

pub mod chat;
mod claude_code;
mod codex;

use serde_json::Value;

use super::Output;
use super::listing::Attempt;
use crate::base::document::Document;
use crate::base::input::json;
use crate::organiser::study::Cost;

/// Gives `None` for events that are not its own.
type Reader = fn(&[Value]) -> Option<Transcript>;

const READERS: [Reader; 4] =
    [claude_code::read_result, claude_code::read_session, codex::read, chat::read];

#[derive(Debug, Clone, PartialEq)]
pub struct Transcript {
    pub prompt: Option<String>,
    pub output: Output,
    pub cost: Cost,
    pub cut_off: bool,
}

impl Transcript {
    fn new(output: Output) -> Self {
        Self { prompt: None, output, cost: Cost::default(), cut_off: false }
    }

    fn failed(why: impl Into<String>) -> Self {
        Self::new(Output::Failed(why.into()))
    }

    /// Gives a run its cost and, if it delivered no files, its answer.
    pub fn complete(self, attempt: &mut Attempt) {
        if matches!(&attempt.output, Output::Files(files) if files.is_empty()) {
            attempt.output = self.output;
        }
        attempt.cost = attempt.cost.or(self.cost);
        attempt.trace.cut_off |= self.cut_off;
    }
}

pub fn of_events(events: &[Value]) -> Option<Transcript> {
    READERS.iter().find_map(|read| read(events))
}

pub fn of_value(value: &Value) -> Option<Transcript> {
    match value {
        Value::Array(events) => of_events(events),
        Value::Object(_) => of_events(std::slice::from_ref(value)),
        _ => None,
    }
}

/// Lines that are not JSON are skipped: captures have standard error mixed in.
pub fn of_text(text: &str) -> Option<Transcript> {
    let events: Vec<_> = match json::parse_values(text) {
        Ok(values) => values.into_iter().map(|located| located.value).collect(),
        Err(_) => text.lines().filter_map(|line| json::parse(line).ok()).collect(),
    };
    of_events(&events)
}

pub fn may_be_log(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    is_json(&name) || ["transcript", "trace", "log"].iter().any(|word| name.contains(word))
}

fn is_json(name: &str) -> bool {
    [".json", ".jsonl", ".ndjson"].iter().any(|extension| name.ends_with(extension))
}

/// Reads a run's transcript, and moves it from its files to its logs.
///
/// Among other files, a list of chat messages may well be the work, so there it stays.
pub fn take_from(files: &mut Vec<Document>, logs: &mut Vec<Document>) -> Option<Transcript> {
    let read = |file: &Document| of_text(file.text().filter(|_| is_json(&file.path))?);
    let is_alone = files.len() == 1;
    let mut found = logs.iter().find_map(read);
    logs.extend(files.extract_if(.., |file| {
        let is_record = is_alone || !file.path.contains('/') && !file.path.contains("messages");
        let transcript =
            read(file).filter(|it| is_record && (is_alone || it.cost != Cost::default()));
        transcript.map(|transcript| found = Some(transcript)).is_some()
    }));
    found
}
