//! The program that does the tasks: a preset for a known CLI, or any shell command.

mod claude;
mod codex;
mod invocation;
mod shell;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
pub use invocation::Invocation;

use super::scratch::RunFolder;
use super::skill::Skill;
use crate::base::exit::Usage;
use crate::organiser::judge::ModelCommand;

/// Makes the agent for a model's name, with the user's login.
type Preset = fn(model: &str) -> Result<Box<dyn Agent>>;

const PRESETS: [(&str, Preset); 2] = [("claude", claude::preset), ("codex", codex::preset)];

/// Below the home folder, where an installed copy of the skill or a memory of it would be.
const OWN_SKILLS_AND_MEMORY: [&str; 7] = [
    ".agents/skills",
    ".claude/plugins",
    ".claude/projects",
    ".claude/skills",
    ".codex/memories",
    ".codex/sessions",
    ".codex/skills",
];

pub trait Agent: Sync {
    /// The folder in which it finds skills, each in a folder of its own.
    fn skills_folder(&self, folder: &RunFolder) -> PathBuf;

    /// Writes what it needs in a fresh run's folder.
    fn prepare(&self, _folder: &RunFolder) -> Result<()> {
        Ok(())
    }

    fn invocation(&self, start: &Start) -> Invocation;

    /// Whether it prints a stream of events, from which a later turn can resume. The cost in
    /// such a stream is that of all turns so far.
    fn has_sessions(&self) -> bool;

    /// Whether its output is known to give this figure.
    fn reports(&self, measure: Measure) -> bool;

    /// Whether it would take up skills or memory from this folder while it works below it.
    fn loads_from(&self, _ancestor: &Path) -> bool {
        false
    }

    /// Why it is known not to offer this skill to its model.
    fn why_not_offered(&self, _skill: &Skill) -> Option<&'static str> {
        None
    }

    /// What it can and cannot reach, in plain words.
    fn confinement(&self) -> &'static str;

    /// Harbor's name for it, and for its model.
    fn in_harbor(&self) -> Option<(&'static str, String)> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Tokens,
    Usd,
}

/// One start of the agent.
pub struct Start<'a> {
    pub folder: &'a RunFolder,
    /// The skill's copy, in an arm that has one.
    pub skill: Option<&'a Path>,
    /// What a sandbox is to hide, beside the other runs.
    pub secrets: &'a [PathBuf],
    pub session: Session<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Session<'a> {
    OneTurn,
    Starts,
    Resumes(&'a str),
}

pub fn from_flag(text: &str) -> Result<Box<dyn Agent>> {
    let (name, model) = text.trim().split_once(':').unwrap_or_default();
    if let Some((_, preset)) = PRESETS.iter().find(|(known, _)| *known == name) {
        let model = model.trim();
        if model.is_empty() || model.starts_with('-') || model.contains(char::is_whitespace) {
            bail!(Usage(format!("a preset is {name}: and then a model's name, with no flags")));
        }
        return preset(model);
    }
    match text.parse().map_err(Usage)? {
        ModelCommand::Shell(line) if line.trim().is_empty() => {
            bail!(Usage("--agent is empty".to_owned()))
        }
        ModelCommand::Shell(line) => Ok(Box::new(shell::Shell { line })),
        ModelCommand::Preset { tool, .. } => bail!(Usage(format!(
            "the presets for --agent are claude:MODEL and codex:MODEL. {tool} cannot open a \
             skill by itself, so give its shell command, with --inline"
        ))),
    }
}

/// Those of the user's own folders of skills and memory that exist.
pub fn own_skills_and_memory() -> Vec<PathBuf> {
    let Some(home) = std::env::home_dir() else { return Vec::new() };
    OWN_SKILLS_AND_MEMORY.iter().filter_map(|name| home.join(name).canonicalize().ok()).collect()
}

/// A CLI's own folder: where its variable says, or else in the home folder.
fn config_folder(variable: &str, name: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).filter(|value| !value.is_empty());
    let folder = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(name)))?;
    std::path::absolute(folder).ok()
}
