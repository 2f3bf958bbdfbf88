//! YAML read whole and edited in place.

use std::ops::Range;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use serde_json::Value;
use yaml_edit::YamlNode;

use super::Edit;
use crate::organiser::sources::fields::entries;

pub fn parse(yaml: &str) -> Result<Value> {
    // The usual budget refuses a file of a few thousand tests.
    let budget = serde_saphyr::budget! { max_nodes: 10_000_000, max_events: 40_000_000 };
    let options = serde_saphyr::options! { strict_booleans: true, budget: budget };
    serde_saphyr::from_str_with_options(yaml, options)
        .map_err(|error| anyhow!("this is not YAML: {error}"))
}

/// The words that blindpair itself chooses need no quotes.
pub fn field(key: &str, value: &Value) -> String {
    match (key, value.as_str()) {
        ("type" | "match" | "source", Some(word)) => format!("{key}: {word}"),
        _ => format!("{key}: {}", scalar(value)),
    }
}

/// JSON is YAML, but for a few characters that YAML takes for line ends or forbids.
fn scalar(value: &Value) -> String {
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!(r"\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    match value {
        Value::Object(_) => {
            format!("{{{}}}", entries(value).map(|(key, value)| field(key, value)).join(", "))
        }
        _ => value.to_string().chars().map(escape).collect(),
    }
}

/// Changes to the text at the places that the parser found. Every other byte stays.
pub struct Splicer<'a> {
    text: &'a str,
    line_end: &'a str,
    splices: Vec<(Range<usize>, String)>,
}

impl<'a> Splicer<'a> {
    pub fn new(edit: &'a Edit) -> Self {
        Self { text: &edit.before, line_end: edit.line_end(), splices: Vec::new() }
    }

    /// Without the blank lines and comments that follow it.
    fn range(&self, node: &YamlNode) -> Range<usize> {
        let position = node.byte_range();
        let (start, end) = (position.start as usize, position.end as usize);
        let text = self.text.get(start..end).unwrap_or_default();
        let start = start + text.len() - text.trim_start().len();
        let depth = self.column(start);
        let mut text = text.trim();
        while let Some((rest, last)) = text.rsplit_once('\n')
            && last.trim_start().starts_with('#')
            && last.len() - last.trim_start().len() <= depth
        {
            text = rest.trim_end();
        }
        start..start + text.len()
    }

    fn column(&self, offset: usize) -> usize {
        self.text[..offset].rsplit('\n').next().map_or(0, |line| line.chars().count())
    }

    fn fields(&self, item: &Value, column: usize) -> String {
        let fields = entries(item).map(|(key, value)| field(key, value));
        fields.format(&format!("{}{:column$}", self.line_end, "")).to_string()
    }

    pub fn replace(&mut self, old: &YamlNode, item: &Value) {
        let range = self.range(old);
        let is_flow = self.text[range.clone()].starts_with('{');
        let new = if is_flow { scalar(item) } else { self.fields(item, self.column(range.start)) };
        self.splices.push((range, new));
    }

    /// Adds to a test's `assert` list, each item below a comment where the layout has room.
    pub fn append(&mut self, test: &YamlNode, items: &[(Value, &str)]) -> Result<()> {
        let list = test.get("assert");
        ensure!(
            list.as_ref().is_none_or(YamlNode::is_sequence),
            "a test's `assert` is empty or an alias; give it a list of its own"
        );
        let range = self.range(list.as_ref().unwrap_or(test));
        let text = &self.text[range.clone()];
        if let Some(inside) =
            text.strip_prefix(['[', '{']).and_then(|text| text.get(..text.rfind([']', '}'])?))
        {
            let inside = inside.trim_end();
            let comma = if inside.is_empty() || inside.ends_with(',') { "" } else { ", " };
            let items = items.iter().map(|(item, _)| scalar(item)).join(", ");
            let new = if list.is_some() {
                format!("{comma}{items}")
            } else {
                format!("{comma}assert: [{items}]")
            };
            let at = range.start + 1 + inside.len();
            self.splices.push((at..at, new));
            return Ok(());
        }
        let (mut column, mut lines) = (self.column(range.start), Vec::new());
        if list.is_none() {
            lines.push(format!("{:column$}assert:", ""));
            column += 2;
        }
        for (item, origin) in items {
            lines.push(format!("{:column$}# {origin}", ""));
            lines.push(format!("{:column$}- {}", "", self.fields(item, column + 2)));
        }
        let at = self.text[range.end..]
            .find(['\r', '\n'])
            .map_or(self.text.len(), |rest| range.end + rest);
        self.splices
            .push((at..at, lines.iter().map(|line| format!("{}{line}", self.line_end)).join("")));
        Ok(())
    }

    pub fn finish(mut self) -> String {
        self.splices.sort_by_key(|(range, _)| range.start);
        let (mut text, mut copied) = (String::new(), 0);
        for (range, new) in &self.splices {
            text += self.text.get(copied..range.start).unwrap_or_default();
            text += new;
            copied = range.end;
        }
        text + &self.text[copied..]
    }
}
