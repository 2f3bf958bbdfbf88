//! The names that give an arm away in this study, in the spellings that people use.

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use regex::Regex;

use crate::organiser::blinding::pattern::words;
use crate::organiser::blinding::skill::Skill;
use crate::organiser::sources::About;
use crate::organiser::study::Arm;

/// A line with none of these, and none of the study's own names, needs no closer look.
const TELLING: [&str; 21] = [
    "skill",
    "스킬",
    "スキル",
    "技能",
    "baseline",
    "iteration-",
    "/users/",
    "/home/",
    "\\users\\",
    "<tool",
    "<function",
    "invoke ",
    "<think",
    "<system-",
    "references/",
    "reference file",
    "pass rate",
    "assertion",
    "expectation",
    "eval:",
    "/outputs",
];

#[derive(Clone)]
pub struct Names {
    /// Arm names that are ordinary words or very short, in lower case.
    pub plain_labels: Vec<String>,
    /// Arm names and aliases that can mean nothing else.
    pub coined_labels: Option<Regex>,
    pub hidden: Option<Regex>,
    pub skills: Vec<String>,
    /// Every spelling of the skills' names, in lower case, the longest first.
    pub spellings: Vec<String>,
    pub skill_files: Vec<String>,
    pub roots: Vec<String>,
    coined: Vec<String>,
    telling: AhoCorasick,
}

impl Names {
    pub fn new(about: &About, skill: &Skill, hide: &[String]) -> Result<Self> {
        ensure!(hide.iter().all(|term| !term.trim().is_empty()), "--hide needs a word or phrase");
        let labels = Arm::BOTH.iter().map(|&arm| &about.arms[arm]).chain(&about.aliases);
        let labels =
            labels.map(|label| label.trim().to_ascii_lowercase()).filter(|it| !it.is_empty());
        let (mut coined, mut plain_labels): (Vec<_>, Vec<_>) =
            labels.unique().partition(|it| is_coined(it));
        coined.extend(
            ["with_skill", "without_skill", "old_skill", "new_skill", "no_skill"].map(String::from),
        );
        plain_labels.push("baseline".to_owned());
        // skill-creator names a workspace after its skill.
        let folders = about.roots.iter().flat_map(|root| root.iter().rev().take(3));
        let of_folders = folders.filter_map(|name| name.to_str()?.strip_suffix("-workspace"));
        let of_folders = of_folders.filter(|name| name.contains('-')).map(str::to_owned);
        let roots = about.roots.iter().map(|root| root.to_string_lossy().to_ascii_lowercase());
        let mut names = Self {
            plain_labels: plain_labels.into_iter().unique().collect(),
            coined_labels: any_of(&coined, |label| {
                if label.contains(char::is_numeric) { ANY_GAP } else { "[_-]" }
            })?,
            hidden: any_of(hide, |_| ANY_GAP)?,
            skills: about
                .skills
                .iter()
                .chain(&skill.names)
                .cloned()
                .chain(of_folders)
                .unique()
                .collect(),
            spellings: Vec::new(),
            skill_files: skill.files.iter().map(|file| file.to_ascii_lowercase()).collect(),
            roots: roots.filter(|root| root.matches(['/', '\\']).count() > 1).collect(),
            telling: AhoCorasick::new(TELLING)?,
            coined,
        };
        names.index()?;
        Ok(names)
    }

    /// `None` if the skill is known already.
    pub fn with_skill(&self, skill: &str) -> Option<Self> {
        if self.skills.iter().any(|known| known == skill) {
            return None;
        }
        let mut names = self.clone();
        names.skills.push(skill.to_owned());
        names.index().ok().map(|()| names)
    }

    fn index(&mut self) -> Result<()> {
        let spellings = self.skills.iter().flat_map(|name| spell(name.trim_end_matches("-skill")));
        let spellings =
            spellings.filter(|spelling| spelling.len() > 2 && !spelling.starts_with("skill"));
        self.spellings = spellings.unique().sorted_by_key(|it| usize::MAX - it.len()).collect();
        let coined = self.coined.iter().filter(|label| !label.contains("skill"));
        let coined =
            coined.flat_map(|label| spell(label).into_iter().chain([label.clone()])).collect_vec();
        let own = [&self.plain_labels, &coined, &self.spellings, &self.skill_files, &self.roots];
        let own = own.into_iter().flatten().map(String::as_str);
        self.telling = AhoCorasick::builder()
            .match_kind(aho_corasick::MatchKind::LeftmostFirst)
            .build(TELLING.into_iter().chain(own).unique())?;
        Ok(())
    }

    /// Where the next telling word starts, in text in lower case.
    pub fn next_telling(&self, lower: &str) -> Option<usize> {
        self.telling.find(lower).map(|found| found.start())
    }
}

const ANY_GAP: &str = r"[\s_-]?";

/// Whether a name is one that nobody would write for another reason.
fn is_coined(name: &str) -> bool {
    let has_mark = name.contains(|c: char| c.is_numeric() || "_-/:".contains(c));
    name.len() >= 5 && name.contains(char::is_alphabetic) && (has_mark || words(name).count() > 2)
}

fn spell(name: &str) -> Vec<String> {
    let name = name.to_ascii_lowercase();
    let parts = name.split(['-', '_', ' ']).collect_vec();
    ["-", "_", " ", ""].iter().map(|gap| parts.join(gap)).unique().collect()
}

/// The longest first, so that `gpt-4o` is never left as an `o`.
fn any_of(terms: &[String], gap: impl Fn(&str) -> &'static str) -> Result<Option<Regex>> {
    let pattern = |term: &String| {
        let gap = if term.contains(' ') { ANY_GAP } else { gap(term) };
        let parts = term.trim().split([' ', '-', '_']).filter(|part| !part.is_empty());
        Some(parts.map(regex::escape).join(gap))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| regex::escape(term))
    };
    let source = terms.iter().sorted_by_key(|term| usize::MAX - term.len()).map(pattern).join("|");
    let regex = (!terms.is_empty()).then(|| Regex::new(&format!("(?i){source}")));
    regex.transpose().context("the names to hide are too long")
}
