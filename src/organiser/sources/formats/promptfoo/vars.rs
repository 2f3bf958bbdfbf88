//! A test's variables, of which those that the prompts use are its task.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;

use super::arms::Setting;
use crate::base::document::Document;
use crate::base::input::{Tree, read_documents};
use crate::organiser::sources::fields::{self, entries, first_alike};
use crate::organiser::sources::listing::CaseKey;
use crate::organiser::sources::task::Task;

const FILE: &str = "file://";
const EXPECTED: [&str; 5] =
    ["expected", "expected_output", "expected_answer", "reference", "ground_truth"];

/// All of a test's variables as one text, by which it is known again in its own file.
pub fn prompt_of_vars<'a>(vars: impl Iterator<Item = (&'a str, &'a Value)>) -> Option<String> {
    let vars = own_vars(vars).map(|(name, value)| match file_name(value) {
        Some(file) => (name, format!("{FILE}{file}").into()),
        None => (name, value.clone()),
    });
    let vars = vars.collect_vec();
    Task::of_named_inputs(vars.iter().map(|(name, value)| (*name, value))).prompt
}

/// In order of their names. Those that begin with `_` are promptfoo's own.
fn own_vars<'a>(
    vars: impl Iterator<Item = (&'a str, &'a Value)>,
) -> impl Iterator<Item = (&'a str, &'a Value)> {
    vars.filter(|(name, _)| !name.starts_with('_')).sorted_by_key(|(name, _)| *name)
}

fn file_name(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(FILE)?.rsplit(['/', '\\']).next()
}

/// Whether a template has the name inside a `{{ }}` or `{% %}` tag.
fn is_in_tag(name: &str, template: &str) -> bool {
    let tags = template.split('{').filter_map(|after| Some(after.split_once('}')?.0));
    let mut words = tags.flat_map(|tag| tag.split(|it: char| !it.is_alphanumeric() && it != '_'));
    words.any(|word| word == name)
}

/// One run's variables, with its arm's index and the prompt that it was sent.
pub struct Sent<'a> {
    pub arm: usize,
    pub vars: &'a Value,
    pub prompt: &'a str,
}

/// Makes each test's task.
pub struct Tests {
    /// The folder of the results, and the one in which the eval was run.
    folder: PathBuf,
    base_path: Option<PathBuf>,
    shown: HashSet<String>,
    /// Tests have no id, so a case is its description with its variables.
    by_description: HashMap<Option<String>, HashMap<String, usize>>,
}

impl Tests {
    pub fn new(
        folder: &Path,
        base_path: Option<&str>,
        settings: &[Setting],
        sent: &[Sent],
    ) -> Self {
        let mut tests = Self {
            folder: folder.to_owned(),
            base_path: base_path.map(PathBuf::from),
            shown: HashSet::new(),
            by_description: HashMap::new(),
        };
        let names = sent.iter().flat_map(|run| own_vars(entries(run.vars))).map(|(name, _)| name);
        let users = names.unique().map(|name| {
            let uses = |(arm, setting): &(usize, &Setting)| {
                let runs = sent.iter().filter(|run| run.arm == *arm);
                tests.uses(name, setting, runs)
            };
            (name, settings.iter().enumerate().filter(uses).count())
        });
        let users = users.collect_vec();
        // A variable that only some prompts use is part of what is being compared. If no prompt
        // uses any, the providers read them.
        let most = users.iter().map(|(_, users)| *users).max().unwrap_or(0);
        let shown = users
            .iter()
            .filter(|(name, users)| *users == most && (most > 0 || !EXPECTED.contains(name)));
        tests.shown = shown.map(|(name, _)| (*name).to_owned()).collect();
        tests
    }

    fn uses<'a>(
        &self,
        name: &str,
        setting: &Setting,
        runs: impl Iterator<Item = &'a Sent<'a>>,
    ) -> bool {
        let template = setting.template.as_ref().unwrap_or(&setting.label);
        let is_template = template.contains("{{") || template.contains("{%");
        if is_template && is_in_tag(name, template) {
            return true;
        }
        let mut runs = runs.filter(|run| run.vars.get(name).is_some()).take(20).peekable();
        let is_used_in = |run: &Sent| {
            if is_template && setting.template.is_some() {
                // One variable may hold the tag of another.
                return entries(run.vars)
                    .filter_map(|(_, it)| it.as_str())
                    .any(|it| it.contains("{{") && is_in_tag(name, it));
            }
            // The prompt is made by a program, or its template was not saved.
            let value = &run.vars[name];
            let file = self.file_text(value);
            let text = file.or(fields::prose(value)).unwrap_or_default();
            let escaped = Value::from(text.trim()).to_string();
            run.prompt.contains(text.trim()) || run.prompt.contains(escaped.trim_matches('"'))
        };
        runs.peek().is_some() && runs.all(is_used_in)
    }

    /// The file that a variable names, if it lies in the folder of the results.
    fn read_file(&self, value: &Value) -> Option<Vec<Document>> {
        let path = Path::new(value.as_str()?.strip_prefix(FILE)?);
        if path
            .extension()
            .is_some_and(|it| ["js", "cjs", "mjs", "ts", "py"].iter().any(|end| it == *end))
        {
            // promptfoo runs such a file, and the variable is what it returns.
            return None;
        }
        let relative = self.base_path.as_ref().and_then(|base| path.strip_prefix(base).ok());
        let tree = Tree::new(&self.folder).ok()?;
        let paths = relative.into_iter().chain([path]).map(|path| self.folder.join(path));
        read_documents(&paths.into_iter().find(|path| tree.holds_file(path))?).ok()
    }

    fn file_text(&self, value: &Value) -> Option<String> {
        self.read_file(value)?.first()?.text().map(str::to_owned)
    }

    pub fn identify(&mut self, description: Option<String>, vars: &Value) -> (CaseKey, Task) {
        let all_vars = prompt_of_vars(entries(vars)).unwrap_or_default();
        let known = self.by_description.entry(description.clone()).or_default();
        let (is_new, next) = (!known.contains_key(&all_vars), known.len() + 1);
        let key = match (&description, *known.entry(all_vars.clone()).or_insert(next)) {
            (Some(description), 1) => CaseKey::id(description),
            (Some(description), number) => CaseKey::id(&format!("{description} ({number})")),
            (None, _) => CaseKey::Asked(all_vars.clone()),
        };
        let mut task = self.task(vars, is_new);
        let is_known_by_prompt = task.prompt.as_ref() == Some(&all_vars);
        task.source_id = description.or((!is_known_by_prompt).then_some(all_vars));
        (key, task)
    }

    /// Files and other fields are read only for a case's first run.
    fn task(&self, vars: &Value, is_first: bool) -> Task {
        let (shown, others): (Vec<_>, Vec<_>) =
            own_vars(entries(vars)).partition(|(name, _)| self.shown.contains(*name));
        let as_shown = |&(name, value): &(&str, &Value)| {
            let text = file_name(value)
                .map_or_else(|| value.clone(), |file| format!("the file {file}").into());
            (name.to_owned(), text)
        };
        let inputs = shown.iter().map(as_shown).collect_vec();
        let mut task = Task {
            expected: fields::prose(first_alike(vars, &EXPECTED)),
            ..Task::of_prompt(
                Task::of_named_inputs(inputs.iter().map(|(name, it)| (&**name, it))).prompt,
            )
        };
        if !is_first {
            return task;
        }
        for (_, value) in shown {
            match (self.read_file(value), file_name(value)) {
                (Some(files), _) => task.inputs.extend(files),
                (None, name) => task.missing_inputs.extend(name.map(str::to_owned)),
            }
        }
        for var in others {
            let text = self.file_text(var.1).map(Value::from);
            let (name, value) = as_shown(&var);
            task.fields.push((name, text.unwrap_or(value)));
        }
        task
    }
}
