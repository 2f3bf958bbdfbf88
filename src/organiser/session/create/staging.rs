//! A hidden folder in which a session is built, so that it appears whole or not at all.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use crate::base::disk;

const PREFIX: &str = ".unfinished-";
const LOCK_FILE: &str = "lock";

pub struct Staging {
    /// Held while this process lives, which tells the folder from one that a killed run left.
    lock: File,
    folder: TempDir,
}

impl Staging {
    pub fn new(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent)?;
        clear_abandoned(parent)?;
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let lock = File::create(folder.path().join(LOCK_FILE))?;
        // Some network drives have no locks, and there nothing is cleared either.
        let _ = lock.try_lock();
        Ok(Self { lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Puts every file on the disk, and then gives the folder its real name.
    pub fn publish(self, destination: &Path) -> Result<()> {
        let Self { lock, folder } = self;
        let lock_file = folder.path().join(LOCK_FILE);
        for entry in fs::read_dir(folder.path())? {
            let path = entry?.path();
            if path != lock_file {
                disk::sync_file(&path)?;
            }
        }
        drop(lock);
        fs::remove_file(lock_file)?;
        disk::sync_folder(folder.path())?;
        fs::rename(folder.path(), destination)?;
        disk::sync_folder(disk::folder_of(destination))
    }
}

fn clear_abandoned(parent: &Path) -> Result<()> {
    for entry in fs::read_dir(parent)?.flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX);
        let is_free = |lock: File| lock.try_lock().is_ok();
        if is_ours && File::open(entry.path().join(LOCK_FILE)).is_ok_and(is_free) {
            // What cannot be cleared does no harm.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}
