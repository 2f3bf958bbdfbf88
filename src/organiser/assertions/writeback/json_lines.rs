//! JSON Lines, a line for each assertion and case, for a harness that has no target of its own.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Addition, Edit, Listed, Plan, Target};
use crate::base::input::json::parse_values;
use crate::organiser::study::CaseFacts;

pub struct File {
    edit: Edit,
    cases: Vec<CaseFacts>,
}

impl File {
    pub fn open(path: &Path, cases: &[&CaseFacts]) -> Result<Self> {
        Ok(Self {
            edit: Edit::of_file_or_new(path)?,
            cases: cases.iter().copied().cloned().collect(),
        })
    }
}

impl Target for File {
    fn cases(&self) -> Vec<Listed> {
        let listed =
            |case: &CaseFacts| Listed { names: vec![case.id.clone()], prompt: case.prompt.clone() };
        self.cases.iter().map(listed).collect()
    }

    fn plan(self: Box<Self>, additions: &[Addition], plan: &mut Plan) -> Result<()> {
        let Self { mut edit, cases } = *self;
        let identity =
            |line: &Value| json!([line["case"], line["text"], line["pattern"]]).to_string();
        let lines = parse_values(&edit.before)?;
        ensure!(
            lines.iter().all(|line| line.value["text"].is_string()),
            "it holds something other than assertions; name a new .jsonl file"
        );
        let mut present: HashSet<_> = lines.iter().map(|line| identity(&line.value)).collect();
        let line_end = edit.line_end();
        for Addition { case, assertion, origin, .. } in additions {
            let line = json!({
                "case": cases[*case].id,
                "source_id": cases[*case].source_id,
                "prompt": cases[*case].prompt,
                "text": assertion.wording,
                "pattern": assertion.rule.pattern(),
                "replaces": assertion.replaces,
                "origin": origin,
            });
            if present.insert(identity(&line)) {
                let is_open = !edit.after.is_empty() && !edit.after.ends_with('\n');
                edit.after += &format!("{}{line}{line_end}", if is_open { line_end } else { "" });
            }
        }
        plan.edits.push(edit);
        Ok(())
    }
}
