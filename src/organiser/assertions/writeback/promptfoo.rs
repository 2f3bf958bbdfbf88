//! promptfoo's YAML: a tests file, or a config that holds or names its tests.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};
use yaml_edit::{YamlFile, YamlNode};

use super::yaml::{Splicer, parse};
use super::{Addition, Edit, Listed, Plan, Target, javascript};
use crate::base::input::cell_text;
use crate::organiser::grading::Assertion;
use crate::organiser::sources::fields::{entries, items};
use crate::organiser::sources::{assertion_wording, prompt_of_vars};

pub struct Tests {
    files: Vec<(Edit, Value)>,
    /// Each test's file, and its place in that file's list.
    tests: Vec<(usize, usize)>,
}

fn tests_of(file: &Value) -> &Value {
    file.get("tests").unwrap_or(file)
}

impl Tests {
    pub fn open(path: &Path) -> Result<Self> {
        let mut found = Self { files: Vec::new(), tests: Vec::new() };
        found.read(path)?;
        let tests = tests_of(&found.files[0].1).clone();
        for name in [&tests].into_iter().chain(items(&tests)).filter_map(Value::as_str).unique() {
            let named = path.with_file_name(name.trim_start_matches("file://"));
            ensure!(
                matches!(&*super::extension(&named), "yaml" | "yml") && named.is_file(),
                "its tests are in `{name}`, which is not one YAML file; give --to a YAML tests \
                 file or a .jsonl file"
            );
            found.read(&named).with_context(|| named.display().to_string())?;
        }
        ensure!(!found.tests.is_empty(), "it lists no promptfoo tests");
        Ok(found)
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        let edit = Edit::of_file(path)?;
        let value = parse(&edit.before)?;
        let places = items(tests_of(&value)).iter().positions(Value::is_object);
        self.tests.extend(places.map(|place| (self.files.len(), place)));
        self.files.push((edit, value));
        Ok(())
    }
}

impl Target for Tests {
    fn cases(&self) -> Vec<Listed> {
        let defaults = &self.files[0].1["defaultTest"]["vars"];
        let listed = |&(file, place): &(usize, usize)| {
            let test = &tests_of(&self.files[file].1)[place];
            let names =
                [&test["metadata"]["case_id"], &test["metadata"]["id"], &test["description"]];
            let vars = entries(&test["vars"]).chain(entries(defaults)).unique_by(|(name, _)| *name);
            Listed {
                names: names.into_iter().filter_map(cell_text).collect(),
                prompt: prompt_of_vars(vars).unwrap_or_default(),
            }
        };
        self.tests.iter().map(listed).collect()
    }

    fn plan(self: Box<Self>, additions: &[Addition], plan: &mut Plan) -> Result<()> {
        for (file, (mut edit, mut value)) in self.files.into_iter().enumerate() {
            let tree: YamlFile = edit
                .before
                .parse()
                .map_err(|error| anyhow!("this YAML cannot be edited: {error}"))?;
            let list = tree
                .document()
                .and_then(|root| root.as_sequence().or_else(|| root.get_sequence("tests")));
            let nodes = list.iter().flat_map(|list| list.values()).collect_vec();
            let tests = if value.get("tests").is_some() { &mut value["tests"] } else { &mut value };
            let mut splicer = Splicer::new(&edit);
            for additions in additions.chunk_by(|one, next| one.case == next.case) {
                if let (its_file, place) = self.tests[additions[0].case]
                    && its_file == file
                {
                    let node = nodes.get(place).context(
                        "its list of tests is an alias; write to the file that holds them",
                    )?;
                    add(additions, &mut tests[place], node, &mut splicer, plan)?;
                }
            }
            edit.after = splicer.finish();
            ensure!(
                parse(&edit.after).is_ok_and(|written| written == value),
                "the edit would change more than these tests, as when they share a list through \
                 an anchor; \
                 give each its own `assert` list"
            );
            plan.edits.push(edit);
        }
        Ok(())
    }
}

fn add(
    additions: &[Addition],
    test: &mut Value,
    node: &YamlNode,
    splicer: &mut Splicer,
    plan: &mut Plan,
) -> Result<()> {
    let mut list = items(&test["assert"]).to_vec();
    let (present, list_node) = (list.len(), node.get("assert"));
    let mut appended = Vec::new();
    for addition in additions {
        let item = item(addition.assertion).with_context(|| addition.refusal())?;
        if list.iter().any(|old| old["type"] == item["type"] && old["value"] == item["value"]) {
            continue;
        }
        let says = |old: &Value, text: &str| {
            assertion_wording(old).is_some_and(|it| it == text) || old["value"] == text
        };
        match plan.replaced(addition, &list[..present], says) {
            Some(place) => {
                let old = list_node.as_ref().and_then(|list| list.get_item(place));
                splicer.replace(
                    &old.context("the assertion that it replaces is shared through an alias")?,
                    &item,
                );
                list[place] = item;
            }
            None => {
                appended.push((item.clone(), addition.origin));
                list.push(item);
            }
        }
    }
    if !appended.is_empty() {
        splicer.append(node, &appended)?;
    }
    test["assert"] = Value::Array(list);
    Ok(())
}

/// promptfoo renders a value as a template, and loads one that looks like a reference.
fn item(assertion: &Assertion) -> Result<Value> {
    let is_inert = |text: &str| {
        !["{{", "{%", "{#", "#}"].iter().any(|mark| text.contains(mark))
            && !["file://", "package:"].iter().any(|mark| text.starts_with(mark))
    };
    let Some(pattern) = assertion.rule.pattern() else {
        let text = assertion.wording.trim();
        ensure!(
            is_inert(text) || !text.contains("raw"),
            "its wording holds both template marks and `raw`, which cannot be made plain text"
        );
        let value = if is_inert(text) {
            text.to_owned()
        } else {
            format!("{{% raw %}}{text}{{% endraw %}}")
        };
        return Ok(json!({"type": "llm-rubric", "value": value}));
    };
    if let Some(files) = pattern.files() {
        bail!("promptfoo checks one output, so the file filter `{files}` would be lost");
    }
    let not = if pattern.kind().is_negated() { "not-" } else { "" };
    Ok(match !pattern.kind().is_regex() && is_inert(pattern.value()) {
        true => json!({"type": format!("{not}contains"), "value": pattern.value()}),
        false => json!({"type": format!("{not}regex"), "value": javascript::regex(pattern)?}),
    })
}
