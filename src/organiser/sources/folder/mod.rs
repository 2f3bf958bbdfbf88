//! A folder of results: a workspace, a folder for each arm, or files of some format.

mod arm;
mod run;
mod workspace;

use std::cmp::Ordering;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::arms::{self, UNNAMED};
use super::cases::CasesFile;
use super::listing::{CaseKey, Listing, Task};
use super::{Code, Request, formats};
use crate::base::input::{Entry, Kind, Tree, fold};
use crate::base::words::{self, count};

/// How far below the folder given we look for results, and in how many folders.
const DEEPEST: usize = 5;
const MOST_FOLDERS: usize = 2000;

pub fn list(root: &Path, request: &Request) -> Result<Listing> {
    let tree = Arc::new(Tree::new(root)?);
    if let Some(listing) = list_runs(&tree, root, request)? {
        return Ok(listing);
    }
    let entries = tree.list(root)?;
    let is_one_of_several = request.paths.len() > 1;
    let (found, ignored) = list_files(&entries, request, is_one_of_several)?;
    if !found.is_empty() {
        let mut listing = arms::combine(found, request);
        if let (true, [only]) = (is_one_of_several, &listing.arms()[..]) {
            listing.rename(only, UNNAMED);
        }
        let notes = ignored.iter().map(|name| format!("{name}, which holds no results"));
        listing.warnings.extend(notes.map(|note| Code::IgnoredFile.warn(note)));
        return Ok(listing);
    }
    match &below(&tree, &entries, request)[..] {
        [only] => super::list(only, request),
        [] if is_one_of_several => arms_in(&tree, root, &[(UNNAMED, root)], request),
        [] => match &folders(&entries).map(|it| (&*it.name, &*it.path)).collect_vec()[..] {
            two @ [_, _] => arms_in(&tree, root, two, request),
            _ => bail!(
                "found no eval results in {}, which holds {}. Give a workspace (CASE/ARM/outputs), \
                 a results file, or a folder for each arm",
                root.display(),
                describe(&entries)
            ),
        },
        several => bail!(
            "{} holds {} of results. Choose one:\n  {}",
            root.display(),
            count(several.len(), "set"),
            several.iter().take(40).map(|path| request.with_path(root, path)).join("\n  ")
        ),
    }
}

/// The runs of a folder that is laid out by case or by arm.
fn list_runs(tree: &Arc<Tree>, root: &Path, request: &Request) -> Result<Option<Listing>> {
    let entries = tree.list(root)?;
    let named = arm_folders(&entries, request);
    if !named.is_empty() {
        return arms_in(tree, root, &named, request).map(Some);
    }
    let Some((mut listing, task)) = workspace::list(tree, entries)? else {
        return Ok(None);
    };
    find_cases_file(&mut listing, root, &task, request);
    Ok(Some(listing))
}

/// The folders here, if any is named as arms are.
fn arm_folders<'a>(entries: &'a [Entry], request: &Request) -> Vec<(&'a str, &'a Path)> {
    let flags = [&request.treatment, &request.baseline].into_iter().flatten();
    let is_arm =
        |name: &str| arms::is_usual(name) || flags.clone().any(|flag| fold(flag) == fold(name));
    let all = folders(entries).filter(|entry| entry.name != "evals").collect_vec();
    // Among many folders, one with such a name is a case about arms.
    let is_by_arm = all.len() <= 8 && all.iter().any(|entry| is_arm(&entry.name));
    all.iter().filter(|_| is_by_arm).map(|entry| (&*entry.name, &*entry.path)).collect()
}

fn arms_in(
    tree: &Arc<Tree>,
    root: &Path,
    arms: &[(&str, &Path)],
    request: &Request,
) -> Result<Listing> {
    let mut listing = Listing::default();
    for (name, folder) in arms {
        listing.parts.extend(arm::list(tree, name, folder)?);
    }
    let task = arms.first().map(|(_, folder)| arm::first_task(tree, folder));
    find_cases_file(&mut listing, root, &task.unwrap_or_default(), request);
    Ok(listing)
}

fn find_cases_file(listing: &mut Listing, root: &Path, first_task: &Task, request: &Request) {
    if let (None, Some(CaseKey::Id(id))) =
        (&request.cases, listing.parts.first().map(|part| &part.case))
    {
        let (file, warnings) = CasesFile::find(root, id, first_task);
        listing.cases_file = file;
        listing.warnings.extend(warnings);
    }
    let benchmark =
        crate::base::input::json::read::<serde_json::Value>(&root.join("benchmark.json"));
    let skill =
        benchmark.ok().and_then(|it| crate::base::input::cell_text(&it["metadata"]["skill_name"]));
    listing.skills.extend(skill);
}

type Found = (PathBuf, Listing);

/// The files here that hold results, and the names of those that might have and do not.
fn list_files(
    entries: &[Entry],
    request: &Request,
    may_be_outputs: bool,
) -> Result<(Vec<Found>, Vec<String>)> {
    let (mut found, mut ignored) = (Vec::new(), Vec::new());
    let files = entries.iter().filter(|entry| entry.kind == Kind::File);
    for entry in files.filter(|entry| formats::may_hold_results(&entry.path)) {
        match formats::list_among_others(&entry.path, request)? {
            Some(listing) => found.push((entry.path.clone(), listing)),
            None if may_be_outputs && found.is_empty() && ignored.len() > 4 => break,
            None => ignored.push(entry.name.clone()),
        }
    }
    // A harness that saves one eval in several forms names them alike. Prefer the fullest.
    found.sort_by_key(|(path, _)| (path.with_extension(""), formats::rank(path)));
    found.dedup_by_key(|(path, _)| path.with_extension(""));
    Ok((found, ignored))
}

/// The sets of results further down.
fn below(tree: &Arc<Tree>, entries: &[Entry], request: &Request) -> Vec<PathBuf> {
    let mut pending = folders(entries)
        .map(|entry| (entry.path.clone(), 1))
        .collect::<std::collections::VecDeque<_>>();
    let mut found = Vec::new();
    for _ in 0..MOST_FOLDERS {
        let Some((folder, depth)) = pending.pop_front() else { break };
        let entries = tree.list(&folder).unwrap_or_default();
        let result = entries.iter().find(|entry| entry.name == formats::plugin_eval::FILE_NAME);
        if let Some(result) = result {
            found.push(result.path.clone());
        } else if !arm_folders(&entries, request).is_empty()
            || workspace::looks_like(tree, &entries)
        {
            found.push(folder);
        } else if depth < DEEPEST {
            pending.extend(folders(&entries).map(|entry| (entry.path.clone(), depth + 1)));
        }
    }
    found.sort_by(|one, other| naturally(&one.to_string_lossy(), &other.to_string_lossy()));
    found
}

fn folders(entries: &[Entry]) -> impl Iterator<Item = &Entry> + Clone {
    entries.iter().filter(|entry| entry.kind == Kind::Folder && !entry.name.starts_with('.'))
}

fn describe(entries: &[Entry]) -> String {
    match entries.len() {
        0 => "nothing".to_owned(),
        1..=6 => words::list(entries.iter().map(|entry| &entry.name)),
        all => {
            format!("{} and {} more", entries.iter().take(5).map(|it| &it.name).join(", "), all - 5)
        }
    }
}

/// `eval-2` before `eval-10`.
fn naturally(one: &str, other: &str) -> Ordering {
    fn pieces(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run))
    }
    pieces(one).cmp(pieces(other))
}
