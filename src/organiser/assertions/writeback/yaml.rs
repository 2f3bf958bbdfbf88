//! YAML read whole and edited in place.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use serde_json::Value;
use yaml_edit::{YamlFile, YamlNode};

use super::edit::Edit;
use crate::organiser::sources::fields::entries;

/// An item for a list, and any comment to go above it.
pub type Item = (Value, Option<String>);

/// An empty document, such as a closing `---` makes, does not count.
pub fn parse(yaml: &str) -> Result<Value> {
    // The usual budget refuses a file of a few thousand tests.
    let budget = serde_saphyr::budget! { max_nodes: 10_000_000, max_events: 40_000_000 };
    let options = serde_saphyr::options! { strict_booleans: true, budget: budget };
    let mut documents: Vec<Value> = serde_saphyr::from_multiple_with_options(yaml, options)
        .map_err(|error| anyhow!("this is not YAML: {error}"))?;
    documents.retain(|document| !document.is_null());
    ensure!(documents.len() <= 1, "it holds several YAML documents, parted by `---`; keep one");
    Ok(documents.pop().unwrap_or_default())
}

/// The items of the list that is the whole document, or is under `key`.
pub fn list_items(yaml: &str, key: Option<&str>) -> Result<Vec<YamlNode>> {
    let file: YamlFile = yaml.parse().map_err(|error| anyhow!("it cannot be edited: {error}"))?;
    let list =
        file.document().and_then(|root| root.as_sequence().or_else(|| root.get_sequence(key?)));
    Ok(list.iter().flat_map(|list| list.values()).collect())
}

/// The words that blindpair itself chooses need no quotes.
pub fn field(key: &str, value: &Value) -> String {
    match (key, value.as_str()) {
        ("type" | "match" | "source", Some(word)) if is_plain(word) => format!("{key}: {word}"),
        _ => format!("{key}: {}", scalar(value)),
    }
}

fn is_plain(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphabetic() || c == '-' || c == '_')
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

/// Changes to the text at the positions that the parser found. Every other byte stays.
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

    /// An item of a block list, as it follows its dash.
    fn block(&self, item: &Value, column: usize) -> String {
        if !item.is_object() {
            return scalar(item);
        }
        let fields = entries(item).map(|(key, value)| field(key, value));
        fields.format(&format!("{}{:column$}", self.line_end, "")).to_string()
    }

    /// Replaces an item of the list that `case` has under `key`.
    pub fn replace(
        &mut self,
        case: &YamlNode,
        key: &str,
        index: usize,
        item: &Value,
    ) -> Result<()> {
        let old = case.get(key).and_then(|list| list.get_item(index));
        let range = self.range(&old.context("the assertion that it replaces is in an alias")?);
        let is_flow = self.text[range.clone()].starts_with('{');
        let new = if is_flow { scalar(item) } else { self.block(item, self.column(range.start)) };
        self.splices.push((range, new));
        Ok(())
    }

    /// Adds to the list that `case` has under `key`, which is made if need be.
    pub fn append(&mut self, case: &YamlNode, key: &str, items: &[Item]) -> Result<()> {
        let list = case.get(key);
        ensure!(
            list.as_ref().is_none_or(YamlNode::is_sequence),
            "a case's `{key}` is empty or an alias; give it a list of its own, or delete the key"
        );
        let node = list.as_ref().unwrap_or(case);
        let range = self.range(node);
        let splice = if self.text[range.clone()].starts_with(['[', '{']) {
            let items = items.iter().map(|(item, _)| scalar(item)).join(", ");
            let new = if list.is_some() { items } else { format!("{key}: [{items}]") };
            self.after_last_in_flow(node, new)
        } else {
            let (mut column, mut lines) = (self.column(range.start), Vec::new());
            if list.is_none() {
                lines.push(format!("{:column$}{key}:", ""));
                column += 2;
            }
            for (item, comment) in items {
                lines.extend(comment.iter().map(|comment| format!("{:column$}# {comment}", "")));
                lines.push(format!("{:column$}- {}", "", self.block(item, column + 2)));
            }
            let new = lines.iter().map(|line| format!("{}{line}", self.line_end)).join("");
            (self.end_of_block(range), new)
        };
        self.splices.push((splice.0..splice.0, splice.1));
        Ok(())
    }

    /// Right after the last member, since a comment may stand between it and the closing bracket.
    fn after_last_in_flow(&self, node: &YamlNode, new: String) -> (usize, String) {
        let last = match (node.as_sequence(), node.as_mapping()) {
            (Some(list), _) => list.last(),
            (None, Some(mapping)) => mapping.values().last(),
            (None, None) => None,
        };
        match last {
            Some(last) => (self.range(&last).end, format!(", {new}")),
            None => (self.range(node).start + 1, new),
        }
    }

    /// The end of a block's last line. Blank lines after a `|+` scalar are a part of it.
    fn end_of_block(&self, range: Range<usize>) -> usize {
        let rest = &self.text[range.end..];
        let line_end = rest.find(['\r', '\n']).unwrap_or(rest.len());
        if !["|+", ">+"].iter().any(|header| self.text[range.clone()].contains(header)) {
            return range.end + line_end;
        }
        let blank = &rest[line_end..rest.len() - rest[line_end..].trim_start().len()];
        range.end + line_end + blank.rfind(self.line_end).unwrap_or(0)
    }

    /// The new text, which must read as `wanted`.
    pub fn finish(mut self, wanted: &Value) -> Result<String> {
        self.splices.sort_by_key(|(range, _)| range.start);
        let (mut text, mut copied) = (String::new(), 0);
        for (range, new) in &self.splices {
            text += self.text.get(copied..range.start).unwrap_or_default();
            text += new;
            copied = range.end;
        }
        text += &self.text[copied..];
        let written = parse(&text).context("its layout is one that cannot be edited in place")?;
        let has_alias = self.text.split_whitespace().any(|word| word.starts_with('*'));
        let cause = if has_alias {
            "as when they share a list through an anchor; give each its own list"
        } else {
            "as when a case ends in a block of text with no line end after it"
        };
        ensure!(written == *wanted, "the edit would change more than these cases, {cause}");
        Ok(text)
    }
}
