//! What is known of a case's task, gathered from its runs and its cases file.

use itertools::Itertools;
use serde_json::Value;

use super::conversation::{self, Turn};
use super::fields::{self, entries};
use super::transcript::chat;
use crate::base::document::Document;
use crate::organiser::study::Warning;

/// The first source to give a part of the task decides it.
#[derive(Debug, Clone, Default)]
pub struct Task {
    pub source_id: Option<String>,
    pub prompt: Option<String>,
    /// The origin of a run that was given another prompt.
    pub run_with_other_prompt: Option<String>,
    /// The prompt's parts by name, where it is made of several inputs.
    pub named_inputs: Vec<(String, String)>,
    /// The messages that one run was given, where its input is a conversation.
    pub turns: Vec<Turn>,
    /// What the user says, turn by turn, where the replies are recorded apart from it.
    pub questions: Vec<String>,
    /// The case's other fields. Only some are shown, as its context.
    pub fields: Vec<(String, Value)>,
    pub expected: Option<String>,
    pub skill: Option<String>,
    pub assertions: Vec<String>,
    pub inputs: Vec<Document>,
    /// Input files that the case names, and that were not found.
    pub missing_inputs: Vec<String>,
    /// The files of grades that lie in the case's folder, by name.
    pub grades_files: Vec<(String, Value)>,
    /// The names of those that a run has taken its grades from.
    pub grades_files_used: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl Task {
    pub fn of_prompt(prompt: Option<String>) -> Self {
        Self { prompt, ..Self::default() }
    }

    /// From a string, a conversation, or an object of named inputs.
    pub fn of_input(input: &Value) -> Self {
        if let Some(turns) = chat::turns(input) {
            let beside = entries(input).filter(|(name, _)| *name != "messages");
            let fields = beside.map(|(name, value)| (name.to_owned(), value.clone())).collect();
            return Self { turns, fields, ..Self::default() };
        }
        match entries(input).filter(|(_, value)| !value.is_null()).exactly_one() {
            Ok((_, only)) if chat::turns(only).is_some() => Self::of_input(only),
            _ if input.is_object() => Self::of_named_inputs(entries(input)),
            _ => Self::of_prompt(fields::prose(input)),
        }
    }

    pub fn of_named_inputs<'a>(inputs: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Self {
        let named = inputs.into_iter().filter_map(|(name, value)| {
            let text = match chat::turns(value) {
                Some(turns) => conversation::as_task(&turns),
                None => fields::prose(value),
            };
            Some((name.to_owned(), text?))
        });
        let named_inputs = named.collect_vec();
        Self { prompt: join_named(&named_inputs), named_inputs, ..Self::default() }
    }

    /// The task as one text, with no system prompt.
    pub fn into_text(self) -> Option<String> {
        self.prompt.or_else(|| conversation::as_task(&self.turns))
    }

    pub fn fill(&mut self, other: Self) {
        self.source_id = self.source_id.take().or(other.source_id);
        self.prompt = self.prompt.take().or(other.prompt);
        self.expected = self.expected.take().or(other.expected);
        self.skill = self.skill.take().or(other.skill);
        if self.questions.is_empty() {
            self.questions = other.questions;
        }
        if self.assertions.is_empty() {
            self.assertions = other.assertions;
        }
        if self.inputs.is_empty() && self.missing_inputs.is_empty() {
            (self.inputs, self.missing_inputs) = (other.inputs, other.missing_inputs);
        }
        for (name, value) in other.fields {
            if self.fields.iter().all(|(known, _)| *known != name) {
                self.fields.push((name, value));
            }
        }
        self.warnings.extend(other.warnings);
    }

    /// Whether both give a prompt, and not the same one.
    pub fn contradicts(&self, other: &Self) -> bool {
        let prompts = self.prompt.as_ref().zip(other.prompt.as_ref());
        prompts.is_some_and(|(one, other)| !is_same_text(one, other))
    }
}

pub fn is_same_text(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

/// A lone input as it is; several, each under its name.
pub fn join_named(inputs: &[(String, String)]) -> Option<String> {
    match inputs {
        [] => None,
        [(_, only)] => Some(only.clone()),
        several => Some(several.iter().map(|(name, text)| labelled(name, text)).join("\n\n")),
    }
}

pub fn labelled(name: &str, text: &str) -> String {
    format!("**{name}:** {text}")
}
