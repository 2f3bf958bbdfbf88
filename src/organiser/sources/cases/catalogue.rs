//! The cases files of one study: which they are, and which entry is which case.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::entry::task_of;
use super::file::{CasesFile, Fit, ListedCase};
use super::find;
use crate::base::input::fold;
use crate::organiser::sources::nearby;
use crate::organiser::sources::task::Task;
use crate::organiser::sources::warning::Code;
use crate::organiser::study::Warning;

/// What the results themselves say of a case.
pub struct Probe {
    pub id: String,
    pub task: Task,
}

#[derive(Default)]
pub struct Catalogue {
    files: Vec<(CasesFile, Tie)>,
}

/// What ties a file to the results, apart from its cases. A greater one is closer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tie {
    /// The user, the workspace's name or its benchmark names the file or its skill.
    is_named: bool,
    is_above: bool,
    level: Reverse<usize>,
}

impl Tie {
    const GIVEN: Self = Self { is_named: true, is_above: true, level: Reverse(0) };

    fn is_close(self) -> bool {
        self.is_named || self.is_above
    }
}

/// The entry for a case in one file.
pub struct Match<'a> {
    file: &'a CasesFile,
    case: &'a ListedCase,
    fit: Fit,
    /// The file's skill, in a study of several.
    skill: Option<String>,
}

impl Catalogue {
    /// The files that the user named, and those that fit the results in each folder named.
    pub fn read(paths: &[PathBuf], probes: &[Probe]) -> Result<Self> {
        let mut files = Vec::new();
        for path in paths {
            if !path.is_dir() {
                files.push((CasesFile::read(path)?, Tie::GIVEN));
                continue;
            }
            let inside = find::files_in(path).into_iter().flat_map(|it| CasesFile::read(&it));
            let inside = Self { files: inside.map(|file| (file, Tie::GIVEN)).collect() };
            let mut fitting = inside.fitting(probes).files;
            if fitting.is_empty() {
                let folder = CasesFile::read(path)?;
                ensure!(
                    !folder.cases().is_empty() || holds_yaml_cases(path),
                    "{} holds no cases file that lists a case of these results; name the file",
                    path.display()
                );
                fitting.push((folder, Tie::GIVEN));
            }
            files.extend(fitting);
        }
        let files = files.into_iter().unique_by(|(file, _)| file.path.clone());
        Ok(Self { files: files.collect() })
    }

    /// The files near the results that know their cases.
    pub fn find(folders: &[PathBuf], skills: &[String], probes: &[Probe]) -> (Self, Vec<Warning>) {
        let of_paths = folders.iter().flat_map(|folder| nearby::workspace_names(folder));
        let names = skills.iter().cloned().chain(of_paths).chain(["skill".to_owned()]);
        let names = names.map(|name| fold(&name)).collect_vec();
        let (mut files, mut warnings) = (Vec::new(), Vec::new());
        let candidates = folders.iter().flat_map(|folder| find::near(folder));
        for candidate in candidates.unique_by(|candidate| candidate.path.clone()) {
            match CasesFile::read(&candidate.path) {
                Ok(file) => {
                    let is_named = file.skill_names().any(|name| names.contains(&fold(&name)));
                    let (is_above, level) = (candidate.is_above, Reverse(candidate.level));
                    files.push((file, Tie { is_named, is_above, level }));
                }
                Err(error) if candidate.path.ends_with("evals.json") && candidate.level <= 3 => {
                    warnings.push(Code::IgnoredFile.warn(format!("{error:#}")));
                }
                Err(_) => {}
            }
        }
        let mut files = files.into_iter().unique_by(|(file, _)| file.path.clone()).collect_vec();
        // Any skill has a case 1, so a stranger's file needs more than numbers to be taken.
        let is_alone = files.len() == 1;
        files.retain(|(file, tie)| {
            let fits = || probes.iter().map(|probe| Some(file.find(&probe.id, &probe.task)?.0));
            let is_sole_neighbour = is_alone && tie.level >= Reverse(2);
            tie.is_close()
                || fits().any(|fit| fit > Some(Fit::Number))
                || is_sole_neighbour && fits().all(|fit| fit == Some(Fit::Number))
        });
        (Self { files }.fitting(probes), warnings)
    }

    /// Keeps the files that have the best entry for some case. If none has any, the skill's own
    /// file is still where its assertions belong.
    fn fitting(mut self, probes: &[Probe]) -> Self {
        let matches = probes.iter().flat_map(|probe| self.matches(&probe.id, &probe.task));
        let mut used = matches.map(|found| found.file.path.clone()).unique().collect_vec();
        if used.is_empty() {
            let own = self.files.iter().filter(|(file, _)| file.path.ends_with("evals.json"));
            let closest = own.filter(|(_, tie)| tie.is_close()).max_set_by_key(|(_, tie)| *tie);
            used.extend(closest.iter().exactly_one().ok().map(|(file, _)| file.path.clone()));
        }
        self.files.retain(|(file, _)| used.contains(&file.path));
        self.files.sort_by_key(|(file, _)| !file.has_assertions());
        self
    }

    /// The best entries for a case. There are several where a skill spreads its cases over files,
    /// and none where the files of different skills fit equally.
    pub fn matches(&self, id: &str, task: &Task) -> Vec<Match<'_>> {
        let found = self.files.iter().filter_map(|(file, tie)| {
            let (fit, case) = file.find(id, task)?;
            Some((file, case, fit, *tie))
        });
        let found = found.collect_vec();
        let best = found.iter().max_set_by_key(|(_, _, fit, tie)| (*fit, *tie));
        let Some(&&(first, first_case, ..)) = best.first() else { return Vec::new() };
        if best.iter().any(|(_, case, ..)| case.prompt != first_case.prompt) {
            return Vec::new();
        }
        let has_several_skills = !self.files.iter().map(|(file, _)| file.root()).all_equal();
        let alike = found.iter().filter(|(file, case, _, tie)| {
            let is_together =
                file.root() == first.root() || *tie == Tie::GIVEN && case.prompt.is_none();
            is_together && (case.prompt.is_none() || case.prompt == first_case.prompt)
        });
        let as_match = |&(file, case, fit, _): &(_, _, _, _)| {
            let skill = CasesFile::skill_names(file).next().filter(|_| has_several_skills);
            Match { file, case, fit, skill }
        };
        alike.map(as_match).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &CasesFile> {
        self.files.iter().map(|(file, _)| file)
    }

    /// The skills that the files and their cases name.
    pub fn skills(&self) -> Vec<String> {
        let of_files = self.files().filter_map(|file| file.skill.clone());
        let cases = self.files().flat_map(CasesFile::cases);
        of_files.chain(cases.filter_map(|case| task_of(&case.fields).skill)).unique().collect()
    }
}

impl Match<'_> {
    /// What the entry adds to its case. One that has been rewritten since the runs adds nothing.
    pub fn task(&self) -> Task {
        let task =
            if self.fit == Fit::Rewritten { Task::default() } else { task_of(&self.case.fields) };
        Task { skill: task.skill.clone().or(self.skill.clone()), ..task }
    }

    /// Adds what the results lack.
    pub fn complete(&self, task: &mut Task) -> Result<()> {
        let mut listed = self.task();
        if self.fit == Fit::Prompt && task.contradicts(&listed) {
            // The results hold only the start of the prompt.
            task.prompt = None;
        }
        if self.fit != Fit::Rewritten && task.inputs.is_empty() {
            self.file.read_inputs(self.case, &mut listed)?;
        }
        task.fill(listed);
        Ok(())
    }
}

/// `claude plugin eval` may keep a case in a `case.yaml` alone, or deeper down.
fn holds_yaml_cases(folder: &Path) -> bool {
    let is_case =
        |folder: &PathBuf| ["case.yaml", "prompt.md"].iter().any(|it| folder.join(it).is_file());
    let children = nearby::subfolders(folder);
    let mut grandchildren = children.iter().flat_map(|child| nearby::subfolders(child));
    is_case(&folder.to_owned())
        || children.iter().any(is_case)
        || grandchildren.any(|it| is_case(&it))
}
