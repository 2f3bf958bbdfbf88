//! A folder of results: a workspace, a folder for each arm, or files of some format.

mod arm;
mod entries;
mod harbor;
mod records;
mod run;
mod workspace;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use entries::{describe, folders, naturally};
use itertools::Itertools;
use serde_json::Value;

use super::listing::{Listing, UNNAMED};
use super::request::Request;
use super::warning::{Code, unread_grades};
use super::{arms, formats};
use crate::base::input::{Entry, Kind, Tree, cell_text, fold, json};
use crate::base::words::count;

/// How far below the folder given we look for results, and in how many folders.
const DEEPEST: usize = 5;
const MOST_FOLDERS: usize = 2000;

pub fn list(root: &Path, request: &Request) -> Result<Listing> {
    let tree = Arc::new(Tree::new(root)?);
    let entries = tree.list(root)?;
    if let Some(listing) = harbor::list(&tree, root, &entries, request)? {
        return Ok(listing);
    }
    let named = arm_folders(&entries, request);
    if !named.is_empty() {
        return arms_in(&tree, root, &named);
    }
    if let Some(listing) = workspace::list(&tree, entries.clone())? {
        return Ok(with_surroundings(listing, root));
    }
    let is_one_of_several = request.paths.len() > 1;
    let (found, ignored) = list_files(&entries, request, is_one_of_several)?;
    if !found.is_empty() {
        let mut listing = arms::combine(found, request);
        if is_one_of_several && let [only] = &listing.arms()[..] {
            listing.rename(only, UNNAMED);
        }
        let notes = ignored.iter().map(|name| format!("{name}, which holds no results"));
        listing.warnings.extend(notes.map(|note| Code::IgnoredFile.warn(note)));
        return Ok(listing);
    }
    match &below(&tree, &entries, request)[..] {
        [only] if only.is_dir() => list(only, request),
        [only] => formats::list(only, request),
        [] if is_one_of_several => arms_in(&tree, root, &[(UNNAMED, root)]),
        [] => match &folders(&entries).map(|it| (&*it.name, &*it.path)).collect_vec()[..] {
            two @ [_, _] => arms_in(&tree, root, two),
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

/// The folders here, if any is named as arms are.
fn arm_folders<'a>(entries: &'a [Entry], request: &Request) -> Vec<(&'a str, &'a Path)> {
    let is_arm = |name: &str| {
        arms::is_usual(name) || request.named_arms().any(|flag| fold(flag) == fold(name))
    };
    let all = folders(entries).filter(|entry| entry.name != "evals").collect_vec();
    // Among many folders, one with such a name is a case about arms.
    let is_by_arm = all.len() <= 8 && all.iter().any(|entry| is_arm(&entry.name));
    if !is_by_arm {
        return Vec::new();
    }
    all.iter().map(|entry| (&*entry.name, &*entry.path)).collect()
}

fn arms_in(tree: &Arc<Tree>, root: &Path, arms: &[(&str, &Path)]) -> Result<Listing> {
    let mut listing = Listing::default();
    for (name, folder) in arms {
        match harbor::list_arm(tree, name, folder)? {
            Some(jobs) => listing.absorb(jobs),
            None => listing.parts.extend(arm::list(tree, name, folder)?),
        }
    }
    Ok(with_surroundings(listing, root))
}

/// Adds what lies beside the runs: the benchmark's name for the skill, and grades that are not read.
fn with_surroundings(mut listing: Listing, root: &Path) -> Listing {
    let benchmark = json::read::<Value>(&root.join("benchmark.json")).unwrap_or_default();
    listing.skills.extend(cell_text(&benchmark["metadata"]["skill_name"]));
    listing.folders.extend(root.canonicalize());
    let names = std::fs::read_dir(root).into_iter().flatten().flatten().map(|it| it.file_name());
    for name in names.filter_map(|name| name.into_string().ok()) {
        // In an arm's folder, a name that starts otherwise belongs to a case.
        if name.starts_with("grad") && records::is_grades_file(&name) {
            listing.warnings.push(unread_grades(&name));
        }
    }
    listing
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
    let mut pending =
        folders(entries).map(|entry| (entry.path.clone(), 1)).collect::<VecDeque<_>>();
    let mut found = Vec::new();
    for _ in 0..MOST_FOLDERS {
        let Some((folder, depth)) = pending.pop_front() else { break };
        let entries = tree.list(&folder).unwrap_or_default();
        let result = entries.iter().find(|entry| entry.name == formats::plugin_eval::FILE_NAME);
        if let Some(result) = result {
            found.push(result.path.clone());
        } else if !arm_folders(&entries, request).is_empty()
            || workspace::looks_like(tree, &entries)
            || harbor::holds_jobs(tree, &entries)
        {
            found.push(folder);
        } else if depth < DEEPEST {
            pending.extend(folders(&entries).map(|entry| (entry.path.clone(), depth + 1)));
        }
    }
    found.sort_by(|one, other| naturally(&one.to_string_lossy(), &other.to_string_lossy()));
    found
}
