//! Markdown, rendered in place: only markup is hidden, and every source line keeps its own line.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

use super::highlight::Code;
use super::table::Table;
use super::{LineKind, Role, Sheet};

/// Deeper nesting stays as it was typed. Each level inks its whole stretch again.
const DEEPEST: usize = 16;

pub fn render(text: Arc<str>) -> (Sheet, Vec<Code>) {
    let mut sheet = Sheet::plain(Arc::clone(&text));
    let (mut blocks, mut tables, mut depth) = (Vec::new(), Vec::new(), 0);
    for (event, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
        depth += usize::from(matches!(event, Event::Start(_)));
        let source = text.get(range.clone()).unwrap_or_default();
        match event {
            Event::End(_) => depth -= 1,
            _ if depth > DEEPEST || source.is_empty() => {}
            Event::Start(Tag::Heading { level, .. }) => heading(&mut sheet, range, level),
            Event::Start(Tag::Strong) => emphasis(&mut sheet, range, 2),
            Event::Start(Tag::Emphasis) => emphasis(&mut sheet, range, 1),
            Event::Start(Tag::Item) => item(&mut sheet, range),
            Event::Start(Tag::BlockQuote(_)) => quote(&mut sheet, &range),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) => {
                blocks.push(fenced(&mut sheet, &range, &tag))
            }
            Event::Start(Tag::Table(_)) => tables.push(range),
            Event::Start(Tag::TableHead) => {
                sheet.inks_mut(range).iter_mut().for_each(|ink| ink.bold = true)
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                if let Some(target) = source.rfind("](") {
                    sheet.paint(range.start + target + 1..range.end, Role::Faint);
                }
            }
            Event::Code(_) => {
                sheet.paint(range.clone(), Role::Code);
                hide_ends(&mut sheet, &range, source.len() - source.trim_start_matches('`').len());
            }
            Event::Rule => {
                let line = sheet.line_at(range.start);
                if sheet.text_of(line).trim() == source.trim() {
                    sheet.lines[line].kind = LineKind::Rule;
                }
            }
            _ => {}
        }
    }
    // Last, since a column's width depends on what is hidden.
    for range in tables {
        lay_out_table(&mut sheet, &range);
    }
    (sheet, blocks)
}

fn lines_of(sheet: &Sheet, range: &Range<usize>) -> Range<usize> {
    sheet.line_at(range.start)..sheet.line_at(range.end.saturating_sub(1)) + 1
}

fn hide_ends(sheet: &mut Sheet, range: &Range<usize>, length: usize) {
    sheet.paint(range.start..range.start + length, Role::Hidden);
    sheet.paint(range.end.saturating_sub(length)..range.end, Role::Hidden);
}

fn heading(sheet: &mut Sheet, range: Range<usize>, level: HeadingLevel) {
    let source = &sheet.text[range.clone()];
    let marks = source.len() - source.trim_start_matches('#').len();
    let hidden = if source[marks..].starts_with(' ') { marks + 1 } else { 0 };
    let line = sheet.line_at(range.start);
    sheet.lines[line].kind = LineKind::Heading;
    sheet.paint(range.clone(), if level <= HeadingLevel::H2 { Role::Title } else { Role::Heading });
    sheet.paint(range.start..range.start + hidden, Role::Hidden);
}

fn emphasis(sheet: &mut Sheet, range: Range<usize>, marks: usize) {
    let source = &sheet.text[range.clone()];
    // `__init__`, `2*3*4` and `src/*/*.rs` are not emphasis to their authors.
    let is_name = source.starts_with('_') && !source.contains(' ');
    let is_inside_word = sheet.text[..range.start]
        .ends_with(|c: char| c.is_ascii_alphanumeric() || "/.".contains(c));
    if is_name || is_inside_word {
        return;
    }
    for ink in sheet.inks_mut(range.clone()) {
        *(if marks == 2 { &mut ink.bold } else { &mut ink.italic }) = true;
    }
    hide_ends(sheet, &range, marks);
}

fn item(sheet: &mut Sheet, range: Range<usize>) {
    let source = &sheet.text[range.clone()];
    let start = range.end - source.trim_start().len();
    match source.trim_start().bytes().take_while(u8::is_ascii_digit).count() {
        0 => sheet.paint(start..start + 1, Role::Bullet),
        digits => sheet.paint(start..start + digits + 1, Role::Marker),
    }
}

fn quote(sheet: &mut Sheet, range: &Range<usize>) {
    for line in lines_of(sheet, range) {
        let start = sheet.lines[line].range.start;
        let marks = sheet.text_of(line).bytes().take_while(|byte| b" >".contains(byte));
        // One bar for each level of quoting, as this is called once for each.
        let bars = (start..).zip(marks).filter(|(_, byte)| *byte == b'>').map(|(at, _)| at);
        if let Some(at) = bars.into_iter().find(|&at| sheet.ink(at).role != Role::QuoteBar) {
            sheet.paint(at..at + 1, Role::QuoteBar);
        }
    }
}

fn fenced(sheet: &mut Sheet, range: &Range<usize>, tag: &str) -> Code {
    let lines = lines_of(sheet, range);
    let (first, last) =
        (sheet.lines[lines.start].range.end, sheet.lines[lines.end - 1].range.clone());
    let is_closed =
        lines.len() > 1 && sheet.text_of(lines.end - 1).trim_end().ends_with(['`', '~']);
    sheet.paint(range.start..first, Role::Faint);
    if is_closed {
        sheet.paint(last.clone(), Role::Faint);
    }
    Code {
        range: first..if is_closed { last.start } else { last.end },
        language: tag.split([' ', ',', '{', ':']).next().unwrap_or_default().to_lowercase(),
    }
}

fn lay_out_table(sheet: &mut Sheet, range: &Range<usize>) {
    let (lines, table) = (lines_of(sheet, range), sheet.tables.len());
    let is_cut_up =
        sheet.lines[lines.clone()].windows(2).any(|pair| pair[0].number == pair[1].number);
    if is_cut_up {
        return;
    }
    let rule = lines.start + 1;
    for line in lines.clone() {
        sheet.lines[line].kind =
            if line == rule { LineKind::TableRule(table) } else { LineKind::TableRow(table) };
    }
    let rows = lines.filter(|&line| line != rule).map(|line| &sheet.lines[line].range);
    sheet.tables.push(Table::measure(sheet, rows));
}
