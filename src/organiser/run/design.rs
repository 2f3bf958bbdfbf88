//! What is compared with what: the skill's versions, and the cases that each is run on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::cases::Cases;
use super::sections::{self, Section};
use super::skill::Skill;
use crate::organiser::sources::cases::file_of_skill;

pub const WITH_SKILL: &str = "with_skill";
pub const WITHOUT_SKILL: &str = "without_skill";
const OLD_SKILL: &str = "old_skill";

/// What the skill is compared with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Comparison {
    NoSkill,
    OldSkill(PathBuf),
    WithoutSection(String),
    EachSection,
    BaselineOnly,
}

/// One arm of an iteration. With `--sections` there are more than two.
#[derive(Debug)]
pub struct Variant {
    /// Its folder in each case.
    pub name: String,
    pub skill: Option<Skill>,
    pub left_out: Option<Section>,
}

pub struct Design {
    pub skill: Skill,
    /// A real path, as is that of an older version.
    pub skill_folder: PathBuf,
    pub old_folder: Option<PathBuf>,
    pub comparison: Comparison,
    pub cases: Cases,
    pub treatment: Option<Variant>,
    pub baselines: Vec<Variant>,
}

impl Design {
    pub fn read(
        skill: &Path,
        cases: Option<&Path>,
        only: &[String],
        comparison: Comparison,
    ) -> Result<Self> {
        let skill_folder = Skill::find(skill)?;
        let cases = cases.map(Path::to_owned).or_else(|| file_of_skill(&skill_folder));
        let cases = cases.with_context(|| {
            format!(
                "{} has no evals/evals.json. Write one, such as {{\"evals\": [{{\"id\": 1, \
                 \"prompt\": \"…\"}}]}}, or name the cases with --cases",
                skill_folder.display()
            )
        })?;
        let cases = Cases::read(&cases, &skill_folder, only)?;
        let old_folder = match &comparison {
            Comparison::OldSkill(path) => Some(Skill::find(path)?),
            _ => None,
        };
        // An old version may be kept inside the new one's folder.
        let nested = old_folder.iter().filter(|old| !skill_folder.starts_with(old));
        let left_out = Vec::from_iter(cases.secrets.iter().chain(nested).cloned());
        let skill = Skill::read(&skill_folder, &left_out)?;

        let baselines = match (&comparison, &old_folder) {
            (_, Some(folder)) => vec![old_version(&skill, folder, &cases, &skill_folder)?],
            (Comparison::WithoutSection(heading), _) => {
                vec![without(&skill, OLD_SKILL.to_owned(), sections::named(&skill.text, heading)?)]
            }
            (Comparison::EachSection, _) => without_each_section(&skill)?,
            _ => vec![Variant { name: WITHOUT_SKILL.to_owned(), skill: None, left_out: None }],
        };
        let whole =
            Variant { name: WITH_SKILL.to_owned(), skill: Some(skill.clone()), left_out: None };
        let treatment = (comparison != Comparison::BaselineOnly).then_some(whole);
        Ok(Self { skill, skill_folder, old_folder, comparison, cases, treatment, baselines })
    }

    pub fn variants(&self) -> impl Iterator<Item = &Variant> + Clone {
        self.treatment.iter().chain(&self.baselines)
    }

    /// The baseline, unless there is one for each section.
    pub fn only_baseline(&self) -> Option<&Variant> {
        if self.comparison == Comparison::EachSection { None } else { self.baselines.first() }
    }
}

fn old_version(new: &Skill, folder: &Path, cases: &Cases, new_folder: &Path) -> Result<Variant> {
    // The old version has its own copies of the hidden files, in the same places.
    let own_copies = cases.secrets.iter().filter_map(|path| path.strip_prefix(new_folder).ok());
    let secrets = own_copies.map(|path| folder.join(path)).chain(cases.secrets.iter().cloned());
    let old = Skill::read(folder, &Vec::from_iter(secrets))?;
    // A folder's name, such as `notes-old`, must not tell the arm.
    let skill = Skill { name: new.name.clone(), ..old };
    Ok(Variant { name: OLD_SKILL.to_owned(), skill: Some(skill), left_out: None })
}

fn without(skill: &Skill, name: String, section: Section) -> Variant {
    Variant { name, skill: Some(skill.without(&section)), left_out: Some(section) }
}

fn without_each_section(skill: &Skill) -> Result<Vec<Variant>> {
    let sections = sections::main_sections(&skill.text);
    ensure!(!sections.is_empty(), "SKILL.md has no headings, so it has no sections to leave out");
    let numbered = (1..).zip(sections);
    Ok(numbered.map(|(n, section)| without(skill, format!("less_section_{n}"), section)).collect())
}
