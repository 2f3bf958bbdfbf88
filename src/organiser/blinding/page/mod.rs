//! The units of a file: code and prose, lines, blocks and sentences.

mod comments;
mod markdown;
mod removal;
mod sentences;

use std::cell::OnceCell;
use std::ops::Range;

pub use markdown::BlockKind;
use markdown::{Block, Structure};

use crate::base::document::Document;
use crate::base::file_kind::FileKind;
use crate::organiser::study::Unit;

pub struct Page<'a> {
    pub text: &'a str,
    is_prose: bool,
    /// Most files have no hit, so these are worked out only when they are first needed.
    structure: OnceCell<Structure>,
    line_starts: OnceCell<Vec<usize>>,
}

impl<'a> Page<'a> {
    pub fn of(file: &'a Document) -> Self {
        let text = file.text().unwrap_or_default();
        let is_prose =
            file.is_extracted() || FileKind::of(&file.path).is_prose() && !text.starts_with("#!");
        Self { text, is_prose, structure: OnceCell::new(), line_starts: OnceCell::new() }
    }

    pub fn is_prose(&self) -> bool {
        self.is_prose
    }

    /// Whether an offset is in a file or a block of code.
    pub fn is_code(&self, offset: usize) -> bool {
        !self.is_prose || self.kind_at(offset) == Some(BlockKind::Code)
    }

    /// Whether an offset is in code of any kind, inline code included.
    pub fn is_verbatim(&self, offset: usize) -> bool {
        self.is_code(offset) || holding(&self.structure().inline_code, offset).is_some()
    }

    pub fn kind_at(&self, offset: usize) -> Option<BlockKind> {
        self.block(offset).map(|block| block.kind)
    }

    /// Whether an offset is in a heading that the text starts with.
    pub fn is_in_title(&self, offset: usize) -> bool {
        let first = self.structure().blocks.iter().find(|block| block.kind != BlockKind::Code);
        first.is_some_and(|first| first.kind == BlockKind::Heading && first.range.contains(&offset))
    }

    /// Whether an offset is in the first or the last few lines, where a text says how it was made.
    pub fn is_at_edge(&self, offset: usize) -> bool {
        const FIRST_LINES: usize = 8;
        const LAST_LINES: usize = 4;
        let line = self.line_number(offset);
        line < FIRST_LINES || self.line_starts().len() - line <= LAST_LINES
    }

    /// The sentences or the lines of code that a stretch is in.
    pub fn unit(&self, range: &Range<usize>) -> (Unit, Range<usize>) {
        let last = self.text.floor_char_boundary(range.end.saturating_sub(1));
        let (unit, first, last) = if self.is_code(range.start) {
            (Unit::LineOfCode, self.trimmed_line(range.start), self.trimmed_line(last))
        } else {
            (Unit::Sentence, self.sentence(range.start), self.sentence(last))
        };
        (unit, first.start.min(range.start)..last.end.max(range.end))
    }

    /// Where the parser found no block, as in the definition of a link, it is the whole line.
    pub fn sentence(&self, offset: usize) -> Range<usize> {
        let sentence = self.block(offset).and_then(|block| holding(self.sentences(block), offset));
        sentence.cloned().unwrap_or_else(|| self.trimmed_line(offset))
    }

    /// The line that an offset is in, without its line break.
    pub fn line(&self, offset: usize) -> Range<usize> {
        let (starts, number) = (self.line_starts(), self.line_number(offset));
        let end = starts.get(number + 1).map_or(self.text.len(), |next| next - 1);
        let is_crlf = self.text[starts[number]..end].ends_with('\r');
        starts[number]..end - usize::from(is_crlf)
    }

    pub fn line_above(&self, offset: usize) -> Option<Range<usize>> {
        self.line(offset).start.checked_sub(1).map(|end| self.line(end))
    }

    pub fn line_below(&self, offset: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(self.line_number(offset) + 1)?;
        (start < self.text.len()).then(|| self.line(start))
    }

    pub fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let text = &self.text[range.clone()];
        let start = range.end - text.trim_start().len();
        start..start + text.trim().len()
    }

    /// The kinds of the blocks before and after a stretch, if that is a whole block.
    pub fn blocks_round(&self, range: &Range<usize>) -> Option<[Option<BlockKind>; 2]> {
        let blocks = &self.structure().blocks;
        let index = blocks.partition_point(|block| block.range.end <= range.start);
        let block = blocks.get(index).map(|block| self.trimmed(block.range.clone()))?;
        let kinds =
            [blocks[..index].last(), blocks.get(index + 1)].map(|it| it.map(|block| block.kind));
        (block == *range).then_some(kinds)
    }

    fn trimmed_line(&self, offset: usize) -> Range<usize> {
        self.trimmed(self.line(offset))
    }

    fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|end| end + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    fn block(&self, offset: usize) -> Option<&Block> {
        let blocks = &self.structure().blocks;
        let block = blocks.get(blocks.partition_point(|block| block.range.end <= offset))?;
        block.range.contains(&offset).then_some(block)
    }

    fn sentences<'b>(&self, block: &'b Block) -> &'b [Range<usize>] {
        block.sentences.get_or_init(|| sentences::split(self.text, block))
    }

    fn structure(&self) -> &Structure {
        self.structure.get_or_init(|| Structure::of(if self.is_prose { self.text } else { "" }))
    }
}

/// Of ranges that are in order and do not overlap, the one that holds an offset.
fn holding(ranges: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    let range = ranges.get(ranges.partition_point(|range| range.end <= offset))?;
    range.contains(&offset).then_some(range)
}
