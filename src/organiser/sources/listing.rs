//! What a format has found, before the arms are chosen and the files are read.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::attempt::Attempt;
use super::conversation::{self, Role};
use super::scores::Scorers;
use super::task::{Task, join_named};
use crate::organiser::study::{Arm, ByArm, Warning};

/// The arm of a log that holds only one and does not name it.
pub const UNNAMED: &str = "";

#[derive(Default)]
pub struct Listing {
    pub parts: Vec<Part>,
    pub skills: Vec<String>,
    /// By arm, its other names: a model, a provider, its file.
    pub aliases: BTreeMap<String, Vec<String>>,
    /// The name of the file that holds an arm, where the arm has another name inside it.
    pub file_names: BTreeMap<String, String>,
    /// The arms that the source says were given a skill.
    pub arms_with_skill: BTreeSet<String>,
    pub scorers: Scorers,
    /// Where the harness keeps its cases, if the results say so.
    pub cases_path: Option<PathBuf>,
    /// The folders of runs, near which a cases file may lie.
    pub folders: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
}

/// What a listing holds on one case: one arm's runs or, with no arm, only its task.
pub struct Part {
    pub case: CaseKey,
    pub arm: Option<String>,
    pub content: PartContent,
}

pub enum PartContent {
    /// A row of a file, with what it says of its task.
    Run(Box<(Task, Attempt)>),
    /// Files that are read when the case is. Reading them adds to what is known of the task.
    Unread(Read),
}

pub type Read = Box<dyn Fn(&mut Task) -> Result<Vec<Attempt>> + Send + Sync>;

impl Part {
    pub fn unread(case: &str, arm: Option<&str>, read: Read) -> Self {
        Self {
            case: CaseKey::id(case),
            arm: arm.map(str::to_owned),
            content: PartContent::Unread(read),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum CaseKey {
    Id(String),
    /// Runs that have no id belong together if they were asked the same.
    Asked(String),
}

impl CaseKey {
    /// Some systems store an accent apart from its letter, and the id is the same.
    pub fn id(id: &str) -> Self {
        Self::Id(id.nfc().collect())
    }

    fn of(task: &Task, attempt: &Attempt) -> Self {
        let given = || conversation::spoken(&task.turns).map(|turn| &turn.text).join("\n");
        let asked = match &task.prompt {
            Some(prompt) => prompt.clone(),
            None if !task.turns.is_empty() => given(),
            None => conversation::opening(&attempt.turns).unwrap_or_default().to_owned(),
        };
        Self::Asked(asked.trim().nfc().collect())
    }
}

impl Listing {
    /// Adds a run that has been read already. With no id, its case is what it was asked.
    pub fn push(&mut self, arm: &str, id: Option<String>, task: Task, attempt: Attempt) {
        let case = id.map_or_else(|| CaseKey::of(&task, &attempt), |id| CaseKey::id(&id));
        self.push_to(case, arm, task, attempt);
    }

    pub fn push_to(&mut self, case: CaseKey, arm: &str, mut task: Task, mut attempt: Attempt) {
        self.scorers.note(&attempt);
        let given = std::mem::take(&mut task.turns);
        if !attempt.turns.iter().any(|turn| turn.role == Role::User) {
            attempt.given_turns = conversation::spoken(&given).count();
            attempt.turns.splice(..0, given);
        }
        let content = PartContent::Run(Box::new((task, attempt)));
        self.parts.push(Part { case, arm: Some(arm.to_owned()), content });
    }

    pub fn alias(&mut self, arm: &str, alias: impl Into<String>) {
        let (aliases, alias) = (self.aliases.entry(arm.to_owned()).or_default(), alias.into());
        if !alias.is_empty() && !aliases.contains(&alias) {
            aliases.push(alias);
        }
    }

    /// A model is known by its whole name, and by its name without the provider's.
    pub fn alias_model(&mut self, arm: &str, model: &str) {
        self.alias(arm, model);
        self.alias(arm, model.rsplit('/').next().unwrap_or(model));
    }

    /// The names that one arm has and the other lacks.
    pub fn aliases_of(&self, arms: &ByArm<String>) -> Vec<String> {
        let of = |arm: Arm| self.aliases.get(&arms[arm]).map_or(&[][..], Vec::as_slice);
        let own = |arm: Arm| of(arm).iter().filter(move |name| !of(arm.other()).contains(name));
        Arm::BOTH.into_iter().flat_map(own).cloned().collect()
    }

    /// In the order found.
    pub fn arms(&self) -> Vec<String> {
        self.parts.iter().filter_map(|part| part.arm.as_ref()).unique().cloned().collect()
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        let arms = self.parts.iter_mut().filter_map(|part| part.arm.as_mut());
        arms.filter(|arm| *arm == old).for_each(|arm| new.clone_into(arm));
        for alias in self.aliases.remove(old).into_iter().flatten().chain([old.to_owned()]) {
            self.alias(new, alias);
        }
        if self.arms_with_skill.remove(old) {
            self.arms_with_skill.insert(new.to_owned());
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.skills.extend(other.skills);
        self.aliases.extend(other.aliases);
        self.file_names.extend(other.file_names);
        self.arms_with_skill.extend(other.arms_with_skill);
        self.scorers.absorb(other.scorers);
        self.cases_path = self.cases_path.take().or(other.cases_path);
        self.folders.extend(other.folders);
        self.warnings.extend(other.warnings);
    }

    /// Takes out of each task the inputs that are an arm's own, such as its model or its
    /// instructions, and gives their names. Such an input has mostly other values in each arm.
    pub fn drop_inputs_of_arms(&mut self, arms: &ByArm<String>) -> Vec<String> {
        let mut values = HashMap::<&str, ByArm<HashSet<&str>>>::new();
        for part in &self.parts {
            let arm = Arm::BOTH.into_iter().find(|&arm| part.arm.as_ref() == Some(&arms[arm]));
            if let (Some(arm), PartContent::Run(run)) = (arm, &part.content) {
                for (name, text) in &run.0.named_inputs {
                    values.entry(name).or_default()[arm].insert(text);
                }
            }
        }
        let differs = |ByArm { treatment, baseline }: &ByArm<HashSet<&str>>| {
            let fewest = treatment.len().min(baseline.len());
            fewest == 0 || treatment.intersection(baseline).count() * 2 < fewest
        };
        let own = values.iter().filter(|(_, values)| differs(values));
        let own = own.map(|(name, _)| (*name).to_owned()).sorted().collect_vec();
        if own.is_empty() || own.len() == values.len() {
            return Vec::new();
        }
        for part in &mut self.parts {
            let PartContent::Run(run) = &mut part.content else { continue };
            let (task, attempt) = &mut **run;
            if task.named_inputs.is_empty() {
                continue;
            }
            task.named_inputs.retain(|(name, _)| !own.contains(name));
            task.prompt = join_named(&task.named_inputs);
            if matches!(part.case, CaseKey::Asked(_)) {
                part.case = CaseKey::of(task, attempt);
            }
        }
        own
    }
}
