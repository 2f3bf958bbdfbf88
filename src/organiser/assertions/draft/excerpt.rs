//! A quote that lies within one line, with what stands around it.

use std::ops::Range;

use crate::base::file_kind::FileKind;

/// A longer line is data or minified, and nobody could edit it as a pattern.
const MOST_BYTES: usize = 160;

#[derive(Debug, Clone)]
pub struct Excerpt<'a> {
    pub quote: &'a str,
    /// The whole line, without its indentation, a shell's prompt or a mark that continues it.
    pub line: &'a str,
    /// Whether the line is in a source file or in a fenced block.
    pub is_code: bool,
}

impl<'a> Excerpt<'a> {
    /// `None` if the quote spans lines, and so points at a passage rather than a piece of text.
    pub fn new(path: &str, file: &'a str, range: Range<usize>) -> Option<Self> {
        let selected = file.get(range.clone())?;
        let quote = selected.trim();
        let start = range.start + selected.len() - selected.trim_start().len();
        let line_start = file[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = file[line_start..].lines().next()?;
        if quote.is_empty() || quote.contains('\n') || line.trim().len() > MOST_BYTES {
            return None;
        }
        let fences = file[..line_start].lines().filter(|line| is_fence(line)).count();
        let is_code = !FileKind::of(path).is_prose() || fences % 2 == 1;
        Some(Self { quote: bare(quote), line: bare(line), is_code })
    }
}

fn bare(line: &str) -> &str {
    line.trim().trim_start_matches("$ ").trim_end_matches([' ', '\\'])
}

fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}
