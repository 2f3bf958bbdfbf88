//! Workbooks: each cell under its address, with its formula and the value that the file stores.

use std::collections::HashMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use roxmltree::Node;

use super::drawing::{Drawings, Unshown};
use super::package::{Package, Relations};
use super::xml::Element;
use crate::base::cell_format::CellFormats;
use crate::base::convert::outline::{Block, join_lines, labelled};
use crate::base::convert::{Format, Reader};

pub const FORMAT: Format = Format {
    media_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    extensions: &["xlsx", "xlsm", "xltx"],
    reader: Reader::Bytes(|bytes| super::convert(bytes, read)),
};

fn read(package: &Package, main: &str, unshown: &mut Unshown) -> Result<Vec<Block>> {
    let workbook = package.xml(main)?;
    let root = workbook.root().child("workbook").context("it is no workbook")?;
    let relations = package.relations(main);
    let is_set = |element, flag| root.child(element).is_some_and(|it| it.is_set(flag));
    let mut part = |kind| unshown.part(package, Some(relations.of_kind(kind).next()?));
    let (strings, styles) = (part("sharedStrings"), part("styles"));
    let mut book = Book {
        package,
        strings: strings
            .iter()
            .flat_map(|it| it.root_element().named("si"))
            .map(rich_text)
            .collect(),
        formats: cell_formats(
            styles.as_ref().map(|it| it.root_element()),
            is_set("workbookPr", "date1904"),
        ),
        is_uncalculated: is_set("calcPr", "fullCalcOnLoad"),
        shared_formulas: HashMap::new(),
        arrays: Vec::new(),
        unshown,
    };
    let mut blocks = Vec::new();
    for sheet in root.named("sheets").flat_map(Node::elements) {
        let is_hidden = sheet.get("state").is_some_and(|state| state != "visible");
        let label = if is_hidden { "Hidden sheet" } else { "Sheet" };
        blocks
            .push(Block::Heading(1, format!("{label}: {}", sheet.get("name").unwrap_or_default())));
        let sheet = book.sheet(relations.target(sheet.reference("id")).unwrap_or_default());
        blocks.extend(sheet.unwrap_or_else(|| vec![Block::labelled("Damaged sheet", "")]));
    }
    for name in root.all("definedName") {
        let text = format!("{} = {}", name.get("name").unwrap_or_default(), name.own_text());
        // Those with this prefix are Excel's own, for filters and printing.
        if !text.starts_with("_xlnm.") {
            blocks.push(Block::labelled("Name", &text));
        }
    }
    Ok(blocks)
}

/// A row and a column, both from 0.
type Position = (u32, u32);

struct Book<'a> {
    package: &'a Package,
    strings: Vec<String>,
    formats: CellFormats,
    /// Libraries ask for this, and XlsxWriter then stores 0 as the result of every formula.
    is_uncalculated: bool,
    /// Of the sheet that is being read: each formula that cells share, and where it was given.
    shared_formulas: HashMap<String, (String, Position)>,
    /// Of the same sheet: the first and last cell of each array formula that reaches this row.
    arrays: Vec<(Position, Position)>,
    unshown: &'a mut Unshown,
}

impl Book<'_> {
    fn sheet(&mut self, name: &str) -> Option<Vec<Block>> {
        let sheet = self.unshown.part(self.package, Some(name))?;
        let relations = self.package.relations(name);
        self.shared_formulas.clear();
        self.arrays.clear();
        let mut blocks = Vec::new();
        let mut index = 0;
        for row in sheet.root_element().named("sheetData").flat_map(Node::elements) {
            index = row.number::<u32>("r").map_or(index, |number| number.saturating_sub(1));
            blocks.extend(self.row(row, index));
            index = index.saturating_add(1);
        }
        blocks.extend(settings(sheet.root_element(), &relations));
        for name in relations.of_kind("comments") {
            let list = self.unshown.part(self.package, Some(name));
            blocks.extend(list.iter().flat_map(|list| comments(list.root_element())));
        }
        for name in relations.of_kind("drawing") {
            if let Some(drawing) = self.unshown.part(self.package, Some(name)) {
                let relations = &self.package.relations(name);
                let mut drawings =
                    Drawings { package: self.package, relations, unshown: self.unshown };
                blocks.extend(drawings.read(drawing.root_element()));
            }
        }
        Some(blocks)
    }

    /// Only the cells that hold something, so that a far cell costs no more than a near one.
    fn row(&mut self, row: Node, index: u32) -> Option<Block> {
        self.arrays.retain(|(_, last)| last.0 >= index);
        let mut cells = Vec::new();
        let mut column = 0;
        for cell in row.named("c") {
            column = cell.get("r").and_then(column_index).unwrap_or(column);
            let text = self.cell(cell, (index, column));
            if !text.is_empty() {
                cells.push(format!("{}{}: {text}", column_name(column), u64::from(index) + 1));
            }
            column = column.saturating_add(1);
        }
        if cells.is_empty() {
            return None;
        }
        let line = cells.join(" | ");
        Some(Block::Item(if row.is_set("hidden") { labelled("Hidden row", &line) } else { line }))
    }

    fn cell(&mut self, cell: Node, position: Position) -> String {
        let stored = cell.child("v").map_or("", Node::own_text);
        let value = match cell.get("t") {
            Some("s") => {
                let string = stored.parse().ok().and_then(|index: usize| self.strings.get(index));
                string.map_or_else(|| labelled("Missing text", ""), |text| join_lines(text))
            }
            Some("inlineStr") => join_lines(&cell.child("is").map(rich_text).unwrap_or_default()),
            Some("b") => (if stored == "1" { "TRUE" } else { "FALSE" }).to_owned(),
            Some("str" | "e" | "d") => join_lines(stored),
            _ => self.number(stored, cell.number("s").unwrap_or(0)),
        };
        let is_false_zero = stored == "0" && self.is_uncalculated;
        let Some(formula) = cell.child("f").map(|formula| self.formula(formula, position)) else {
            let is_filled =
                |(first, last): &(Position, Position)| (first.1..=last.1).contains(&position.1);
            return if is_false_zero && self.arrays.iter().any(is_filled) {
                String::new()
            } else {
                value
            };
        };
        let is_empty_text = cell.get("t") == Some("str") && !self.is_uncalculated;
        if stored.is_empty() && !is_empty_text || is_false_zero {
            self.unshown.results += 1;
            return format!("={formula}");
        }
        format!("={formula} [stored: {value}]")
    }

    /// Where the format rounds, the whole value follows, since formulas work on that.
    fn number(&self, stored: &str, style: usize) -> String {
        let Some(number) = stored.parse().ok().filter(|number: &f64| number.is_finite()) else {
            return stored.to_owned();
        };
        let plain = plain(number);
        let Some(shown) = self.formats.show(number, style) else {
            return plain;
        };
        let digits = |text: &str| text.replace(|it: char| !it.is_ascii_digit(), "");
        let is_whole =
            !shown.is_empty() && digits(&shown).contains(digits(&plain).trim_matches('0'));
        if is_whole || self.formats.is_date(style) { shown } else { format!("{shown} ({plain})") }
    }

    fn formula(&mut self, formula: Node, position: Position) -> String {
        // Excel stores its newer functions under these prefixes, and never shows them.
        let prefixes = ["_xlfn.", "_xlws.", "_xlpm."].into_iter();
        let text = prefixes.fold(join_lines(formula.own_text()), |text, it| text.replace(it, ""));
        if formula.get("t") == Some("array")
            && let Some(range) = formula.get("ref")
            && let Some(last) = range.split_once(':').and_then(|(_, last)| position_of(last))
        {
            self.arrays.push((position, last));
            return format!("{text} [fills {range}]");
        }
        let Some(id) = formula.get("si") else {
            return text;
        };
        let (shared, origin) =
            self.shared_formulas.entry(id.to_owned()).or_insert((text, position));
        calamine::expand_shared_formula(shared, *origin, position)
            .unwrap_or_else(|_| shared.clone())
    }
}

fn cell_formats(styles: Option<Node>, counts_from_1904: bool) -> CellFormats {
    let list =
        |name| styles.into_iter().flat_map(move |it| it.named(name)).flat_map(Node::elements);
    let codes: HashMap<u32, &str> =
        list("numFmts").filter_map(|it| it.number("numFmtId").zip(it.get("formatCode"))).collect();
    let ids = list("cellXfs").map(|style| style.number("numFmtId").unwrap_or(0));
    CellFormats::new(ids.map(|id| (id, codes.get(&id).copied())), counts_from_1904)
}

/// To the 15 digits that a spreadsheet keeps, so that 0.1 + 0.2 is 0.3.
fn plain(number: f64) -> String {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    let is_extreme = rounded != 0.0 && !(1e-9..1e21).contains(&rounded.abs());
    if is_extreme { format!("{rounded:E}") } else { rounded.to_string() }
}

/// What a sheet says beside its cells.
fn settings(sheet: Node, relations: &Relations) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut add = |label: &str, text: String| {
        if !text.trim().is_empty() {
            blocks.push(Block::labelled(label, &join_lines(&text)));
        }
    };
    let list = |name| sheet.named(name).flat_map(Node::elements);
    let attributes =
        |node: Node, names: &[&str]| names.iter().filter_map(|it| node.get(it)).join(" ");
    let formulas = |node: Node| node.elements().map(Node::own_text).join(" ");
    add("Merged", list("mergeCells").filter_map(|cell| cell.get("ref")).join(", "));
    let hidden = list("cols").filter(|columns| columns.is_set("hidden")).map(|columns| {
        let name = |end| column_name(columns.number(end).unwrap_or(1_u32).saturating_sub(1));
        format!("{}:{}", name("min"), name("max"))
    });
    add("Hidden columns", hidden.collect_vec().join(", "));
    for link in list("hyperlinks") {
        let target = relations.target(link.reference("id")).or(link.get("location"));
        add(
            &format!("Link on {}", attributes(link, &["ref"])),
            target.unwrap_or_default().to_owned(),
        );
    }
    for rule in list("dataValidations") {
        let messages = attributes(rule, &["promptTitle", "prompt", "errorTitle", "error"]);
        let text =
            format!("{} {} {messages}", attributes(rule, &["type", "operator"]), formulas(rule));
        add(&format!("Validation of {}", attributes(rule, &["sqref"])), text);
    }
    for cells in sheet.named("conditionalFormatting") {
        for rule in cells.elements() {
            let text = format!("{} {}", attributes(rule, &["type", "operator"]), formulas(rule));
            add(&format!("Conditional format of {}", attributes(cells, &["sqref"])), text);
        }
    }
    for margin in list("headerFooter") {
        let label = if margin.name().ends_with("Header") { "Header" } else { "Footer" };
        add(label, margin_text(margin.own_text()));
    }
    blocks
}

/// Sets a header's codes apart from its words: `&CTotal` is the word Total, centred.
fn margin_text(coded: &str) -> String {
    ["&L", "&C", "&R"].iter().fold(coded.to_owned(), |text, code| text.replace(code, " "))
}

fn comments(list: Node) -> Vec<Block> {
    let authors = list.all("author").map(Node::own_text).collect_vec();
    let comment = |comment: Node| {
        let text = comment.child("text").map(rich_text).unwrap_or_default();
        // Excel starts a comment with its author's name.
        let unsigned =
            authors.iter().find_map(|author| text.strip_prefix(author)?.strip_prefix(':'));
        let label = format!("Comment on {}", comment.get("ref").unwrap_or_default());
        Block::labelled(&label, &join_lines(unsigned.unwrap_or(&text)))
    };
    list.all("comment").map(comment).collect()
}

/// Without the readings that Japanese text carries.
fn rich_text(node: Node) -> String {
    let runs = node.elements().filter(|run| matches!(run.name(), "t" | "r"));
    // This is how a carriage return is written.
    runs.map(Node::run_text).join("").replace("_x000D_", "")
}

fn position_of(address: &str) -> Option<Position> {
    let row: u32 = address.trim_start_matches(char::is_alphabetic).parse().ok()?;
    Some((row.checked_sub(1)?, column_index(address)?))
}

/// From an address such as `AB12`.
fn column_index(address: &str) -> Option<u32> {
    let letters = address.bytes().take_while(u8::is_ascii_uppercase).take(3);
    letters.fold(0, |number, letter| number * 26 + u32::from(letter - b'A') + 1_u32).checked_sub(1)
}

fn column_name(index: u32) -> String {
    let start = if index < 26 { String::new() } else { column_name(index / 26 - 1) };
    format!("{start}{}", char::from(b'A' + (index % 26) as u8))
}
