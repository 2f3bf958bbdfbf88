//! Cases that are shaped like those of an `evals.json`, and written in YAML.

use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::Value;

use super::edit::Edit;
use super::entry::{self, Action, Change, Convention};
use super::target::{Addition, Listed, Notes, Target, by_entry};
use super::yaml::{self, Splicer};

pub struct File {
    edit: Edit,
    value: Value,
    entries: Vec<Value>,
}

impl File {
    /// `None` if it has no such cases. promptfoo's tests keep their prompts in `vars`.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let edit = Edit::of_file(path)?;
        let mut value = yaml::parse(&edit.before)?;
        let is_list = value.is_array() || entry::list_key(&value).is_some();
        let entries = entry::cases_of(&mut value).to_vec();
        let is_case = |case: &Value| {
            case.is_object() && case.get("vars").is_none() && case.get("assert").is_none()
        };
        let has_prompts = entries.iter().any(|case| !entry::listed(case).prompt.is_empty());
        let is_ours = is_list && has_prompts && entries.iter().all(is_case);
        Ok(is_ours.then_some(Self { edit, value, entries }))
    }
}

impl Target for File {
    fn entries(&self) -> Vec<Listed> {
        self.entries.iter().map(entry::listed).collect()
    }

    fn plan(self: Box<Self>, additions: &[Addition], notes: &mut Notes) -> Result<Vec<Edit>> {
        let Self { mut edit, mut value, entries } = *self;
        let convention = Convention::of(&entries);
        let nodes = yaml::list_items(&edit.before, entry::list_key(&value).as_deref())?;
        let mut splicer = Splicer::new(&edit);
        for (index, additions) in by_entry(additions) {
            let node = nodes.get(index).context("its list of cases is an alias")?;
            let changes =
                convention.add(additions, &mut entry::cases_of(&mut value)[index], notes)?;
            let mut appended = Vec::new();
            for Change { key, action } in changes {
                match action {
                    Action::Append(item) => appended.push((key, (item, None))),
                    Action::Replace(index, item) => splicer.replace(node, &key, index, &item)?,
                    Action::Remove(index) => {
                        bail!("item {} of a case's `{key}` is out of date; delete it", index + 1)
                    }
                }
            }
            // What goes at the end of a case follows what goes at the end of its last list.
            let keys = appended.iter().map(|(key, _)| key).unique();
            for key in keys.sorted_by_key(|key| node.get(key.as_str()).is_none()) {
                let own = appended.iter().filter(|(own, _)| own == key);
                splicer.append(node, key, &own.map(|(_, item)| item.clone()).collect_vec())?;
            }
        }
        edit.after = splicer.finish(&value)?;
        Ok(vec![edit])
    }
}
