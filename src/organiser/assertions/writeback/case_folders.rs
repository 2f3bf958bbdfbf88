//! A workspace in which each case keeps its assertions in its own `eval_metadata.json`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::edit::Edit;
use super::evals_json;
use super::target::{Addition, Listed, Notes, Target, by_entry};

const METADATA: &str = "eval_metadata.json";
/// A copy may lie with each arm, or with each of its runs.
const DEEPEST_COPY: usize = 2;

pub struct CaseFolders(Vec<CaseFolder>);

struct CaseFolder {
    name: String,
    /// There is at least one.
    files: Vec<PathBuf>,
}

impl CaseFolders {
    /// Takes one case's folder, an iteration, or a workspace, which stands for its last iteration.
    pub fn open(path: &Path) -> Option<Self> {
        let folders = if path.join(METADATA).is_file() {
            vec![path.to_owned()]
        } else {
            subfolders(&last_iteration(path).unwrap_or_else(|| path.to_owned()))
        };
        let cases = folders.iter().filter_map(|folder| {
            let (name, files) = (name_of(folder), copies_in(folder, DEEPEST_COPY));
            (!files.is_empty()).then_some(CaseFolder { name, files })
        });
        let cases = cases.collect_vec();
        (!cases.is_empty()).then_some(Self(cases))
    }
}

impl Target for CaseFolders {
    fn entries(&self) -> Vec<Listed> {
        let listed = |case: &CaseFolder| {
            // Whatever is wrong with the file is said if there is something to write to it.
            let file = evals_json::File::open(&case.files[0]).ok();
            let mut listed = file.and_then(|file| file.entries().pop()).unwrap_or_default();
            listed.names.insert(0, case.name.clone());
            listed
        };
        self.0.iter().map(listed).collect()
    }

    fn is_partial(&self) -> bool {
        true
    }

    fn plan(self: Box<Self>, additions: &[Addition], notes: &mut Notes) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for (entry, additions) in by_entry(additions) {
            let additions = additions.iter().map(|&it| Addition { entry: 0, ..it }).collect_vec();
            for path in &self.0[entry].files {
                let planned = evals_json::File::open(path)
                    .and_then(|file| Box::new(file).plan(&additions, notes));
                edits.extend(planned.with_context(|| path.display().to_string())?);
            }
        }
        Ok(edits)
    }
}

/// A case's own file, and the copies beside its runs. A folder that holds cases has none.
fn copies_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let own = folder.join(METADATA);
    let mut files = Vec::from_iter(own.is_file().then_some(own));
    let is_run = |folder: &Path| folder.join("outputs").is_dir();
    if depth > 0 {
        for inner in subfolders(folder) {
            let runs = subfolders(&inner);
            let holds_runs = runs.iter().any(|run| name_of(run).starts_with("run") && is_run(run));
            if is_run(&inner) || holds_runs {
                files.extend(copies_in(&inner, depth - 1));
            }
        }
    }
    files
}

fn last_iteration(workspace: &Path) -> Option<PathBuf> {
    let numbered = subfolders(workspace).into_iter().filter_map(|folder| {
        Some((name_of(&folder).strip_prefix("iteration-")?.parse::<u64>().ok()?, folder))
    });
    numbered.max().map(|(_, folder)| folder)
}

/// In the order of their names, and without links.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.map(|entry| entry.path()).sorted().collect()
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
