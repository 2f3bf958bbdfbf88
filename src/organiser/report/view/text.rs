//! A page for the terminal.

use itertools::Itertools;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use crate::organiser::report::page::{Block, Detail, Line, Page, Quote, Section, Table};

const WIDTH: usize = 80;
/// A table of many columns runs over the width rather than squeeze its names below this.
const NARROWEST_NAME: usize = 12;
const GUTTER: &str = "  ";

pub fn text(page: &Page) -> String {
    let opening = [&page.conclusion, &page.title].map(|line| wrap(line, "", ""));
    let sections = page.sections.iter().map(section);
    let parts = opening.into_iter().chain(sections);
    parts.filter(|part| !part.is_empty()).join("\n\n")
}

fn section(section: &Section) -> String {
    let margin = section.heading.as_ref().map_or("", |_| GUTTER);
    let mut lines = Vec::from_iter(section.heading.iter().map(|heading| wrap(heading, "", "")));
    let hang = |line: &Line, first: &str| {
        let rest = " ".repeat(margin.len() + first.len());
        wrap(line, &format!("{margin}{first}"), &rest)
    };
    for (index, block) in section.blocks.iter().enumerate() {
        match block {
            Block::Text(line) => lines.push(hang(line, "")),
            Block::Warning(line) => lines.push(hang(line, "! ")),
            Block::List(entries) => {
                for entry in entries {
                    lines.push(hang(&entry.text, "- "));
                    lines.extend(entry.details.iter().map(|detail| match detail {
                        Detail::Text(line) => hang(line, "  · "),
                        Detail::Quote(Quote { text, source, .. }) => {
                            let (text, source) = (text.as_str(), source.as_str());
                            hang(&Line::new(format_args!("“{text}” ({source})")), "  ")
                        }
                        Detail::Command(command) => format!("{margin}    {command}"),
                    }));
                }
            }
            Block::Table(content) => {
                if index > 0 {
                    lines.push(String::new());
                }
                lines.extend(table(content, margin));
                lines.push(String::new());
            }
            Block::Plot(_) => {}
        }
    }
    lines.join("\n").replace("\n\n\n", "\n\n").trim_end().to_owned()
}

fn options(width: usize) -> Options<'static> {
    // A name with hyphens, such as a case's, stays whole so that it can be searched for.
    Options::new(width).word_splitter(WordSplitter::NoHyphenation)
}

fn wrap(line: &Line, first: &str, rest: &str) -> String {
    let options = options(WIDTH).initial_indent(first).subsequent_indent(rest);
    textwrap::fill(line.as_str(), options)
}

/// Figures keep their width, and names wrap in what is left.
fn table(table: &Table, margin: &str) -> Vec<String> {
    let rows = || [&table.head].into_iter().chain(table.rows.iter().map(|row| &row.cells));
    let widest = |column| {
        let cells = rows().filter_map(|row| row.get(column));
        cells.map(|cell: &Line| display_width(cell.as_str())).max().unwrap_or(0)
    };
    let widths = (1..table.head.len()).map(widest).collect_vec();
    let taken = margin.len() + widths.iter().map(|width| GUTTER.len() + width).sum::<usize>();
    let name_width = widest(0).min(WIDTH.saturating_sub(taken).max(NARROWEST_NAME));
    let pad = |text: &str, width: usize| " ".repeat(width.saturating_sub(display_width(text)));
    let mut lines = Vec::new();
    for (name, figures) in rows().filter_map(|row| row.split_first()) {
        let figure = |(cell, &width): (&Line, _)| {
            format!("{GUTTER}{}{}", pad(cell.as_str(), width), cell.as_str())
        };
        let mut figures = figures.iter().zip(&widths).map(figure).join("");
        for part in textwrap::wrap(name.as_str(), options(name_width).subsequent_indent(GUTTER)) {
            let line = format!("{margin}{part}{}{figures}", pad(&part, name_width));
            lines.push(line.trim_end().to_owned());
            figures.clear();
        }
    }
    lines
}
