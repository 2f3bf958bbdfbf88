//! The folders near some results, in which their skill and its cases may be.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// How many entries of one folder are looked at.
pub const MOST_ENTRIES: usize = 1000;
const LEVELS: usize = 7;
/// Further up than this, a neighbour is another project.
const NEIGHBOUR_LEVELS: usize = 3;

/// The folder and those above it, as far as the root of its repository.
pub fn ancestors(folder: &Path) -> Vec<PathBuf> {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let above = folder.ancestors().take(LEVELS).map(Path::to_owned);
    above.take_while_inclusive(|folder| !folder.join(".git").exists()).collect()
}

/// The folders beside the results, in an ancestor that is `level` above them.
pub fn neighbours(ancestor: &Path, level: usize) -> Vec<PathBuf> {
    if (1..=NEIGHBOUR_LEVELS).contains(&level) { subfolders(ancestor) } else { Vec::new() }
}

/// The folders that a project's layout sets aside for a skill or a plugin.
pub fn skill_homes(project: &Path) -> Vec<PathBuf> {
    const SKILLS: [&str; 6] = [
        "skills",
        ".claude/skills",
        ".agents/skills",
        ".codex/skills",
        ".gemini/skills",
        ".github/skills",
    ];
    let mut homes = ["plugins", "packages"].map(|name| subfolders(&project.join(name))).concat();
    let owners = homes.iter().map(PathBuf::as_path).chain([project]);
    let skills = owners.cartesian_product(SKILLS).flat_map(|(it, name)| subfolders(&it.join(name)));
    for skill in skills.collect_vec() {
        // Some projects sort their skills into categories.
        if !is_skill(&skill) {
            homes.extend(subfolders(&skill).into_iter().filter(|inner| is_skill(inner)));
        }
        homes.push(skill);
    }
    homes
}

pub fn is_skill(folder: &Path) -> bool {
    ["SKILL.md", "skill.md"].iter().any(|name| folder.join(name).is_file())
}

/// In order of their names. A link counts, since skills are often linked into place.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_ENTRIES);
    let paths = entries.map(|entry| entry.path()).filter(|path| path.is_dir());
    paths
        .filter(|path| !path.ends_with(".git") && !path.ends_with("node_modules"))
        .sorted()
        .collect()
}

/// The names that a workspace's path gives its skill: `NAME` for `NAME-workspace`.
pub fn workspace_names(results: &Path) -> Vec<String> {
    let name = |folder: &PathBuf| {
        let name = folder.file_name()?.to_str()?;
        let suffixes = ["-workspace", "_workspace", "-evals", "-eval"];
        suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).map(str::to_owned)
    };
    ancestors(results).iter().filter_map(name).collect()
}
