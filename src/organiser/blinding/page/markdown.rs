//! Where the blocks and the marks of a text stand, as the Markdown parser sees them.

use std::cell::OnceCell;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Paragraph,
    Heading,
    Cell,
    Code,
}

/// A run of text with no block inside it, without the marks that begin its first line.
pub struct Block {
    pub kind: BlockKind,
    pub range: Range<usize>,
    /// Inline code and links, inside which no sentence ends.
    pub unbreakable: Vec<Range<usize>>,
    pub sentences: OnceCell<Vec<Range<usize>>>,
}

/// The stars or underscores at one end of an emphasis.
pub struct Mark {
    pub range: Range<usize>,
    /// Where those at the other end start.
    pub partner: usize,
}

/// Each list is in order.
#[derive(Default)]
pub struct Structure {
    pub blocks: Vec<Block>,
    pub inline_code: Vec<Range<usize>>,
    pub marks: Vec<Mark>,
}

impl Structure {
    pub fn of(text: &str) -> Self {
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
        // Further down, the parser would take the text between two rules for front matter.
        let body = front_matter_end(text);
        let mut structure = Self::default();
        structure.blocks.extend((body > 0).then(|| Block::new(BlockKind::Code, 0..body)));
        let (mut kind, mut open) = (BlockKind::Paragraph, None::<Block>);
        for (event, range) in Parser::new_ext(&text[body..], options).into_offset_iter() {
            let range = body + range.start..body + range.end;
            if kind == BlockKind::Code && event != Event::End(TagEnd::CodeBlock) {
                continue;
            }
            if is_inline(&event) {
                let block = open.get_or_insert_with(|| Block::new(kind, range.clone()));
                block.range.end = block.range.end.max(range.end);
                structure.add_inline(&event, range, block);
                continue;
            }
            structure.blocks.extend(open.take());
            kind = match event {
                Event::Start(Tag::Heading { .. }) => BlockKind::Heading,
                Event::Start(Tag::TableCell) => BlockKind::Cell,
                Event::Start(Tag::CodeBlock(_)) => BlockKind::Code,
                _ => BlockKind::Paragraph,
            };
            if kind == BlockKind::Code {
                open = Some(Block::new(kind, range));
            }
        }
        structure.marks.sort_by_key(|mark| mark.range.start);
        structure
    }

    fn add_inline(&mut self, event: &Event, range: Range<usize>, block: &mut Block) {
        let width = match event {
            Event::Code(_) => {
                self.inline_code.push(range.clone());
                return block.unbreakable.push(range);
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                return block.unbreakable.push(range);
            }
            Event::Start(Tag::Emphasis) => 1,
            Event::Start(Tag::Strong) => 2,
            _ => return,
        };
        let (opening, closing) = (range.start..range.start + width, range.end - width..range.end);
        self.marks.push(Mark { partner: closing.start, range: opening.clone() });
        self.marks.push(Mark { partner: opening.start, range: closing });
    }
}

impl Block {
    fn new(kind: BlockKind, range: Range<usize>) -> Self {
        Self { kind, range, unbreakable: Vec::new(), sentences: OnceCell::new() }
    }
}

/// Where the YAML between two rules at the top of a text ends, or zero if it has none.
fn front_matter_end(text: &str) -> usize {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    if !text.starts_with("---") {
        return 0;
    }
    match Parser::new_ext(text, options).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => range.end,
        _ => 0,
    }
}

fn is_inline(event: &Event) -> bool {
    let is_inline_tag = |tag: TagEnd| {
        matches!(
            tag,
            TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image
        )
    };
    match event {
        Event::Start(tag) => is_inline_tag(tag.to_end()),
        Event::End(tag) => is_inline_tag(*tag),
        Event::Rule | Event::TaskListMarker(_) => false,
        _ => true,
    }
}
