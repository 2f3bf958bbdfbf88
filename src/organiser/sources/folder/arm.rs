//! A folder that holds one arm: a file, a set of files or a folder for each case.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::entries::naturally;
use super::run::{self, Folder};
use crate::base::input::{Entry, Kind, Tree};
use crate::organiser::sources::arms;
use crate::organiser::sources::listing::Part;

/// The flat layout names a case's files `eval-3-output.md`, `eval-3-grading.json` and so on.
const ROLES: [&str; 7] =
    ["output", "response", "grading", "config", "timing", "metrics", "transcript"];

pub fn list(tree: &Arc<Tree>, arm: &str, path: &Path) -> Result<Vec<Part>> {
    let entries = tree.list(path)?;
    let label = path.file_name().unwrap_or_default().to_string_lossy();
    let whole_folder = |case: &str, path: &Path, origin: String| {
        Folder::new(tree, path, origin).into_runs(case, arm)
    };
    if run::holds_run(&entries) {
        // The arm's folder is itself a run, so the folder above is the one case.
        let above = path.canonicalize()?.parent().unwrap_or(path).to_owned();
        let case = above.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let about = Tree::new(&above)?.list(&above)?;
        let task = Folder::new(tree, &above, case.clone()).into_task(&case, about);
        return Ok(vec![task, whole_folder(&case, path, label.into_owned())]);
    }
    let visible = entries.into_iter().filter(|entry| !entry.name.starts_with('.'));
    let cases = visible.map(case_of).into_group_map().into_iter();
    let cases = cases.sorted_by(|one, other| naturally(&one.0, &other.0));
    let parts = cases.map(|(case, entries)| {
        let origin = format!("{label}/{case}");
        match &entries[..] {
            [only] if only.kind == Kind::Folder => whole_folder(&case, &only.path, origin),
            _ => Folder::new(tree, path, origin).into_run(&case, arm, entries),
        }
    });
    Ok(parts.collect())
}

/// Whether an arm's folder holds cases, so that the folder above is a set of results and not one case.
pub fn holds_cases(tree: &Tree, entries: &[Entry]) -> bool {
    let is_case = |entry: &Entry| match entry.kind {
        Kind::Folder => {
            !arms::is_usual(&entry.name)
                && run::holds_run(&tree.list(&entry.path).unwrap_or_default())
        }
        _ => {
            entry.name.starts_with("eval-") && !case_of(entry.clone()).1.name.starts_with("answer.")
        }
    };
    entries.iter().take(8).any(is_case)
}

/// The case that an entry belongs to, and the entry under the name that a run's folder would give it.
fn case_of(mut entry: Entry) -> (String, Entry) {
    let name = std::mem::take(&mut entry.name);
    let (stem, extension) = match name.rsplit_once('.') {
        Some(parts) if entry.kind != Kind::Folder => parts,
        _ => return (name.clone(), Entry { name, ..entry }),
    };
    let split = stem.rsplit_once(['-', '_', '.']).filter(|(_, role)| ROLES.contains(role));
    let (case, role) = split.unwrap_or((stem, "answer"));
    entry.name = format!("{role}.{extension}");
    (case.to_owned(), entry)
}
