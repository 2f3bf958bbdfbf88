//! A pair as plain files, as blind as the screen, for a reviewer who wants to compile or run it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::disk;
use crate::reviewer::{Pair, Within};

/// Returns the new folder, which holds `left`, `right` and `task`.
pub fn save(pair: &Pair, parent: &Path) -> Result<PathBuf> {
    let name = disk::contained(&format!("pair-{}", pair.id).replace(['/', '\\'], "_"));
    let folder = disk::free_path(parent, &name.to_string_lossy());
    for within in [Within::Left, Within::Right, Within::Task] {
        for (file, text) in pair.files(within).iter().filter_map(|file| Some((file, file.text()?)))
        {
            // Two names may be one once they are made safe.
            let path = disk::free_path(
                &folder.join(within.to_string()),
                &disk::contained(&file.path).to_string_lossy(),
            );
            let written =
                fs::create_dir_all(disk::folder_of(&path)).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("Cannot write {}", path.display()))?;
        }
    }
    Ok(std::path::absolute(folder)?)
}
