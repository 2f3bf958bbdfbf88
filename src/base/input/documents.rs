//! Files and folders as documents.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Limit;
use super::text::{decode, read_head, read_rest};
use crate::base::document::{Content, Document};

/// The type under which a link that was not followed is listed.
pub const LINK: &str = "inode/symlink";
/// The type under which text in an unknown encoding is listed.
pub const UNDECODED: &str = "text/plain; charset=unknown";

/// Folders that tools fill and nobody reads. They are listed and not opened.
const TOOL_FOLDERS: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "__MACOSX"];

/// A file under its own name, or a folder's files under their paths within it, in order.
pub fn read_documents(path: &Path) -> Result<Vec<Document>> {
    let tree = Tree::new(path)?;
    if path.is_dir() {
        return tree.read(&tree.files(path)?);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    tree.read(&[Entry { name: name.into_owned(), path: path.to_owned(), kind: Kind::File }])
}

/// A folder that the user named. Nothing outside it is reached through it.
#[derive(Debug, Clone)]
pub struct Tree {
    root: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Below the folder that was listed, with `/` between folders.
    pub name: String,
    pub path: PathBuf,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    Folder,
    /// Listed under this type, and never opened.
    Unopened(&'static str),
}

impl Tree {
    pub fn new(root: &Path) -> Result<Self> {
        let root = fs::canonicalize(root).with_context(|| cannot_read(root))?;
        Ok(Self { root })
    }

    /// What a folder holds, by name. Only a link costs a system call of its own.
    pub fn list(&self, folder: &Path) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder).with_context(|| cannot_read(folder))? {
            let entry = entry.with_context(|| cannot_read(folder))?;
            let (name, path) = (entry.file_name(), entry.path());
            let kind = match entry.file_type().with_context(|| cannot_read(&path))? {
                _ if is_litter(&name) => continue,
                kind if kind.is_file() => Kind::File,
                kind if kind.is_symlink() && self.holds_file(&path) => Kind::File,
                kind if kind.is_symlink() => Kind::Unopened(LINK),
                kind if !kind.is_dir() => Kind::Unopened("inode/special"),
                _ if TOOL_FOLDERS.iter().any(|tool| name == *tool) => {
                    Kind::Unopened("inode/directory")
                }
                _ => Kind::Folder,
            };
            let name = name.to_string_lossy().into_owned();
            entries.push(Entry { name, path, kind });
        }
        entries.sort_unstable();
        Ok(entries)
    }

    /// Whether the path, with its links resolved, is a file inside the tree.
    pub fn holds_file(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|real| real.starts_with(&self.root) && real.is_file())
    }

    /// Everything below a folder, but for the folders themselves.
    pub fn files(&self, folder: &Path) -> Result<Vec<Entry>> {
        self.flatten(self.list(folder)?)
    }

    /// The entries, with each folder replaced by everything below it.
    pub fn flatten(&self, mut pending: Vec<Entry>) -> Result<Vec<Entry>> {
        let mut files = Vec::new();
        while let Some(entry) = pending.pop() {
            if entry.kind != Kind::Folder {
                files.push(entry);
                continue;
            }
            Limit::FolderDepth
                .check(entry.name.split('/').count())
                .with_context(|| cannot_read(&entry.path))?;
            let children = self.list(&entry.path)?.into_iter();
            pending.extend(
                children
                    .map(|child| Entry { name: format!("{}/{}", entry.name, child.name), ..child }),
            );
        }
        files.sort_unstable();
        Ok(files)
    }

    /// The entries as the files of one output.
    pub fn read(&self, entries: &[Entry]) -> Result<Vec<Document>> {
        let mut size = 0;
        let read = |(index, entry): (usize, &Entry)| {
            let mut read = || {
                Limit::OutputFiles.check(index + 1)?;
                let document = entry.document()?;
                size += document.text().map_or(0, str::len);
                Limit::OutputBytes.check(size)?;
                anyhow::Ok(document)
            };
            read().with_context(|| cannot_read(&entry.path))
        };
        entries.iter().enumerate().map(read).collect()
    }
}

impl Entry {
    fn document(&self) -> Result<Document> {
        let content = match self.kind {
            Kind::Unopened(media_type) => listed(media_type, 0),
            Kind::File | Kind::Folder => content(&self.path)?,
        };
        let path = self.name.clone();
        Ok(Document { path, content })
    }
}

fn content(path: &Path) -> Result<Content> {
    let (mut bytes, more) = read_head(path)?;
    let size = more.as_ref().map_or(bytes.len() as u64, |(_, size)| *size);
    let media_type = |bytes: &[u8]| infer::get(bytes).map(|kind| kind.mime_type());
    // A stray zero byte does not make a log binary, and UTF-16 is half zeros.
    let is_binary = memchr::memchr_iter(0, &bytes).count() > 1 + bytes.len() / 1000
        && encoding_rs::Encoding::for_bom(&bytes).is_none();
    if is_binary || bytes.starts_with(b"%PDF-") {
        let media_type = media_type(&bytes).unwrap_or("application/octet-stream");
        return Ok(listed(media_type, size));
    }
    if let Some((file, _)) = more {
        Limit::OutputBytes.check(size)?;
        bytes = read_rest(file, bytes, Limit::OutputBytes)?;
    }
    Ok(decode(&bytes)
        .map_or_else(|_| listed(media_type(&bytes).unwrap_or(UNDECODED), size), Content::Text))
}

fn listed(media_type: &str, size: u64) -> Content {
    let media_type = media_type.to_owned();
    Content::Binary { media_type, size }
}

/// What file managers and office programs leave behind.
fn is_litter(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    matches!(name, b".DS_Store" | b"Thumbs.db" | b".gitkeep")
        || name.starts_with(b"._")
        || name.starts_with(b"~$")
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_gives_its_text_and_lists_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::create_dir_all(path("src/node_modules/x")).unwrap();
        fs::write(path("src/a.rs"), "\u{feff}fn a\0() {}").unwrap();
        fs::write(path("b.png"), b"\x89PNG\r\n\x1a\n\0\0\0\r").unwrap();
        fs::write(path("c.txt"), b"caf\xe9").unwrap();
        fs::write(path(".DS_Store"), "").unwrap();
        let found = read_documents(folder.path()).unwrap().into_iter();
        let found: Vec<_> = found.map(|file| (file.path, file.content)).collect();
        let expected = [
            ("b.png", listed("image/png", 12)),
            ("c.txt", listed(UNDECODED, 4)),
            ("src/a.rs", Content::Text("fn a\0() {}".into())),
            ("src/node_modules", listed("inode/directory", 0)),
        ];
        assert_eq!(found, expected.map(|(path, found)| (path.into(), found)));
    }

    #[cfg(unix)]
    #[test]
    fn only_a_link_to_a_file_inside_is_followed() {
        use std::os::unix::fs::symlink;
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::create_dir(path("in")).unwrap();
        fs::write(path("outside"), "private").unwrap();
        fs::write(path("in/a"), "text").unwrap();
        symlink("a", path("in/b")).unwrap();
        symlink("../outside", path("in/c")).unwrap();
        symlink(".", path("in/d")).unwrap();
        let found = read_documents(&path("in")).unwrap();
        let texts: Vec<_> = found.iter().map(Document::text).collect();
        assert_eq!(texts, [Some("text"), Some("text"), None, None]);
    }

    #[test]
    fn text_past_the_limit_is_refused_and_a_binary_of_that_size_is_listed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let size = Limit::OutputBytes.most() + 1;
        file.as_file().set_len(size).unwrap();
        let found = read_documents(file.path()).unwrap();
        assert_eq!(found[0].content, listed("application/octet-stream", size));
        fs::write(file.path(), "text".repeat(20_000)).unwrap();
        file.as_file().set_len(size).unwrap();
        let refusal = format!("{:#}", read_documents(file.path()).unwrap_err());
        assert!(refusal.contains("16 MiB of text"), "{refusal}");
    }
}
