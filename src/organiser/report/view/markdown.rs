//! A page for a pull request.

use itertools::Itertools;

use crate::organiser::report::page::{Block, Entry, Line, Page, Table};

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
    let details = entry.details.iter().map(|line| format!("\n  - {}", escape(line)));
    format!("- {}{}", escape(&entry.text), details.format(""))
}

fn table(table: &Table) -> String {
    let row = |cells: &[Line]| format!("| {} |", cells.iter().map(escape).join(" | "));
    let rule = format!("|---|{}", "--:|".repeat(table.head.len().saturating_sub(1)));
    let rows = table.rows.iter().map(|content| row(&content.cells));
    [row(&table.head), rule].into_iter().chain(rows).join("\n")
}

/// Escapes what would be markup where it stands, and no more, so the source stays readable.
fn escape(line: &Line) -> String {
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
