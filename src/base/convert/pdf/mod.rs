//! PDFs: each page's text where it stands, with its links and comments.

mod clean;
mod layout;
mod prepare;

use anyhow::{Result, ensure};
use itertools::Itertools;
use lopdf::{Dictionary, Document, ObjectId};
use pdf_inspector::TextItem;
use pdf_inspector::types::ItemType;

use super::outline::{Block, join_lines, to_text};
use super::{Conversion, Format, Reader};
use crate::base::document::{Failure, Gap, PageKind};

pub const FORMAT: Format =
    Format { media_type: "application/pdf", extensions: &["pdf"], reader: Reader::Bytes(read) };

fn read(bytes: &[u8]) -> Result<Conversion> {
    let document = Document::load_mem(bytes)?;
    ensure!(!document.is_encrypted(), Failure::Locked);
    let pages = document.get_pages();
    ensure!(!pages.is_empty(), "it has no pages");
    let prepared = prepare::for_extraction(&document).unwrap_or_default();
    let bytes = prepared.as_deref().unwrap_or(bytes);
    // The crate's own Markdown drops numbers that stand alone, taking them for page numbers.
    let items = pdf_inspector::extractor::extract_text_with_positions_mem(bytes)?;
    let pictures = items.iter().filter(|item| matches!(item.item_type, ItemType::Image)).count();
    let mut items = items.into_iter().into_group_map_by(|item| item.page);

    let mut blocks = Vec::new();
    let mut without_text = 0;
    for (number, id) in pages {
        let items = items.remove(&number).unwrap_or_default();
        let has_text = items.iter().any(|it| is_text(it) && !it.text.trim().is_empty());
        without_text += usize::from(!has_text);
        blocks.push(Block::Paragraph(PageKind::Page.marker(number as usize)));
        blocks.extend(page_blocks(&items));
        blocks.extend(comments(&document, id));
    }
    let text = to_text(&blocks);
    let gaps = [
        Gap::Layout,
        Gap::Drawings,
        Gap::Pictures(pictures),
        Gap::PagesWithoutText(without_text),
        Gap::Characters(text.matches(char::REPLACEMENT_CHARACTER).count()),
    ];
    Ok(Conversion { copy: clean::clean(document).ok(), ..Conversion::of_text(text, gaps) })
}

fn is_text(item: &TextItem) -> bool {
    matches!(item.item_type, ItemType::Text)
}

fn page_blocks(items: &[TextItem]) -> Vec<Block> {
    let is_upright = |item: &&TextItem| item.rotation < 5.0 || item.rotation > 355.0;
    let (upright, turned): (Vec<_>, Vec<_>) =
        items.iter().filter(|item| is_text(item)).partition(is_upright);
    let mut blocks = vec![Block::Paragraph(layout::lay_out(upright))];
    blocks.extend(turned.iter().map(|item| Block::labelled("Turned text", &item.text)));
    for item in items {
        match &item.item_type {
            ItemType::Text => {}
            ItemType::Image => blocks.push(Block::labelled("Picture", "")),
            ItemType::Link(target) => blocks.push(Block::labelled("Link", target)),
            ItemType::FormField => blocks.push(Block::labelled("Field", &item.text)),
        }
    }
    blocks
}

fn comments(document: &Document, page: ObjectId) -> Vec<Block> {
    let comment = |annotation: &Dictionary| {
        let kind = annotation.get(b"Subtype").ok()?.as_name().ok()?;
        if matches!(kind, b"Link" | b"Popup") {
            return None;
        }
        let text = lopdf::decode_text_string(annotation.get_deref(b"Contents", document).ok()?);
        Some(Block::labelled("Comment", &join_lines(&text.ok()?)))
    };
    let annotations = document.get_page_annotations(page).unwrap_or_default();
    annotations.into_iter().filter_map(comment).collect()
}
