//! One cases file, and how well it knows a case of the results.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::entry::{ID_KEYS, NAME_KEYS, PROMPT_KEYS, files_of, task_of};
use crate::base::input::{Entry, Kind, Row, Table, Tree, cell_text, fold, json, read_text};
use crate::base::words::list;
use crate::organiser::sources::fields::{entries, first_alike};
use crate::organiser::sources::task::Task;

/// The keys under which a file may list its cases.
pub const LIST_KEYS: [&str; 6] = ["evals", "cases", "test_cases", "tests", "tasks", "scenarios"];
/// In a folder for each case, the files that may hold its prompt.
const PROMPT_FILES: [&str; 2] = ["prompt.md", "instruction.md"];

pub struct CasesFile {
    pub path: PathBuf,
    /// The skill that the file says it tests.
    pub skill: Option<String>,
    cases: Vec<ListedCase>,
    by_name: HashMap<String, usize>,
    by_prompt: HashMap<String, usize>,
}

pub struct ListedCase {
    pub id: Option<String>,
    pub name: Option<String>,
    pub prompt: Option<String>,
    pub assertions: Vec<String>,
    /// The paths of its input files, as it gives them.
    pub files: Vec<String>,
    /// The entry as it is written.
    pub fields: Value,
}

/// Why a listed case is taken for one of the results, from the weakest reason to the surest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It has the id, but another prompt, so it adds nothing to the task.
    Rewritten,
    /// It has the number, as a case of any other skill might.
    Number,
    Name,
    Assertions,
    /// The result's folder is named for part of the skill's name, and then the id.
    SkillAndId,
    Prompt,
}

impl CasesFile {
    /// Reads a file, or a folder that has a folder for each case.
    /// A harness's own YAML or folder may list no prompts, and still be written to.
    pub fn read(path: &Path) -> Result<Self> {
        let mut file = Self {
            path: fs::canonicalize(path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            skill: None,
            cases: Vec::new(),
            by_name: HashMap::new(),
            by_prompt: HashMap::new(),
        };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let values = match extension.to_str() {
            _ if path.is_dir() => case_folders(path)?,
            Some("yaml" | "yml") => Vec::from_iter(serde_saphyr::from_str(&read_text(path)?).ok()),
            Some("csv" | "tsv" | "xlsx") => {
                rows(&Table::read(path, &[&ID_KEYS[..], &PROMPT_KEYS].concat())?)
            }
            Some("json") if let Ok(value) = json::read(path) => vec![value],
            _ => json::read_values(path)?.into_iter().map(|located| located.value).collect(),
        };
        for value in &values {
            let listed = first_alike(value, &LIST_KEYS);
            let is_list = listed[0].is_object();
            file.skill = file.skill.or(cell_text(first_alike(value, &["skill_name"])));
            match if is_list { listed } else { value } {
                Value::Array(cases) => cases.iter().for_each(|case| file.add(case)),
                case => file.add(case),
            }
        }
        let is_harness_own = path.is_dir() || extension == "yaml" || extension == "yml";
        ensure!(
            is_harness_own || !file.by_prompt.is_empty(),
            "{} lists no case with a prompt. It has {}; call the prompt one of {}",
            path.display(),
            file.describe_keys(),
            PROMPT_KEYS[..5].join(", ")
        );
        Ok(file)
    }

    fn describe_keys(&self) -> String {
        let keys = self.cases.iter().flat_map(|case| entries(&case.fields)).map(|(key, _)| key);
        let keys = list(keys.unique().take(20));
        if keys.is_empty() { "no fields".to_owned() } else { keys }
    }

    fn add(&mut self, case: &Value) {
        let (index, task) = (self.cases.len(), task_of(case));
        let names = ID_KEYS.iter().chain(&NAME_KEYS).map(|key| first_alike(case, &[key]));
        for name in names.filter_map(cell_text) {
            self.by_name.entry(fold(&name)).or_insert(index);
        }
        if let Some(prompt) = &task.prompt {
            self.by_prompt.entry(one_line(prompt)).or_insert(index);
        }
        self.cases.push(ListedCase {
            id: task.source_id,
            name: cell_text(first_alike(case, &NAME_KEYS)),
            prompt: task.prompt,
            assertions: task.assertions,
            files: files_of(case),
            fields: case.clone(),
        });
    }

    pub fn cases(&self) -> &[ListedCase] {
        &self.cases
    }

    pub fn has_assertions(&self) -> bool {
        self.cases.iter().any(|case| !case.assertions.is_empty())
    }

    /// The skill's folder, to which input files are relative.
    pub fn root(&self) -> &Path {
        let folder = self.path.parent().unwrap_or(&self.path);
        folder.parent().filter(|_| folder.ends_with("evals")).unwrap_or(folder)
    }

    /// What the file calls its skill, and then what its folder is called.
    pub fn skill_names(&self) -> impl Iterator<Item = String> {
        let folder = self.root().file_name().map(|name| name.to_string_lossy().into_owned());
        self.skill.clone().into_iter().chain(folder)
    }

    /// Where an input file or folder is, if it is inside the skill's folder.
    pub fn input_path(&self, name: &str) -> Option<PathBuf> {
        let root = self.root();
        let candidates = [root.join(name), self.path.with_file_name(name)].into_iter();
        candidates.into_iter().find(|path| path.canonicalize().is_ok_and(|it| it.starts_with(root)))
    }

    /// Adds a listed case's input files to a task.
    pub(super) fn read_inputs(&self, case: &ListedCase, task: &mut Task) -> Result<()> {
        for name in &case.files {
            let Some(path) = self.input_path(name) else {
                task.missing_inputs.push(name.clone());
                continue;
            };
            let tree = Tree::new(self.root())?;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let kind = if path.is_dir() { Kind::Folder } else { Kind::File };
            task.inputs.extend(tree.read(&tree.flatten(vec![Entry { name, path, kind }])?)?);
        }
        Ok(())
    }

    /// The listed case that is this case of the results.
    pub(super) fn find(&self, id: &str, task: &Task) -> Option<(Fit, &ListedCase)> {
        let by_id = self.find_by_id(id, task).map(|(fit, index)| (fit, &self.cases[index]));
        let Some(prompt) = task.prompt.as_deref().map(one_line) else {
            let by_assertions = self.find_by_assertions(task).map(|case| (Fit::Assertions, case));
            return by_id.into_iter().chain(by_assertions).max_by_key(|(fit, _)| *fit);
        };
        let by_prompt = self.by_prompt.get(&prompt).map(|&index| (Fit::Prompt, &self.cases[index]));
        match by_id {
            Some((_, case)) if case.is_asked(&prompt) => Some((Fit::Prompt, case)),
            Some((fit, case)) if case.prompt.is_none() => by_prompt.or(Some((fit, case))),
            _ => by_prompt.or(by_id.map(|(_, case)| (Fit::Rewritten, case))),
        }
    }

    /// A folder may be called `3`, `eval-3`, `eval-3-NAME`, `NAME` or `SKILL-3`.
    fn find_by_id(&self, id: &str, task: &Task) -> Option<(Fit, usize)> {
        let id = fold(id);
        let bare = id.strip_prefix("eval_").unwrap_or(&id);
        let words = bare.split('_').collect_vec();
        let skill_words = self.skill_names().map(|name| format!("_{}_", fold(&name))).join(" ");
        let after_skill = (1..words.len()).rev().find_map(|length| {
            let (skill, rest) = words.split_at(length);
            skill_words.contains(&format!("_{}_", skill.join("_"))).then_some(rest)
        });
        let source_id = task.source_id.as_deref().map(fold);
        let exact = [Some(&*id), Some(bare), source_id.as_deref()].into_iter().flatten();
        let exact = exact.filter_map(|name| self.named(name)).next();
        let qualified = || Some((Fit::SkillAndId, self.numbered(after_skill?)?.1));
        exact
            .filter(|(fit, _)| *fit == Fit::Name)
            .or_else(qualified)
            .or(exact)
            .or_else(|| self.numbered(&words))
    }

    fn named(&self, name: &str) -> Option<(Fit, usize)> {
        let is_number = name.trim_start_matches("eval_").parse::<u64>().is_ok();
        Some((if is_number { Fit::Number } else { Fit::Name }, *self.by_name.get(name)?))
    }

    /// By the name after a leading number, or else by that number.
    fn numbered(&self, words: &[&str]) -> Option<(Fit, usize)> {
        let words = words.strip_prefix(&["eval"]).unwrap_or(words);
        let (first, rest) = words.split_first()?;
        match first.parse::<u64>() {
            Ok(number) => self.named(&rest.join("_")).or_else(|| self.named(&number.to_string())),
            Err(_) => self.named(&words.join("_")),
        }
    }

    /// The only case that has most of the assertions on which the runs were graded.
    fn find_by_assertions(&self, task: &Task) -> Option<&ListedCase> {
        let has_most = |case: &&ListedCase| {
            let shared = task.assertions.iter().filter(|text| case.assertions.contains(text));
            shared.count() * 2 > task.assertions.len()
        };
        self.cases.iter().filter(has_most).exactly_one().ok()
    }
}

impl ListedCase {
    /// Whether this is its prompt, or the start of its prompt and then dots.
    fn is_asked(&self, prompt: &str) -> bool {
        let Some(own) = self.prompt.as_deref().map(one_line) else { return false };
        let start = prompt.strip_suffix("...").or(prompt.strip_suffix('…'));
        own == prompt || start.is_some_and(|start| own.starts_with(start.trim_end()))
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

fn rows(table: &Table) -> Vec<Value> {
    let object = |row: Row| {
        let cells = table.columns().map(|(column, name)| (name.to_owned(), row.nested(column)));
        Value::Object(cells.map(|(name, cell)| (name, cell.into_owned())).collect())
    };
    table.rows().map(object).collect()
}

/// An entry for each folder that holds a prompt, as `claude plugin eval` and Harbor keep cases.
fn case_folders(folder: &Path) -> Result<Vec<Value>> {
    let mut cases = Vec::new();
    for Entry { name, path, kind } in Tree::new(folder)?.list(folder)? {
        let metadata = path.join("eval_metadata.json");
        let prompt = PROMPT_FILES.iter().map(|file| path.join(file)).find(|file| file.is_file());
        if kind != Kind::Folder {
            continue;
        } else if metadata.is_file() {
            let mut case: serde_json::Map<_, _> = json::read(&metadata)?;
            case.insert("name".to_owned(), name.into());
            cases.push(case.into());
        } else if let Some(prompt) = prompt {
            let text = read_text(&prompt)?;
            cases.push(json!({"id": name, "prompt": without_front_matter(&text).trim()}));
        }
    }
    Ok(cases)
}

fn without_front_matter(text: &str) -> &str {
    let after = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    after.map_or(text, |(_, body)| body)
}
