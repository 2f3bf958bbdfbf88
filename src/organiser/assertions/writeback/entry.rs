//! How an assertion changes one case of an `evals.json`, or of a file that is shaped like one.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::target::{Addition, Listed, Notes};
use crate::base::input::{cell_text, fold, fold_key};
use crate::organiser::grading::Rule;
use crate::organiser::sources::cases::{ASSERTION_KEYS, ID_KEYS, LIST_KEYS, NAME_KEYS, task_of};
use crate::organiser::sources::fields::{entries, first_alike, items, wording, wording_key};

/// The lists in which `blindpair run` finds rules, each with a field that all of its items have.
const PATTERNS: (&str, &str) = ("patterns", "kind");
const CHECKS: (&str, &str) = ("checks", "command");

/// One step of an edit, in the list under `key`. Each counts on those before it.
pub struct Change {
    pub key: String,
    pub action: Action,
}

pub enum Action {
    Append(Value),
    Replace(usize, Value),
    Remove(usize),
}

/// The key under which a file has its list of cases.
pub fn list_key(file: &Value) -> Option<String> {
    let lists = entries(file).filter(|(_, value)| value[0].is_object());
    let rank = |key: &str| LIST_KEYS.iter().position(|known| *known == fold(key));
    lists.filter_map(|(key, _)| Some((rank(key)?, key))).min().map(|(_, key)| key.to_owned())
}

/// A file is a list of cases, has one under a key, or is itself a case.
pub fn cases_of(file: &mut Value) -> &mut [Value] {
    let cases = match list_key(file) {
        Some(key) => &mut file[key],
        None => file,
    };
    match cases {
        Value::Array(cases) => cases,
        case => std::slice::from_mut(case),
    }
}

pub fn listed(case: &Value) -> Listed {
    let task = task_of(case);
    let names = ID_KEYS.iter().chain(&NAME_KEYS).map(|key| first_alike(case, &[key]));
    Listed {
        names: names.filter_map(cell_text).collect(),
        prompt: task.prompt.unwrap_or_default(),
        assertions: task.assertions,
        ..Listed::default()
    }
}

/// The keys under which a case has, or may be given, its assertions, as the case spells them.
pub fn assertion_keys(case: &Value) -> impl Iterator<Item = (&str, &Value)> {
    entries(case).filter(|(key, _)| ASSERTION_KEYS.contains(&&*fold_key(key)))
}

/// Where and in what shape a file writes its assertions.
pub struct Convention {
    key: String,
    /// Every assertion of the file.
    items: Vec<Value>,
}

impl Convention {
    pub fn of(cases: &[Value]) -> Self {
        let lists = || cases.iter().flat_map(assertion_keys);
        Self {
            key: fullest_key(lists()).unwrap_or(ASSERTION_KEYS[0]).to_owned(),
            items: lists().flat_map(|(_, list)| items(list)).cloned().collect(),
        }
    }

    /// Makes the additions to `case`, and returns the steps that do the same to its text.
    pub fn add(
        &self,
        additions: &[Addition],
        case: &mut Value,
        notes: &mut Notes,
    ) -> Result<Vec<Change>> {
        let mut editor = CaseEditor { case, changes: Vec::new() };
        for addition in additions {
            self.add_wording(addition, &mut editor, notes).with_context(|| addition.refusal())?;
            add_rule(addition, &mut editor, notes);
        }
        Ok(editor.changes)
    }

    fn add_wording(
        &self,
        addition: &Addition,
        editor: &mut CaseEditor,
        notes: &mut Notes,
    ) -> Result<()> {
        let key = fullest_key(assertion_keys(editor.case)).unwrap_or(&self.key).to_owned();
        let list = &editor.case[&key];
        ensure!(list.is_null() || list.is_array(), "`{key}` is not a list");
        let list = items(list);
        if list.iter().any(|item| says(item, addition.wording())) {
            return Ok(());
        }
        let item = self.item(addition, list);
        let old = addition.assertion.replaces.as_deref().unwrap_or_default().trim();
        let mut rules = [PATTERNS, CHECKS].into_iter().flat_map(|it| items(&editor.case[it.0]));
        let replaced = if rules.any(|rule| says(rule, old)) {
            list.iter().position(|item| says(item, old))
        } else {
            addition.replaced(list, says, notes)
        };
        match replaced {
            Some(index) => editor.change(&key, Action::Replace(index, item)),
            None => editor.change(&key, Action::Append(item)),
        }
        Ok(())
    }

    /// Fields that describe the example's own check are left out, not copied.
    fn item(&self, addition: &Addition, list: &[Value]) -> Value {
        let example = list.last().or(self.items.first()).unwrap_or(&Value::Null);
        let Some(wording) = wording_key(example) else {
            return addition.wording().into();
        };
        let field = |(key, value): (&str, &Value)| {
            let is_free = |id: &Value| list.iter().all(|item| item[key] != *id);
            let value = match (key, value) {
                _ if key == wording => addition.wording().into(),
                ("id", Value::Number(_)) => {
                    let last = list.iter().filter_map(|item| item[key].as_u64()).max();
                    last.map_or(1, |last| last.saturating_add(1)).into()
                }
                ("id" | "name", _) => (addition.id.0..)
                    .map(|number| Value::from(format!("review-{number}")))
                    .find(is_free)?,
                ("type", _) => self.type_of_wording().into(),
                ("passed", _) => Value::Null,
                ("evidence", _) => "".into(),
                _ => return None,
            };
            Some((key.to_owned(), value))
        };
        Value::Object(entries(example).filter_map(field).collect::<Map<_, _>>())
    }

    /// The file's own `type` for an assertion that is decided by reading. A type such as
    /// `contains`, whose items carry something to look for, would make a check that cannot be run.
    fn type_of_wording(&self) -> &str {
        const BY_READING: [&str; 6] =
            ["llm", "judge", "rubric", "semantic", "manual", "qualitative"];
        const OPERANDS: [&str; 6] = ["value", "values", "pattern", "expected", "command", "path"];
        let has_operand = |item: &&Value| OPERANDS.iter().any(|key| item.get(key).is_some());
        let plain = self.items.iter().filter(|item| !has_operand(item));
        let types = plain.filter_map(|item| item["type"].as_str()).collect_vec();
        let uses = types.iter().copied().counts();
        let is_by_reading = |name: &str| BY_READING.iter().any(|word| fold(name).contains(word));
        let best = types.iter().copied().max_by_key(|name| (is_by_reading(name), uses[name]));
        best.unwrap_or(BY_READING[0])
    }
}

/// The first key that has items or, failing that, the first.
fn fullest_key<'a>(lists: impl Iterator<Item = (&'a str, &'a Value)>) -> Option<&'a str> {
    lists.min_by_key(|(_, list)| items(list).is_empty()).map(|(key, _)| key)
}

fn says(item: &Value, text: &str) -> bool {
    wording(item).is_some_and(|own| own == text)
}

/// Puts a pattern or a script where `blindpair run` finds it. One wording can have only one rule,
/// so any other that it has goes, and so does that of the assertion which it replaces.
fn add_rule(addition: &Addition, editor: &mut CaseEditor, notes: &mut Notes) {
    let text = addition.wording();
    let wanted = match &addition.assertion.rule {
        Rule::Grader(files) => {
            if let Some(glob) = files.glob() {
                addition.note(notes, format_args!("will be graded on all files, not only {glob}"));
            }
            None
        }
        Rule::Pattern(pattern) => Some((
            PATTERNS,
            json!({
                "text": text,
                "kind": pattern.kind(),
                "value": pattern.value(),
                "files": pattern.files(),
            }),
        )),
        Rule::Script(script) => Some((CHECKS, json!({"text": text, "command": script.command()}))),
    };
    let old = addition.assertion.replaces.as_deref().map(str::trim);
    for (key, field) in [PATTERNS, CHECKS] {
        let own = wanted.as_ref().filter(|((list, _), _)| *list == key).map(|(_, item)| item);
        let list = &editor.case[key];
        let is_ours = list.is_null()
            || list.is_array() && items(list).iter().all(|item| item.get(field).is_some());
        if !is_ours {
            if own.is_some() {
                addition.note(
                    notes,
                    format_args!("is written as wording alone where `{key}` means something else"),
                );
            }
            continue;
        }
        let is_written = |item: &Value| {
            own.is_some_and(|own| entries(own).all(|(field, value)| item[field] == *value))
        };
        let is_stale = |item: &Value| {
            let is_replaced = old.is_some_and(|old| old != text && says(item, old));
            is_replaced || wanted.is_some() && says(item, text) && !is_written(item)
        };
        let is_new = !items(list).iter().any(is_written);
        for index in items(list).iter().positions(is_stale).rev().collect_vec() {
            editor.change(key, Action::Remove(index));
        }
        if let Some(item) = own
            && is_new
        {
            let filled = entries(item).filter(|(_, value)| !value.is_null());
            let filled = filled.map(|(field, value)| (field, value.clone()));
            editor.change(key, Action::Append(filled.collect()));
            notes.add(
                "`blindpair run` decides an assertion by its entry in `patterns` or `checks`. Any \
                 other harness grades its wording",
            );
        }
    }
}

/// Changes a case's value, and keeps the steps.
struct CaseEditor<'a> {
    case: &'a mut Value,
    changes: Vec<Change>,
}

impl CaseEditor<'_> {
    fn change(&mut self, key: &str, action: Action) {
        let mut list = items(&self.case[key]).to_vec();
        match &action {
            Action::Append(item) => list.push(item.clone()),
            Action::Replace(index, item) => list[*index] = item.clone(),
            Action::Remove(index) => drop(list.remove(*index)),
        }
        self.case[key] = Value::Array(list);
        self.changes.push(Change { key: key.to_owned(), action });
    }
}
