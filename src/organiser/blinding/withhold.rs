//! Files that describe a run rather than answer its task.

use itertools::Itertools;

use super::pattern::words;
use crate::base::document::Document;
use crate::base::file_kind::FileKind;
use crate::organiser::study::Aside;

/// What a run left behind, sorted into what is shown and what is not.
#[derive(Debug, Default)]
pub struct Delivery {
    pub shown: Vec<Document>,
    pub withheld: Vec<(Document, Aside)>,
}

impl Delivery {
    /// `skills` are the names of the skills under test.
    pub fn new(prompt: &str, files: Vec<Document>, skills: &[String]) -> Self {
        let copies =
            files.iter().filter_map(|file| folder_of_copy(prompt, file, skills)).collect_vec();
        let mut delivery = Self::default();
        for file in files {
            let is_copy = copies.iter().any(|copy| file.path.starts_with(copy.as_str()));
            match if is_copy { Some(Aside::Skill) } else { aside(prompt, &file.path) } {
                Some(aside) => delivery.withheld.push((file, aside)),
                None => delivery.shown.push(file),
            }
        }
        delivery
    }

    /// The accounts that must be shown because nothing else can be read.
    pub fn stand_ins(&self) -> Vec<String> {
        if self.shown.iter().any(Document::is_reviewable) {
            return Vec::new();
        }
        let accounts = self.withheld.iter();
        accounts
            .filter(|(file, aside)| *aside == Aside::Account && file.is_readable())
            .map(|(file, _)| file.path.clone())
            .collect()
    }

    pub fn is_reviewable(&self) -> bool {
        self.shown.iter().any(Document::is_reviewable) || !self.stand_ins().is_empty()
    }

    pub fn show(&mut self, paths: &[String]) {
        let is_wanted = |file: &Document| {
            let mut paths = paths.iter();
            paths.any(|path| path.eq_ignore_ascii_case(&file.path))
        };
        let wanted = self.withheld.extract_if(.., |(file, _)| is_wanted(file));
        self.shown.extend(wanted.map(|(file, _)| file));
    }
}

/// A run's files as a reviewer would get them, before scrubbing.
pub fn delivered(prompt: &str, files: Vec<Document>) -> Vec<Document> {
    let mut delivery = Delivery::new(prompt, files, &[]);
    delivery.show(&delivery.stand_ins());
    delivery.shown
}

/// If the file is the `SKILL.md` of a skill that the run was given and did not write, what the
/// paths of that skill's files start with.
fn folder_of_copy(prompt: &str, file: &Document, skills: &[String]) -> Option<String> {
    let (folder, name) = file.path.rsplit_once('/').unwrap_or(("", &file.path));
    if !name.eq_ignore_ascii_case("skill.md") {
        return None;
    }
    let is_under_test = skills.iter().any(|skill| {
        let declares =
            |line: &str| line.strip_prefix("name:").is_some_and(|name| name.trim() == skill);
        let is_named = folder.rsplit('/').next() == Some(skill)
            || file.text().unwrap_or_default().lines().take(10).any(declares);
        is_named && !prompt.contains(skill)
    });
    let start = if folder.is_empty() { file.path.clone() } else { format!("{folder}/") };
    (is_under_test || !asks_for_a_skill(prompt)).then_some(start)
}

/// "Skillet" and "my skills" ask for none.
fn asks_for_a_skill(prompt: &str) -> bool {
    let others = ["スキル", "스킬", "技能"];
    words(prompt).any(|word| word.eq_ignore_ascii_case("skill"))
        || others.iter().any(|word| prompt.contains(word))
}

fn aside(prompt: &str, path: &str) -> Option<Aside> {
    let path = path.to_ascii_lowercase();
    let asks_for = |what: &str| prompt.to_ascii_lowercase().contains(what);
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let in_skills = folder.starts_with('.') && folder.split('/').any(|part| part == "skills");
    if in_skills {
        return (!asks_for_a_skill(prompt)).then_some(Aside::Skill);
    }
    // Deeper down, a `summary.md` or a `metrics.json` is part of the work.
    if !matches!(folder, "" | "outputs") {
        return None;
    }
    let (stem, extension) = name.rsplit_once('.')?;
    let words: Vec<_> = stem
        .split(|letter: char| !letter.is_ascii_alphabetic())
        .filter(|word| !word.is_empty() && !QUALIFIERS.contains(word))
        .collect();
    let is_qualified = stem.contains(['-', '_']) && !stem.starts_with('_');
    let is_prose = FileKind::of(name).is_plain_text();
    let is_data = matches!(extension, "json" | "jsonl");
    let aside = match words[..] {
        ["summary"] if is_prose && !asks_for("summar") => Aside::Account,
        ["transcript"] if is_prose && !asks_for("transcri") => Aside::Account,
        ["transcript", "summary"] | ["trace" | "trajectory"] if is_prose => Aside::Account,
        ["notes" | "log"] if is_prose && is_qualified => Aside::Account,
        ["transcript" | "trace" | "trajectory" | "usage"] if is_data => Aside::Telemetry,
        ["metadata" | "summary"] if is_data && is_qualified => Aside::Telemetry,
        ["grading" | "timing" | "metrics"] | ["tool", "calls"] if is_data || is_prose => {
            Aside::Telemetry
        }
        ["manifest"] if is_prose => Aside::Telemetry,
        _ => return None,
    };
    (!asks_for(name)).then_some(aside)
}

/// Words that agents and harnesses put beside a side file's usual name.
const QUALIFIERS: [&str; 13] = [
    "agent",
    "baseline",
    "eval",
    "execution",
    "full",
    "implementation",
    "output",
    "run",
    "skill",
    "task",
    "user",
    "with",
    "without",
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn side_files_are_withheld_under_their_usual_names() {
        for path in [
            "summary.md",
            "SUMMARY.txt",
            "transcript.md",
            "transcript_summary.md",
            "execution-log.md",
            "trace.md",
            "user_notes.md",
            "summary_without_skill.md",
        ] {
            assert_eq!(aside("Fix it", path), Some(Aside::Account), "{path}");
        }
        for path in ["grading.json", "timing.json", "metrics.json", "manifest.txt"] {
            assert_eq!(aside("Fix it", path), Some(Aside::Telemetry), "{path}");
        }
        let copy = ".claude/skills/tax/references/rates.md";
        assert_eq!(aside("Fix it", copy), Some(Aside::Skill));
    }

    #[test]
    fn work_with_a_similar_name_is_shown() {
        for path in [
            "docs/summary.md",
            "metrics.py",
            "manifest.json",
            "metadata.json",
            "notes.md",
            "session_log.md",
            "executive_summary.md",
        ] {
            assert_eq!(aside("Fix it", path), None, "{path}");
        }
    }

    #[test]
    fn a_file_that_the_task_asks_for_is_shown() {
        assert_eq!(aside("Summarise the lease", "summary.md"), None);
        assert_eq!(aside("Write the scores to metrics.json", "metrics.json"), None);
    }

    #[test]
    fn a_skill_is_shown_only_if_the_task_asks_for_one_and_it_is_not_the_one_under_test() {
        let files =
            ["tax/SKILL.md", "tax/rates.md", "a.md"].map(|path| Document::new(path, "text"));
        let shown = |prompt, skill: &str| {
            Delivery::new(prompt, files.to_vec(), &[skill.to_owned()]).shown.len()
        };
        assert_eq!(shown("Write a skill for VAT", "author"), 3);
        assert_eq!(shown("Write a skill for VAT", "tax"), 1);
        assert_eq!(shown("List my skills with a skillet", "author"), 1);
    }

    #[test]
    fn an_account_stands_in_for_a_missing_answer_but_telemetry_never_does() {
        let files = ["transcript.md", "grading.json"].map(|path| Document::new(path, "text"));
        assert_eq!(delivered("Fix it", files.to_vec()), files[..1]);
        assert_eq!(delivered("Fix it", files[1..].to_vec()), []);
    }
}
