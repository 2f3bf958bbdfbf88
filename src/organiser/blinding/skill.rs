//! The skills under test, as they stand on the disk: their names, files and wording.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::coinages::Coinages;
use super::pattern::{pattern, words};

/// So many words in a row are not shared by chance.
const PHRASE: usize = 8;
/// Folders of a skill that are not part of what it teaches.
const NOT_TAUGHT: [&str; 5] = ["evals", "node_modules", "target", "tests", "workspace"];
const DEEPEST: usize = 5;

#[derive(Debug, Default)]
pub struct Skill {
    pub names: Vec<String>,
    /// The first heading of each `SKILL.md`, by which outputs also call it.
    pub titles: Vec<String>,
    /// What each says that it is for.
    pub descriptions: String,
    pub folders: Vec<PathBuf>,
    /// Its other files, by their paths below `SKILL.md`.
    pub files: Vec<String>,
    pub coinages: Coinages,
    phrases: HashSet<u64>,
    /// The telling words of each numbered step.
    steps: Vec<Vec<String>>,
}

impl Skill {
    /// Reads a skill's file, its folder, or a folder of skills.
    pub fn read(path: &Path) -> Result<Self> {
        let mut skill = Self::default();
        let cannot = || format!("cannot read the skill at {}", path.display());
        let path = path.canonicalize().with_context(cannot)?;
        match path.parent() {
            _ if path.is_dir() => skill.add_folder(&path, None, 0),
            Some(folder) if is_main(&path) => skill.add_folder(folder, None, 0),
            _ => skill.add_text(&path),
        }
        .with_context(cannot)?;
        ensure!(
            !skill.names.is_empty() || !skill.phrases.is_empty(),
            "found no skill at {}: give --skill a SKILL.md or the folder that holds it",
            path.display()
        );
        Ok(skill)
    }

    /// Adds skills that were found without being named, of which any may be unreadable.
    pub fn add_found(&mut self, folders: &[PathBuf]) {
        for folder in folders.iter().filter_map(|folder| folder.canonicalize().ok()) {
            if !self.folders.contains(&folder) {
                // The skill's name is known already, so what cannot be read costs only its files' names.
                let _ = self.add_folder(&folder, None, 0);
            }
        }
    }

    fn add_folder(&mut self, folder: &Path, root: Option<&Path>, depth: usize) -> Result<()> {
        let entries: Vec<_> = fs::read_dir(folder)?.try_collect()?;
        let is_root = entries.iter().any(|entry| is_main(&entry.path()));
        let root = if is_root { Some(folder) } else { root };
        if is_root {
            self.folders.push(folder.to_owned());
        }
        for entry in entries {
            let (path, kind) = (entry.path(), entry.file_type()?);
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_apart = NOT_TAUGHT.iter().any(|apart| name.ends_with(apart));
            if kind.is_dir()
                && !is_apart
                && (root.is_none() && name != ".git" || !name.starts_with(['.', '_']))
                && depth < DEEPEST
            {
                self.add_folder(&path, root, depth + 1)?;
            } else if let Some(root) = root
                && kind.is_file()
            {
                let below = path.strip_prefix(root)?.iter();
                let below = below.map(|part| part.to_string_lossy()).join("/");
                if !is_main(&path) && !name.starts_with('.') {
                    self.files.push(below);
                }
                if name.ends_with(".md") {
                    self.add_text(&path)?;
                }
            }
        }
        Ok(())
    }

    fn add_text(&mut self, path: &Path) -> Result<()> {
        pattern!(NAME = r#"\A---\s*\n(?:[^\n]*\n)*?name:[\x20"']*([^\r\n"'\#]+)"#);
        pattern!(STEP = r"(?m)^(?:\#+ )?\**(?:(?:step|phase) \d+|\d+[.)])(.+)");
        pattern!(DESCRIPTION = r"(?m)^description:(.*(?:\n[\x20\t].*)*)");
        pattern!(TITLE = r"\A(?s:---.*?\n---)?\s*\#\x20([^\n:(—]+)");
        let bytes = fs::read(path)?;
        let written = encoding_rs::UTF_8.decode(&bytes).0;
        let text = written.to_lowercase();
        self.phrases.extend(phrases(&text));
        let declared = NAME.captures(&text).map(|name| name[1].trim().to_owned());
        if is_main(path) || self.folders.is_empty() {
            let folder = path.parent().and_then(Path::file_name);
            let folder = folder.filter(|_| is_main(path));
            let folder = folder.map(|name| name.to_string_lossy().into_owned());
            self.names.extend(declared.or(folder));
        }
        if is_main(path) {
            self.coinages.add(&written);
            self.descriptions
                .extend(DESCRIPTION.captures(&text).map(|found| format!("{}\n", &found[1])));
            let title = TITLE.captures(&text).map(|title| title[1].trim().to_owned());
            // One word, such as "Overview", is no name, and a whole sentence is none either.
            self.titles.extend(title.filter(|title| (2..=6).contains(&words(title).count())));
            let steps = STEP.captures_iter(&text).map(|step| stems(&step[1]));
            self.steps.extend(steps.filter(|stems| stems.len() > 1));
        }
        Ok(())
    }

    /// Whether a task borrows a phrase from the skill, or spells out most of its steps.
    pub fn is_repeated_by(&self, task: &str) -> bool {
        if self.longest_copy(task) == 0 {
            let task = stems(&task.to_lowercase());
            let is_given = |step: &&Vec<String>| {
                step.iter().filter(|stem| task.contains(stem)).count() * 3 >= step.len() * 2
            };
            let given = self.steps.iter().filter(is_given).count();
            return given >= 3 && given * 2 >= self.steps.len();
        }
        true
    }

    /// The most words in a row that a text shares with the skill, if a phrase or more.
    pub fn longest_copy(&self, text: &str) -> usize {
        if self.phrases.is_empty() {
            return 0;
        }
        let phrases = phrases(&text.to_lowercase());
        let copies = phrases.split(|phrase| !self.phrases.contains(phrase));
        match copies.map(<[u64]>::len).max() {
            None | Some(0) => 0,
            Some(phrases) => phrases + PHRASE - 1,
        }
    }

    pub fn has_wording(&self) -> bool {
        !self.phrases.is_empty()
    }
}

fn is_main(path: &Path) -> bool {
    let name = path.file_name();
    name.is_some_and(|name| name.eq_ignore_ascii_case("skill.md"))
}

fn phrases(text: &str) -> Vec<u64> {
    fn hash(value: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        hasher.finish()
    }
    let words = words(text).map(hash).collect_vec();
    words.windows(PHRASE).map(hash).collect()
}

/// The longer words, without their endings.
fn stems(text: &str) -> Vec<String> {
    let telling = words(text).filter(|word| word.len() > 3);
    let stems = telling.map(|word| word.trim_end_matches('s').chars().take(5).collect());
    stems.unique().collect()
}
