//! A page for a pull request.

use itertools::Itertools;

use crate::organiser::report::page::{Block, Detail, Entry, Line, Page, Table};

pub fn markdown(page: &Page) -> String {
    let mut parts =
        vec![format!("## {}", escape(&page.title)), format!("**{}**", escape(&page.conclusion))];
    for section in &page.sections {
        parts.extend(section.heading.iter().map(|line| format!("### {}", escape(line))));
        parts.extend(section.blocks.iter().filter_map(|block| match block {
            Block::Text(line) => Some(escape(line)),
            Block::Warning(line) => Some(format!("> {}", escape(line))),
            Block::List(entries) => Some(entries.iter().map(entry).join("\n")),
            Block::Table(content) => Some(table(content)),
            Block::Plot(_) => None,
        }));
    }
    parts.join("\n\n")
}

fn entry(entry: &Entry) -> String {
    let details = entry.details.iter().map(|detail| match detail {
        Detail::Text(line) => escape(line),
        Detail::Quote(quote) => {
            format!("{} ({})", code(quote.text.as_str()), escape(&quote.source))
        }
        Detail::Command(command) => code(command),
    });
    let emphasis = if entry.strong { "**" } else { "" };
    let details = details.map(|detail| format!("\n  - {detail}")).join("");
    format!("- {emphasis}{}{emphasis}{details}", escape(&entry.text))
}

/// A code span, in which nothing is markup.
fn code(text: &str) -> String {
    let fence = fence_around(text, 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// At least `shortest` backticks, and more than any run of them in the text, which therefore
/// cannot end the fence.
pub fn fence_around(text: &str, shortest: usize) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_run + 1))
}

fn table(table: &Table) -> String {
    let row = |cells: &[Line]| format!("| {} |", cells.iter().map(escape).join(" | "));
    let rule = format!("|---|{}", "--:|".repeat(table.head.len().saturating_sub(1)));
    let rows = table.rows.iter().map(|content| row(&content.cells));
    [row(&table.head), rule].into_iter().chain(rows).join("\n")
}

/// Escapes what would be markup where it stands, and no more, so the source stays readable.
pub fn escape(line: &Line) -> String {
    let text = line.as_str();
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '|' | '#' | '~' | '$' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '-' | '+' => before.is_empty(),
            '.' | ')' => {
                before.parse::<u32>().is_ok() && (after.is_empty() || after.starts_with(' '))
            }
            _ => false,
        };
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // A word joiner, so that a quoted decorator does not notify somebody.
            '@' => escaped.push_str("@&#8288;"),
            _ if is_markup => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "with_skill won 68% (56 to 78), p = 0.004.";
        assert_eq!(escape(&Line::new(text)), text);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn any_quote_stays_inside_its_code_span(text in r"[a `*<>\[\]\\]{0,8}[a`]") {
            let line = Line::new(text);
            let source = format!("- {}", code(line.as_str()));
            let spans = Parser::new(&source).filter(|event| !matches!(event, Event::Start(_) | Event::End(_)));
            prop_assert_eq!(spans.collect_vec(), [Event::Code(line.as_str().into())]);
        }

        #[test]
        fn any_text_renders_as_itself(text in r"[a1 \n\\`*_\[\]()<>&;|#~$!:=.+-]{0,12}") {
            let line = Line::new(text);
            let (source, mut shown) = (escape(&line), String::new());
            let github = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
            for event in Parser::new_ext(&source, github) {
                match event {
                    Event::Text(text) => shown.push_str(&text),
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    markup => prop_assert!(false, "{source} has {markup:?}"),
                }
            }
            prop_assert_eq!(shown, line.as_str());
        }
    }
}
