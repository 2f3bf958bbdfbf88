//! The files that a write goes to, and where in them each case is.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::case_folders::CaseFolders;
use super::matching::{Fit, Matcher};
use super::reviewed::Reviewed;
use super::target::{Notes, Target, extension};
use super::{evals_json, evals_yaml, json_lines, plugin_eval, promptfoo};
use crate::base::input::fold;
use crate::base::words::{count, list, shell_word};
use crate::organiser::key::Study;
use crate::organiser::sources::cases::{CasesFile, files_in};
use crate::organiser::study::{CaseFacts, CaseNumber};

/// How many cases, and how many of a file's entries, an error lists.
const MOST_LISTED: usize = 20;

#[derive(Default)]
pub struct Destination {
    pub targets: Vec<(PathBuf, Box<dyn Target>)>,
    pub notes: Notes,
    /// Opening one reads a file for every case, so that waits until the targets lack a case.
    unopened_workspaces: Vec<PathBuf>,
}

pub struct Placement {
    pub case: CaseNumber,
    /// An index into [`Destination::targets`].
    pub target: usize,
    pub entry: usize,
}

impl Destination {
    /// What the user named.
    pub fn given(path: &Path, reviewed: &Reviewed) -> Result<Self> {
        let mut destination = Self::default();
        if path.is_dir() {
            destination.add_folder(path)?;
        } else {
            destination.add_file(path)?;
        }
        if !destination.targets.is_empty() {
            return Ok(destination);
        }
        ensure!(
            matches!(&*extension(path), "jsonl" | "ndjson") && !path.is_dir(),
            "{} is nothing that assertions can be written to. Give --to an evals.json, a \
             workspace whose cases have an eval_metadata.json, a promptfoo YAML file, a folder of \
             plugin eval cases or a .jsonl file",
            path.display()
        );
        destination.add_list_of_assertions(path, reviewed)?;
        Ok(destination)
    }

    /// The cases files that `new` found, and the cases' own files for those that are in none.
    /// Failing both, it is a list of assertions in the session's folder.
    pub fn found(study: &Study, session: &Path, reviewed: &Reviewed) -> Result<Self> {
        let mut destination = Self::default();
        for path in study.cases_file.iter().chain(&study.cases_files).unique() {
            if path.is_dir() {
                destination.add_folder(path)?;
            } else {
                destination.add_file(path)?;
            }
        }
        destination.unopened_workspaces.clone_from(&study.workspaces);
        if destination.targets.is_empty() {
            destination.open_workspaces();
        }
        if destination.targets.is_empty() {
            destination.add_list_of_assertions(&session.join("assertions.jsonl"), reviewed)?;
            destination.notes.add(
                "No cases file that can be edited was found, and no eval reads this list by \
                 itself. To write to your eval's cases, name them with --to",
            );
        }
        Ok(destination)
    }

    fn open_workspaces(&mut self) {
        for path in std::mem::take(&mut self.unopened_workspaces) {
            self.add(&path, CaseFolders::open(&path));
        }
    }

    fn add(&mut self, path: &Path, target: Option<impl Target + 'static>) {
        if let Some(target) = target
            && self.targets.iter().all(|(known, _)| known != path)
        {
            self.targets.push((path.to_owned(), Box::new(target)));
        }
    }

    /// Adds nothing for a kind of file that has no place for assertions.
    fn add_file(&mut self, path: &Path) -> Result<()> {
        let name = || path.display().to_string();
        match &*extension(path) {
            "json" => self.add(path, Some(evals_json::File::open(path).with_context(name)?)),
            "jsonl" | "ndjson" => self.add(path, evals_json::File::open_lines(path)),
            "yaml" | "yml" => match evals_yaml::File::open(path).with_context(name)? {
                Some(file) => self.add(path, Some(file)),
                None => self.add(path, Some(promptfoo::Tests::open(path).with_context(name)?)),
            },
            _ => {}
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        // A workspace's case may have a `prompt.md` too, so workspaces are known first.
        let own_files = CaseFolders::open(folder);
        if own_files.is_none()
            && let Some(plugin) = plugin_eval::Folder::open(folder)?
        {
            self.add(folder, Some(plugin));
            return Ok(());
        }
        for path in files_in(folder).iter().filter(|path| CasesFile::read(path).is_ok()) {
            self.add_file(path)?;
        }
        self.add(folder, own_files);
        Ok(())
    }

    fn add_list_of_assertions(&mut self, path: &Path, reviewed: &Reviewed) -> Result<()> {
        self.add(path, Some(json_lines::File::open(path, reviewed)?));
        Ok(())
    }

    /// Fails, naming them all, if there are cases that should be here and cannot be told.
    pub fn locate(
        &mut self,
        reviewed: &Reviewed,
        cases: &[CaseNumber],
        map: &BTreeMap<CaseNumber, &str>,
    ) -> Result<Vec<Placement>> {
        let catalogues = self.targets.iter().map(|(path, target)| Catalogue::new(path, &**target));
        let catalogues = catalogues.collect_vec();
        let find = |&case| best_entry(&catalogues, reviewed.case(case), map.get(&case).copied());
        let found = cases.iter().map(find).collect_vec();
        let is_listed = |found: &Option<(usize, Fit, usize)>| {
            found.is_some_and(|(target, ..)| !catalogues[target].is_partial)
        };
        if !found.iter().all(is_listed) && !self.unopened_workspaces.is_empty() {
            self.open_workspaces();
            return self.locate(reviewed, cases, map);
        }

        let is_partial = catalogues.iter().all(|catalogue| catalogue.is_partial);
        let (mut placements, mut unplaced) = (Vec::new(), Vec::new());
        for (&case, found) in cases.iter().zip(found) {
            let (facts, mapped) = (reviewed.case(case), map.get(&case));
            let Some((target, fit, entry)) = found else {
                if let Some(id) = mapped {
                    bail!("{id:?} is not the id of exactly one case.{}", entries(&catalogues, &[]));
                }
                unplaced.push(facts);
                continue;
            };
            if fit == Fit::IdAndLikeness {
                self.notes
                    .add_for(facts, "Known by its id, though its prompt here is not the same");
            }
            if catalogues[target].is_partial && !is_partial {
                self.notes.add_for(facts, "In no cases file, so its own file is edited");
            }
            placements.push(Placement { case, target, entry });
        }
        if !unplaced.is_empty() && (placements.is_empty() || !is_partial) {
            bail!("{}{}", cannot_place(&catalogues, &unplaced), entries(&catalogues, &unplaced));
        }
        for facts in unplaced {
            self.notes.add_for(facts, "Nothing is written, as the case has no file here");
        }
        Ok(placements)
    }
}

/// One target, ready to be searched.
struct Catalogue<'a> {
    path: &'a Path,
    matcher: Matcher,
    is_partial: bool,
    /// The folded names of the skill that it tests. Finding them takes a second read of the file.
    skills: OnceCell<Vec<String>>,
}

impl<'a> Catalogue<'a> {
    fn new(path: &'a Path, target: &dyn Target) -> Self {
        Self {
            path,
            matcher: Matcher::new(target.entries()),
            is_partial: target.is_partial(),
            skills: OnceCell::new(),
        }
    }

    fn is_for_skill_of(&self, case: &CaseFacts) -> bool {
        case.skill.as_ref().is_some_and(|skill| self.skills().contains(&fold(skill)))
    }

    fn skills(&self) -> &[String] {
        self.skills.get_or_init(|| {
            let file = if self.path.is_file() { CasesFile::read(self.path).ok() } else { None };
            file.iter().flat_map(CasesFile::skill_names).map(|it| fold(&it)).collect()
        })
    }
}

/// The target, the reason and the entry for a case.
fn best_entry(
    catalogues: &[Catalogue],
    case: &CaseFacts,
    mapped: Option<&str>,
) -> Option<(usize, Fit, usize)> {
    // Every skill has a case 1, so where a case's skill has a file, no other skill's will do.
    let has_own_skill =
        catalogues.len() > 1 && catalogues.iter().any(|it| it.is_for_skill_of(case));
    let is_eligible = |it: &Catalogue| !has_own_skill || it.is_partial || it.is_for_skill_of(case);
    let eligible = catalogues.iter().enumerate().filter(|(_, it)| is_eligible(it)).collect_vec();
    // A case that a cases file may have under a changed prompt is not quietly written elsewhere.
    let may_be_listed = eligible.iter().any(|(_, it)| {
        let is_near =
            !it.matcher.named_like(case).is_empty() || !it.matcher.asked_like(case).is_empty();
        is_near && !it.is_partial
    });
    let found = eligible.iter().filter_map(|&(target, catalogue)| {
        let (fit, entry) = match mapped {
            Some(id) => catalogue.matcher.find_mapped(id)?,
            None if catalogue.is_partial && may_be_listed => return None,
            None => catalogue.matcher.find(case)?,
        };
        Some((target, fit, entry))
    });
    found.max_by_key(|&(target, fit, entry)| {
        let catalogue = &catalogues[target];
        let has_assertions = !catalogue.matcher.entry(entry).assertions.is_empty();
        (!catalogue.is_partial, fit > Fit::Id, has_assertions, fit, Reverse(target))
    })
}

fn cannot_place(catalogues: &[Catalogue], cases: &[&CaseFacts]) -> String {
    let line = |case: &&CaseFacts| {
        let is_ambiguous = catalogues.iter().any(|it| it.matcher.asked_like(case).len() > 1);
        let cause = if is_ambiguous {
            "several cases there have its prompt"
        } else {
            "no case there has its prompt"
        };
        format!("  --map {}=ID  ({cause})", shell_word(&case.id))
    };
    format!(
        "cannot place {} in {}. Say which case each is:\n{}",
        count(cases.len(), "case"),
        list(listing(catalogues).map(|catalogue| catalogue.path.display())),
        first_lines(cases.iter().map(line))
    )
}

fn entries(catalogues: &[Catalogue], cases: &[&CaseFacts]) -> String {
    let of_file = |catalogue: &Catalogue| {
        let lines = first_lines(catalogue.matcher.describe(cases));
        format!("\nThe ids in {} are:\n{lines}", catalogue.path.display())
    };
    listing(catalogues).map(of_file).join("")
}

/// The cases files or, if there are none, whatever else there is.
fn listing<'a>(catalogues: &'a [Catalogue<'a>]) -> impl Iterator<Item = &'a Catalogue<'a>> {
    let has_cases_file = catalogues.iter().any(|catalogue| !catalogue.is_partial);
    catalogues.iter().filter(move |catalogue| !has_cases_file || !catalogue.is_partial)
}

fn first_lines(lines: impl ExactSizeIterator<Item = String>) -> String {
    let others = lines.len().saturating_sub(MOST_LISTED);
    let more = (others > 0).then(|| format!("  and {others} more"));
    lines.take(MOST_LISTED).chain(more).join("\n")
}
