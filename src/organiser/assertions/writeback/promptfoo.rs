//! promptfoo's YAML: a tests file, or a config that holds or names its tests.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};
use yaml_edit::YamlNode;

use super::edit::Edit;
use super::javascript;
use super::target::{Addition, Listed, Notes, Target, by_entry, extension};
use super::yaml::{self, Splicer};
use crate::base::document::Document;
use crate::base::input::cell_text;
use crate::organiser::grading::{Pattern, Rule};
use crate::organiser::sources::fields::{entries, items};
use crate::organiser::sources::{Output, assertion_wording, prompt_of_vars};

/// promptfoo matches an object as compact JSON, where reviewers and the back-test saw it laid out.
const LAY_OUT_OBJECT: &str =
    "typeof output === 'string' ? output : JSON.stringify(output, null, 2)";

pub struct Tests {
    files: Vec<(Edit, Value)>,
    /// Each test's file, and its index in that file's list.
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
                matches!(&*extension(&named), "yaml" | "yml") && named.is_file(),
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
        let value = yaml::parse(&edit.before)?;
        let indexes = items(tests_of(&value)).iter().positions(Value::is_object);
        self.tests.extend(indexes.map(|index| (self.files.len(), index)));
        self.files.push((edit, value));
        Ok(())
    }
}

impl Target for Tests {
    fn entries(&self) -> Vec<Listed> {
        let defaults = &self.files[0].1["defaultTest"]["vars"];
        let listed = |&(file, index): &(usize, usize)| {
            let test = &tests_of(&self.files[file].1)[index];
            let names =
                [&test["metadata"]["case_id"], &test["metadata"]["id"], &test["description"]];
            let vars = entries(&test["vars"]).chain(entries(defaults)).unique_by(|(name, _)| *name);
            let vars = vars.collect_vec();
            Listed {
                names: names.into_iter().filter_map(cell_text).collect(),
                prompt: prompt_of_vars(vars.iter().copied()).unwrap_or_default(),
                other_prompts: expansions(&vars),
                assertions: items(&test["assert"]).iter().filter_map(assertion_wording).collect(),
            }
        };
        self.tests.iter().map(listed).collect()
    }

    fn plan(self: Box<Self>, additions: &[Addition], notes: &mut Notes) -> Result<Vec<Edit>> {
        let usual_threshold = self.files[0].1["defaultTest"]["threshold"].as_f64();
        let mut edits = Vec::new();
        for (file, (mut edit, mut value)) in self.files.into_iter().enumerate() {
            let nodes = yaml::list_items(&edit.before, Some("tests"))?;
            let tests = if value.get("tests").is_some() { &mut value["tests"] } else { &mut value };
            let mut splicer = Splicer::new(&edit);
            for (entry, additions) in by_entry(additions) {
                let (its_file, index) = self.tests[entry];
                if its_file != file {
                    continue;
                }
                let node = nodes
                    .get(index)
                    .context("its list of tests is an alias; write to the file that holds them")?;
                add(additions, &mut tests[index], node, &mut splicer, notes)?;
                if let Some(threshold) = tests[index]["threshold"].as_f64().or(usual_threshold) {
                    let warning = format!(
                        "can fail while its test passes, since the test has `threshold: {threshold}`"
                    );
                    additions.iter().for_each(|addition| addition.note(notes, &warning));
                }
            }
            edit.after = splicer.finish(&value)?;
            edits.push(edit);
        }
        Ok(edits)
    }
}

/// promptfoo runs a test once for each member of a variable that is a list of strings.
fn expansions(vars: &[(&str, &Value)]) -> Vec<String> {
    const MOST_EXPANSIONS: usize = 1000;
    let choices = vars.iter().map(|&(name, value)| {
        let values = if value[0].is_string() { items(value) } else { std::slice::from_ref(value) };
        values.iter().map(move |value| (name, value))
    });
    let combinations = choices.multi_cartesian_product().take(MOST_EXPANSIONS);
    combinations.filter_map(|vars| prompt_of_vars(vars.into_iter())).collect()
}

fn add(
    additions: &[Addition],
    test: &mut Value,
    node: &YamlNode,
    splicer: &mut Splicer,
    notes: &mut Notes,
) -> Result<()> {
    let mut list = items(&test["assert"]).to_vec();
    let (present, mut appended) = (list.len(), Vec::new());
    for addition in additions {
        let item = item(addition).with_context(|| addition.refusal())?;
        let is_same = |old: &Value| entries(&item).all(|(key, value)| old[key] == *value);
        if list.iter().any(is_same) {
            continue;
        }
        let says = |old: &Value, text: &str| {
            assertion_wording(old).is_some_and(|it| it == text) || old["value"] == text
        };
        match addition.replaced(&list[..present], says, notes) {
            Some(index) => {
                splicer.replace(node, "assert", index, &item)?;
                list[index] = item;
            }
            None => {
                appended.push((item.clone(), Some(addition.origin())));
                list.push(item);
            }
        }
    }
    if !appended.is_empty() {
        splicer.append(node, "assert", &appended)?;
    }
    test["assert"] = Value::Array(list);
    Ok(())
}

fn item(addition: &Addition) -> Result<Value> {
    let (rule, outputs) = (&addition.assertion.rule, addition.outputs()?);
    let mut files = outputs.iter().flatten();
    if let Some(glob) = rule.files() {
        let is_whole_answer =
            |file: &Document| Output::is_answer(&file.path) && rule.includes(&file.path);
        ensure!(
            !outputs.is_empty() && files.clone().all(is_whole_answer),
            "promptfoo checks one output, so the file filter `{glob}` would be lost"
        );
    }
    match rule {
        Rule::Grader(_) => rubric(addition.wording()),
        Rule::Pattern(pattern) => {
            let mut item = match_item(pattern)?;
            if files.any(|file| file.path == Output::STRUCTURED_ANSWER) {
                item["transform"] = LAY_OUT_OBJECT.into();
            }
            Ok(item)
        }
        Rule::Script(_) => bail!("promptfoo has no copy of a run's files for a script to work in"),
    }
}

/// promptfoo renders a value as a template, and loads one that looks like a reference.
fn is_inert(text: &str) -> bool {
    !["{{", "{%", "{#", "#}"].iter().any(|mark| text.contains(mark))
        && !["file://", "package:"].iter().any(|mark| text.starts_with(mark))
}

fn rubric(text: &str) -> Result<Value> {
    if is_inert(text) {
        return Ok(json!({"type": "llm-rubric", "value": text}));
    }
    ensure!(
        !text.contains("raw"),
        "its wording holds both template marks and `raw`, which cannot be made plain text"
    );
    Ok(json!({"type": "llm-rubric", "value": format!("{{% raw %}}{text}{{% endraw %}}")}))
}

fn match_item(pattern: &Pattern) -> Result<Value> {
    let not = if pattern.kind().is_negated() { "not-" } else { "" };
    if !pattern.kind().is_regex() && is_inert(pattern.value()) {
        return Ok(json!({"type": format!("{not}contains"), "value": pattern.value()}));
    }
    Ok(json!({"type": format!("{not}regex"), "value": javascript::regex(pattern)?}))
}
