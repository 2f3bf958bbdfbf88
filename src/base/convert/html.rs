//! The text of a web page, as far as it stands in the source. No script is run.

use anyhow::Result;
use html5gum::{StartTag, Token};

use super::outline::{Block, Cell, labelled, push_spanning, script, to_text};
use super::{Conversion, Format, Reader};
use crate::base::document::Gap;
use crate::base::html::{attribute, tokens};

pub const FORMAT: Format = Format {
    media_type: "text/html",
    extensions: &["html", "htm", "xhtml"],
    reader: Reader::Source(read),
};

/// Tables are written by recursion, so deeper ones are read as paragraphs.
const DEEPEST_TABLE: usize = 16;

/// Elements that stand within a line. Any other starts a new paragraph.
const INLINE: &str = "a abbr b bdi bdo big cite code data dfn em font i kbd mark nobr q rp rt ruby \
                      samp small span strong time tspan tt u var wbr";

fn read(source: &str) -> Result<Conversion> {
    let page = Page::read(source);
    let mut gaps = vec![Gap::Layout, Gap::Pictures(page.pictures)];
    if page.has_scripts {
        gaps.push(Gap::Scripts);
    }
    Ok(Conversion::of_text(to_text(&page.blocks), gaps))
}

pub fn text_of(source: &str) -> String {
    to_text(&Page::read(source).blocks)
}

#[derive(Default)]
struct Page {
    blocks: Vec<Block>,
    /// The paragraph being read, and what kind it is.
    line: String,
    kind: LineKind,
    /// The open tables, outermost first, and the number of those too deep to be kept.
    tables: Vec<Table>,
    flattened_tables: usize,
    /// The open lists, each with its next number if it is numbered.
    lists: Vec<Option<i64>>,
    /// Where in the line the open superscript or subscript starts.
    script_start: Option<usize>,
    link: Option<String>,
    /// Whether the last tag closed an element, with no text since.
    is_after_element: bool,
    is_preformatted: bool,
    is_in_code: bool,
    pictures: usize,
    has_scripts: bool,
}

#[derive(Default)]
enum LineKind {
    #[default]
    Paragraph,
    Title,
    Heading(usize),
    Item(String),
}

#[derive(Default)]
struct Table {
    rows: Vec<Vec<Cell>>,
    /// The open cell, with the number of columns that it spans.
    cell: Option<(Cell, usize)>,
    /// For each column, the first row that no cell from above reaches into.
    free_from: Vec<usize>,
}

impl Page {
    fn read(source: &str) -> Self {
        let mut page = Self::default();
        for token in tokens(source) {
            match token {
                Token::StartTag(tag) => page.open(&String::from_utf8_lossy(&tag.name), &tag),
                Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => page.write(&String::from_utf8_lossy(&text.value)),
                _ => {}
            }
        }
        page.end_line();
        while !page.tables.is_empty() {
            page.end_table();
        }
        page
    }

    fn write(&mut self, text: &str) {
        self.is_after_element = false;
        if self.is_in_code {
            return;
        }
        for character in text.chars() {
            if self.is_preformatted || !character.is_ascii_whitespace() {
                self.line.push(character);
            } else if !self.line.is_empty() && !self.line.ends_with([' ', '\n']) {
                self.line.push(' ');
            }
        }
    }

    fn open(&mut self, name: &str, tag: &StartTag<usize>) {
        let value = |name| attribute(tag, name).unwrap_or_default();
        let number = |name| value(name).trim().parse::<usize>().ok();
        // Styles usually set neighbours apart, as in `<span>Plots</span><span>23</span>`.
        if self.is_after_element && matches!(name, "a" | "span") && !self.is_preformatted {
            self.write(" ");
        }
        match name {
            "script" | "style" => {
                self.is_in_code = true;
                self.has_scripts |= name == "script";
            }
            "br" => self.line.push('\n'),
            "a" => self.link = Some(value("href")).filter(|target| target.contains("://")),
            "sup" | "sub" => self.script_start = Some(self.line.len()),
            "del" | "s" | "strike" => self.write("[struck out: "),
            "ins" => self.write("[inserted: "),
            "img" => {
                self.pictures += 1;
                self.write(&labelled("Picture", &value("alt")));
            }
            "input" if value("type") != "hidden" => {
                let shown = [value("value"), value("placeholder")].join(" ");
                self.write(&labelled("Field", &shown));
            }
            _ if is_inline(name) => {}
            _ => {
                self.end_line();
                self.open_block(name, number);
            }
        }
    }

    fn open_block(&mut self, name: &str, number: impl Fn(&'static str) -> Option<usize>) {
        let is_too_deep = self.tables.len() == DEEPEST_TABLE;
        match (name, self.tables.last_mut()) {
            ("title", _) => self.kind = LineKind::Title,
            ("pre" | "textarea", _) => self.is_preformatted = true,
            ("svg" | "canvas" | "video", _) => self.pictures += 1,
            ("ul" | "menu", _) => self.lists.push(None),
            ("ol", _) => self.lists.push(number("start").unwrap_or(1).try_into().ok()),
            ("li", _) => {
                self.kind = LineKind::Item(match self.lists.last_mut() {
                    Some(Some(next)) => {
                        format!("{}.", std::mem::replace(next, next.saturating_add(1)))
                    }
                    _ => "•".to_owned(),
                });
            }
            ("table", _) if is_too_deep => self.flattened_tables += 1,
            ("table", _) => self.tables.push(Table::default()),
            ("tr", Some(table)) if self.flattened_tables == 0 => table.start_row(),
            ("td" | "th", Some(table)) if self.flattened_tables == 0 => {
                table.start_cell(number("colspan").unwrap_or(1), number("rowspan").unwrap_or(1));
            }
            _ => {
                if let Some(level) = name.strip_prefix('h').and_then(|it| it.parse().ok()) {
                    self.kind = LineKind::Heading(level);
                }
            }
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "script" | "style" => self.is_in_code = false,
            "a" => {
                if let Some(target) = self.link.take().filter(|it| !self.line.ends_with(it)) {
                    self.write(&format!(" ({target})"));
                }
            }
            "sup" | "sub" => {
                if let Some(start) = self.script_start.take() {
                    let text = self.line.split_off(start);
                    self.line.push_str(&script(if name == "sup" { '^' } else { '_' }, &text));
                }
            }
            "del" | "s" | "strike" | "ins" => self.write("]"),
            _ if is_inline(name) => {}
            _ => {
                self.end_line();
                self.kind = LineKind::Paragraph;
                match name {
                    "pre" | "textarea" => self.is_preformatted = false,
                    "ul" | "ol" | "menu" => _ = self.lists.pop(),
                    "table" if self.flattened_tables > 0 => self.flattened_tables -= 1,
                    "table" => self.end_table(),
                    _ => {}
                }
            }
        }
        self.is_after_element = true;
    }

    /// An item or a heading whose text is in an inner element keeps its kind until that text comes.
    fn end_line(&mut self) {
        self.script_start = None;
        let line = std::mem::take(&mut self.line);
        if line.trim().is_empty() {
            return;
        }
        let line = line.trim_matches('\n').trim_end().to_owned();
        let block = match std::mem::take(&mut self.kind) {
            LineKind::Paragraph => Block::Paragraph(line),
            LineKind::Title => Block::labelled("Title", &line),
            LineKind::Heading(level) => Block::Heading(level, line),
            LineKind::Item(marker) => {
                Block::item(self.lists.len().saturating_sub(1), &marker, &line)
            }
        };
        self.push(block);
    }

    fn end_table(&mut self) {
        if let Some(mut table) = self.tables.pop() {
            table.end_cell();
            self.push(Block::Table(table.rows));
        }
    }

    /// What stands in a table but in no cell, such as its caption, comes before the table.
    fn push(&mut self, block: Block) {
        match self.tables.iter_mut().rev().find_map(|table| table.cell.as_mut()) {
            Some((cell, _)) => cell.push(block),
            None => self.blocks.push(block),
        }
    }
}

impl Table {
    /// Cells that reach down from above are followed this far across.
    const TRACKED_COLUMNS: usize = 64;

    fn start_row(&mut self) {
        self.end_cell();
        self.rows.push(Vec::new());
    }

    fn start_cell(&mut self, columns: usize, rows: usize) {
        self.end_cell();
        if self.rows.is_empty() {
            self.start_row();
        }
        let row_index = self.rows.len() - 1;
        let row = &mut self.rows[row_index];
        self.free_from.resize(Self::TRACKED_COLUMNS, 0);
        while self.free_from.get(row.len()).is_some_and(|&free| free > row_index) {
            row.push(Cell::new());
        }
        for free in self.free_from.iter_mut().skip(row.len()).take(columns) {
            *free = row_index.saturating_add(rows);
        }
        self.cell = Some((Cell::new(), columns));
    }

    fn end_cell(&mut self) {
        if let (Some((cell, span)), Some(row)) = (self.cell.take(), self.rows.last_mut()) {
            push_spanning(row, cell, span);
        }
    }
}

fn is_inline(name: &str) -> bool {
    INLINE.split(' ').any(|inline| inline == name)
}
