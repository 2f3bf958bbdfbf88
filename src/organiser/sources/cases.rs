//! The eval cases file, which tells a case's task where the results do not.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::Code;
use super::fields::{self, entries, first, items};
use super::listing::Task;
use crate::base::input::{Entry, Kind, Table, Tree, cell_text, fold, json, read_text};

/// The keys under which a case may list its assertions.
pub const ASSERTION_KEYS: [&str; 2] = ["expectations", "assertions"];
pub const ID_KEYS: [&str; 3] = ["id", "eval_id", "case"];
pub const NAME_KEYS: [&str; 2] = ["name", "eval_name"];
const PROMPT_KEYS: [&str; 3] = ["prompt", "query", "task"];

/// How many folders up the file is looked for, in them and in their neighbours.
const LEVELS: usize = 6;
const NEIGHBOUR_LEVELS: std::ops::RangeInclusive<usize> = 1..=3;

pub struct CasesFile {
    pub path: PathBuf,
    skill: Option<String>,
    cases: Vec<Listed>,
    by_name: HashMap<String, usize>,
    by_prompt: HashMap<String, usize>,
}

struct Listed {
    task: Task,
    files: Vec<String>,
}

impl CasesFile {
    /// A file that lists no tasks for us, but that assertions can be written to.
    pub fn target(path: &Path) -> Result<Self> {
        Ok(Self {
            path: fs::canonicalize(path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            skill: None,
            cases: Vec::new(),
            by_name: HashMap::new(),
            by_prompt: HashMap::new(),
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut file = Self::target(path)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if path.is_dir() || extension == "yaml" || extension == "yml" {
            return Ok(file);
        }
        let values = match extension.to_str() {
            Some("csv" | "tsv" | "xlsx") => rows(&Table::read(path, &["case", "id", "prompt"])?),
            Some("json") => vec![json::read(path)?],
            _ => {
                let values = json::parse_values(&read_text(path)?);
                let values = values.with_context(|| path.display().to_string())?;
                values.into_iter().map(|located| located.value).collect()
            }
        };
        for value in &values {
            file.skill = file.skill.or(cell_text(&value["skill_name"]));
            match value.get("evals").unwrap_or(value) {
                Value::Array(cases) => cases.iter().for_each(|case| file.add(case)),
                case => file.add(case),
            }
        }
        ensure!(!file.by_prompt.is_empty(), "{} lists no case with a prompt", path.display());
        Ok(file)
    }

    fn add(&mut self, case: &Value) {
        let (place, task) = (self.cases.len(), task_of(case));
        for name in ID_KEYS.iter().chain(&NAME_KEYS).filter_map(|key| cell_text(&case[key])) {
            self.by_name.entry(fold(&name)).or_insert(place);
        }
        if let Some(prompt) = &task.prompt {
            self.by_prompt.entry(prompt.trim().to_owned()).or_insert(place);
        }
        let files = items(&case["files"]).iter().filter_map(cell_text).collect();
        self.cases.push(Listed { task, files });
    }

    /// The nearest file above the results that knows this case of theirs.
    pub fn find(
        root: &Path,
        id: &str,
        task: &Task,
    ) -> (Option<Self>, Vec<crate::organiser::study::Warning>) {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let mut warnings = Vec::new();
        for (level, folder) in root.ancestors().take(LEVELS).enumerate() {
            let own = ["evals/evals.json", "evals.json"].map(|name| folder.join(name));
            let neighbours = NEIGHBOUR_LEVELS.contains(&level).then(|| fs::read_dir(folder));
            let neighbours = neighbours.into_iter().flatten().flatten().flatten();
            let neighbours = neighbours.map(|entry| entry.path().join("evals/evals.json"));
            let mut read = |path: PathBuf| {
                let unread = |error| warnings.push(Code::IgnoredFile.warn(format!("{error:#}")));
                path.is_file().then(|| Self::read(&path).map_err(unread).ok())?
            };
            if let Some(file) = own.into_iter().find_map(&mut read) {
                return (Some(file), warnings);
            }
            // A neighbour may be any skill's, so it must fit, and fit best.
            let fit = |file: &Self| {
                let skill = file.root().file_name().unwrap_or_default().to_string_lossy();
                let is_named = root.iter().any(|part| *part == *format!("{skill}-workspace"));
                let same_prompt =
                    task.prompt.as_ref().is_some_and(|it| file.by_prompt.contains_key(it.trim()));
                (
                    is_named,
                    same_prompt,
                    file.place(id, task).is_some() && (task.prompt.is_none() || skill == "skill"),
                )
            };
            let best = neighbours.filter_map(read).max_set_by_key(fit).into_iter().exactly_one();
            if let Some(file) = best.ok().filter(|file| fit(file) != (false, false, false)) {
                return (Some(file), warnings);
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        (None, warnings)
    }

    pub fn skills(&self) -> Vec<String> {
        let of_cases = self.cases.iter().filter_map(|case| case.task.skill.as_ref());
        self.skill.iter().chain(of_cases).unique().cloned().collect()
    }

    /// The skill's folder, to which input files are relative.
    fn root(&self) -> &Path {
        let folder = self.path.parent().unwrap_or(&self.path);
        folder.parent().filter(|_| folder.ends_with("evals")).unwrap_or(folder)
    }

    /// By id or name where the prompts agree, else by prompt, else by id or name alone.
    fn place(&self, id: &str, task: &Task) -> Option<usize> {
        let id = fold(id);
        let bare = id.strip_prefix("eval_").unwrap_or(&id);
        let numbered = bare.split_once('_').unwrap_or((bare, ""));
        let number = numbered.0.parse::<u64>().ok().map(|number| number.to_string());
        let named = number.is_some().then_some(numbered.1);
        let source_id = task.source_id.as_deref().map(fold);
        let names = [Some(&*id), Some(bare), source_id.as_deref(), named, number.as_deref()];
        let by_name = names.into_iter().flatten().find_map(|name| self.by_name.get(name));
        let agreeing = by_name.filter(|&&place| !self.cases[place].task.contradicts(task));
        let by_prompt = || self.by_prompt.get(task.prompt.as_ref()?.trim());
        agreeing.or_else(by_prompt).or(by_name).copied()
    }

    /// Adds what the results lack. A case that has been rewritten since adds nothing.
    pub fn complete(&self, id: &str, task: &mut Task) -> Result<()> {
        let listed = self.place(id, task).map(|place| &self.cases[place]);
        let Some(listed) = listed.filter(|listed| !listed.task.contradicts(task)) else {
            return Ok(());
        };
        task.fill(listed.task.clone());
        if !task.inputs.is_empty() || listed.files.is_empty() {
            return Ok(());
        }
        let tree = Tree::new(self.root())?;
        for name in &listed.files {
            let places = [self.root().join(name), self.path.with_file_name(name)];
            let Some(path) = places.into_iter().find(|path| tree.holds_file(path)) else {
                task.warnings.push(Code::MissingInput.warn(format!("{id}: {name}")));
                continue;
            };
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let kind = Kind::File;
            task.inputs.extend(tree.read(&[Entry { name, path, kind }])?);
        }
        Ok(())
    }
}

fn rows(table: &Table) -> Vec<Value> {
    let object = |row: crate::base::input::Row| {
        let cells =
            table.columns().map(|(column, name)| (fold(name), row.nested(column).into_owned()));
        Value::Object(cells.collect())
    };
    table.rows().map(object).collect()
}

pub fn prompt_of(case: &Value) -> Option<String> {
    fields::prompt(first(case, &PROMPT_KEYS))
}

/// From one entry of a cases file, or from a run's copy of it.
pub fn task_of(case: &Value) -> Task {
    let assertions = ASSERTION_KEYS.iter().flat_map(|key| items(&case[key]));
    let context = entries(case).filter(|(key, _)| is_context(key)).filter_map(|(key, value)| {
        let text = fields::prose(value).filter(|_| !value.is_number() && !value.is_boolean())?;
        Some(format!("**{}:** {text}", key.replace('_', " ")))
    });
    Task {
        source_id: cell_text(first(case, &ID_KEYS)),
        prompt: prompt_of(case),
        context: context.reduce(|all, next| format!("{all}\n\n{next}")),
        expected: fields::prose(first(case, &["expected_output", "expected"])),
        skill: cell_text(first(case, &["skill", "skill_name"])),
        assertions: assertions.filter_map(fields::wording).collect(),
        ..Task::default()
    }
}

/// Any key that is not about naming, running or grading the case.
fn is_context(key: &str) -> bool {
    const NOT_CONTEXT: &str = "id name title case eval skill plugin repo branch dir path file \
        prompt query task \
        expect assert rubric criteri grad check scor pass fail answer gold ideal reference \
        solution should must \
        forbid note why purpose rationale goal focus test tag categor type kind difficult trigger \
        tool hint trap \
        baseline arm mode config variant condition model provider iteration run time date version \
        status output";
    let key = fold(key);
    let is_excluded = |word: &str| {
        NOT_CONTEXT.split(' ').any(|stem| {
            word == stem
                || stem.len() > 3 && word.starts_with(stem)
                || word.strip_suffix('s') == Some(stem)
        })
    };
    key != "description" && !key.split('_').any(is_excluded)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn context_is_shown_and_nothing_that_names_or_grades_the_case() {
        let task = task_of(&json!({
            "id": 3, "name": "n", "prompt": "Add it", "app_description": "A shop", "repo_branch": "without",
            "description": "Tests the skill", "grading_notes": "x", "expected_output": "Done",
            "assertions": ["a", {"id": "b", "description": "B"}],
        }));
        assert_eq!(task.context.as_deref(), Some("**app description:** A shop"));
        assert_eq!(task.assertions, ["a", "B"]);
        assert_eq!(task.source_id.as_deref(), Some("3"));
    }
}
