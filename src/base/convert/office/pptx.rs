//! Slide decks: numbered slides, with their speaker notes and comments.

use std::collections::HashSet;

use anyhow::{Context, Result};
use itertools::Itertools;
use roxmltree::Node;

use super::drawing::{Drawings, Unshown, placeholder};
use super::package::Package;
use super::xml::Element;
use crate::base::convert::outline::{Block, join_lines, to_line, to_text};
use crate::base::convert::{Format, Reader};
use crate::base::document::PageKind;

pub const FORMAT: Format = Format {
    media_type: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    extensions: &["pptx", "pptm", "potx", "ppsx"],
    reader: Reader::Bytes(|bytes| super::convert(bytes, read)),
};

fn read(package: &Package, main: &str, unshown: &mut Unshown) -> Result<Vec<Block>> {
    let presentation = package.xml(main)?;
    let root = presentation.root().child("presentation").context("it is no deck")?;
    let relations = package.relations(main);
    let mut deck = Deck { package, unshown, seen_layouts: HashSet::new() };
    let mut blocks = Vec::new();
    for (number, slide) in (1..).zip(root.named("sldIdLst").flat_map(Node::elements)) {
        blocks.push(Block::Paragraph(PageKind::Slide.marker(number)));
        let slide = deck.slide(relations.target(slide.reference("id")).unwrap_or_default());
        blocks.extend(slide.unwrap_or_else(|| vec![Block::labelled("Damaged slide", "")]));
    }
    Ok(blocks)
}

struct Deck<'a> {
    package: &'a Package,
    unshown: &'a mut Unshown,
    seen_layouts: HashSet<String>,
}

impl Deck<'_> {
    fn slide(&mut self, name: &str) -> Option<Vec<Block>> {
        let slide = self.unshown.part(self.package, Some(name))?;
        let mut blocks = Vec::new();
        if matches!(slide.root_element().get("show"), Some("0" | "false")) {
            blocks.push(Block::labelled("Hidden slide", ""));
        }
        let is_title = |kind: Option<&str>| matches!(kind, Some("title" | "ctrTitle"));
        blocks.push(Block::Heading(1, to_line(&self.shapes(name, slide.root(), is_title))));
        blocks.extend(self.shapes(name, slide.root(), |kind| !is_title(kind)));
        blocks.extend(self.layouts(name));

        let relations = self.package.relations(name);
        for name in relations.of_kind("notesSlide") {
            blocks.extend(self.notes(name));
        }
        for name in relations.of_kind("comments") {
            let comments = self.unshown.part(self.package, Some(name));
            blocks
                .extend(comments.iter().flat_map(|it| it.root().descendants()).filter_map(comment));
        }
        Some(blocks)
    }

    /// The shapes of a part that are wanted, by the kind of placeholder that each fills.
    fn shapes(
        &mut self,
        part: &str,
        root: Node,
        is_wanted: impl Fn(Option<&str>) -> bool,
    ) -> Vec<Block> {
        let relations = self.package.relations(part);
        let mut drawings =
            Drawings { package: self.package, relations: &relations, unshown: self.unshown };
        let shapes = root.all("spTree").flat_map(Node::elements);
        shapes
            .filter(|&shape| is_wanted(placeholder(shape)))
            .flat_map(|it| drawings.read(it))
            .collect()
    }

    /// What a layout or its master draws on each of its slides. It is given with the first.
    fn layouts(&mut self, part: &str) -> Vec<Block> {
        let relations = self.package.relations(part);
        let mut blocks = Vec::new();
        let is_layout = self.seen_layouts.contains(part);
        let Some(name) =
            relations.of_kind(if is_layout { "slideMaster" } else { "slideLayout" }).next()
        else {
            return blocks;
        };
        if self.seen_layouts.insert(name.to_owned())
            && let Some(layout) = self.unshown.part(self.package, Some(name))
        {
            let text = to_line(&self.shapes(name, layout.root(), |kind| kind.is_none()));
            if !text.is_empty() {
                blocks.push(Block::labelled("On every slide of this layout", &text));
            }
            blocks.extend(self.layouts(name));
        }
        blocks
    }

    fn notes(&mut self, name: &str) -> Option<Block> {
        let notes = self.unshown.part(self.package, Some(name))?;
        let is_spoken = |kind: Option<&str>| !matches!(kind, Some("sldNum" | "dt" | "hdr" | "ftr"));
        let paragraphs =
            self.shapes(name, notes.root(), is_spoken).into_iter().map(|block| match block {
                // The notes fill a body placeholder, which has bullets only on a slide.
                Block::Item(text) => Block::Item(text.replacen("• ", "", 1)),
                other => other,
            });
        let text = to_text(&paragraphs.collect_vec());
        (!text.is_empty()).then(|| Block::labelled("Speaker notes", &text))
    }
}

/// Older files keep a comment as plain text, and newer ones as paragraphs.
fn comment(node: Node) -> Option<Block> {
    let text = match node.name() {
        "text" => node.own_text().to_owned(),
        "txBody" => node.named("p").map(Node::run_text).join("\n"),
        _ => return None,
    };
    Some(Block::labelled("Comment", &join_lines(&text)))
}
