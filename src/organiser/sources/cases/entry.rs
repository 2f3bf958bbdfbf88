//! One entry of a cases file, or a run's copy of it.

use serde_json::Value;

use crate::base::input::{cell_text, fold_key, json};
use crate::organiser::sources::conversation::{self, Role, Turn};
use crate::organiser::sources::fields::{self, entries, first_alike, items};
use crate::organiser::sources::task::Task;

/// The keys under which a case may list its assertions.
pub const ASSERTION_KEYS: [&str; 2] = ["expectations", "assertions"];
pub const ID_KEYS: [&str; 6] = ["id", "eval_id", "case", "case_id", "question_id", "task_id"];
pub const NAME_KEYS: [&str; 2] = ["name", "eval_name"];
/// The first of these that a case has is its prompt.
pub const PROMPT_KEYS: [&str; 11] = [
    "prompt",
    "query",
    "task",
    "question",
    "instruction",
    "user_prompt",
    "user_message",
    "turns",
    "messages",
    "input",
    "text",
];
const EXPECTED_KEYS: [&str; 2] = ["expected_output", "expected"];
const SKILL_KEYS: [&str; 2] = ["skill", "skill_name"];
const FILE_KEYS: [&str; 2] = ["files", "input_files"];
/// What `run` grades and answers with. None of it may be shown.
const RUN_KEYS: [&str; 3] = ["patterns", "checks", "dossier"];

pub fn task_of(case: &Value) -> Task {
    let is_filled = |key: &&str| fields::prose(first_alike(case, &[key])).is_some();
    let prompt_key = PROMPT_KEYS.into_iter().find(is_filled).unwrap_or_default();
    let asked = first_alike(case, &[prompt_key]);
    let questions = match prompt_key {
        "turns" => items(asked).iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => Vec::new(),
    };
    let turns: Vec<_> = questions.iter().map(|text| Turn::new(Role::User, text)).collect();
    let prompt = conversation::as_task(&turns).or_else(|| Task::of_input(asked).into_text());

    let read_keys: [&[&str]; 8] = [
        &[prompt_key],
        &ID_KEYS,
        &NAME_KEYS,
        &ASSERTION_KEYS,
        &EXPECTED_KEYS,
        &SKILL_KEYS,
        &FILE_KEYS,
        &RUN_KEYS,
    ];
    let read_keys = read_keys.concat();
    let is_read = |key: &str| read_keys.contains(&&*fold_key(key));
    let others =
        entries(case).filter(|(key, value)| !is_read(key) && fields::prose(value).is_some());
    let assertions = ASSERTION_KEYS.iter().flat_map(|key| items(first_alike(case, &[key])));
    Task {
        source_id: cell_text(first_alike(case, &ID_KEYS)),
        prompt: prompt.filter(|prompt| !is_placeholder(prompt)),
        questions,
        fields: others.map(|(key, value)| (key.to_owned(), value.clone())).collect(),
        expected: fields::prose(first_alike(case, &EXPECTED_KEYS)),
        skill: cell_text(first_alike(case, &SKILL_KEYS)),
        assertions: assertions.filter_map(fields::wording).collect(),
        ..Task::default()
    }
}

/// The paths of the case's input files, as it gives them.
pub fn files_of(case: &Value) -> Vec<String> {
    let path = |file: &Value| cell_text(file.get("path").unwrap_or(file));
    match &*json::parse_embedded(first_alike(case, &FILE_KEYS)) {
        Value::Array(files) => files.iter().filter_map(path).collect(),
        only @ Value::String(_) => Vec::from_iter(path(only)),
        _ => Vec::new(),
    }
}

/// A model that copies a case into its workspace may only point to the prompt.
fn is_placeholder(prompt: &str) -> bool {
    if prompt.len() > 80 {
        return false;
    }
    let words = prompt.trim_matches(|it: char| it.is_whitespace() || "()[]<>.…".contains(it));
    let words = words.to_lowercase();
    let points = ["see ", "same as ", "as in ", "refer to "].iter().any(|it| words.starts_with(it));
    let names_cases = ["evals.json", "evals/", "cases file", "iteration"];
    matches!(&*words, "todo" | "tbd" | "n/a" | "placeholder")
        || points && names_cases.iter().any(|name| words.contains(name))
}
