//! One version of the skill, as an agent gets it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::files::Files;
use super::sections::Section;
use crate::base::disk;
use crate::base::input::{cell_text, read_text};

const MAIN_FILE: &str = "SKILL.md";

/// A folder that holds one of these is eval results, a review or a Harbor task, all of which
/// hold assertions. They land inside the skill when blindpair is run from there.
const MARKS_OF_RESULTS: [&str; 5] =
    ["blindpair-run.json", "eval_metadata.json", "grading.json", "review.db", "tests/grade.json"];

#[derive(Debug, Clone)]
pub struct Skill {
    /// Safe as the name of a folder.
    pub name: String,
    /// Of `SKILL.md`.
    pub text: String,
    pub files: Files,
}

impl Skill {
    /// The real path of the skill's folder, from that folder or its `SKILL.md`.
    pub fn find(path: &Path) -> Result<PathBuf> {
        let folder = if path.ends_with(MAIN_FILE) { disk::folder_of(path) } else { path };
        ensure!(
            folder.join(MAIN_FILE).is_file(),
            "there is no {MAIN_FILE} in {}. Name the skill's folder",
            std::path::absolute(folder)?.display()
        );
        Ok(folder.canonicalize()?)
    }

    /// Reads all of it but its evals, their results and the `secrets`.
    pub fn read(folder: &Path, secrets: &[PathBuf]) -> Result<Self> {
        let evals = folder.join("evals");
        let evals = evals.canonicalize().unwrap_or(evals);
        let is_left_out = |path: &Path| {
            path.starts_with(&evals)
                || path.ends_with("evals.json")
                || secrets.iter().any(|secret| path.starts_with(secret))
                || MARKS_OF_RESULTS.iter().any(|mark| path.join(mark).exists())
        };
        let mut files = Files::default();
        files.add(folder, Path::new(""), is_left_out)?;
        let text = read_text(&folder.join(MAIN_FILE))?;
        // An agent does not find front matter behind a byte-order mark, or in UTF-16.
        files.insert(MAIN_FILE, &text);
        let folder_name = folder.file_name().context("a skill cannot be a whole disk")?;
        let name = declared(&text, "name").filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| folder_name.display().to_string());
        let name = disk::contained(&name).iter().map(|part| part.display()).join("-");
        Ok(Self { name, text, files })
    }

    pub fn without(&self, section: &Section) -> Self {
        let mut skill = self.clone();
        skill.text.replace_range(section.range.clone(), "");
        skill.files.insert(MAIN_FILE, &skill.text);
        skill
    }

    /// A field of the front matter.
    pub fn declares(&self, field: &str) -> Option<String> {
        declared(&self.text, field)
    }

    /// `SKILL.md` after its front matter.
    pub fn body(&self) -> &str {
        split_front_matter(&self.text).1.trim()
    }

    /// The prompt with the skill before it. `copy` is where the skill's other files are.
    pub fn inlined(&self, prompt: &str, copy: &Path) -> String {
        let mut parts = vec![self.body().to_owned()];
        if self.files.paths().len() > 1 {
            parts.push(format!("The files that this refers to are in {}.", copy.display()));
        }
        format!("{}\n\n---\n\n{prompt}", parts.join("\n\n"))
    }
}

/// Reads the field's first line alone. A description with a colon in it is common, and would keep
/// the whole front matter from being read as YAML.
fn declared(text: &str, field: &str) -> Option<String> {
    let mut lines = split_front_matter(text).0.lines();
    let written = lines.find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?.trim();
    let value = serde_saphyr::from_str::<Value>(written).ok();
    let scalar = value.filter(|value| !value.is_object());
    Some(scalar.as_ref().and_then(cell_text).unwrap_or_else(|| written.to_owned()))
}

/// The front matter, which may be empty, and the body.
fn split_front_matter(text: &str) -> (&str, &str) {
    let parts = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    parts.unwrap_or(("", text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::organiser::run::files::write;

    #[test]
    fn the_copy_holds_nothing_that_grades() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path().canonicalize().unwrap();
        let text =
            "\u{feff}---\r\nname: 'tax/notes' # c\r\ndescription: Use: always\r\n---\r\nBody";
        write(&folder.join("SKILL.md"), text).unwrap();
        for name in [
            "references/rates.md",
            "evals/evals.json",
            "evals/hidden/test_a.py",
            "tests/test_b.py",
            "sessions/first/review.db",
            "sessions/first/key.db",
            "out/eval-1/eval_metadata.json",
            ".git/HEAD",
        ] {
            write(&folder.join(name), "x").unwrap();
        }
        let skill = Skill::read(&folder, &[folder.join("tests/test_b.py")]).unwrap();
        let expected = ["SKILL.md", "references/rates.md"].map(Path::new);
        assert_eq!(skill.files.paths().collect_vec(), expected);
        assert_eq!(skill.name, "tax-notes");
        assert_eq!(skill.declares("description").unwrap(), "Use: always");
        assert_eq!(
            skill.inlined("Do it", Path::new("copy")),
            "Body\n\nThe files that this refers to are in copy.\n\n---\n\nDo it"
        );
    }
}
