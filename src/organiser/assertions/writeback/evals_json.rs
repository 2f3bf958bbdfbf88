//! `evals.json`, `eval_metadata.json`, and JSON Lines with a case on each line.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::edit::Edit;
use super::entry::{self, Action, Change, Convention};
use super::target::{Addition, Listed, Notes, Target, by_entry};
use crate::base::input::json;

pub struct File {
    edit: Edit,
    cases: Vec<Value>,
    layout: Layout,
}

enum Layout {
    OneCase,
    /// The list is the whole file, or is under this key.
    List(Option<String>),
    Lines,
}

impl File {
    pub fn open(path: &Path) -> Result<Self> {
        let edit = Edit::of_file(path)?;
        let mut value: Value = json::parse(&edit.before)?;
        let layout = match entry::list_key(&value) {
            None if !value.is_array() => Layout::OneCase,
            key => Layout::List(key),
        };
        let cases = entry::cases_of(&mut value).to_vec();
        let is_case = |case: &Value| {
            let listed = entry::listed(case);
            !listed.prompt.is_empty() || !listed.names.is_empty() || has_assertions_key(case)
        };
        ensure!(
            cases.iter().all(Value::is_object) && cases.iter().any(is_case),
            "it is not a list of eval cases"
        );
        Ok(Self { edit, cases, layout })
    }

    /// `None` unless the lines are cases that keep assertions.
    pub fn open_lines(path: &Path) -> Option<Self> {
        let edit = Edit::of_file(path).ok()?;
        let cases = cases_in(&edit.before, &Layout::Lines).ok()?;
        let are_cases = cases.iter().all(Value::is_object) && cases.iter().any(has_assertions_key);
        are_cases.then_some(Self { edit, cases, layout: Layout::Lines })
    }
}

fn has_assertions_key(case: &Value) -> bool {
    entry::assertion_keys(case).next().is_some()
}

fn cases_in(text: &str, layout: &Layout) -> Result<Vec<Value>> {
    match layout {
        Layout::Lines => text.lines().filter(|line| is_filled(line)).map(json::parse).collect(),
        Layout::OneCase | Layout::List(_) => {
            Ok(entry::cases_of(&mut json::parse::<Value>(text)?).to_vec())
        }
    }
}

fn is_filled(line: &str) -> bool {
    !line.trim().is_empty()
}

impl Target for File {
    fn entries(&self) -> Vec<Listed> {
        self.cases.iter().map(entry::listed).collect()
    }

    fn is_partial(&self) -> bool {
        matches!(self.layout, Layout::OneCase)
    }

    /// Makes the same changes to the values and to the text, so that each checks the other.
    fn plan(self: Box<Self>, additions: &[Addition], notes: &mut Notes) -> Result<Vec<Edit>> {
        let Self { mut edit, mut cases, layout } = *self;
        let convention = Convention::of(&cases);
        let mut changes = Vec::new();
        for (entry, additions) in by_entry(additions) {
            changes.push((entry, convention.add(additions, &mut cases[entry], notes)?));
        }
        edit.after = match &layout {
            Layout::Lines => edit_lines(&edit.before, &changes)?,
            Layout::OneCase | Layout::List(_) => edit_document(&edit.before, &layout, &changes)?,
        };
        ensure!(
            cases_in(&edit.after, &layout)? == cases,
            "the edit would change more than the assertions"
        );
        Ok(vec![edit])
    }
}

/// Reading forgives more than this does.
fn parse_layout(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &ParseOptions::default())
        .context("only plain JSON can be edited in place; take away any code fence round it")
}

fn edit_document(text: &str, layout: &Layout, changes: &[(usize, Vec<Change>)]) -> Result<String> {
    let root = parse_layout(text)?;
    let list = match layout {
        Layout::List(Some(key)) => root.object_value().and_then(|file| file.array_value(key)),
        Layout::List(None) | Layout::OneCase | Layout::Lines => root.array_value(),
    };
    let nodes = match list {
        Some(list) => list.elements().iter().filter_map(|node| node.as_object()).collect(),
        None => Vec::from_iter(root.object_value()),
    };
    for (entry, changes) in changes {
        apply(changes, nodes.get(*entry).context("a case is not an object")?)?;
    }
    Ok(root.to_string())
}

fn edit_lines(text: &str, changes: &[(usize, Vec<Change>)]) -> Result<String> {
    let mut lines = text.split_inclusive('\n').map(str::to_owned).collect_vec();
    let filled = lines.iter().positions(|line| is_filled(line)).collect_vec();
    for (entry, changes) in changes {
        let line = &mut lines[filled[*entry]];
        let content = line.trim_end();
        let root = parse_layout(content)?;
        apply(changes, &root.object_value().context("a case is not an object")?)?;
        // What is added may be laid out on several lines, and no JSON string holds a line end.
        let edited = root.to_string();
        *line = edited.lines().map(str::trim).join(" ") + &line[content.len()..];
    }
    Ok(lines.concat())
}

fn apply(changes: &[Change], case: &CstObject) -> Result<()> {
    for Change { key, action } in changes {
        let list = case.array_value_or_set(key);
        let element = |index| list.elements().into_iter().nth(index).context("a list is misread");
        match action {
            Action::Append(item) => drop(list.append(input(item))),
            Action::Replace(index, item) => {
                let old = element(*index)?;
                list.insert(*index, input(item));
                old.remove();
            }
            Action::Remove(index) => element(*index)?.remove(),
        }
    }
    Ok(())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
