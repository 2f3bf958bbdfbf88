//! The case folders of `claude plugin eval`, where an assertion is a grader file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{Addition, Edit, Listed, Plan, Target, javascript, yaml};
use crate::base::input::{cell_text, fold, read_text};
use crate::organiser::sources::fields::{entries, items};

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
    pub fn open(path: &Path) -> Result<Self> {
        let mut cases = Vec::new();
        find(path, 0, &mut cases)?;
        ensure!(
            !cases.is_empty(),
            "no folder in it has a prompt.md or a case.yaml; for an evals.json, name the file \
             itself"
        );
        Ok(Self(cases))
    }
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| !entry.path().is_symlink()).map(|entry| entry.path()).sorted().collect()
}

fn find(folder: &Path, depth: usize, cases: &mut Vec<Case>) -> Result<()> {
    let read = |name| {
        Some(folder.join(name))
            .filter(|path| path.is_file())
            .map(|path| read_text(&path))
            .transpose()
    };
    let (page, yaml) = (read("prompt.md")?, read("case.yaml")?);
    if page.is_none() && yaml.is_none() {
        let is_searched =
            |path: &PathBuf| depth < DEEPEST && path.is_dir() && !path.ends_with("results");
        return children(folder)
            .into_iter()
            .filter(is_searched)
            .try_for_each(|path| find(&path, depth + 1, cases));
    }
    let in_folder = || folder.display().to_string();
    let mut settings =
        yaml.map_or(Ok(json!({})), |text| yaml::parse(&text)).with_context(in_folder)?;
    let (front, body) = front_matter(&page.unwrap_or_default()).with_context(in_folder)?;
    if let Some(settings) = settings.as_object_mut() {
        settings.extend(entries(&front).map(|(key, value)| (key.to_owned(), value.clone())));
    }
    let prompt =
        Some(body).filter(|body| !body.is_empty()).or(cell_text(&settings["execution"]["prompt"]));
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

impl Case {
    fn graders(&self) -> Result<Vec<Grader>> {
        let inline = items(&self.settings["graders"]).iter();
        let mut graders =
            inline.map(|settings| Grader { file: None, settings: settings.clone() }).collect_vec();
        for path in children(&self.folder.join("graders"))
            .into_iter()
            .filter(|path| super::extension(path) == "md")
        {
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
    fn cases(&self) -> Vec<Listed> {
        let listed = |case: &Case| {
            let folder = case.folder.file_name().map(|name| name.to_string_lossy().into_owned());
            Listed {
                names: cell_text(&case.settings["name"])
                    .into_iter()
                    .chain(folder)
                    .dedup()
                    .collect(),
                prompt: case.prompt.clone(),
            }
        };
        self.0.iter().map(listed).collect()
    }

    fn plan(self: Box<Self>, additions: &[Addition], plan: &mut Plan) -> Result<()> {
        for additions in additions.chunk_by(|one, next| one.case == next.case) {
            let case = &self.0[additions[0].case];
            let mut graders = case.graders()?;
            for addition in additions {
                add(addition, &case.folder, &mut graders, plan)
                    .with_context(|| addition.refusal())?;
            }
        }
        Ok(())
    }
}

fn add(
    addition: &Addition,
    folder: &Path,
    graders: &mut Vec<Grader>,
    plan: &mut Plan,
) -> Result<()> {
    let wanted = settings(addition, plan)?;
    let is_same = |grader: &Grader| {
        let same = |key: &&str| grader.settings[key] == *wanted.get(*key).unwrap_or(&Value::Null);
        ["type", "pattern", "match", "target", "criteria"].iter().all(same)
    };
    if graders.iter().any(is_same) {
        return Ok(());
    }
    let is_called = |grader: &Grader, name: &str| {
        ["name", "criteria"].iter().any(|key| grader.settings[key] == name)
    };
    let path = match plan.replaced(addition, graders, is_called) {
        Some(place) => graders
            .remove(place)
            .file
            .context("the grader that it replaces is in case.yaml; remove that one first")?,
        None => {
            ensure!(graders.len() < MOST_GRADERS, "the case already has {MOST_GRADERS} graders");
            let words = fold(&addition.assertion.wording);
            let words = words
                .split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| (1..24).contains(&word.len()));
            let stem = ["review"].into_iter().chain(words.take(6)).join("-");
            let names =
                [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
            let free = names.filter(|name| !graders.iter().any(|grader| is_called(grader, name)));
            let mut paths = free.map(|name| folder.join("graders").join(name + ".md"));
            paths.find(|path| path.symlink_metadata().is_err()).context("no name is free")?
        }
    };
    let mut edit = Edit::of_file_or_new(&path)?;
    let criteria = wanted.get("criteria").and_then(Value::as_str);
    let fields = wanted.iter().filter(|(key, _)| *key != "criteria");
    let front = fields.clone().map(|(key, value)| yaml::field(key, value) + "\n").join("");
    // Three dashes could end the front matter early, whatever quotes them.
    let front = format!(
        "# {}\n{}",
        addition.origin.replace("---", "—"),
        front.replace("---", r"\x2d\x2d\x2d")
    );
    edit.after = format!(
        "---\n{front}---\n{}",
        criteria.map(|text| format!("{text}\n")).unwrap_or_default()
    );
    let written = Value::Object(fields.map(|(key, value)| (key.clone(), value.clone())).collect());
    ensure!(
        front_matter(&edit.after)?.0 == written,
        "its grader file would not read back as written"
    );
    let mut settings = Value::Object(wanted);
    settings["name"] = json!(path.file_stem().map(|stem| stem.to_string_lossy()));
    graders.push(Grader { file: Some(path), settings });
    plan.edits.push(edit);
    Ok(())
}

fn settings(addition: &Addition, plan: &mut Plan) -> Result<Map<String, Value>> {
    let field = |key: &str, value: Value| (key.to_owned(), value);
    let Some(pattern) = addition.assertion.rule.pattern() else {
        return Ok(Map::from_iter([
            field("type", "llm".into()),
            field("criteria", addition.assertion.wording.trim().into()),
        ]));
    };
    let mut settings = Map::from_iter([
        field("type", "regex".into()),
        field("pattern", javascript::regex(pattern)?.into()),
        field(
            "match",
            if pattern.kind().is_negated() { "not_contains" } else { "contains" }.into(),
        ),
    ]);
    match pattern.files().filter(|files| *files != "answer.md") {
        None => plan
            .notes
            .push("A regex grader with no target reads the last message, and no files.".to_owned()),
        Some(path) => {
            ensure!(
                !path.contains(['*', '?', '[', '{']),
                "a grader reads one named file, so it cannot follow the file filter `{path}`"
            );
            settings.insert("target".to_owned(), json!({"source": "file", "path": path}));
        }
    }
    Ok(settings)
}
