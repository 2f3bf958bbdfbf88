//! Files and folders that tools make, and that nobody wrote.

use std::path::Path;

use super::document::{Document, FOLDER};

/// Folders that only tools fill.
const TOOL_FOLDERS: &str = "\
    .git .hg .svn __MACOSX node_modules bower_components .next .nuxt .svelte-kit .angular .turbo \
    .parcel-cache .venv venv site-packages __pycache__ .tox .mypy_cache .pytest_cache .ruff_cache \
    .ipynb_checkpoints .gradle .terraform .dart_tool";
/// Folders that builds fill, under names that people use as well.
const BUILD_FOLDERS: &str =
    "target build _build .build dist out obj vendor coverage htmlcov env Pods";
const LOCK_FILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json \
                          go.sum Package.resolved .terraform.lock.hcl";
const ENDINGS: &str = ".lock .lockb .lockfile .min.js .min.mjs .min.css .js.map .css.map .pyc";

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub fn is_tool_folder(name: &str) -> bool {
    is_among(name, TOOL_FOLDERS)
}

pub fn may_be_build_folder(name: &str) -> bool {
    is_among(name, BUILD_FOLDERS)
}

/// Whether this file says that its folder is a Python environment or a cache, whatever its name.
pub fn marks_tool_folder(file: &Path) -> bool {
    file.ends_with("pyvenv.cfg") || file.ends_with("CACHEDIR.TAG") || file.ends_with("conda-meta")
}

/// A lock file, minified code, a folder that was passed over, or code in a build folder.
pub fn is_generated(file: &Document) -> bool {
    if file.converted().is_some() && file.failure().is_none() {
        // A build folder is a usual place for a finished document.
        return false;
    }
    let (folders, name) = file.path.rsplit_once('/').unwrap_or(("", &file.path));
    is_among(name, LOCK_FILES)
        || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || folders.split('/').any(may_be_build_folder)
        || file.binary_type().is_some_and(|(media_type, _)| media_type == FOLDER)
        || is_minified(name, file.text().unwrap_or_default())
}

fn is_minified(name: &str, text: &str) -> bool {
    const LONGEST_MEAN_LINE: usize = 1000;
    let is_web_code = [".js", ".mjs", ".css"].iter().any(|ending| name.ends_with(ending));
    is_web_code && text.len() > LONGEST_MEAN_LINE * text.lines().count()
}
