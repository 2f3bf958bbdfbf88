//! Markdown, rendered in place: only markup is hidden, and every source line keeps its own line.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::highlight::Code;
use super::{LineKind, Role, StyledText, signs, table};

/// Deeper nesting stays as it was typed. The limit is there because each level styles its whole stretch again.
const MAX_DEPTH: usize = 16;

pub fn render(text: Arc<str>) -> (StyledText, Vec<Code>) {
    let mut styled = StyledText::plain(Arc::clone(&text));
    let (mut blocks, mut tables, mut depth) = (Vec::new(), Vec::new(), 0);
    let formulas = signs::displayed_formulas(&text);
    let is_in_formula = |offset: usize| {
        let next = formulas.get(formulas.partition_point(|formula| formula.end <= offset));
        next.is_some_and(|formula| formula.contains(&offset))
    };
    // For each open list, whether its markers may be signs.
    let mut sums = Vec::new();
    for (event, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
        if matches!(event, Event::Start(_)) {
            depth += 1;
        }
        let source = text.get(range.clone()).unwrap_or_default();
        match event {
            Event::End(tag) => {
                depth -= 1;
                if matches!(tag, TagEnd::List(_)) {
                    sums.pop();
                }
            }
            Event::Start(Tag::List(_)) => {
                sums.push(depth > MAX_DEPTH || signs::is_sum(&text, &range))
            }
            _ if depth > MAX_DEPTH || source.is_empty() || is_in_formula(range.start) => {}
            Event::Start(Tag::Heading { level, .. }) => heading(&mut styled, range, level),
            Event::Start(Tag::Strong) => emphasis(&mut styled, range, 2),
            Event::Start(Tag::Emphasis) => emphasis(&mut styled, range, 1),
            Event::Start(Tag::Item) => item(&mut styled, range, sums.last() == Some(&true)),
            Event::Start(Tag::BlockQuote(_)) => quote(&mut styled, &range),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) => {
                blocks.push(fenced(&mut styled, &range, &tag))
            }
            Event::Start(Tag::Table(_)) => tables.push(range),
            Event::Start(Tag::TableHead) => {
                for style in styled.styles_mut(range) {
                    style.bold = true;
                }
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                if let Some(target) = source.rfind("](") {
                    styled.paint(range.start + target + 1..range.end, Role::Faint);
                }
            }
            Event::Code(_) => {
                styled.paint(range.clone(), Role::Code);
                hide_ends(&mut styled, &range, source.len() - source.trim_start_matches('`').len());
            }
            Event::Rule => {
                let line = styled.line_at(range.start);
                if styled.text_of(line).trim() == source.trim() {
                    styled.lines[line].kind = LineKind::Rule;
                }
            }
            _ => {}
        }
    }
    // Tables come last, since a column's width depends on what is hidden.
    for range in tables {
        lay_out_table(&mut styled, &range);
    }
    (styled, blocks)
}

fn lines_of(styled: &StyledText, range: &Range<usize>) -> Range<usize> {
    styled.line_at(range.start)..styled.line_at(range.end.saturating_sub(1)) + 1
}

fn hide_ends(styled: &mut StyledText, range: &Range<usize>, length: usize) {
    styled.paint(range.start..range.start + length, Role::Hidden);
    styled.paint(range.end.saturating_sub(length)..range.end, Role::Hidden);
}

fn heading(styled: &mut StyledText, range: Range<usize>, level: HeadingLevel) {
    let source = &styled.text[range.clone()];
    let marks = source.len() - source.trim_start_matches('#').len();
    // In "# of items" the sign is a word.
    let is_markup = source[marks..].starts_with(' ') && !source.starts_with("# of ");
    let hidden = if is_markup { marks + 1 } else { 0 };
    let line = styled.line_at(range.start);
    styled.lines[line].kind = LineKind::Heading;
    styled
        .paint(range.clone(), if level <= HeadingLevel::H2 { Role::Title } else { Role::Heading });
    styled.paint(range.start..range.start + hidden, Role::Hidden);
}

fn emphasis(styled: &mut StyledText, range: Range<usize>, marks: usize) {
    if !signs::is_emphasis(&styled.text, &range, marks) {
        return;
    }
    for style in styled.styles_mut(range.clone()) {
        if marks == 2 {
            style.bold = true;
        } else {
            style.italic = true;
        }
    }
    hide_ends(styled, &range, marks);
}

fn item(styled: &mut StyledText, range: Range<usize>, may_be_sign: bool) {
    let source = &styled.text[range.clone()];
    let start = range.end - source.trim_start().len();
    match source.trim_start().bytes().take_while(u8::is_ascii_digit).count() {
        0 if may_be_sign || source.trim_start().starts_with('+') => {
            styled.paint(start..start + 1, Role::Marker);
        }
        0 => styled.paint(start..start + 1, Role::Bullet),
        digits => styled.paint(start..start + digits + 1, Role::Marker),
    }
}

fn quote(styled: &mut StyledText, range: &Range<usize>) {
    for line in lines_of(styled, range) {
        // "> 5" may well mean more than five.
        if signs::is_term(styled.text_of(line).trim_start_matches([' ', '>'])) {
            continue;
        }
        let start = styled.lines[line].range().start;
        let marks = styled.text_of(line).bytes().take_while(|byte| b" >".contains(byte));
        // This is called once for each level of quoting, so each call paints one more bar.
        let bars = (start..).zip(marks).filter(|(_, byte)| *byte == b'>').map(|(at, _)| at);
        if let Some(at) = bars.into_iter().find(|&at| styled.style(at).role != Role::QuoteBar) {
            styled.paint(at..at + 1, Role::QuoteBar);
        }
    }
}

fn fenced(styled: &mut StyledText, range: &Range<usize>, tag: &str) -> Code {
    let lines = lines_of(styled, range);
    let (first, last) =
        (styled.lines[lines.start].range().end, styled.lines[lines.end - 1].range());
    let is_closed =
        lines.len() > 1 && styled.text_of(lines.end - 1).trim_end().ends_with(['`', '~']);
    styled.paint(range.start..first, Role::Faint);
    if is_closed {
        styled.paint(last.clone(), Role::Faint);
    }
    Code {
        range: first..if is_closed { last.start } else { last.end },
        language: tag.split([' ', ',', '{', ':']).next().unwrap_or_default().to_lowercase(),
    }
}

pub(super) fn lay_out_table(styled: &mut StyledText, range: &Range<usize>) {
    let lines = lines_of(styled, range);
    let is_cut_up =
        styled.lines[lines.clone()].windows(2).any(|two| two[0].number() == two[1].number());
    if is_cut_up {
        return;
    }
    let mut rows = Vec::new();
    for (index, line) in styled.lines[lines].iter_mut().enumerate() {
        if index == 1 {
            line.kind = LineKind::TableRule;
        } else {
            line.kind = LineKind::TableRow;
            rows.push(line.range());
        }
    }
    styled.tables.push(table::measure(styled, &rows));
}
