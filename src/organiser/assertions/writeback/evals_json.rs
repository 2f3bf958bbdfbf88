//! `evals.json` and `eval_metadata.json`, which hold sentences for an LLM grader.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::{Addition, Edit, Listed, Plan, Target};
use crate::base::input::{cell_text, json};
use crate::organiser::sources::cases::{ASSERTION_KEYS, ID_KEYS, NAME_KEYS, prompt_of};
use crate::organiser::sources::fields::{items, wording, wording_key};

const WORDING_ONLY: &str = "This file holds sentences for an LLM grader, so only the wording is \
    written. The pattern stays in the session, for `blindpair assertions check`.";

pub struct File {
    edit: Edit,
    value: Value,
}

fn cases_of(file: &mut Value) -> &mut [Value] {
    let cases = if file.get("evals").is_some() { &mut file["evals"] } else { file };
    match cases {
        Value::Array(cases) => cases,
        case => std::slice::from_mut(case),
    }
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let edit = Edit::of_file(path)?;
        let mut value = json::parse(&edit.before)?;
        let cases = cases_of(&mut value);
        let is_case = |case: &Value| {
            prompt_of(case).is_some() || ID_KEYS.iter().any(|key| case.get(key).is_some())
        };
        ensure!(
            cases.iter().all(Value::is_object) && cases.iter().any(is_case),
            "it is not a list of eval cases"
        );
        Ok(Self { edit, value })
    }
}

impl Target for File {
    fn cases(&self) -> Vec<Listed> {
        let listed = |case: &Value| Listed {
            names: ID_KEYS
                .iter()
                .chain(&NAME_KEYS)
                .filter_map(|key| cell_text(&case[key]))
                .collect(),
            prompt: prompt_of(case).unwrap_or_default(),
        };
        cases_of(&mut self.value.clone()).iter().map(listed).collect()
    }

    fn is_one_case(&self) -> bool {
        self.value.is_object() && self.value.get("evals").is_none()
    }

    fn plan(self: Box<Self>, additions: &[Addition], plan: &mut Plan) -> Result<()> {
        let Self { mut edit, mut value } = *self;
        let root = CstRootNode::parse(&edit.before, &ParseOptions::default())?;
        let list = root.array_value().or_else(|| root.object_value()?.array_value("evals"));
        let nodes: Vec<CstObject> = match list {
            Some(list) => list.elements().iter().filter_map(|node| node.as_object()).collect(),
            None => root.object_value().into_iter().collect(),
        };
        let cases = cases_of(&mut value);
        let usual = Habit::of(cases).or(Habit::of_empty(cases)).unwrap_or_default();
        for addition in additions {
            let (case, node) = cases
                .get_mut(addition.case)
                .zip(nodes.get(addition.case))
                .context("a case is not an object")?;
            let own = std::slice::from_ref(&*case);
            let key = Habit::of_empty(own).map_or(usual.key, |habit| habit.key);
            let habit = Habit::of(own).unwrap_or(Habit { key, ..usual.clone() });
            add(addition, &habit, case, node, plan).with_context(|| addition.refusal())?;
        }
        edit.after = root.to_string();
        ensure!(
            json::parse::<Value>(&edit.after)? == value,
            "the edit would change more than the assertions"
        );
        plan.edits.push(edit);
        Ok(())
    }
}

/// Makes the same change to the value and to the text, so that each checks the other.
fn add(
    addition: &Addition,
    habit: &Habit,
    case: &mut Value,
    node: &CstObject,
    plan: &mut Plan,
) -> Result<()> {
    let text = addition.assertion.wording.trim();
    let mut list = items(&case[habit.key]).to_vec();
    ensure!(
        case[habit.key].is_null() || case[habit.key].is_array(),
        "`{}` is not a list",
        habit.key
    );
    let says = |item: &Value, text: &str| wording(item).is_some_and(|it| it == text);
    if list.iter().any(|item| says(item, text)) {
        return Ok(());
    }
    if addition.assertion.rule.pattern().is_some() {
        plan.notes.push(WORDING_ONLY.to_owned());
    }
    let nodes = node.array_value_or_set(habit.key);
    let item = habit.item(text, addition, &list);
    match plan.replaced(addition, &list, says) {
        Some(place) => {
            let old = nodes.elements().into_iter().nth(place).context("the list cannot be read")?;
            nodes.insert(place, input(&item));
            old.remove();
            list[place] = item;
        }
        None => {
            nodes.append(input(&item));
            list.push(item);
        }
    }
    case[habit.key] = Value::Array(list);
    Ok(())
}

/// Where and how a file writes its assertions.
#[derive(Clone)]
struct Habit {
    key: &'static str,
    example: Value,
}

impl Default for Habit {
    fn default() -> Self {
        Self { key: ASSERTION_KEYS[0], example: Value::Null }
    }
}

impl Habit {
    fn lists(cases: &[Value]) -> impl Iterator<Item = (&'static str, &Vec<Value>)> {
        cases
            .iter()
            .cartesian_product(ASSERTION_KEYS)
            .filter_map(|(case, key)| Some((key, case[key].as_array()?)))
    }

    fn of(cases: &[Value]) -> Option<Self> {
        Self::lists(cases).find_map(|(key, list)| Some(Self { key, example: list.last()?.clone() }))
    }

    fn of_empty(cases: &[Value]) -> Option<Self> {
        Self::lists(cases).next().map(|(key, _)| Self { key, example: Value::Null })
    }

    /// Fields that describe the example's own check are left out, not copied.
    fn item(&self, text: &str, addition: &Addition, list: &[Value]) -> Value {
        let (Value::Object(example), Some(wording)) = (&self.example, wording_key(&self.example))
        else {
            return text.into();
        };
        let field = |(key, value): (&String, &Value)| {
            let is_free = |id: &Value| list.iter().all(|item| item[key] != *id);
            let value = match (key.as_str(), value) {
                (key, _) if key == wording => text.into(),
                ("id", Value::Number(_)) => list
                    .iter()
                    .filter_map(|item| item[key].as_u64())
                    .max()
                    .map_or(1, |last| last.saturating_add(1))
                    .into(),
                ("id" | "name", _) => (addition.id.0..)
                    .map(|number| Value::from(format!("review-{number}")))
                    .find(is_free)?,
                ("passed", _) => Value::Null,
                ("evidence", _) => "".into(),
                _ => return None,
            };
            Some((key.clone(), value))
        };
        Value::Object(example.iter().filter_map(field).collect::<Map<_, _>>())
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
        _ => CstInputValue::Null,
    }
}
