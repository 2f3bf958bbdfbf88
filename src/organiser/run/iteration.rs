//! An iteration's folder: which one it is, and the runs that it holds.
//!
//! A run's folder appears whole, by one rename, so a kill leaves a run either saved or absent.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::cases::Case;
use super::design::Design;
use super::files;
use super::record::{Grading, Record, Spent};
use crate::base::disk;
use crate::base::input::json;

const MANIFEST: &str = "blindpair-run.json";
const LOCK: &str = ".lock";
const STAGING: &str = ".staging";
const INPUTS: &str = "inputs";
const RECORD: &str = "run.json";
const GRADING: &str = "grading.json";

/// What an iteration's runs were made with, so that a later command adds only their like.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub agent: String,
    pub inline: bool,
    /// The simulated user's command, and the limit of turns.
    pub user: Option<(String, u32)>,
    /// The digest of each arm's skill.
    pub arms: BTreeMap<String, Option<String>>,
    /// The digest of each case.
    pub cases: BTreeMap<String, String>,
    pub runs: u32,
    /// Every run is done and graded, and the summary has been printed.
    pub finished: bool,
}

impl Manifest {
    /// What has changed since `earlier`, if its runs cannot stand beside this one's.
    fn change_from(&self, earlier: &Self, all_cases: &[String]) -> Option<String> {
        let is_changed = |(name, digest): &(&String, &String)| {
            !all_cases.contains(name) || self.cases.get(*name).is_some_and(|now| now != *digest)
        };
        Some(if !self.arms.keys().eq(earlier.arms.keys()) {
            "it has other arms".to_owned()
        } else if self.arms != earlier.arms {
            "the skill has changed".to_owned()
        } else if let Some((name, _)) = earlier.cases.iter().find(is_changed) {
            format!("the case {name} has changed")
        } else if self.agent != earlier.agent {
            format!("its agent was `{}`", earlier.agent)
        } else if self.inline != earlier.inline {
            "--inline has changed".to_owned()
        } else if self.user != earlier.user {
            "--user or --max-turns has changed".to_owned()
        } else {
            return None;
        })
    }

    /// Whether this one asks for every run that `other` does.
    fn covers(&self, other: &Self) -> bool {
        self.runs >= other.runs && other.cases.keys().all(|name| self.cases.contains_key(name))
    }
}

pub struct Iteration {
    /// Absolute.
    pub folder: PathBuf,
    /// Why an unfinished iteration before this one is not resumed.
    pub passed_over: Option<String>,
    wanted: Manifest,
}

/// The right to write an iteration, which ends with the process however that ends.
pub struct Lock {
    _file: File,
    /// What this command and those before it have asked for.
    manifest: Manifest,
}

impl Iteration {
    /// `out`, or else the last iteration if it is unfinished and still fits, or else the next.
    pub fn choose(design: &Design, out: Option<&Path>, wanted: Manifest) -> Result<Self> {
        if let Some(out) = out {
            let iteration = Self { folder: std::path::absolute(out)?, passed_over: None, wanted };
            iteration.earlier_manifest(design)?;
            return Ok(iteration);
        }
        let workspace = workspace_of(&design.skill_folder);
        let numbered = |number: u64| workspace.join(format!("iteration-{number}"));
        let last = last_number(&workspace);
        let mut iteration = Self { folder: numbered(last + 1), passed_over: None, wanted };
        if last == 0 {
            return Ok(iteration);
        }
        match read_manifest(&numbered(last))? {
            None if is_unused(&numbered(last)) => iteration.folder = numbered(last),
            Some(earlier) if !earlier.finished => {
                match iteration.wanted.change_from(&earlier, &design.cases.names) {
                    None => iteration.folder = numbered(last),
                    Some(change) => {
                        let remark = format!("iteration-{last} stays unfinished, since {change}.");
                        iteration.passed_over = Some(remark);
                    }
                }
            }
            _ => {}
        }
        Ok(iteration)
    }

    /// Refuses a folder whose contents do not belong with the runs that are wanted.
    fn earlier_manifest(&self, design: &Design) -> Result<Option<Manifest>> {
        let (folder, advice) = (self.folder.display(), "Give --out a new folder, or leave it out");
        let Some(earlier) = read_manifest(&self.folder)? else {
            if !is_unused(&self.folder) {
                bail!("{folder} holds files that `blindpair run` did not write. {advice}");
            }
            return Ok(None);
        };
        if let Some(change) = self.wanted.change_from(&earlier, &design.cases.names) {
            bail!("{folder} cannot be resumed, since {change}. {advice}");
        }
        Ok(Some(earlier))
    }

    /// Takes the folder for this process, and writes the cases into it.
    pub fn begin(&self, design: &Design) -> Result<Lock> {
        let file = self.lock()?;
        let mut manifest = self.wanted.clone();
        if let Some(earlier) = self.earlier_manifest(design)? {
            manifest.runs = manifest.runs.max(earlier.runs);
            manifest.cases.extend(earlier.cases);
        }
        disk::replace(&self.folder.join(MANIFEST), &pretty(&manifest)?)?;
        self.clear_staging()?;
        for case in &design.cases.chosen {
            self.add_case(case, &design.skill.name)?;
        }
        Ok(Lock { _file: file, manifest })
    }

    /// A case's folder also appears whole, and is not written again.
    fn add_case(&self, case: &Case, skill: &str) -> Result<()> {
        let folder = self.folder.join(&case.name);
        if folder.exists() {
            return Ok(());
        }
        let staged = self.stage()?;
        files::write(&staged.path().join("eval_metadata.json"), pretty(&case.metadata(skill))?)?;
        case.inputs.write_to(&staged.path().join(INPUTS))?;
        sync_files(staged.path())?;
        fs::rename(&staged, &folder).with_context(|| format!("cannot write {}", folder.display()))
    }

    fn lock(&self) -> Result<File> {
        let folder = self.folder.display();
        let file =
            fs::create_dir_all(&self.folder).and_then(|()| File::create(self.folder.join(LOCK)));
        let file = file.with_context(|| format!("cannot write in {folder}"))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another `blindpair run` is at work in {folder}")
            }
            // Some network drives have no locks, which is no reason not to run.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
        }
    }

    /// Whether an earlier command asked for runs that this one does not.
    pub fn is_part_of(&self, lock: &Lock) -> bool {
        !self.wanted.covers(&lock.manifest)
    }

    /// From now on the same command starts the next iteration.
    pub fn finish(&self, lock: Lock) -> Result<()> {
        let manifest = Manifest { finished: true, ..lock.manifest };
        disk::replace(&self.folder.join(MANIFEST), &pretty(&manifest)?)
    }

    /// Whether `new` will find the cases by itself, as it does in the usual layout.
    pub fn finds_cases(&self, design: &Design) -> bool {
        self.folder.starts_with(workspace_of(&design.skill_folder))
            && design.cases.file == design.skill_folder.join("evals").join("evals.json")
    }

    pub fn follows_another(&self) -> bool {
        last_number(disk::folder_of(&self.folder)) > 1
    }

    /// By every attempt in the folder, whether or not this command chose its case.
    pub fn spent(&self) -> Result<Spent> {
        const RUN_DEPTH: usize = 3;
        let folders = WalkDir::new(&self.folder).min_depth(RUN_DEPTH).max_depth(RUN_DEPTH);
        let mut spent = Spent::default();
        for entry in folders.into_iter().flatten() {
            let in_inputs = disk::folder_of(entry.path()).ends_with(INPUTS);
            if !in_inputs && entry.path().join(RECORD).is_file() {
                spent = spent + json::read::<Record>(&entry.path().join(RECORD))?.spent_in_all();
            }
        }
        Ok(spent)
    }

    /// A folder in which to put a run's files before [`RunPath::save`].
    pub fn stage(&self) -> Result<TempDir> {
        let staging = self.folder.join(STAGING);
        let made = fs::create_dir_all(&staging).and_then(|()| TempDir::new_in(&staging));
        made.with_context(|| format!("cannot write in {}", self.folder.display()))
    }

    pub fn clear_staging(&self) -> Result<()> {
        files::remove(&self.folder.join(STAGING))
    }
}

/// `CASE/ARM/run-N`.
pub struct RunPath(pub PathBuf);

impl RunPath {
    pub const OUTPUTS: &str = "outputs";
    /// All of the agent's folder, kept until the checks have run in copies of it.
    pub const WHOLE_FOLDER: &str = ".folder";

    pub fn record(&self) -> Result<Option<Record>> {
        if !self.0.exists() {
            return Ok(None);
        }
        json::read(&self.0.join(RECORD))
            .with_context(|| format!("remove {} to have it run again", self.0.display()))
    }

    pub fn grading(&self) -> Result<Grading> {
        let path = self.0.join(GRADING);
        if !path.exists() {
            return Ok(Grading::default());
        }
        json::read(&path)
            .with_context(|| format!("remove {} to have it graded again", path.display()))
    }

    /// Puts the staged files in the place of an attempt that failed, if there was one.
    pub fn save(&self, staged: TempDir, record: &Record) -> Result<()> {
        let file = |name| staged.path().join(name);
        files::write(&file(RECORD), pretty(record)?)?;
        files::write(&file("timing.json"), pretty(&record.timing())?)?;
        if let Some(error) = record.error() {
            files::write(&file("error.txt"), format!("{error}\n"))?;
        }
        fs::create_dir_all(file(Self::OUTPUTS))?;
        sync_files(staged.path())?;
        fs::create_dir_all(disk::folder_of(&self.0))?;
        // Moved aside rather than removed, which a kill could leave half done.
        let failed_attempt = TempDir::new_in(disk::folder_of(staged.path()))?;
        if self.0.exists() {
            fs::rename(&self.0, failed_attempt.path().join("run"))?;
        }
        fs::rename(&staged, &self.0).with_context(|| format!("cannot write {}", self.0.display()))
    }

    pub fn save_grading(&self, grading: &Grading) -> Result<()> {
        disk::replace(&self.0.join(GRADING), &pretty(&grading.to_json())?)
    }
}

/// The copy for the checks is left out: it may hold a whole `node_modules`.
fn sync_files(folder: &Path) -> Result<()> {
    let entries = WalkDir::new(folder).into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != RunPath::WHOLE_FOLDER) {
        let entry = entry?;
        if entry.file_type().is_file() {
            disk::sync_file(entry.path())?;
        }
    }
    Ok(())
}

/// `SKILL-workspace`, beside the skill.
pub fn workspace_of(skill_folder: &Path) -> PathBuf {
    let mut name = dunce::simplified(skill_folder).as_os_str().to_owned();
    name.push("-workspace");
    name.into()
}

/// 0 if the workspace has no iteration.
fn last_number(workspace: &Path) -> u64 {
    let entries = fs::read_dir(workspace).into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| {
        entry.file_name().to_str()?.strip_prefix("iteration-")?.parse::<u32>().ok()
    });
    numbers.max().map_or(0, u64::from)
}

fn read_manifest(folder: &Path) -> Result<Option<Manifest>> {
    let path = folder.join(MANIFEST);
    path.exists().then(|| json::read(&path)).transpose()
}

/// Whether it is absent, or holds only hidden files, as after a kill just as it was made.
pub fn is_unused(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.all(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
}

pub fn pretty(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(value)? + "\n").into_bytes())
}
