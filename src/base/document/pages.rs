//! Pages and slides in extracted text, each of which starts with a line of its own.

use std::ops::Range;

use super::Document;

#[derive(Debug, Clone, Copy, strum::Display)]
pub enum PageKind {
    Page,
    Slide,
}

impl PageKind {
    /// Such as `[Slide 2]`.
    pub fn marker(self, number: usize) -> String {
        format!("[{self} {number}]")
    }
}

impl Document {
    /// Where the marker of each page stands, in order. Only a PDF or a deck has any.
    pub fn pages(&self) -> Vec<Range<usize>> {
        let text = if self.is_extracted() { self.text().unwrap_or_default() } else { "" };
        let mut kinds = [PageKind::Page, PageKind::Slide].into_iter();
        let Some(kind) = kinds.find(|kind| text.starts_with(&kind.marker(1))) else {
            return Vec::new();
        };
        let mut pages = Vec::new();
        let mut next = kind.marker(1);
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            if line.trim_end() == next {
                pages.push(start..start + next.len());
                next = kind.marker(pages.len() + 1);
            }
            start += line.len();
        }
        pages
    }
}
