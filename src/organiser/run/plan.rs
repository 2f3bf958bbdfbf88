//! Everything that is settled before an agent starts: the runs, their order and their places.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::agent::{self, Agent, Invocation, Measure, Session, Start};
use super::cases::Case;
use super::design::{Design, Variant, WITH_SKILL, WITHOUT_SKILL};
use super::iteration::{Iteration, Manifest, RunPath, workspace_of};
use super::record::{Done, Grading, Record};
use super::scratch::{self, RunFolder};
use super::user::SimulatedUser;
use crate::base::process::Limits;
use crate::organiser::judge::ModelCommand;

/// An agent's stream repeats every file that it reads, pictures included.
const MOST_BYTES_PRINTED: u64 = 256 << 20;

pub struct Settings {
    /// A preset or a shell command.
    pub agent: String,
    pub runs: u32,
    pub jobs: u8,
    pub out: Option<PathBuf>,
    pub inline: bool,
    pub grader: Option<ModelCommand>,
    pub user: Option<SimulatedUser>,
    pub caps: Caps,
    /// For one turn of the agent, one check, or one call of the grader or the user.
    pub timeout: Duration,
}

/// On what the agent spends in the whole iteration.
#[derive(Debug, Clone, Copy)]
pub struct Caps {
    pub usd: Option<f64>,
    pub tokens: Option<u64>,
}

pub struct Plan {
    pub(super) design: Design,
    pub(super) settings: Settings,
    pub(super) agent: Box<dyn Agent>,
    pub(super) iteration: Iteration,
    pub(super) scratch_base: PathBuf,
    /// What the agent's sandbox is to hide. None is inside another.
    pub(super) secrets: Vec<PathBuf>,
}

/// One run of the plan, and what has been saved of it.
pub struct Run<'a> {
    pub case: &'a Case,
    pub variant: &'a Variant,
    /// `CASE/ARM/run-N`.
    pub name: String,
    pub path: RunPath,
    pub record: Option<Record>,
    pub grading: Grading,
}

impl Run<'_> {
    pub fn done(&self) -> Option<&Done> {
        self.record.as_ref()?.done()
    }

    pub fn error(&self) -> Option<&str> {
        self.record.as_ref()?.error()
    }
}

impl Plan {
    pub fn new(design: Design, settings: Settings) -> Result<Self> {
        let agent = agent::from_flag(&settings.agent)?;
        check_caps(settings.caps, &*agent)?;
        let manifest = manifest(&design, &settings);
        let iteration = Iteration::choose(&design, settings.out.as_deref(), manifest)?;
        let secrets = secrets(&design, &iteration);
        let scratch_base = scratch::choose_base(|base| {
            !secrets.iter().any(|secret| base.starts_with(secret))
                && !names_skill_or_arm(base, &design.skill.name)
                && !base.ancestors().any(|folder| agent.loads_from(folder))
        })?;
        Ok(Self { design, settings, agent, iteration, scratch_base, secrets })
    }

    /// Every run, with the arms interleaved: each case gets one run of each arm before any gets a
    /// second, and the arms take turns to go first. So a stop, or a model that drifts, treats
    /// them alike.
    pub(super) fn runs(&self) -> Result<Vec<Run<'_>>> {
        let mut runs = Vec::new();
        for number in 1..=self.settings.runs {
            for (index, case) in self.design.cases.chosen.iter().enumerate() {
                let mut variants = self.design.variants().collect_vec();
                let first = (index + number as usize - 1) % variants.len();
                variants.rotate_left(first);
                for variant in variants {
                    let name = format!("{}/{}/run-{number}", case.name, variant.name);
                    let path = RunPath(self.iteration.folder.join(&name));
                    let (record, grading) = (path.record()?, path.grading()?);
                    runs.push(Run { case, variant, name, path, record, grading });
                }
            }
        }
        Ok(runs)
    }

    /// Where the variant's copy of the skill goes, if it has one.
    pub(super) fn skill_copy(&self, variant: &Variant, folder: &RunFolder) -> Option<PathBuf> {
        Some(self.agent.skills_folder(folder).join(&variant.skill.as_ref()?.name))
    }

    /// The first command of a run, in a folder that stands for the real one.
    pub(super) fn sample_invocation(&self, variant: &Variant) -> Invocation {
        let folder = RunFolder(self.scratch_base.join("RANDOM").join("RANDOM"));
        let skill = self.skill_copy(variant, &folder);
        let session = if self.settings.user.is_some() { Session::Starts } else { Session::OneTurn };
        let start =
            Start { folder: &folder, skill: skill.as_deref(), secrets: &self.secrets, session };
        self.agent.invocation(&start)
    }

    /// Fails if a preset's program is not installed.
    pub(super) fn check_agent(&self) -> Result<()> {
        for variant in self.design.variants().take(1) {
            self.sample_invocation(variant).command_in(&self.scratch_base)?;
        }
        Ok(())
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { time: self.settings.timeout, output: MOST_BYTES_PRINTED }
    }
}

fn check_caps(caps: Caps, agent: &dyn Agent) -> Result<()> {
    ensure!(
        caps.tokens.is_none() || agent.reports(Measure::Tokens),
        "--max-tokens cannot be kept, since a shell agent is not known to report its tokens. \
         Use a preset, or limit the runs with --runs and --case"
    );
    let instead = if agent.reports(Measure::Tokens) { "--max-tokens" } else { "--runs and --case" };
    ensure!(
        caps.usd.is_none() || agent.reports(Measure::Usd),
        "--max-usd cannot be kept, since this agent is not known to report dollars. Limit the \
         runs with {instead}"
    );
    Ok(())
}

fn manifest(design: &Design, settings: &Settings) -> Manifest {
    let arm = |variant: &Variant| {
        (variant.name.clone(), variant.skill.as_ref().map(|skill| skill.files.digest()))
    };
    let cases = design.cases.chosen.iter().map(|case| (case.name.clone(), case.digest.clone()));
    Manifest {
        agent: settings.agent.clone(),
        inline: settings.inline,
        user: settings.user.as_ref().map(|user| (user.command.to_string(), user.max_turns)),
        arms: design.variants().map(arm).collect(),
        cases: cases.collect(),
        runs: settings.runs,
        finished: false,
    }
}

fn secrets(design: &Design, iteration: &Iteration) -> Vec<PathBuf> {
    let workspace = workspace_of(&design.skill_folder);
    let has_workspace = workspace.exists() || iteration.folder.starts_with(&workspace);
    let mut paths = vec![design.skill_folder.clone(), iteration.folder.clone()];
    paths.extend(has_workspace.then_some(workspace));
    paths.extend(design.old_folder.clone());
    paths.extend(design.cases.secrets.iter().cloned());
    // Earlier reviews quote the outputs of both arms, and hold the assertions.
    paths.extend(Path::new(crate::reviewer::SESSIONS_FOLDER).canonicalize());
    paths.extend(agent::own_skills_and_memory());
    let real = paths.into_iter().map(|path| dunce::canonicalize(&path).unwrap_or(path));
    let mut paths = real.sorted().collect_vec();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

/// The path of its folder is in what an agent sends to its model.
fn names_skill_or_arm(folder: &Path, skill: &str) -> bool {
    // A skill called `t` is not named by `/tmp`.
    const SHORTEST_WITHIN_A_WORD: usize = 4;
    folder.iter().map(|part| part.to_string_lossy().to_lowercase()).any(|part| {
        [&skill.to_lowercase(), WITH_SKILL, WITHOUT_SKILL].iter().any(|name| {
            part == *name || name.len() >= SHORTEST_WITHIN_A_WORD && part.contains(name)
        })
    })
}
