//! Every name that can give an arm away in one study.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{guidance, makers, own_account, vocabulary};
use crate::base::check::Names;
use crate::organiser::blinding::coinages::Coinages;
use crate::organiser::blinding::pattern::{home_folder, words};
use crate::organiser::blinding::skill::Skill;
use crate::organiser::sources::About;
use crate::organiser::study::{Arm, ByArm};

/// Where two terms are spelt alike, the earlier kind has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A term of `--hide`.
    Hidden,
    /// `with_skill` and its like.
    SkillLabel,
    /// An arm's name or alias that nobody writes for another reason, such as `gpt-4o`.
    Label,
    /// An arm's name that is also an ordinary word, such as `control` or `v2`.
    PlainLabel,
    /// A label that is so common a word that it counts only where it stands as a label.
    CommonLabel,
    /// `SKILL.md`.
    MainFile,
    SkillName,
    SkillFile,
    /// The folder of a skill's further pages, in a path to one of them.
    References,
    /// "Skill", in any language.
    SkillWord,
    /// The last word of a skill's name, for which it may stand: "the Planner".
    ShortName,
    /// A part in an experiment, such as "control condition".
    Role,
    /// "Instructions" and its like, which count only where they are the writer's own.
    Guidance,
    /// The family or the maker of a model under test.
    Model,
    /// Any well-known model or maker, which counts only where a model speaks of itself.
    AnyModel,
    /// The real path of the results.
    Workspace,
    /// The home folder that holds the results or the skill.
    Home,
    /// A word by which a writer may speak of itself, as "given" in "I was given".
    OwnAccount,
    /// A name that the skill coins, such as "Three Gates".
    Coinage,
    /// A heading of the skill, or a plain word that names a file of it. It counts only if cited.
    Title,
}

impl Kind {
    pub fn is_label(self) -> bool {
        matches!(self, Self::SkillLabel | Self::Label | Self::PlainLabel | Self::CommonLabel)
    }
}

#[derive(Debug, Clone)]
pub struct Term {
    pub kind: Kind,
    pub text: String,
    /// The arm that a label names, where that is known.
    pub arm: Option<Arm>,
}

impl Term {
    /// Whether a run of this arm could be naming itself with this label.
    pub fn can_name(&self, arm: Option<Arm>) -> bool {
        self.kind.is_label() && (self.arm.is_none() || self.arm == arm)
    }
}

/// The study's own names, as the source, the disk and the flags give them.
#[derive(Debug, Clone, Default)]
pub struct Known {
    pub arms: ByArm<String>,
    pub skills: Vec<String>,
    aliases: Vec<String>,
    titles: Vec<String>,
    skill_files: Vec<String>,
    coinages: Coinages,
    /// What the skills say that they are for, in lower case.
    descriptions: String,
    hidden: Vec<String>,
    roots: Vec<String>,
    homes: Vec<String>,
}

impl Known {
    pub fn new(about: &About, skill: &Skill, hide: &[String]) -> Result<Self> {
        ensure!(hide.iter().all(|term| !term.trim().is_empty()), "--hide needs a word or phrase");
        let text = |path: &PathBuf| path.to_string_lossy().trim_end_matches(['/', '\\']).to_owned();
        let real_roots = about.roots.iter().filter_map(|root| root.canonicalize().ok());
        let roots = about.roots.iter().cloned().chain(real_roots).map(|root| text(&root));
        let roots =
            roots.filter(|root| root.matches(['/', '\\']).count() > 1).unique().collect_vec();
        let folders = roots.iter().cloned().chain(skill.folders.iter().map(text));
        let mut known = Self {
            arms: about.arms.clone(),
            skills: about.skills.iter().chain(&skill.names).cloned().collect(),
            aliases: about.aliases.clone(),
            titles: skill.titles.clone(),
            skill_files: skill.files.clone(),
            coinages: skill.coinages.clone(),
            descriptions: skill.descriptions.clone(),
            hidden: hide.to_vec(),
            homes: folders.filter_map(|path| home_folder(&path).map(str::to_owned)).collect(),
            roots,
        };
        if known.has_skill() {
            known.skills.extend(about.roots.iter().filter_map(|root| skill_of_workspace(root)));
        }
        known.skills = known.skills.into_iter().unique().collect();
        Ok(known)
    }

    /// A study with no skill has no skill rules.
    pub fn has_skill(&self) -> bool {
        let names_skill = |&arm: &Arm| self.arms[arm].to_lowercase().contains("skill");
        !self.skills.is_empty() || Arm::BOTH.iter().any(names_skill)
    }

    fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        let mut add = |kind: Kind, text: &str, arm: Option<Arm>| {
            terms.push(Term { kind, text: text.trim().to_owned(), arm });
        };
        self.hidden.iter().for_each(|term| add(Kind::Hidden, term, None));
        self.roots.iter().for_each(|root| add(Kind::Workspace, root, None));
        self.homes.iter().for_each(|home| add(Kind::Home, home, None));
        let arms = Arm::BOTH.iter().map(|&arm| (&self.arms[arm], Some(arm)));
        for (label, arm) in arms.chain(self.aliases.iter().map(|alias| (alias, None))) {
            // A single letter stands in every other word. File names have their own rule for it.
            if label.trim().chars().nth(1).is_some() || !label.is_ascii() {
                add(kind_of_label(label), label, arm);
            }
            makers::names_of(label).iter().for_each(|name| add(Kind::Model, name, None));
        }
        if self.has_skill() {
            self.add_skill_terms(&mut add);
        } else {
            makers::distinct_names().for_each(|name| add(Kind::AnyModel, name, None));
        }
        let terms = terms.into_iter().sorted_by_key(|term| term.kind);
        terms.unique_by(|term| spelling(&term.text)).collect()
    }

    fn add_skill_terms(&self, add: &mut impl FnMut(Kind, &str, Option<Arm>)) {
        use vocabulary::*;
        TREATMENT_LABELS.iter().for_each(|it| add(Kind::SkillLabel, it, Some(Arm::Treatment)));
        BASELINE_LABELS.iter().for_each(|it| add(Kind::SkillLabel, it, Some(Arm::Baseline)));
        BASELINE_WORDS.iter().for_each(|it| add(Kind::CommonLabel, it, Some(Arm::Baseline)));
        SKILL_WORDS.iter().for_each(|word| add(Kind::SkillWord, word, None));
        ROLES.iter().for_each(|role| add(Kind::Role, role, None));
        guidance::words().for_each(|word| add(Kind::Guidance, word, None));
        own_account::words().for_each(|word| add(Kind::OwnAccount, word, None));
        for name in &self.coinages.names {
            // What a skill's description names is its subject, such as a product.
            let is_subject = self.descriptions.contains(&name.to_lowercase());
            add(if is_subject { Kind::Title } else { Kind::Coinage }, name, None);
        }
        self.coinages.titles.iter().for_each(|title| add(Kind::Title, title, None));
        FOLDER_VARIABLES.iter().for_each(|name| add(Kind::SkillFile, name, None));
        REFERENCES_WORDS.iter().for_each(|words| add(Kind::SkillFile, words, None));
        add(Kind::MainFile, MAIN_FILE, None);
        add(Kind::References, REFERENCES_FOLDER, None);
        // A plugin's skill is called `plugin:skill`, and either part may stand alone.
        for name in self.skills.iter().chain(&self.titles).flat_map(|name| name.split(':')) {
            let name = name.trim().trim_end_matches("-skill").trim_end_matches(" skill");
            if name.len() > 2 && !name.eq_ignore_ascii_case("skill") {
                add(Kind::SkillName, name, None);
            }
            // Where such a word is a word for guidance too, it is worth more as that.
            let last = words(name).skip(1).last().filter(|last| last.len() > 3);
            if let Some(last) = last.filter(|last| !guidance::words().any(|word| word == *last)) {
                add(Kind::ShortName, last, None);
            }
        }
        for path in &self.skill_files {
            let name = path.rsplit('/').next().unwrap_or(path);
            let (stem, _) = name.split_once('.').unwrap_or_default();
            if stem.len() > 2 && !COMMON_FILE_STEMS.contains(&stem.to_lowercase().as_str()) {
                add(Kind::SkillFile, name, None);
                add(Kind::Title, stem, None);
            }
            // A page goes by its stem too. One plain word would be in any text on the subject.
            if words(stem).count() > 1 {
                add(Kind::SkillFile, stem, None);
            }
            if path.contains('/') {
                add(Kind::SkillFile, path, None);
            }
        }
    }
}

/// The same for terms that the search cannot tell apart.
fn spelling(term: &str) -> String {
    term.trim().to_lowercase().replace([' ', '_'], "-")
}

/// skill-creator names a workspace after its skill.
fn skill_of_workspace(root: &Path) -> Option<String> {
    let name =
        root.iter().rev().take(3).find_map(|name| name.to_str()?.strip_suffix("-workspace"))?;
    (!vocabulary::COMMON_WORKSPACE_STEMS.contains(&name)).then(|| name.to_owned())
}

fn kind_of_label(label: &str) -> Kind {
    let label = label.trim().to_lowercase();
    let has_digit = label.contains(char::is_numeric);
    let has_letter = label.contains(char::is_alphabetic);
    if label == "skill" {
        Kind::SkillWord
    } else if label.contains("skill") {
        Kind::SkillLabel
    } else if has_letter && label.len() >= 5 && (has_digit || words(&label).count() > 1) {
        Kind::Label
    } else if has_letter
        && (has_digit || label.len() >= 5)
        && !vocabulary::COMMON_LABELS.contains(&&*label)
    {
        Kind::PlainLabel
    } else {
        Kind::CommonLabel
    }
}

/// What is known, ready to be searched for. A hit's `name` is a position in `terms`.
pub struct Terms {
    pub known: Known,
    pub names: Names,
    terms: Vec<Term>,
}

impl Terms {
    pub fn new(known: Known) -> Result<Self> {
        let terms = known.terms();
        Ok(Self { names: Names::new(terms.iter().map(|term| &term.text))?, terms, known })
    }

    /// Whether a label is the name of one of this study's arms. Code may have a `new_skill` of its own.
    pub fn is_an_arms_name(&self, name: usize) -> bool {
        let own = spelling(&self[name].text);
        Arm::BOTH.iter().any(|&arm| spelling(&self.known.arms[arm]) == own)
    }

    /// Whether a skill's description uses its name, which is then the name of its subject.
    pub fn is_described_by_name(&self, name: usize) -> bool {
        self.names.find(&self.known.descriptions).iter().any(|hit| hit.name == name)
    }
}

impl std::ops::Index<usize> for Terms {
    type Output = Term;

    fn index(&self, name: usize) -> &Term {
        &self.terms[name]
    }
}
