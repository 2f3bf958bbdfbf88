//! `evals.json`, `eval_metadata.json`, and JSON Lines with a case on each line.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

use super::edit::Edit;
use super::entry::{self, Action, Change, Convention};
use super::target::{Addition, Listed, Notes, Target, by_entry};
use crate::base::input::json;

/// A tree that keeps the layout is some fifty times the size of its text.
const CASES_EDITED_AT_ONCE: usize = 200;

const NOT_PLAIN_JSON: &str =
    "only plain JSON can be edited in place; take away any code fence round it";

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
        let value: Value = json::parse(&edit.before)?;
        let layout = match entry::list_key(&value) {
            None if !value.is_array() => Layout::OneCase,
            key => Layout::List(key),
        };
        let cases = take_cases(value);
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
        Layout::OneCase | Layout::List(_) => json::parse(text).map(take_cases),
    }
}

fn take_cases(mut file: Value) -> Vec<Value> {
    entry::cases_of(&mut file).iter_mut().map(Value::take).collect()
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
            Layout::List(key) => edit_list(&edit.before, key.as_deref(), &changes)?,
            Layout::OneCase => edit_case(&edit.before, changes.iter().flat_map(|(_, own)| own))?,
        };
        drop(changes);
        ensure!(
            cases_in(&edit.after, &layout)? == cases,
            "the edit would change more than the assertions"
        );
        Ok(vec![edit])
    }
}

/// Reading forgives more than this does.
fn parse_layout(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &ParseOptions::default()).context(NOT_PLAIN_JSON)
}

fn edit_case<'a>(text: &str, changes: impl IntoIterator<Item = &'a Change>) -> Result<String> {
    let root = parse_layout(text)?;
    apply(changes, &root.object_value().context("a case is not an object")?)?;
    Ok(root.to_string())
}

/// Edits a few cases at a time, each time within the file's own start and end, from which the
/// editor learns how to indent.
fn edit_list(text: &str, key: Option<&str>, changes: &[(usize, Vec<Change>)]) -> Result<String> {
    const MISREAD: &str = "the list of cases is misread";
    let spans = case_spans(text, key)?;
    let (first, last) = spans.first().zip(spans.last()).context(MISREAD)?;
    let (start, end) = (&text[..first.start], &text[last.end..]);
    let (mut edited, mut copied) = (String::new(), 0);
    for batch in changes.chunks(CASES_EDITED_AT_ONCE) {
        let (from, to) = (batch[0].0, batch[batch.len() - 1].0);
        let (first, last) = spans.get(from).zip(spans.get(to)).context(MISREAD)?;
        let root = parse_layout(&[start, &text[first.start..last.end], end].concat())?;
        let list = match key {
            Some(key) => root.object_value().and_then(|file| file.array_value(key)),
            None => root.array_value(),
        };
        let cases = list.context(MISREAD)?.elements();
        for (entry, changes) in batch {
            let case = cases.get(entry - from).and_then(|case| case.as_object());
            apply(changes, &case.context("a case is not an object")?)?;
        }
        let whole = root.to_string();
        let cases = whole.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
        edited.extend([&text[copied..first.start], cases.context(MISREAD)?]);
        copied = last.end;
    }
    Ok(edited + &text[copied..])
}

/// Where each case of a list stands in the file's text.
fn case_spans(text: &str, key: Option<&str>) -> Result<Vec<Range<usize>>> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let file = parsed.context(NOT_PLAIN_JSON)?.value;
    let list = match (&file, key) {
        (Some(ast::Value::Object(file)), Some(key)) => file.get_array(key),
        (Some(ast::Value::Array(list)), None) => Some(list),
        _ => None,
    };
    let cases = list.into_iter().flat_map(|list| &list.elements);
    Ok(cases.map(|case| case.start()..case.end()).collect())
}

fn edit_lines(text: &str, changes: &[(usize, Vec<Change>)]) -> Result<String> {
    let mut lines = text.split_inclusive('\n').map(str::to_owned).collect_vec();
    let filled = lines.iter().positions(|line| is_filled(line)).collect_vec();
    for (entry, changes) in changes {
        let line = &mut lines[filled[*entry]];
        let content = line.trim_end();
        // What is added may be laid out on several lines, and no JSON string holds a line end.
        let edited = edit_case(content, changes)?;
        *line = edited.lines().map(str::trim).join(" ") + &line[content.len()..];
    }
    Ok(lines.concat())
}

fn apply<'a>(changes: impl IntoIterator<Item = &'a Change>, case: &CstObject) -> Result<()> {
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
