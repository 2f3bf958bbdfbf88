//! Word documents, with their tracked changes, comments, notes, headers and footers.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use itertools::Itertools;
use roxmltree::Node;

use super::drawing::{Drawings, Unshown};
use super::math;
use super::numbering::Numbering;
use super::package::{Package, Relations};
use super::runs::{Change, Marks, Runs};
use super::xml::Element;
use crate::base::convert::outline::{Block, Cell, labelled, push_spanning, to_line};
use crate::base::convert::{Format, Reader};

pub const FORMAT: Format = Format {
    media_type: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    extensions: &["docx", "docm", "dotx"],
    reader: Reader::Bytes(|bytes| super::convert(bytes, read)),
};

/// Each kind of note: its part, the element that calls for one, and its label.
const NOTES: [(&str, &str, &str); 3] = [
    ("footnotes", "footnoteReference", "Footnote"),
    ("endnotes", "endnoteReference", "Endnote"),
    ("comments", "commentReference", "Comment"),
];

fn read(package: &Package, main: &str, unshown: &mut Unshown) -> Result<Vec<Block>> {
    let document = package.xml(main)?;
    let body = document.root_element().child("body").context("it is no Word document")?;
    let relations = package.relations(main);
    let mut part = |kind| unshown.part(package, Some(relations.of_kind(kind).next()?));
    let (styles, numbering) = (part("styles"), part("numbering"));
    let styles = styles.iter().flat_map(|styles| styles.root_element().named("style"));
    let mut reader = Word {
        package,
        relations: Relations(Vec::new()),
        styles: styles.filter_map(|style| Some((style.get("styleId")?, style))).collect(),
        numbering: numbering.map(|it| Numbering::read(it.root_element())).unwrap_or_default(),
        notes: BTreeMap::new(),
        unshown,
    };
    for (kind, caller, label) in NOTES {
        relations.of_kind(kind).for_each(|name| reader.read_notes(name, caller, label));
    }
    let mut blocks = reader.margins(&relations, "header", "Header");
    let footers = reader.margins(&relations, "footer", "Footer");
    reader.relations = relations;
    blocks.extend(reader.blocks(body));
    blocks.extend(reader.notes.into_values().map(Block::Paragraph));
    blocks.extend(footers);
    Ok(blocks)
}

struct Word<'a> {
    package: &'a Package,
    /// Those of the part that is being read.
    relations: Relations,
    styles: HashMap<&'a str, Node<'a, 'a>>,
    numbering: Numbering,
    /// The notes that nothing has called for yet, by the calling element and id.
    notes: BTreeMap<(String, String), String>,
    unshown: &'a mut Unshown,
}

/// A paragraph while it is read.
#[derive(Default)]
struct Paragraph {
    runs: Runs,
    /// The text boxes, pictures and charts that are anchored in it.
    anchored: Vec<Block>,
    /// The open field's instruction, and the length of the text where it began.
    field: Option<(String, usize)>,
}

impl<'a> Word<'a> {
    fn read_notes(&mut self, part: &str, caller: &str, label: &str) {
        self.relations = self.package.relations(part);
        let notes = self.unshown.part(self.package, Some(part));
        for note in notes.iter().flat_map(|notes| notes.root_element().elements()) {
            let text = to_line(&self.blocks(note));
            if let (Some(id), false) = (note.get("id"), text.is_empty()) {
                self.notes.insert((caller.to_owned(), id.to_owned()), labelled(label, &text));
            }
        }
    }

    /// The headers or the footers, each wording once.
    fn margins(&mut self, relations: &Relations, kind: &str, label: &str) -> Vec<Block> {
        let texts = relations.of_kind(kind).filter_map(|name| {
            self.relations = self.package.relations(name);
            let part = self.unshown.part(self.package, Some(name))?;
            Some(to_line(&self.blocks(part.root_element())))
        });
        let texts = texts.filter(|text| !text.is_empty()).unique();
        texts.map(|text| Block::labelled(label, &text)).collect()
    }

    fn blocks(&mut self, node: Node) -> Vec<Block> {
        match node.name() {
            "p" => self.paragraph(node),
            "tbl" => vec![Block::Table(
                within(node, "tr").into_iter().map(|row| self.row(row)).collect(),
            )],
            "altChunk" => self.drawings(node),
            _ => node.content().flat_map(|child| self.blocks(child)).collect(),
        }
    }

    fn row(&mut self, row: Node) -> Vec<Cell> {
        let number =
            |node: Node, properties, name| node.child(properties)?.child(name)?.number("val");
        let mut cells = Vec::new();
        if let Some(skipped @ 1..) = number(row, "trPr", "gridBefore") {
            push_spanning(&mut cells, Cell::new(), skipped);
        }
        for cell in within(row, "tc") {
            let span = number(cell, "tcPr", "gridSpan").unwrap_or(1);
            push_spanning(&mut cells, self.blocks(cell), span);
        }
        cells
    }

    fn paragraph(&mut self, node: Node) -> Vec<Block> {
        let own = node.child("pPr");
        let styles = self.lineage(own.and_then(|it| it.value_of("pStyle")));
        let properties = || own.into_iter().chain(styles.iter().filter_map(|it| it.child("pPr")));
        let numbered = |name| properties().find_map(|it| it.child("numPr")?.value_of(name));
        let depth = numbered("ilvl").and_then(|depth| depth.parse().ok()).unwrap_or(0);
        let marker = numbered("numId").and_then(|list| self.numbering.next(list, depth));

        let mut paragraph = Paragraph::default();
        let marks = styles.iter().rev().fold(Marks::default(), |marks, it| styled(marks, *it));
        self.inline(node, marks, &mut paragraph);
        let text = paragraph.runs.text();

        let style =
            styles.first().and_then(|it| it.value_of("name")).unwrap_or_default().to_lowercase();
        let rank = |family| style.strip_prefix(family)?.rsplit(' ').next()?.parse::<usize>().ok();
        let outline = properties().find_map(|it| it.child("outlineLvl")?.number::<usize>("val"));
        let level = match style.as_str() {
            "title" => Some(1),
            _ => rank("heading").or(outline.filter(|&level| level < 9).map(|level| level + 1)),
        };
        let block = match (level, marker) {
            (Some(level), Some(marker)) => Block::Heading(level, format!("{marker} {text}")),
            (Some(level), None) => Block::Heading(level, text),
            // "List Bullet 2" is a list of its own, which only its indent shows to be nested.
            (None, Some(marker)) => {
                Block::item(depth.max(rank("list").unwrap_or(0).saturating_sub(1)), &marker, &text)
            }
            (None, None) => Block::Paragraph(text),
        };
        [block].into_iter().chain(paragraph.anchored).collect()
    }

    /// A style, and then those that it is based on.
    fn lineage(&self, id: Option<&str>) -> Vec<Node<'a, 'a>> {
        const LONGEST: usize = 16;
        let style = |id: Option<&str>| self.styles.get(id?).copied();
        std::iter::successors(style(id), |it| style(it.value_of("basedOn"))).take(LONGEST).collect()
    }

    fn inline(&mut self, node: Node, mut marks: Marks, paragraph: &mut Paragraph) {
        let runs = &mut paragraph.runs;
        match node.name() {
            "pPr" | "rPr" | "sdtPr" => return,
            "t" | "delText" => runs.push(marks, node.own_text()),
            "tab" | "ptab" => runs.push(marks, "\t"),
            "br" if node.get("type") == Some("page") => runs.push(marks, "[Page break]"),
            "br" | "cr" => runs.push(marks, "\n"),
            "noBreakHyphen" => runs.push(marks, "-"),
            "sym" => runs.push(marks, &symbol(node)),
            "oMath" => return runs.push(marks, &math::linear(node)),
            "instrText" | "fldChar" => paragraph.follow_field(node, marks),
            "ins" | "moveTo" => marks.change = Some(Change::Inserted),
            "del" | "moveFrom" => marks.change = Some(Change::Deleted),
            "r" => {
                let styles = self.lineage(node.child("rPr").and_then(|it| it.value_of("rStyle")));
                marks = styled(styles.into_iter().rev().fold(marks, styled), node);
            }
            "drawing" | "pict" | "object" => return paragraph.anchored.extend(self.anchored(node)),
            name if name.ends_with("Reference") => {
                let key = (name.to_owned(), node.get("id").unwrap_or_default().to_owned());
                if let Some(note) = self.notes.remove(&key) {
                    // A footnote goes with the text that calls it, but a comment on that text stays.
                    let change = if name == "commentReference" { None } else { marks.change };
                    runs.push(Marks { change, ..Marks::default() }, &format!(" {note}"));
                }
            }
            _ => {}
        }
        node.content().for_each(|child| self.inline(child, marks, paragraph));
        if node.name() == "hyperlink"
            && let Some(address) = self.relations.target(node.reference("id"))
        {
            paragraph.runs.push_address(marks, address);
        }
    }

    fn anchored(&mut self, node: Node) -> Vec<Block> {
        match node.name() {
            "txbxContent" => vec![Block::labelled("Text box", &to_line(&self.blocks(node)))],
            "textpath" => Vec::from_iter(node.get("string").map(|it| Block::labelled("Shape", it))),
            _ if node.all("txbxContent").chain(node.all("textpath")).next().is_some() => {
                node.content().flat_map(|child| self.anchored(child)).collect()
            }
            _ => self.drawings(node),
        }
    }

    fn drawings(&mut self, node: Node) -> Vec<Block> {
        Drawings { package: self.package, relations: &self.relations, unshown: self.unshown }
            .read(node)
    }
}

impl Paragraph {
    /// Libraries leave a page number or a table of contents for Word to fill, so it is named.
    fn follow_field(&mut self, node: Node, marks: Marks) {
        match (node.get("fldCharType"), &mut self.field) {
            (Some("begin"), _) => self.field = Some((String::new(), self.runs.length())),
            (None, Some((instruction, _))) => instruction.push_str(node.own_text()),
            (Some("end"), Some((instruction, start))) if *start == self.runs.length() => {
                self.runs.push(marks, &labelled("Field", instruction));
            }
            _ => {}
        }
    }
}

/// A character given by its code. In a font of symbols only the ticks and boxes are known here.
fn symbol(node: Node) -> String {
    const FIRST_OF_SYMBOL_FONTS: u32 = 0xf000;
    let code = node.get("char").and_then(|code| u32::from_str_radix(code, 16).ok()).unwrap_or(0);
    let character = match (node.get("font"), code) {
        (Some("Wingdings"), 0xf06f | 0xf0a8) => Some('☐'),
        (Some("Wingdings"), 0xf0fb) => Some('✗'),
        (Some("Wingdings"), 0xf0fc) => Some('✓'),
        (Some("Wingdings"), 0xf0fd) => Some('☒'),
        (Some("Wingdings"), 0xf0fe) => Some('☑'),
        (_, 0x100..FIRST_OF_SYMBOL_FONTS) => char::from_u32(code),
        _ => None,
    };
    character.map_or_else(|| labelled("Symbol", ""), String::from)
}

/// The marks of a run or a style, on top of those that it inherits.
fn styled(mut marks: Marks, node: Node) -> Marks {
    for property in node.named("rPr").flat_map(Node::elements) {
        let value = property.get("val");
        let is_on = !matches!(value, Some("0" | "false" | "off"));
        match (property.name(), value) {
            ("vanish", _) => marks.is_hidden = is_on,
            ("strike" | "dstrike", _) if is_on => marks.is_struck_out = true,
            ("vertAlign", Some("superscript")) => marks.script = Some('^'),
            ("vertAlign", Some("subscript")) => marks.script = Some('_'),
            ("vertAlign", _) => marks.script = None,
            _ => {}
        }
    }
    marks
}

/// The rows of a table or the cells of a row, which may be wrapped in other elements.
fn within<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Vec<Node<'a, 'input>> {
    let found = |child: Node<'a, 'input>| {
        if child.name() == name { vec![child] } else { within(child, name) }
    };
    node.content().flat_map(found).collect()
}
