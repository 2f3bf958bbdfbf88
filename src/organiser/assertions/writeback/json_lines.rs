//! JSON Lines, a line for each assertion and case, for a harness that has no target of its own.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::edit::Edit;
use super::reviewed::Reviewed;
use super::target::{Addition, Listed, Notes, Target};
use crate::base::input::json::parse_values;
use crate::organiser::grading::Script;

pub struct File {
    edit: Edit,
    /// The id and the prompt of each of the session's cases, since it takes any.
    cases: Vec<(String, String)>,
}

impl File {
    pub fn open(path: &Path, reviewed: &Reviewed) -> Result<Self> {
        let cases = reviewed.cases.iter().map(|case| (case.id.clone(), case.prompt.clone()));
        Ok(Self { edit: Edit::of_file_or_new(path)?, cases: cases.collect() })
    }
}

impl Target for File {
    fn entries(&self) -> Vec<Listed> {
        let listed = |(id, prompt)| Listed { names: vec![id], prompt, ..Listed::default() };
        self.cases.iter().cloned().map(listed).collect()
    }

    fn plan(self: Box<Self>, additions: &[Addition], _: &mut Notes) -> Result<Vec<Edit>> {
        let mut edit = self.edit;
        let identity = |line: &Value| {
            json!([line["case"], line["text"], line["pattern"], line["script"]]).to_string()
        };
        let lines = parse_values(&edit.before)?;
        ensure!(
            lines.iter().all(|line| line.value["text"].is_string()),
            "it holds something other than assertions; name a new .jsonl file"
        );
        let mut present: HashSet<_> = lines.iter().map(|line| identity(&line.value)).collect();
        let line_end = edit.line_end();
        for addition in additions {
            let (case, assertion) = (addition.facts(), addition.assertion);
            let line = json!({
                "case": case.id,
                "source_id": case.source_id,
                "prompt": case.prompt,
                "text": assertion.wording,
                "pattern": assertion.rule.pattern(),
                "script": assertion.rule.script().map(Script::command),
                "replaces": assertion.replaces,
                "origin": addition.origin(),
            });
            if present.insert(identity(&line)) {
                let is_open = !edit.after.is_empty() && !edit.after.ends_with('\n');
                edit.after += &format!("{}{line}{line_end}", if is_open { line_end } else { "" });
            }
        }
        Ok(vec![edit])
    }
}
