//! A pair as plain files, as blind as the screen, for a reviewer who wants to compile or run it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::base::disk;
use crate::base::document::Document;
use crate::reviewer::viewer::Viewable;
use crate::reviewer::{Pair, Within};

/// Returns the new folder, which holds `left`, `right` and `task`.
pub fn save(pair: &Pair, parent: &Path) -> Result<PathBuf> {
    let name = disk::contained(&format!("pair-{}", pair.id).replace(['/', '\\'], "_"));
    let folder = disk::free_path(parent, &name.to_string_lossy());
    for within in [Within::Left, Within::Right, Within::Task] {
        let folder = folder.join(within.to_string());
        for file in pair.files(within) {
            save_file(file, pair.files(within), &folder)?;
        }
    }
    Ok(std::path::absolute(folder)?)
}

/// A cleaned copy or a wrapped page takes the file's name. Its text is saved beside it as `.txt`,
/// so that no page can be opened outside its wrapper by mistake.
fn save_file(file: &Document, beside: &[Document], folder: &Path) -> Result<()> {
    let path = &file.path;
    let viewable = Viewable::of(file, beside);
    if let Some(viewable) = &viewable {
        let ending = format!(".{}", viewable.extension);
        let is_named = path.to_lowercase().ends_with(&ending);
        let name = if is_named { path.clone() } else { format!("{path}{ending}") };
        write(folder, &name, |path| viewable.write(path))?;
    }
    if let Some(text) = file.text() {
        let is_own_name = viewable.is_none() && !file.is_extracted();
        let name = if is_own_name { path.clone() } else { format!("{path}.txt") };
        write(folder, &name, |path| fs::write(path, text))?;
    }
    Ok(())
}

fn write(folder: &Path, name: &str, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    // Two names may be one once they are made safe.
    let path = disk::free_path(folder, &disk::contained(name).to_string_lossy());
    let written = fs::create_dir_all(disk::folder_of(&path)).and_then(|()| write(&path));
    written.with_context(|| format!("Cannot write {}", path.display()))
}
