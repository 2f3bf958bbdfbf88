//! The form that all extracted text takes.
//!
//! Nothing is escaped or emphasised, so that blinding finds a name however it was styled.
//! What is not the document's running text stands in square brackets, under a label.

use itertools::Itertools;

/// Stands for a line break where there is room for one line only.
const BREAK: &str = " ¶ ";
/// In bytes. A table with a longer one inside it is taken for a page's layout.
const LONGEST_TABLE_IN_A_CELL: usize = 80;

#[derive(Debug, Clone)]
pub enum Block {
    /// With its level, from 1.
    Heading(usize, String),
    Paragraph(String),
    /// A paragraph that needs no blank line between it and others of its kind.
    Item(String),
    Table(Vec<Vec<Cell>>),
}

pub type Cell = Vec<Block>;

impl Block {
    /// An item of a list, at a depth from 0.
    pub fn item(depth: usize, marker: &str, text: &str) -> Self {
        Self::Item(format!("{}{marker} {text}", "  ".repeat(depth.min(8))))
    }

    pub fn labelled(label: &str, text: &str) -> Self {
        Self::Paragraph(labelled(label, text))
    }

    fn is_blank(&self) -> bool {
        match self {
            Self::Heading(_, text) | Self::Paragraph(text) | Self::Item(text) => {
                text.trim().is_empty()
            }
            Self::Table(rows) => rows.iter().flatten().flatten().all(Self::is_blank),
        }
    }
}

/// `[Comment: Too low.]`, or `[Picture]` where there is no text.
pub fn labelled(label: &str, text: &str) -> String {
    match text.trim() {
        "" => format!("[{label}]"),
        text => format!("[{label}: {text}]"),
    }
}

/// A superscript or a subscript after its sign, since ten cubed is not 103.
pub fn script(sign: char, text: &str) -> String {
    format!("{sign}{}", grouped(text))
}

/// In brackets, unless it is one character or one number.
pub fn grouped(text: &str) -> String {
    if text.chars().count() <= 1 || text.chars().all(|it| it.is_ascii_digit()) {
        text.to_owned()
    } else {
        format!("({text})")
    }
}

pub fn to_text(blocks: &[Block]) -> String {
    let mut text = String::new();
    let mut follows_item = false;
    for block in blocks.iter().filter(|block| !block.is_blank()) {
        let is_item = matches!(block, Block::Item(_));
        let continues_list = is_item && follows_item;
        if !text.is_empty() && !continues_list {
            text.push('\n');
        }
        let lines = match block {
            Block::Heading(level, title) => {
                format!("{} {}", "#".repeat((*level).clamp(1, 6)), join_lines(title))
            }
            Block::Paragraph(lines) | Block::Item(lines) => lines.clone(),
            Block::Table(rows) => table(rows),
        };
        text.push_str(lines.trim_end());
        text.push('\n');
        follows_item = is_item;
    }
    text
}

pub fn to_line(blocks: &[Block]) -> String {
    let line = |block: &Block| match block {
        Block::Heading(_, text) | Block::Paragraph(text) | Block::Item(text) => join_lines(text),
        Block::Table(rows) => {
            rows.iter().map(|row| row.iter().map(|cell| to_line(cell)).join("; ")).join(BREAK)
        }
    };
    blocks.iter().filter(|block| !block.is_blank()).map(line).join(BREAK)
}

pub fn join_lines(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).join(BREAK)
}

fn table(rows: &[Vec<Cell>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let is_large_table = |block: &Block| {
        matches!(block, Block::Table(_))
            && to_line(std::slice::from_ref(block)).len() > LONGEST_TABLE_IN_A_CELL
    };
    if width == 1 || rows.iter().flatten().flatten().any(is_large_table) {
        // Such a table only places things on the page.
        return rows
            .iter()
            .flatten()
            .map(|cell| to_text(cell))
            .filter(|it| !it.is_empty())
            .join("\n");
    }
    let line = |row: &[Cell], width: usize| {
        let cells = row.iter().map(|cell| to_line(cell).replace('|', "\\|"));
        format!("| {} |", cells.pad_using(width, |_| String::new()).join(" | "))
    };
    let mut rows = rows.iter().filter(|row| !row.is_empty());
    let head = rows.next().map(|row| [line(row, width), format!("|{}", "---|".repeat(width))]);
    head.into_iter().flatten().chain(rows.map(|row| line(row, 0))).join("\n")
}

/// A cell that spans columns is followed by empty ones, so that each later cell stays under its title.
pub fn push_spanning(row: &mut Vec<Cell>, cell: Cell, span: usize) {
    const WIDEST_SPAN: usize = 64;
    row.push(cell);
    row.extend((1..span.min(WIDEST_SPAN)).map(|_| Cell::new()));
}
