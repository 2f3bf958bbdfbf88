//! Writing files so that a crash leaves the old one or the new one, never half of either.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Puts `bytes` at `path`, keeping its permissions and any link that leads to it.
/// It refuses to replace a session's file or a packet.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        if path.metadata().is_ok_and(|old| !old.is_file()) {
            // A pipe or a device is written to, never replaced.
            return Ok(fs::write(path, bytes)?);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        check_replaceable(&path)?;
        let mut file = beside(&path)?;
        if let Ok(old) = path.metadata() {
            // A rename would replace even a file that the user may not write to.
            File::options().write(true).open(&path)?;
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path).map_err(|refused| refused.error)?;
        sync_folder(folder_of(&path))
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A session's files and packets hold work that exists nowhere else, and so may their journals.
pub fn check_replaceable(path: &Path) -> Result<()> {
    let database =
        path.to_str().and_then(|path| path.strip_suffix("-journal")).map_or(path, Path::new);
    let is_ours = application_id(database).is_some_and(|id| id.to_be_bytes().starts_with(b"bp"));
    ensure!(
        !is_ours,
        "it is a session's own file or a packet, which is never overwritten; choose another path"
    );
    Ok(())
}

/// The number in an SQLite file's header that says which program it belongs to.
pub fn application_id(path: &Path) -> Option<i32> {
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return None;
    }
    let mut header = [0; 72];
    File::open(path).ok()?.read_exact(&mut header).ok()?;
    let id = header.last_chunk().copied().map(i32::from_be_bytes)?;
    header.starts_with(b"SQLite format 3\0").then_some(id)
}

/// A hidden file in the folder of `path`, which is made if need be.
pub fn beside(path: &Path) -> Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    Ok(builder.prefix(".blindpair-").tempfile_in(folder)?)
}

pub fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

pub fn sync_file(path: &Path) -> Result<()> {
    Ok(File::options().write(true).open(path)?.sync_all()?)
}

/// Makes a rename in the folder last. Only Unix can open a folder for this.
pub fn sync_folder(folder: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}

/// `name` in `folder`, or else the first of `name-2`, `name-3`… that is free.
pub fn free_path(folder: &Path, name: &str) -> PathBuf {
    let numbered = (2..).map(|number| folder.join(format!("{name}-{number}")));
    let mut paths = std::iter::once(folder.join(name)).chain(numbered);
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// An untrusted name as a path that stays below the folder it is joined to, on any system.
pub fn contained(name: &str) -> PathBuf {
    let parts = name.split(['/', '\\']).filter(|part| !part.is_empty());
    let safe = parts.map(safe_name);
    let path: PathBuf = safe.collect();
    if path.as_os_str().is_empty() {
        return "_".into();
    }
    path
}

fn safe_name(name: &str) -> String {
    match name.trim_matches(['.', ' ']) {
        "" => return "_".to_owned(),
        // Tools obey what they find in `.git`.
        "git" if name.starts_with('.') => return "_git".to_owned(),
        _ => {}
    }
    let is_plain = |c: char| c.is_alphanumeric() || " ._-+,=@()[]".contains(c);
    let plain = name[..name.floor_char_boundary(200)].replace(|c| !is_plain(c), "_");
    if is_windows_device(&plain) { format!("_{plain}") } else { plain }
}

/// Windows takes these names for devices, in any folder and with any extension.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port =
        port.is_some_and(|number| number.chars().count() == 1 && number.contains(char::is_numeric));
    is_port || ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_untrusted_name_cannot_leave_its_folder() {
        assert_eq!(contained("../../etc/passwd"), Path::new("_/_/etc/passwd"));
        assert_eq!(contained("/root/C:\\x\n.rs"), Path::new("root/C_/x_.rs"));
        assert_eq!(contained("src/.env.local"), Path::new("src/.env.local"));
        assert_eq!(contained("/"), Path::new("_"));
    }

    #[test]
    fn a_name_that_windows_takes_for_a_device_is_changed() {
        assert_eq!(contained("CON/aux.c"), Path::new("_CON/_aux.c"));
        assert_eq!(contained("com1.tar.gz"), Path::new("_com1.tar.gz"));
        assert_eq!(contained("console/com10.rs"), Path::new("console/com10.rs"));
    }

    #[cfg(unix)]
    #[test]
    fn replacing_a_file_keeps_its_link_and_mode() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [real, link] = ["real", "link"].map(|name| folder.path().join(name));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        replace(&link, b"new").unwrap();
        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
