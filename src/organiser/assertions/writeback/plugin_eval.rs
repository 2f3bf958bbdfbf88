//! The case folders of `claude plugin eval`, where an assertion is a grader file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::case_folders::subfolders;
use super::edit::Edit;
use super::grader_subject::{self, Subject};
use super::target::{Addition, Listed, Notes, Target, by_entry, extension};
use super::{javascript, yaml};
use crate::base::input::{cell_text, fold, read_text};
use crate::organiser::grading::Rule;
use crate::organiser::sources::fields::{entries, items};
use crate::organiser::sources::grader_wording;

const MOST_GRADERS: usize = 256;
const DEEPEST: usize = 8;

pub struct Folder(Vec<Case>);

struct Case {
    folder: PathBuf,
    /// `case.yaml`, overridden by `prompt.md`.
    settings: Value,
    prompt: String,
}

impl Folder {
    /// `None` if no folder in it has a `prompt.md` or a `case.yaml`.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let mut cases = Vec::new();
        find(path, 0, &mut cases)?;
        Ok((!cases.is_empty()).then_some(Self(cases)))
    }
}

fn find(folder: &Path, depth: usize, cases: &mut Vec<Case>) -> Result<()> {
    let read = |name| {
        let path = folder.join(name);
        if path.is_file() { read_text(&path).map(Some) } else { Ok(None) }
    };
    let (page, yaml) = (read("prompt.md")?, read("case.yaml")?);
    if page.is_none() && yaml.is_none() {
        if depth < DEEPEST {
            for inner in subfolders(folder).iter().filter(|path| !path.ends_with("results")) {
                find(inner, depth + 1, cases)?;
            }
        }
        return Ok(());
    }
    let in_folder = || folder.display().to_string();
    let mut settings =
        yaml.map_or(Ok(json!({})), |text| yaml::parse(&text)).with_context(in_folder)?;
    let (front, body) = front_matter(&page.unwrap_or_default()).with_context(in_folder)?;
    if let Some(settings) = settings.as_object_mut() {
        settings.extend(entries(&front).map(|(key, value)| (key.to_owned(), value.clone())));
    }
    let prompt =
        if body.is_empty() { cell_text(&settings["execution"]["prompt"]) } else { Some(body) };
    cases.push(Case { folder: folder.to_owned(), settings, prompt: prompt.unwrap_or_default() });
    Ok(())
}

fn front_matter(page: &str) -> Result<(Value, String)> {
    match page.strip_prefix("---").and_then(|rest| rest.split_once("\n---")) {
        Some((front, body)) => Ok((yaml::parse(front)?, body.trim().to_owned())),
        None => Ok((Value::Null, page.trim().to_owned())),
    }
}

/// A grader as one object, wherever its name and its text were written.
struct Grader {
    file: Option<PathBuf>,
    settings: Value,
}

impl Grader {
    fn is_called(&self, name: &str) -> bool {
        let worded =
            grader_wording(&json!({"type": self.settings["type"], "config": self.settings}));
        self.settings["name"] == name || worded.is_some_and(|wording| wording == name)
    }
}

impl Case {
    fn graders(&self) -> Result<Vec<Grader>> {
        let inline = items(&self.settings["graders"]).iter();
        let mut graders =
            inline.map(|settings| Grader { file: None, settings: settings.clone() }).collect_vec();
        let files = fs::read_dir(self.folder.join("graders")).into_iter().flatten().flatten();
        let paths = files.map(|file| file.path()).filter(|path| extension(path) == "md");
        for path in paths.filter(|path| !path.is_symlink()).sorted() {
            let (front, body) =
                front_matter(&read_text(&path)?).with_context(|| path.display().to_string())?;
            let mut settings = json!({"name": path.file_stem().map(|stem| stem.to_string_lossy())});
            settings[if front["type"] == "regex" { "pattern" } else { "criteria" }] = body.into();
            entries(&front).for_each(|(key, value)| settings[key] = value.clone());
            graders.push(Grader { file: Some(path), settings });
        }
        Ok(graders)
    }
}

impl Target for Folder {
    fn entries(&self) -> Vec<Listed> {
        let listed = |case: &Case| {
            let folder = case.folder.file_name().map(|name| name.to_string_lossy().into_owned());
            Listed {
                names: cell_text(&case.settings["name"])
                    .into_iter()
                    .chain(folder)
                    .dedup()
                    .collect(),
                prompt: case.prompt.clone(),
                ..Listed::default()
            }
        };
        self.0.iter().map(listed).collect()
    }

    fn plan(self: Box<Self>, additions: &[Addition], notes: &mut Notes) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for (entry, additions) in by_entry(additions) {
            let case = &self.0[entry];
            let mut graders = case.graders()?;
            for addition in additions {
                let edit = add(addition, &case.folder, &mut graders, notes);
                edits.extend(edit.with_context(|| addition.refusal())?);
            }
        }
        Ok(edits)
    }
}

/// `None` if the case has this grader already.
fn add(
    addition: &Addition,
    folder: &Path,
    graders: &mut Vec<Grader>,
    notes: &mut Notes,
) -> Result<Option<Edit>> {
    let wanted = settings(addition, notes)?;
    let is_same = |grader: &Grader| {
        let same = |key: &&str| grader.settings[key] == *wanted.get(*key).unwrap_or(&Value::Null);
        ["type", "pattern", "match", "target", "criteria", "focus"].iter().all(same)
    };
    if graders.iter().any(is_same) {
        return Ok(None);
    }
    let path = match addition.replaced(graders, Grader::is_called, notes) {
        Some(index) => graders
            .remove(index)
            .file
            .context("the grader that it replaces is in case.yaml; remove that one first")?,
        None => free_path(addition, &folder.join("graders"), graders)?,
    };
    let mut edit = Edit::of_file_or_new(&path)?;
    edit.after = grader_file(&wanted, &addition.origin())?;
    let mut settings = Value::Object(wanted);
    settings["name"] = json!(path.file_stem().map(|stem| stem.to_string_lossy()));
    graders.push(Grader { file: Some(path), settings });
    Ok(Some(edit))
}

fn free_path(addition: &Addition, folder: &Path, graders: &[Grader]) -> Result<PathBuf> {
    ensure!(graders.len() < MOST_GRADERS, "the case already has {MOST_GRADERS} graders");
    // Drafts all begin alike, so the note between the quotation marks makes the better name.
    let wording = addition.wording();
    let words = fold(wording.split_once(": \"").map_or(wording, |(_, note)| note));
    let words = words.split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|word| (1..24).contains(&word.len()));
    let stem = ["review"].into_iter().chain(words.take(6)).join("-");
    let names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    let free = names.filter(|name| !graders.iter().any(|grader| grader.is_called(name)));
    let mut paths = free.map(|name| folder.join(name + ".md"));
    paths.find(|path| path.symlink_metadata().is_err()).context("no name is free")
}

/// The criteria are the body, and every other setting is in the front matter.
fn grader_file(settings: &Map<String, Value>, origin: &str) -> Result<String> {
    let mut fields = settings.clone();
    let criteria = fields.shift_remove("criteria");
    let body = criteria.iter().filter_map(Value::as_str).map(|text| format!("{text}\n")).join("");
    let front = fields.iter().map(|(key, value)| yaml::field(key, value) + "\n").join("");
    // Three dashes could end the front matter early, whatever quotes them.
    let (origin, front) = (origin.replace("---", "—"), front.replace("---", r"\x2d\x2d\x2d"));
    let text = format!("---\n# {origin}\n{front}---\n{body}");
    ensure!(
        front_matter(&text)?.0 == Value::Object(fields),
        "its grader file would not read back as written"
    );
    Ok(text)
}

fn settings(addition: &Addition, notes: &mut Notes) -> Result<Map<String, Value>> {
    let field = |key: &str, value: &str| (key.to_owned(), Value::from(value));
    let (mut settings, subject_key) = match &addition.assertion.rule {
        Rule::Grader(_) => {
            (Map::from_iter([field("type", "llm"), field("criteria", addition.wording())]), "focus")
        }
        Rule::Pattern(pattern) => {
            let wanted = if pattern.kind().is_negated() { "not_contains" } else { "contains" };
            let regex = javascript::regex(pattern)?;
            let fields = [field("type", "regex"), field("pattern", &regex), field("match", wanted)];
            (Map::from_iter(fields), "target")
        }
        Rule::Script(_) => bail!("`claude plugin eval` has no grader that runs a script"),
    };
    if let Subject::File(path) = grader_subject::choose(addition, notes)? {
        settings.insert(subject_key.to_owned(), json!({"source": "file", "path": path}));
    }
    Ok(settings)
}
