//! Files and folders as documents.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Limit;
use super::text::{decode, read_head, read_rest};
use crate::base::convert::{self, Format};
use crate::base::document::{Content, Converted, Document, FOLDER, Failure};
use crate::base::generated;

/// The type under which a link that was not followed is listed.
pub const LINK: &str = "inode/symlink";
/// The type under which text in an unknown encoding is listed.
pub const UNDECODED: &str = "text/plain; charset=unknown";

const TEXT: &str = "text/plain";
const UNKNOWN: &str = "application/octet-stream";

/// A build folder with no more files than this may hold the deliverable itself, so it is read.
const MAX_BUILT_FILES: usize = 200;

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
                _ if name.to_str().is_some_and(generated::is_tool_folder) => Kind::Unopened(FOLDER),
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

    /// The entries, with each folder replaced by everything below it. Folders that tools fill
    /// are listed and not opened.
    pub fn flatten(&self, entries: Vec<Entry>) -> Result<Vec<Entry>> {
        let mut files = Vec::new();
        self.gather(entries, usize::MAX, &mut files)?;
        files.sort_unstable();
        Ok(files)
    }

    /// Stops soon after it has found `enough` files.
    fn gather(&self, entries: Vec<Entry>, enough: usize, files: &mut Vec<Entry>) -> Result<()> {
        for entry in entries {
            if files.len() > enough {
                break;
            }
            if entry.kind != Kind::Folder {
                files.push(entry);
                continue;
            }
            let own_name = entry.name.rsplit('/').next().unwrap_or_default();
            let passed_over = Entry { kind: Kind::Unopened(FOLDER), ..entry.clone() };
            let children = self.children(&entry)?;
            if children.iter().any(|child| generated::marks_tool_folder(&child.path)) {
                files.push(passed_over);
            } else if generated::may_be_build_folder(own_name) {
                let mut built = Vec::new();
                self.gather(children, MAX_BUILT_FILES, &mut built)?;
                files.extend(if built.len() > MAX_BUILT_FILES { vec![passed_over] } else { built });
            } else {
                self.gather(children, enough, files)?;
            }
        }
        Ok(())
    }

    /// What a folder holds, named from where the folder itself is.
    fn children(&self, folder: &Entry) -> Result<Vec<Entry>> {
        Limit::FolderDepth
            .check(folder.name.split('/').count())
            .with_context(|| cannot_read(&folder.path))?;
        let below =
            |child: Entry| Entry { name: format!("{}/{}", folder.name, child.name), ..child };
        Ok(self.list(&folder.path)?.into_iter().map(below).collect())
    }

    /// The entries as the files of one output, converted where they are not plain text.
    /// A page or a notebook gives several documents.
    pub fn read(&self, entries: &[Entry]) -> Result<Vec<Document>> {
        let mut documents = Vec::new();
        let mut size = 0;
        for (index, entry) in entries.iter().enumerate() {
            Limit::OutputFiles.check(index + 1).with_context(|| cannot_read(&entry.path))?;
            let document = entry.document();
            let extracted = convert::extract_from_source(&document);
            let is_free = |it: &Document| entries.iter().all(|entry| entry.name != it.path);
            for document in [document].into_iter().chain(extracted.into_iter().filter(is_free)) {
                size += text_length(&document);
                documents.push(document);
            }
            while Limit::OutputBytes.check(size).is_err() {
                give_up_longest(&mut documents);
                size = documents.iter().map(text_length).sum();
            }
        }
        Ok(documents)
    }
}

impl Entry {
    fn document(&self) -> Document {
        let content = match self.kind {
            Kind::Unopened(media_type) => listed(media_type, 0),
            Kind::File | Kind::Folder => content(&self.path)
                .unwrap_or_else(|_| Converted::failed(UNKNOWN, 0, Failure::Unreadable).into()),
        };
        Document { path: self.name.clone(), content }
    }
}

fn text_length(document: &Document) -> usize {
    document.text().map_or(0, str::len)
}

/// Lists the file with the longest text instead of holding it.
fn give_up_longest(documents: &mut Vec<Document>) {
    let Some(longest) = documents.iter_mut().max_by_key(|document| text_length(document)) else {
        return;
    };
    let path = longest.path.clone();
    let (media_type, size) = longest.binary_type().unwrap_or((TEXT, text_length(longest) as u64));
    longest.content = Converted::failed(media_type, size, Failure::TooLarge).into();
    documents.retain(|document| document.source_path() != Some(&path));
}

fn content(path: &Path) -> Result<Content> {
    let (head, more) = read_head(path)?;
    let size = more.as_ref().map_or(head.len() as u64, |(_, size)| *size);
    let whole = |head| match more {
        Some((file, _)) => read_rest(file, head, Limit::FileBytes),
        None => Ok(head),
    };
    // A stray zero byte does not make a log binary, and UTF-16 is half zeros.
    let has_zeros = memchr::memchr_iter(0, &head).count() > 1 + head.len() / 1000
        && encoding_rs::Encoding::for_bom(&head).is_none();
    let is_binary = has_zeros || head.starts_with(b"%PDF-");
    let media_type = |bytes: &[u8]| infer::get(bytes).map(|kind| kind.mime_type());

    // Text that only has the name of a document is shown as the text that it is.
    let is_text = !is_binary && !head.is_empty() && starts_as_text(&head);
    if !is_text && let Some(format) = Format::of_binary(path, &head) {
        if size > convert::MAX_FILE_BYTES {
            return Ok(format.failed(size, Failure::TooLarge).into());
        }
        return Ok(format.convert(whole(head)?).into());
    }
    if is_binary {
        return Ok(listed(media_type(&head).unwrap_or(UNKNOWN), size));
    }
    if Limit::OutputBytes.check(size).is_err() {
        return Ok(Converted::failed(TEXT, size, Failure::TooLarge).into());
    }
    let bytes = whole(head)?;
    Ok(decode(&bytes)
        .map_or_else(|_| listed(media_type(&bytes).unwrap_or(UNDECODED), size), Content::Text))
}

/// The last character of a head may be cut in half.
fn starts_as_text(head: &[u8]) -> bool {
    !str::from_utf8(head).is_err_and(|error| error.error_len().is_some())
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
            ("b.png", Converted::failed("image/png", 12, Failure::Damaged).into()),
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
    fn a_file_past_the_limit_is_listed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let size = Limit::OutputBytes.most() + 1;
        file.as_file().set_len(size).unwrap();
        let found = read_documents(file.path()).unwrap();
        assert_eq!(found[0].content, listed("application/octet-stream", size));
        fs::write(file.path(), "text".repeat(20_000)).unwrap();
        file.as_file().set_len(size).unwrap();
        assert_eq!(read_documents(file.path()).unwrap()[0].failure(), Some(Failure::TooLarge));
    }

    #[test]
    fn an_output_with_too_much_text_gives_up_its_longest_file() {
        let folder = tempfile::tempdir().unwrap();
        for (name, mebibytes) in [("a.log", 10), ("b.csv", 7), ("c.md", 1)] {
            fs::write(folder.path().join(name), "x".repeat(mebibytes << 20)).unwrap();
        }
        let found = read_documents(folder.path()).unwrap();
        let failures: Vec<_> = found.iter().map(Document::failure).collect();
        assert_eq!(failures, [Some(Failure::TooLarge), None, None]);
    }

    #[test]
    fn environments_and_large_build_folders_are_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        let fill = |name: &str, files: usize| {
            let path = folder.path().join(name);
            fs::create_dir_all(&path).unwrap();
            (0..files).for_each(|file| fs::write(path.join(format!("{file}.txt")), "x").unwrap());
        };
        for name in ["venv/lib", "app/target/debug", ".next"] {
            fill(name, MAX_BUILT_FILES + 1);
        }
        fill("dist", 1);
        fill("tools", 1);
        fs::write(folder.path().join("tools/pyvenv.cfg"), "home = /usr/bin").unwrap();
        let found = read_documents(folder.path()).unwrap();
        let paths: Vec<_> = found.iter().map(|file| &file.path).collect();
        assert_eq!(paths, [".next", "app/target", "dist/0.txt", "tools", "venv"]);
    }
}
