//! The temporary folders in which agents work and checks run.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::files::{self, digest};

/// The first temporary folder, the user's own or the system's, for which `is_clean` holds.
pub fn choose_base(is_clean: impl Fn(&Path) -> bool) -> Result<PathBuf> {
    let usual = if cfg!(unix) { &["/tmp", "/var/tmp"][..] } else { &[] };
    let candidates = [env::temp_dir()].into_iter().chain(usual.iter().map(PathBuf::from));
    let mut candidates = candidates.filter_map(|path| dunce::canonicalize(path).ok());
    candidates.find(|path| is_clean(path)).context(
        "there is no clean temporary folder for the agent. Set TMPDIR (TMP on Windows) to one \
         that is outside the skill and its workspace, is not named after the skill, and has no \
         agent's skills or memory files in or above it",
    )
}

/// One folder round all the runs, so that a sandbox can hide each from the others.
pub struct Scratch(TempDir);

impl Scratch {
    /// Also removes what a killed process left of the same iteration, whose lock the caller holds.
    pub fn create(base: &Path, iteration: &Path) -> Result<Self> {
        let prefix = digest([iteration.as_os_str().as_encoded_bytes()])[..10].to_owned() + "-";
        for entry in fs::read_dir(base).into_iter().flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
                // What cannot be removed is another user's, or still in use.
                let _ = files::remove(&entry.path());
            }
        }
        private_folder(base, &prefix).map(Self)
    }

    pub fn fresh_folder(&self) -> Result<TempDir> {
        private_folder(self.0.path(), "")
    }
}

fn private_folder(parent: &Path, prefix: &str) -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let made = builder.prefix(prefix).tempdir_in(parent);
    made.with_context(|| format!("cannot make a folder in {}", parent.display()))
}

/// Where one run's things are.
pub struct RunFolder(pub PathBuf);

impl RunFolder {
    /// Where the agent starts.
    pub fn work(&self) -> PathBuf {
        self.0.join("work")
    }

    /// For what the run needs that is not among its input files.
    pub fn beside_work(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The folder that holds the other runs too.
    pub fn all_runs(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }
}
