//! The cases, with their files and all that grades them.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::files::{Files, digest};
use crate::base::input::cell_text;
use crate::base::words::list;
use crate::organiser::grading::{Pattern, Script};
use crate::organiser::sources::cases::{CasesFile, ListedCase};

#[derive(Debug)]
pub struct Case {
    /// Its folder in the workspace.
    pub name: String,
    pub prompt: String,
    pub inputs: Files,
    /// In the order of grading: patterns, checks, and those that only a grader can decide.
    pub assertions: Vec<Assertion>,
    pub dossier: Vec<Fact>,
    /// Changes with anything that the case says or holds.
    pub digest: String,
    id: Value,
    title: Option<String>,
}

#[derive(Debug)]
pub struct Assertion {
    pub text: String,
    pub decider: Decider,
}

#[derive(Debug)]
pub enum Decider {
    Pattern(Pattern),
    Check(Check),
    Grader,
}

#[derive(Debug)]
pub struct Check {
    pub script: Script,
    pub hidden: Files,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "an object with a `topic` and an `answer`")]
pub struct Fact {
    pub topic: String,
    #[serde(deserialize_with = "any_scalar")]
    pub answer: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `text`, a `kind` and a `value`")]
struct WrittenPattern {
    text: String,
    #[serde(flatten)]
    pattern: Pattern,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `text` and a `command`")]
struct WrittenCheck {
    text: String,
    command: String,
    files: Option<Vec<String>>,
}

pub struct Cases {
    pub file: PathBuf,
    pub chosen: Vec<Case>,
    /// Of every case in the file, chosen or not.
    pub names: Vec<String>,
    /// The real paths of the file and of every case's hidden files.
    pub secrets: Vec<PathBuf>,
}

impl Cases {
    /// Reads the cases whose ids or names are in `only`, or all if it is empty.
    pub fn read(path: &Path, skill: &Path, only: &[String]) -> Result<Self> {
        let file = CasesFile::read(path)?;
        let listed = file.cases();
        ensure!(!listed.is_empty(), "{} lists no case with a prompt", path.display());
        let names = listed.iter().enumerate().map(folder_name).collect_vec();
        if let Some(name) = names.iter().duplicates().next() {
            bail!(
                "{}: two cases would share the folder {name}. Give each its own id",
                path.display()
            );
        }
        let is_called = |index: usize, wanted: &String| {
            let ListedCase { id, name, .. } = &listed[index];
            id.iter().chain(name).chain([&names[index]]).any(|known| known == wanted)
        };
        for wanted in only {
            ensure!(
                (0..listed.len()).any(|index| is_called(index, wanted)),
                "{} has no case {wanted}. It has {}",
                path.display(),
                list(&names)
            );
        }
        let reader = Reader::new(&file, skill);
        let chosen = (0..listed.len())
            .filter(|&index| only.is_empty() || only.iter().any(|wanted| is_called(index, wanted)))
            .map(|index| {
                let case = reader.case(&listed[index], &names[index]);
                case.with_context(|| format!("{}: case {}", path.display(), names[index]))
            })
            .try_collect()?;
        Ok(Self { file: file.path.clone(), chosen, names, secrets: reader.secrets })
    }
}

impl Case {
    pub fn checks(&self) -> impl Iterator<Item = (&str, &Check)> {
        self.assertions.iter().filter_map(|assertion| match &assertion.decider {
            Decider::Check(check) => Some((assertion.text.as_str(), check)),
            Decider::Pattern(_) | Decider::Grader => None,
        })
    }

    pub fn for_grader(&self) -> impl Iterator<Item = &str> {
        let assertions = self.assertions.iter();
        let worded = assertions.filter(|assertion| matches!(assertion.decider, Decider::Grader));
        worded.map(|assertion| assertion.text.as_str())
    }

    /// skill-creator's `eval_metadata.json`.
    pub fn metadata(&self, skill: &str) -> Value {
        json!({
            "eval_id": self.id,
            "eval_name": self.title.as_ref().unwrap_or(&self.name),
            "skill_name": skill,
            "prompt": self.prompt,
            "assertions": self.assertions.iter().map(|assertion| &assertion.text).collect_vec(),
        })
    }
}

/// `eval-3-wildcards`. skill-creator's own scripts look only in folders that start with `eval-`.
fn folder_name((index, case): (usize, &ListedCase)) -> String {
    let given = case.id.iter().chain(&case.name).dedup().join("-").to_lowercase();
    let words = given.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.skip_while(|word| *word == "eval").join("-");
    if name.is_empty() {
        return format!("eval-{}", index + 1);
    }
    format!("eval-{}", &name[..name.floor_char_boundary(80)])
}

struct Reader<'a> {
    file: &'a CasesFile,
    skill: &'a Path,
    secrets: Vec<PathBuf>,
}

impl<'a> Reader<'a> {
    fn new(file: &'a CasesFile, skill: &'a Path) -> Self {
        let mut reader = Self { file, skill, secrets: Vec::new() };
        // Whatever is wrong with a case's checks is said when that case is chosen.
        let checks = file.cases().iter().flat_map(|case| entries::<WrittenCheck>(case, "checks"));
        let hidden = checks.flatten().flat_map(|check| check.files.unwrap_or_default());
        let hidden = hidden.filter_map(|name| reader.find(&name).ok());
        reader.secrets = [file.path.clone()].into_iter().chain(hidden).unique().collect();
        reader
    }

    fn case(&self, listed: &ListedCase, name: &str) -> Result<Case> {
        let prompt = listed.prompt.clone().context("it has no prompt")?;
        let mut assertions = Vec::new();
        for WrittenPattern { text, pattern } in entries(listed, "patterns")? {
            assertions.push(Assertion { text, decider: Decider::Pattern(pattern) });
        }
        for check in entries(listed, "checks")? {
            assertions.push(self.check_assertion(check)?);
        }
        if let Some(text) = assertions.iter().map(|assertion| &assertion.text).duplicates().next() {
            bail!("two of its patterns and checks have the text {text:?}. Reword one");
        }
        for text in &listed.assertions {
            if assertions.iter().all(|assertion| assertion.text != *text) {
                assertions.push(Assertion { text: text.clone(), decider: Decider::Grader });
            }
        }
        let inputs = self.inputs(&listed.files, &prompt)?;
        let id = listed.id.as_deref().map(|id| id.parse::<u64>().map_or(id.into(), Value::from));
        let mut case = Case {
            name: name.to_owned(),
            prompt,
            inputs,
            assertions,
            dossier: entries(listed, "dossier")?,
            digest: String::new(),
            id: id.unwrap_or_default(),
            title: listed.name.clone(),
        };
        let mut fields = listed.fields.clone();
        fields.sort_all_objects();
        let hidden = case.checks().map(|(_, check)| check.hidden.digest());
        case.digest = digest([fields.to_string(), case.inputs.digest()].into_iter().chain(hidden));
        Ok(case)
    }

    fn check_assertion(&self, check: WrittenCheck) -> Result<Assertion> {
        let WrittenCheck { text, command, files } = check;
        ensure!(!command.trim().is_empty(), "the check {text:?} has no command");
        let names = files.unwrap_or_default();
        let mut hidden = Files::default();
        for name in &names {
            let bare = tail(name, 1);
            let is_shared = names.iter().any(|other| other != name && tail(other, 1) == bare);
            ensure!(!is_shared, "the check {text:?} has two files named {}", bare.display());
            hidden.add(&self.find(name)?, &bare, |_| false)?;
        }
        Ok(Assertion {
            text,
            decider: Decider::Check(Check { script: Script::new(command), hidden }),
        })
    }

    fn inputs(&self, names: &[String], prompt: &str) -> Result<Files> {
        let is_secret = |path: &Path| self.secrets.iter().any(|secret| path.starts_with(secret));
        let mut inputs = Files::default();
        for name in names {
            let source = self.find(name)?;
            ensure!(!is_secret(&source), "its input {name} is a file that no agent may see");
            ensure!(
                !self.skill.join("SKILL.md").starts_with(&source),
                "its input {name} would give the skill to the baseline"
            );
            inputs.add(&source, &input_path(name, names, prompt), is_secret)?;
        }
        Ok(inputs)
    }

    /// The real path of a file or folder that a case names.
    fn find(&self, name: &str) -> Result<PathBuf> {
        let name = name.replace('\\', "/");
        let in_skill =
            || self.skill.join(&name).canonicalize().ok().filter(|it| it.starts_with(self.skill));
        let beside_cases = self.file.input_path(&name).and_then(|path| path.canonicalize().ok());
        beside_cases.or_else(in_skill).with_context(|| {
            format!("{name} is not inside {}. Copy it in", self.file.root().display())
        })
    }
}

/// The list under a field. A table's cell may be blank.
fn entries<T: DeserializeOwned>(case: &ListedCase, field: &str) -> Result<Vec<T>> {
    let entry = |(index, entry): (usize, &Value)| {
        T::deserialize(entry).with_context(|| format!("entry {} of `{field}`", index + 1))
    };
    match &case.fields[field] {
        Value::Array(entries) => entries.iter().enumerate().map(entry).collect(),
        Value::Null => Ok(Vec::new()),
        Value::String(cell) if cell.trim().is_empty() => Ok(Vec::new()),
        _ => bail!("`{field}` must be a list"),
    }
}

/// An answer such as 16 or true is often written without quotes.
fn any_scalar<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = cell_text(&Value::deserialize(deserializer)?);
    text.ok_or_else(|| serde::de::Error::custom("its answer must be text"))
}

/// Where an input goes in the agent's folder: under its bare name, with as many of its folders
/// as the prompt spells out, or as tell it from the other inputs.
fn input_path(name: &str, all: &[String], prompt: &str) -> PathBuf {
    let depths = || 1..=tail(name, usize::MAX).iter().count();
    let is_unique = |depth: &usize| {
        all.iter().all(|other| other == name || tail(other, *depth) != tail(name, *depth))
    };
    let is_spelt_out = |depth: &usize| {
        prompt.contains(&tail(name, *depth).iter().map(|part| part.display()).join("/"))
    };
    let depth = depths().find(is_unique).max(depths().rfind(is_spelt_out));
    tail(name, depth.unwrap_or(1))
}

/// The last `depth` names of a path.
fn tail(path: &str, depth: usize) -> PathBuf {
    let path = PathBuf::from(path.replace('\\', "/"));
    let names = path.components().filter(|part| matches!(part, Component::Normal(_))).collect_vec();
    names[names.len().saturating_sub(depth)..].iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::organiser::run::files::write;

    fn read(cases: Value) -> Result<Cases> {
        let folder = tempfile::tempdir()?;
        let skill = folder.path().canonicalize()?.join("skill");
        for name in ["SKILL.md", "evals/files/a.csv", "evals/files/test_a.py", "../outside.txt"] {
            write(&skill.join(name), "text")?;
        }
        let path = skill.join("evals/evals.json");
        write(&path, json!({"evals": cases}).to_string())?;
        Cases::read(&path, &skill, &[])
    }

    #[test]
    fn an_input_keeps_only_the_folders_that_are_needed() {
        let all = ["evals/files/a.csv", "evals/src/b.py", "evals/x/c.py", "evals\\y\\c.py"];
        let all = all.map(String::from);
        let paths = all.each_ref().map(|name| input_path(name, &all, "Mend src/b.py."));
        assert_eq!(paths, ["a.csv", "src/b.py", "x/c.py", "y/c.py"].map(PathBuf::from));
    }

    #[test]
    fn a_hidden_file_is_left_out_of_an_input_folder_and_its_wording_is_graded_once() {
        let cases = read(json!([{
            "id": 1, "name": "Wild cards", "prompt": "Do", "files": ["evals/files"],
            "expectations": ["Is kind", "Passes"],
            "checks": [{"text": "Passes", "command": "true", "files": ["evals/files/test_a.py"]}],
            "dossier": [{"topic": "Which version?", "answer": 16}],
        }]));
        let case = &cases.unwrap().chosen[0];
        assert_eq!(case.name, "eval-1-wild-cards");
        assert_eq!(case.inputs.paths().collect_vec(), [Path::new("files/a.csv")]);
        assert_eq!(case.for_grader().collect_vec(), ["Is kind"]);
        assert_eq!(case.dossier[0].answer, "16");
    }

    #[test]
    fn a_case_that_cannot_be_run_cleanly_says_why() {
        for (field, value, cause) in [
            ("files", json!(["evals/evals.json"]), "no agent may see"),
            ("files", json!(["."]), "give the skill to the baseline"),
            ("files", json!(["../outside.txt"]), "is not inside"),
            ("files", json!(["b.csv"]), "b.csv is not inside"),
            ("checks", json!([{"text": "a"}]), "entry 1 of `checks`: missing field `command`"),
            ("checks", json!(["Is kind"]), "an object with a `text` and a `command`"),
            ("patterns", json!([{"text": "a", "kind": "like", "value": "b"}]), "not-regex"),
            ("patterns", json!([{"text": "a", "kind": "regex", "value": "("}]), "unclosed"),
            ("dossier", json!({"topic": "a"}), "must be a list"),
        ] {
            let error = read(json!([{"id": 7, "prompt": "Do", field: value}])).err().unwrap();
            let message = format!("{error:#}");
            assert!(message.contains("case eval-7") && message.contains(cause), "{message}");
        }
    }
}
