//! Finding a session or a packet on disk, and opening its blind half.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Store;
use crate::base::words::{list, shell_word};

pub const SESSIONS_FOLDER: &str = "sessions";
pub const REVIEW_FILE: &str = "review.db";

/// Where a session or a packet is.
#[derive(Debug, Clone)]
pub struct Location(pub PathBuf);

impl Location {
    /// From a name under `./sessions` or a path.
    pub fn find(name: &Path) -> Result<Self> {
        let folders = [Path::new(SESSIONS_FOLDER).join(name), name.to_owned()];
        if let Some(folder) = folders.iter().find(|folder| folder.join(REVIEW_FILE).exists()) {
            return Ok(Self(folder.clone()));
        }
        if name.is_file() {
            let is_own = name.file_name().is_some_and(|name| name == REVIEW_FILE);
            let path = if is_own { crate::base::disk::folder_of(name) } else { name };
            return Ok(Self(path.to_owned()));
        }
        let known = Self::all().iter().map(Self::name).collect::<Vec<_>>();
        let advice = if known.is_empty() {
            "make one with `blindpair new`".to_owned()
        } else {
            format!("./{SESSIONS_FOLDER} has {}", list(known))
        };
        bail!("there is no session or packet {}; {advice}", name.display())
    }

    pub fn newest() -> Result<Self> {
        let made = |session: &Self| {
            let about = session.0.metadata().ok()?;
            about.created().or(about.modified()).ok()
        };
        Self::all().into_iter().max_by_key(made).context(
            "there is no session in ./sessions; make one with `blindpair new` or `blindpair demo`",
        )
    }

    fn all() -> Vec<Self> {
        let entries = fs::read_dir(SESSIONS_FOLDER).into_iter().flatten().flatten();
        let visible =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
        paths.retain(|path| path.join(REVIEW_FILE).exists());
        paths.sort();
        paths.into_iter().map(Self).collect()
    }

    pub fn name(&self) -> String {
        let path = self.0.canonicalize().unwrap_or_else(|_| self.0.clone());
        let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// How to name it in a command.
    pub fn argument(&self) -> String {
        let short = self.0.strip_prefix(SESSIONS_FOLDER).ok();
        shell_word(short.unwrap_or(&self.0).display())
    }

    pub fn is_packet(&self) -> bool {
        !self.0.is_dir()
    }

    /// The blind half alone, which is all that a packet has.
    pub fn store(&self) -> Result<Store> {
        if self.is_packet() { Store::open(&self.0) } else { Store::open(&self.0.join(REVIEW_FILE)) }
    }

    /// The blind half of a session, where a packet will not do.
    pub fn session_store(&self) -> Result<Store> {
        let store = self.store()?;
        ensure!(
            !self.is_packet(),
            "{} is a packet, and this needs the session that it came from",
            self.0.display()
        );
        Ok(store)
    }
}

/// The file at a path or, for a folder, the packets directly in it, whatever they are called.
pub fn packets_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut packets = Vec::new();
    for entry in fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))? {
        let entry = entry?;
        let (name, file) = (entry.file_name(), entry.path());
        // macOS leaves a hidden `._` file beside each one that it copies to a foreign disk.
        let is_other = name == REVIEW_FILE || name.as_encoded_bytes().starts_with(b".");
        // A packet that is damaged must be refused aloud, so the name is enough.
        let is_named = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("blindpair"));
        if !is_other && (is_named || Store::is_at(&file)) {
            packets.push(file);
        }
    }
    ensure!(!packets.is_empty(), "{} is a folder with no packet in it", path.display());
    packets.sort();
    Ok(packets)
}
