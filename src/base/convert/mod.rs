//! Files that are not plain text, turned into text that can be quoted and a copy that can be opened.
//!
//! A new format is a file here and a line in [`FORMATS`].

mod child;
mod html;
mod notebook;
mod office;
mod outline;
mod pdf;
mod picture;
mod strings;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::Result;
pub use child::serve_if_asked;
use office::{docx, pptx, xlsx};
use strings::Strings;

use crate::base::document::{Converted, Document, Failure, Gap, TEXT_SUFFIX, View};

const MIB: u64 = 1 << 20;
/// The largest file that is converted. `docs/documents.md` states the same limits.
pub const MAX_FILE_BYTES: u64 = 64 * MIB;
const MAX_TEXT_BYTES: u64 = 8 * MIB;
/// A page of this size cannot take much time or memory, however it is written.
const MAX_SOURCE_BYTES_IN_PROCESS: usize = 256 << 10;

static FORMATS: &[Format] = &[
    docx::FORMAT,
    pptx::FORMAT,
    xlsx::FORMAT,
    pdf::FORMAT,
    picture::PNG,
    picture::JPEG,
    picture::GIF,
    picture::WEBP,
    html::FORMAT,
    notebook::FORMAT,
];

pub struct Format {
    media_type: &'static str,
    /// The first is the one that a copy gets.
    extensions: &'static [&'static str],
    reader: Reader,
}

enum Reader {
    /// It runs in a process of its own, so it may crash or hang.
    Bytes(fn(&[u8]) -> Result<Conversion>),
    /// For a format that is text, which stays as a second view. For a small file it runs in
    /// this process, so it must take linear time and not recurse.
    Source(fn(&str) -> Result<Conversion>),
}

struct Conversion {
    view: View,
    gaps: Vec<Gap>,
    /// `None` if no copy can be made that is safe to open.
    copy: Option<Cleaned>,
}

/// A file without its metadata.
#[derive(Default)]
struct Cleaned {
    bytes: Vec<u8>,
    strings: Strings,
}

impl Conversion {
    /// Leaves out the gaps whose count is zero.
    fn of_text(text: String, gaps: impl IntoIterator<Item = Gap>) -> Self {
        let gaps = gaps.into_iter().filter(|gap| !gap.is_empty()).collect();
        Self { view: View::Text(text), gaps, copy: None }
    }
}

impl Format {
    /// The format of a file that is not text: by its first bytes, or else by its name.
    pub fn of_binary(path: &Path, head: &[u8]) -> Option<&'static Self> {
        let formats = || FORMATS.iter().filter(|it| matches!(it.reader, Reader::Bytes(_)));
        let detected = infer::get(head).map(|kind| kind.mime_type());
        let by_content = formats().find(|format| Some(format.media_type) == detected);
        by_content.or_else(|| formats().find(|format| format.is_named_by(path)))
    }

    fn of_media_type(media_type: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.media_type == media_type)
    }

    fn is_named_by(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        self.extensions.iter().any(|own| extension.eq_ignore_ascii_case(own))
    }

    /// Converts within the limits of time and memory. A failure costs this file alone.
    pub fn convert(&self, bytes: Vec<u8>) -> Converted {
        let size = bytes.len() as u64;
        child::convert(self, bytes).unwrap_or_else(|failure| self.failed(size, failure))
    }

    pub fn failed(&self, size: u64, failure: Failure) -> Converted {
        Converted::failed(self.media_type, size, failure)
    }

    fn convert_here(&self, bytes: &[u8]) -> Converted {
        let size = bytes.len() as u64;
        let conversion = match self.reader {
            Reader::Bytes(read) => read(bytes),
            Reader::Source(read) => read(&String::from_utf8_lossy(bytes)),
        };
        let Conversion { view, gaps, copy } = match conversion {
            Ok(conversion) => conversion,
            // A library's own message may repeat words of the file, which nobody has blinded.
            Err(error) => return self.failed(size, error.downcast().unwrap_or(Failure::Damaged)),
        };
        if matches!(&view, View::Text(text) if text.len() as u64 > MAX_TEXT_BYTES) {
            return self.failed(size, Failure::TooLarge);
        }
        let (copy, strings) = copy.map(|it| (it.bytes.into(), it.strings.into_lines())).unzip();
        let (media_type, strings) = (self.media_type.to_owned(), strings.unwrap_or_default());
        Converted { media_type, size, view, gaps, copy, strings }
    }
}

/// The documents that stand beside a page's or a notebook's source: its text, or the reason why
/// it has none, and the pictures that a notebook drew.
pub fn extract_from_source(file: &Document) -> Vec<Document> {
    let mut formats = FORMATS.iter().filter(|format| matches!(format.reader, Reader::Source(_)));
    let format = formats.find(|format| format.is_named_by(Path::new(&file.path)));
    let (Some(format), Some(source)) = (format, file.text()) else {
        return Vec::new();
    };
    let converted = if source.len() <= MAX_SOURCE_BYTES_IN_PROCESS {
        format.convert_here(source.as_bytes())
    } else {
        format.convert(source.into())
    };
    let text = Document::extracted_from(file, converted);
    if !text.is_readable() {
        // A page that only its scripts fill has nothing to show but its source.
        return if text.failure().is_some() { vec![text] } else { Vec::new() };
    }
    let is_notebook = format.media_type == notebook::FORMAT.media_type;
    let pictures = if is_notebook { notebook::pictures(file) } else { Vec::new() };
    [text].into_iter().chain(pictures).collect()
}

/// Files that came as text, and then what is extracted from them.
pub fn with_extracted(files: Vec<Document>) -> Vec<Document> {
    let extracted = files.iter().flat_map(extract_from_source);
    let is_free = |new: &Document| files.iter().all(|file| file.path != new.path);
    let extracted: Vec<_> = extracted.filter(is_free).collect();
    [files, extracted].concat()
}

/// Whether the text of a document with this path comes from a converter, going by the path alone.
pub fn names_extracted_text(path: &str) -> bool {
    path.ends_with(TEXT_SUFFIX) || Format::of_binary(Path::new(path), &[]).is_some()
}

/// The extension that a copy gets. It follows the content, because the system's viewer would
/// run a file whose name says that it is a program.
pub fn extension_of(media_type: &str) -> Option<&'static str> {
    Format::of_media_type(media_type)?.extensions.first().copied()
}
