//! Which columns of an unknown table to read. A guess is suggested only once it has been tried.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use itertools::{Itertools, iproduct};
use serde_json::Value;

use super::arms::{self, is_baseline};
use super::fields::items;
use super::listing::{Listing, PartContent};
use super::request::{Field, Renaming, Request};
use super::transcript::chat;
use crate::base::input::{Table, cell_text, fold};

const SAMPLED_ROWS: usize = 50;
const DEEPEST: usize = 4;

const OUTPUT_WORDS: [&str; 7] =
    ["output", "response", "answer", "completion", "reply", "generat", "predict"];
const PROMPT_WORDS: [&str; 6] = ["prompt", "question", "instruction", "input", "query", "task"];
const ARM_WORDS: [&str; 6] = ["variant", "model", "condition", "config", "version", "experiment"];
const EXPECTED_WORDS: [&str; 5] = ["expected", "reference", "gold", "truth", "correct"];

/// A table lacks columns that are needed.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Unclear {
    pub message: String,
    /// The likeliest first.
    pub guesses: Vec<Guess>,
}

#[derive(Debug, Clone, Default)]
pub struct Guess {
    columns: Vec<Renaming>,
    /// The treatment's column and the baseline's, where a row holds a pair.
    pair: Option<[String; 2]>,
}

/// Adds to an [`Unclear`] error a command that gives pairs, if any guess does.
pub fn mend(
    error: anyhow::Error,
    request: &Request,
    list: fn(&Request) -> Result<Listing>,
) -> anyhow::Error {
    let Some(unclear) = error.downcast_ref::<Unclear>() else { return error };
    match unclear.guesses.iter().find_map(|guess| try_out(guess, request, list)) {
        Some(command) => {
            anyhow!("{error:#} This gives pairs; check that it is what you mean:\n  {command}")
        }
        None => error,
    }
}

fn try_out(
    guess: &Guess,
    request: &Request,
    list: fn(&Request) -> Result<Listing>,
) -> Option<String> {
    let mut request = request.clone();
    request.columns.extend(guess.columns.clone());
    let mut named_arms = guess.pair.clone();
    if let Some([treatment, baseline]) = named_arms.clone() {
        (request.treatment, request.baseline) = (Some(treatment), Some(baseline));
    }
    let mut listing = list(&request).ok().filter(has_a_pair)?;
    if arms::choose(&mut listing, &request).is_err() {
        named_arms = Some(arms::likely_couples(&listing.arms(), None, None).into_iter().next()?);
    }
    let columns =
        guess.columns.iter().map(|it| format!("{}={}", it.field, it.column)).collect_vec();
    let columns = columns.iter().map(|value| ("--column", value.as_str()));
    let arms = ["--treatment", "--baseline"].into_iter().zip(named_arms.iter().flatten());
    let flags = columns.chain(arms.map(|(flag, name)| (flag, name.as_str())));
    Some(request.with_flags(&flags.collect_vec()))
}

/// Whether two arms gave different answers to some case.
fn has_a_pair(listing: &Listing) -> bool {
    let answers = listing.parts.iter().filter_map(|part| match &part.content {
        PartContent::Run(run) if !run.1.output.files().is_empty() => {
            Some((&part.case, (&part.arm, &run.1.output)))
        }
        _ => None,
    });
    answers.into_group_map().values().any(|runs| {
        let (arm, output) = runs[0];
        runs.iter().any(|run| run.0 != arm && run.1 != output)
    })
}

/// A column, or a path into one, with some of its values.
#[derive(Debug, Default)]
struct Profile {
    path: String,
    texts: Vec<String>,
    is_conversation: bool,
}

impl Profile {
    fn is_named_like(&self, words: &[&str]) -> bool {
        let path = fold(&self.path);
        words.iter().any(|word| path.contains(word))
    }

    fn is_id(&self) -> bool {
        let name = fold(&self.path);
        let last = name.rsplit(['_', '.']).next().unwrap_or_default();
        matches!(last, "id" | "uid" | "uuid" | "key" | "idx" | "index") || self.path.ends_with("Id")
    }

    /// Whether it holds what a person or a model wrote, and not numbers or codes.
    fn is_writing(&self) -> bool {
        let is_code = |text: &String| {
            text.is_ascii() && !text.contains(' ') && text.contains(|it: char| it.is_ascii_digit())
        };
        !self.is_id() && !self.texts.iter().all(is_code)
    }

    fn mean_length(&self) -> usize {
        self.texts.iter().map(String::len).sum::<usize>() / self.texts.len().max(1)
    }
}

fn profiles(table: &Table) -> Vec<Profile> {
    let mut found = Vec::new();
    for (column, name) in table.columns() {
        let mut by_path = BTreeMap::new();
        for row in table.rows().take(SAMPLED_ROWS) {
            add_leaves(name.to_owned(), &row.nested(column), 0, &mut by_path);
        }
        found.extend(by_path.into_iter().map(|(path, profile)| Profile { path, ..profile }));
    }
    found
}

fn add_leaves(path: String, value: &Value, depth: usize, found: &mut BTreeMap<String, Profile>) {
    let is_conversation = chat::turns(value).is_some();
    match value {
        _ if depth > DEEPEST => {}
        Value::Object(fields) if !is_conversation => {
            for (key, value) in fields {
                add_leaves(format!("{path}.{key}"), value, depth + 1, found);
            }
        }
        Value::Array(_) if !is_conversation && !items(value).iter().all(Value::is_string) => {
            add_leaves(format!("{path}.0"), &value[0], depth + 1, found);
        }
        _ => {
            if let Some(text) = cell_text(value).filter(|text| text != "[]") {
                let profile = found.entry(path).or_default();
                profile.texts.push(text);
                profile.is_conversation |= is_conversation;
            }
        }
    }
}

/// Ways to read a table. `has` says which fields have a column already.
pub fn guesses(table: &Table, request: &Request, has: impl Fn(Field) -> bool) -> Vec<Guess> {
    let profiles = profiles(table);
    let is_output = |it: &&Profile| it.is_named_like(&OUTPUT_WORDS) || it.is_conversation;
    let writing =
        || profiles.iter().filter(|it| it.is_writing() && !it.is_named_like(&EXPECTED_WORDS));
    let prompt =
        writing().find(|it| it.is_named_like(&PROMPT_WORDS) && !it.is_named_like(&OUTPUT_WORDS));
    let is_prompt = |it: &&Profile| prompt.is_some_and(|prompt| prompt.path == it.path);
    let is_a_field = |it: &&Profile| fold(&it.path).parse::<Field>().is_ok();
    let outputs = writing().filter(|it| !is_prompt(it) && !is_a_field(it));
    let outputs = outputs.filter(|it| is_output(it) || !it.is_named_like(&ARM_WORDS));
    let named_outputs = outputs.clone().filter(is_output).collect_vec();
    let outputs = outputs.sorted_by_key(|it| std::cmp::Reverse((is_output(it), it.mean_length())));
    let arms = profiles.iter().filter(|it| {
        let distinct = it.texts.iter().unique().count();
        it.is_named_like(&ARM_WORDS) && !is_output(it) && distinct <= 8
    });
    let ids = profiles.iter().filter(|it| it.is_id() && !it.is_named_like(&ARM_WORDS));

    let options = |field: Field, likely: Vec<&Profile>| {
        let renaming = |it: &Profile| Some(Renaming { field, column: it.path.clone() });
        let is_optional = field != Field::Output;
        if has(field) {
            return vec![None];
        }
        likely.into_iter().take(3).map(renaming).chain(is_optional.then_some(None)).collect()
    };
    let is_one_file = request.paths.len() == 1;
    let cases = options(Field::Case, ids.collect());
    let prompt = options(Field::Prompt, Vec::from_iter(prompt)).swap_remove(0);
    let arms = options(Field::Arm, if is_one_file { arms.collect() } else { Vec::new() });
    let outputs = options(Field::Output, outputs.collect());

    let guess = |columns: [&Option<Renaming>; 3], pair| Guess {
        columns: [&prompt].into_iter().chain(columns).flatten().cloned().collect(),
        pair,
    };
    let by_run = iproduct!(&outputs, &arms, &cases);
    let mut guesses =
        by_run.map(|(output, arm, case)| guess([case, arm, output], None)).collect_vec();
    if let [one, other, ..] = named_outputs[..]
        && is_one_file
        && !has(Field::Output)
        && !has(Field::Arm)
    {
        let pair = if is_baseline(&one.path) { [other, one] } else { [one, other] };
        let pair = Some(pair.map(|it| it.path.clone()));
        guesses.push(guess([&cases[0], &None, &None], pair));
    }
    guesses
}
