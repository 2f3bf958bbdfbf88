//! Files held in memory, so that an edit made while the arms run reaches none of them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::base::input::read_bytes;

/// These come and go as a folder is used, and are no part of what it says.
const BY_PRODUCTS: [&str; 4] = [".git", "__pycache__", ".DS_Store", "Thumbs.db"];

/// By relative path.
#[derive(Debug, Clone, Default)]
pub struct Files(BTreeMap<PathBuf, File>);

#[derive(Debug, Clone)]
struct File {
    bytes: Arc<[u8]>,
    is_executable: bool,
}

impl Files {
    /// Adds a file as `name`, or a folder's files below `name`. Links are followed, and
    /// `is_left_out` is asked about the real path of everything in a folder.
    pub fn add(
        &mut self,
        source: &Path,
        name: &Path,
        is_left_out: impl Fn(&Path) -> bool,
    ) -> Result<()> {
        let is_skipped = |entry: &walkdir::DirEntry| {
            BY_PRODUCTS.iter().any(|name| entry.file_name() == *name)
                || entry.path().canonicalize().is_ok_and(|real| is_left_out(&real))
        };
        let entries = WalkDir::new(source).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry)) {
            let entry = entry.with_context(|| format!("cannot read {}", source.display()))?;
            if !entry.file_type().is_file() {
                continue;
            }
            let path = name.iter().chain(entry.path().strip_prefix(source)?).collect();
            let bytes = read_bytes(entry.path())?.into();
            self.0.insert(path, File { bytes, is_executable: is_executable(&entry.metadata()?) });
        }
        Ok(())
    }

    pub fn insert(&mut self, path: impl Into<PathBuf>, text: &str) {
        self.0.insert(path.into(), File { bytes: text.as_bytes().into(), is_executable: false });
    }

    pub fn paths(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn bytes(&self, path: &Path) -> Option<&[u8]> {
        self.0.get(path).map(|file| &*file.bytes)
    }

    /// Whatever has one of their names in `folder` is replaced, and never written through.
    pub fn write_to(&self, folder: &Path) -> Result<()> {
        for name in self.paths().filter_map(|path| path.iter().next()) {
            remove(&folder.join(name))?;
        }
        for (name, file) in &self.0 {
            let path = folder.join(name);
            write(&path, &file.bytes)?;
            if file.is_executable {
                make_executable(&path)?;
            }
        }
        Ok(())
    }

    pub fn digest(&self) -> String {
        let parts = self
            .0
            .iter()
            .flat_map(|(path, file)| [path.as_os_str().as_encoded_bytes(), &file.bytes]);
        digest(parts)
    }
}

pub fn digest(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(Sha256::digest(part));
    }
    hex::encode(&hasher.finalize()[..16])
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The copy can be written to, whatever the original's permissions.
pub fn copy_file(from: &Path, to: &Path) -> Result<()> {
    let mut original = fs::File::open(from)?;
    write(to, [])?;
    std::io::copy(&mut original, &mut fs::File::create(to)?)
        .with_context(|| format!("cannot write {}", to.display()))?;
    if is_executable(&original.metadata()?) {
        make_executable(to)?;
    }
    Ok(())
}

/// Removes a file, a link or a folder, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}

/// Copies a folder as it stands, but for the path `except`. Links stay links.
pub fn copy_folder(from: &Path, to: &Path, except: Option<&Path>) -> Result<()> {
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| Some(entry.path()) != except) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        let copied = match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(target),
            kind if kind.is_file() => fs::copy(entry.path(), target).map(drop),
            #[cfg(unix)]
            kind if kind.is_symlink() => fs::read_link(entry.path())
                .and_then(|original| std::os::unix::fs::symlink(original, target)),
            _ => Ok(()),
        };
        copied.with_context(|| format!("cannot copy {}", entry.path().display()))?;
    }
    Ok(())
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(unix)]
pub fn make_executable(path: &Path) -> Result<()> {
    Ok(fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?)
}

#[cfg(not(unix))]
fn is_executable(_metadata: &fs::Metadata) -> bool {
    false
}

#[cfg(not(unix))]
pub fn make_executable(_path: &Path) -> Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_follows_names_and_contents() {
        let digest = |path: &str, text: &str| {
            let mut files = Files::default();
            files.insert(path, text);
            files.digest()
        };
        assert_eq!(digest("a", "bc"), digest("a", "bc"));
        assert_ne!(digest("a", "bc"), digest("ab", "c"));
        assert_ne!(digest("a", "bc"), digest("a", "bd"));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_in_the_way_is_replaced_and_its_target_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        write(&path("own"), "mine").unwrap();
        std::os::unix::fs::symlink(path("own"), path("test.py")).unwrap();
        let mut files = Files::default();
        files.insert("test.py", "hidden");
        files.write_to(folder.path()).unwrap();
        assert_eq!(fs::read_to_string(path("own")).unwrap(), "mine");
        assert_eq!(fs::read_to_string(path("test.py")).unwrap(), "hidden");
    }
}
