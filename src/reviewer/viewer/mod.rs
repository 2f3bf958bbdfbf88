//! A file as the system's own programs may be given it: a cleaned copy, or a page in its wrapper.

mod page;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use page::is_page;

use super::{Pair, Within};
use crate::base::convert;
use crate::base::document::Document;

pub struct Viewable<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// It follows the content, and never the file's own name.
    pub extension: &'static str,
}

impl<'a> Viewable<'a> {
    /// `beside` are the files of the same output, from which a page takes its styles and pictures.
    pub fn of(file: &'a Document, beside: &[Document]) -> Option<Self> {
        if is_page(file) {
            return Some(Self {
                bytes: page::wrap(file, beside).into_bytes().into(),
                extension: "html",
            });
        }
        let extension = convert::extension_of(&file.converted()?.media_type)?;
        Some(Self { bytes: file.copy()?.into(), extension })
    }

    /// Writes a new file, marked as a download so that office programs open it with care.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        File::create_new(path)?.write_all(&self.bytes)?;
        // Not every file system keeps such marks, and the copy has been checked without them.
        #[cfg(windows)]
        let _ = std::fs::write(
            format!("{}:Zone.Identifier", path.display()),
            "[ZoneTransfer]\r\nZoneId=3\r\n",
        );
        #[cfg(target_os = "macos")]
        let _ = rustix::fs::setxattr(
            path,
            "com.apple.quarantine",
            b"0081;00000000;blindpair;",
            rustix::fs::XattrFlags::empty(),
        );
        Ok(())
    }
}

/// What the reviewer must know of how a file is shown, and how to see the thing itself.
pub fn notice(file: &Document, beside: &[Document]) -> Option<String> {
    let advice = if file.source_path().is_some() {
        let source = beside.iter().find(|source| Some(&*source.path) == file.source_path());
        if source.is_some_and(is_page) { " O opens the page." } else { "" }
    } else if is_page(file) {
        return Some("This is the source. O opens the page.".to_owned());
    } else if file.copy().is_some() {
        " O opens a copy."
    } else if file.is_extracted() {
        " No copy is offered."
    } else {
        ""
    };
    match (file.notice(), file.text()) {
        (Some(notice), _) => Some(notice + advice),
        (None, None) => Some("Not shown: files of this kind are not converted.".to_owned()),
        (None, Some(_)) => None,
    }
}

#[derive(Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Refusal {
    #[strum(serialize = "Only documents, pictures and web pages open in a viewer.")]
    NotForViewer,
    #[strum(
        serialize = "No copy is offered, on either side: one is damaged or unsafe, or may tell its arm."
    )]
    NoCopy,
    #[strum(
        serialize = "No viewer could be started. Press w to save the copy, and open it yourself."
    )]
    NoViewer,
}

/// Opens a file of a pair in the system's viewer.
pub fn open(pair: &Pair, within: Within, index: usize) -> Result<(), Refusal> {
    let files = pair.files(within);
    let shown = files.get(index).ok_or(Refusal::NotForViewer)?;
    let file = files.iter().find(|file| Some(&*file.path) == shown.source_path()).unwrap_or(shown);
    let Some(viewable) = Viewable::of(file, files) else {
        return Err(if file.converted().is_some() {
            Refusal::NoCopy
        } else {
            Refusal::NotForViewer
        });
    };
    // Excel will not open two files of the same name.
    let id = pair.id.to_string().replace(|it: char| !it.is_ascii_alphanumeric(), "");
    let name = format!("{within}-{id}-{}.{}", index + 1, viewable.extension);
    launch(&viewable, &name).map_err(|_| Refusal::NoViewer)
}

/// The copy stays in a private temporary folder, since the viewer may outlive this program.
fn launch(viewable: &Viewable, name: &str) -> io::Result<()> {
    if cfg!(test) {
        // Tests that press every key must start no program.
        return Err(io::ErrorKind::Unsupported.into());
    }
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let copy = folder.prefix("blindpair-").tempdir()?.keep().join(name);
    viewable.write(&copy)?;
    open::that_detached(&copy)
}
