//! Finds the folders of the skills under test.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::nearby::{self, is_skill};
use crate::base::input::fold;

/// What is known of the skills of a study.
pub struct Clues<'a> {
    /// The folders that hold the results.
    pub results: &'a [PathBuf],
    /// The folders to which the cases files belong.
    pub cases_roots: Vec<&'a Path>,
    pub names: &'a [String],
    /// Whether the arms are named as those of a skill's study are.
    pub tests_a_skill: bool,
}

pub fn folders(clues: &Clues) -> Vec<PathBuf> {
    let of_paths = clues.results.iter().flat_map(|results| nearby::workspace_names(results));
    let names = clues.names.iter().cloned().chain(of_paths).map(|name| fold(&name)).collect_vec();
    let mut found = clues.cases_roots.iter().flat_map(|root| skills_of(root)).collect_vec();
    if names.is_empty() && !clues.tests_a_skill {
        return found;
    }
    let starts =
        clues.results.iter().map(PathBuf::as_path).chain(clues.cases_roots.iter().copied());
    let ancestors = starts.flat_map(|start| nearby::ancestors(start).into_iter().enumerate());
    let (mut beside, mut in_project) = (Vec::new(), Vec::new());
    for (level, ancestor) in ancestors.unique_by(|(_, ancestor)| ancestor.clone()) {
        beside.extend(nearby::neighbours(&ancestor, level));
        let homes = nearby::skill_homes(&ancestor);
        // A person's own skills belong to no project, so only a name picks one of them.
        if std::env::home_dir().is_some_and(|home| home == ancestor) {
            beside.extend(homes);
        } else {
            in_project.extend(homes);
            in_project.extend([ancestor.join("skill"), ancestor]);
        }
    }
    let is_called = |folder: &Path, name: &String| {
        folder.file_name().is_some_and(|own| fold(&own.to_string_lossy()) == *name)
    };
    for name in names.iter().unique() {
        if !found.iter().any(|folder| is_called(folder, name)) {
            let named = beside.iter().chain(&in_project).filter(|folder| is_called(folder, name));
            found.extend(
                named.map(|it| skills_of(it)).find(|it| !it.is_empty()).unwrap_or_default(),
            );
        }
    }
    if found.is_empty() && clues.tests_a_skill {
        let skills = in_project.into_iter().filter(|folder| is_skill(folder));
        found.extend(skills.filter_map(|folder| folder.canonicalize().ok()).unique().exactly_one());
    }
    found.into_iter().unique().collect()
}

/// The folder itself if it is a skill, or its skills if it is a plugin.
fn skills_of(folder: &Path) -> Vec<PathBuf> {
    if folder.join(".claude-plugin/plugin.json").is_file() && !is_skill(folder) {
        let inner = nearby::subfolders(&folder.join("skills"));
        return inner.into_iter().filter(|skill| is_skill(skill)).collect();
    }
    Vec::from_iter(is_skill(folder).then(|| folder.to_owned()))
}
