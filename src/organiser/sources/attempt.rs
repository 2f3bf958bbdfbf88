//! One run as a format reads it, before it is known which arm is which.

use itertools::Itertools;
use serde_json::Value;

use super::conversation::Turn;
use super::fields::entries;
use super::model::{Output, Trace};
use super::transcript::{self, Transcript};
use crate::base::input::fold;
use crate::organiser::study::{Cost, Grade};

#[derive(Debug, Clone)]
pub struct Attempt {
    /// Without one, runs are numbered in the order found.
    pub label: Option<String>,
    pub origin: String,
    /// What was said before the output, where the run is a conversation.
    pub turns: Vec<Turn>,
    /// How many of the user's and the assistant's turns the run was given, and did not produce.
    pub given_turns: usize,
    pub output: Output,
    /// The fields of a returned object that are not its answer.
    pub ignored_fields: Vec<String>,
    pub grades: Vec<Grade>,
    /// By scorer, with `None` for a value that is no number.
    /// Scorers that only ever give 0 or 1 become grades.
    pub scores: Vec<(String, Option<f64>)>,
    /// The source's own score for the whole run.
    pub score: Option<f64>,
    pub cost: Cost,
    pub trace: Trace,
}

impl Attempt {
    pub fn new(origin: impl Into<String>, output: Output) -> Self {
        Self {
            label: None,
            origin: origin.into(),
            turns: Vec::new(),
            given_turns: 0,
            output,
            ignored_fields: Vec::new(),
            grades: Vec::new(),
            scores: Vec::new(),
            score: None,
            cost: Cost::default(),
            trace: Trace::default(),
        }
    }

    /// From what a run gave: text, a conversation, or structure, which is laid out.
    pub fn of_output(origin: impl Into<String>, value: &Value) -> Self {
        let mut attempt = Self::new(origin, Output::NOTHING);
        match (transcript::of_value(value), value) {
            (Some(transcript), _) => attempt.add_transcript(transcript),
            (None, Value::Null) => {}
            (None, Value::String(text)) => attempt.output = Output::of_text(text),
            (None, other) => attempt.output = Output::of_text(&format!("{other:#}")),
        }
        attempt
    }

    /// As [`Self::of_output`], for a function's result, where `{"answer": …}` is its answer.
    pub fn of_returned(origin: impl Into<String>, value: &Value) -> Self {
        const RECORDS: [&str; 3] = ["messages", "usage", "intermediate_steps"];
        let is_record = |name: &str| RECORDS.contains(&&*fold(name));
        let fields = entries(value).filter(|(name, it)| !it.is_null() && !is_record(name));
        let mut fields = fields.collect_vec();
        let is_answer = |value: &Value| value.is_string() || transcript::of_value(value).is_some();
        let position = match fields[..] {
            [(_, only)] if is_answer(only) => Some(0),
            _ => fields.iter().position(|(name, value)| fold(name) == "output" && is_answer(value)),
        };
        let Some(position) = position else {
            return Self::of_output(origin, value);
        };
        let (_, answer) = fields.remove(position);
        let ignored_fields = fields.into_iter().map(|(name, _)| name.to_owned()).collect();
        Self { ignored_fields, ..Self::of_output(origin, answer) }
    }

    /// Gives the run its cost, its turns and, if it delivered no files, its answer.
    pub fn add_transcript(&mut self, transcript: Transcript) {
        if self.output == Output::NOTHING {
            self.output = transcript.output;
        } else if let Output::Failed(why) = &transcript.output {
            // The files of an agent that was stopped may be half of its work.
            self.trace.cut_off |= why != transcript::NO_ANSWER;
        }
        self.turns = transcript.turns;
        self.cost = self.cost.or(transcript.cost);
        self.trace.cut_off |= transcript.cut_off;
        self.trace.tool_calls = transcript.tool_calls;
    }

    /// With the error, if there is one, in place of whatever the run gave.
    pub fn or_failed(mut self, error: Option<String>) -> Self {
        if let Some(error) = error {
            self.output = Output::Failed(error);
        }
        self
    }
}
