//! One row of a sheet or a delimited file, before its header is known.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug)]
pub(super) struct Record {
    pub line: usize,
    pub cells: BTreeMap<usize, Value>,
    /// How a sheet shows those of the numbers that have a format, such as `25%`.
    pub shown: BTreeMap<usize, String>,
}

impl Record {
    pub fn new(line: usize, cells: BTreeMap<usize, Value>) -> Self {
        Self { line, cells, shown: BTreeMap::new() }
    }

    /// A table copied from a chat comes between two of these.
    pub fn is_code_fence(&self) -> bool {
        let first = self.cells.get(&0).and_then(Value::as_str);
        self.cells.len() == 1 && first.is_some_and(|text| text.starts_with("```"))
    }

    /// How many columns it takes to reach its last filled cell.
    pub fn extent(&self) -> usize {
        let last = self.cells.iter().rfind(|(_, value)| !is_blank(value));
        last.map_or(0, |(index, _)| index + 1)
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}
