//! Where people keep cases files.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::base::input::fold;
use crate::organiser::sources::nearby::{self, subfolders};

/// How deep a folder that the user named is searched.
const DEEPEST: usize = 5;

/// A file that may list the cases of some results.
pub struct Candidate {
    pub path: PathBuf,
    /// How many folders above the results the search was when it found the file.
    pub level: usize,
    /// It belongs to a folder that holds the results, and not to a neighbour of one.
    pub is_above: bool,
}

pub fn near(results: &Path) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (level, folder) in nearby::ancestors(results).iter().enumerate() {
        let candidate = |is_above| move |path| Candidate { path, level, is_above };
        found.extend(files_of(folder).into_iter().map(candidate(true)));
        let others = [
            nearby::neighbours(folder, level),
            nearby::skill_homes(folder),
            subfolders(&folder.join("evals")),
        ];
        let others = others.into_iter().flatten().filter(|other| !results.starts_with(other));
        found.extend(others.flat_map(|other| files_of(&other)).map(candidate(false)));
    }
    found.into_iter().unique_by(|candidate| candidate.path.clone()).collect()
}

/// The cases file that a skill keeps in its own folder.
pub fn file_of_skill(skill: &Path) -> Option<PathBuf> {
    files_of(skill).into_iter().next()
}

/// The cases files at any depth below a folder.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut level) = (Vec::new(), vec![folder.to_owned()]);
    for _ in 0..=DEEPEST {
        // What a run wrote is no cases file, whatever it is called.
        level.retain(|folder| !folder.ends_with("outputs"));
        found.extend(level.iter().flat_map(|folder| files_directly_in(folder)));
        level = level.iter().flat_map(|folder| subfolders(folder)).collect();
    }
    found
}

/// Those in a folder's `evals`, and then those in the folder itself.
fn files_of(folder: &Path) -> Vec<PathBuf> {
    [files_directly_in(&folder.join("evals")), files_directly_in(folder)].concat()
}

/// `evals.json` comes before files with longer names.
fn files_directly_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(nearby::MOST_ENTRIES);
    let paths = entries.map(|entry| entry.path()).filter(|path| is_named_as_cases(path));
    let files = paths.filter(|path| path.is_file());
    files.sorted_by_key(|path| (!path.ends_with("evals.json"), path.clone())).collect()
}

fn is_named_as_cases(path: &Path) -> bool {
    const NAMES: [&str; 5] = ["cases", "test_cases", "eval_cases", "question", "questions"];
    let stem = fold(&path.file_stem().unwrap_or_default().to_string_lossy());
    let is_evals = stem.split(['_', '.']).any(|word| word == "evals");
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json" | "jsonl" | "csv") => is_evals || NAMES.contains(&&*stem),
        Some("yaml" | "yml") => stem == "evals",
        _ => false,
    }
}
