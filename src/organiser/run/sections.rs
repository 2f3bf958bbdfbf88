//! The sections of a `SKILL.md`, by its headings.

use std::ops::Range;

use anyhow::{Result, bail};
use itertools::Itertools;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::base::words::list;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    pub heading: String,
    /// Below the heading, with those of its subsections.
    pub words: usize,
    /// From the heading to the next one that is as high or higher.
    pub range: Range<usize>,
    level: HeadingLevel,
}

/// Those at the highest level that has several, so that a lone title is not one of them.
pub fn main_sections(text: &str) -> Vec<Section> {
    let mut sections = all(text);
    let levels = sections.iter().map(|section| section.level);
    let level = levels.clone().duplicates().min().or(levels.max());
    sections.retain(|section| Some(section.level) == level);
    sections
}

/// The one section with this heading, at any level.
pub fn named(text: &str, heading: &str) -> Result<Section> {
    let plain = |heading: &str| {
        heading.replace(['`', '*'], "").trim_start_matches(['#', ' ']).trim().to_lowercase()
    };
    let sections = all(text);
    let matching = sections.iter().filter(|section| plain(&section.heading) == plain(heading));
    match matching.collect_vec()[..] {
        [only] => Ok(only.clone()),
        [] if sections.is_empty() => bail!("SKILL.md has no headings"),
        [] => bail!(
            "SKILL.md has no heading {heading:?}. It has {}",
            list(sections.iter().map(|section| format!("{:?}", section.heading)))
        ),
        _ => bail!("SKILL.md has the heading {heading:?} more than once. Reword one of them"),
    }
}

fn all(text: &str) -> Vec<Section> {
    let mut headings = Vec::new();
    let mut wording = String::new();
    let mut depth = 0;
    let parser = Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => wording.clear(),
            Event::Text(part) | Event::Code(part) => wording.push_str(&part),
            // A heading in a quotation or a list belongs to an example.
            Event::Start(Tag::BlockQuote(_) | Tag::List(_)) => depth += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_)) => depth -= 1,
            Event::End(TagEnd::Heading(level)) if depth == 0 => {
                headings.push((level, wording.clone(), range));
            }
            _ => {}
        }
    }
    let section = |(index, (level, heading, own)): (usize, &(_, String, Range<usize>))| {
        let next = headings[index + 1..].iter().find(|(other, ..)| other <= level);
        let end = next.map_or(text.len(), |(.., range)| range.start);
        let words = text[own.end..end].split_whitespace();
        Section {
            heading: heading.clone(),
            words: words.filter(|word| word.contains(char::is_alphanumeric)).count(),
            range: own.start..end,
            level: *level,
        }
    };
    headings.iter().enumerate().map(section).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SKILL: &str = "---\nname: x\n# a comment\n---\n# Title\nIntro.\n\n## One `a`\n\
        Two words\n```sh\n## not a heading\n```\n### Inner\n- more\n\n> ## Quoted\n\n\
        Second\n------\nLast.\n";

    #[test]
    fn the_main_sections_are_below_the_title_and_hold_their_subsections() {
        for text in [SKILL.to_owned(), SKILL.replace('\n', "\r\n")] {
            let found = main_sections(&text);
            let told = found.iter().map(|section| (&*section.heading, section.words));
            assert_eq!(told.collect_vec(), [("One a", 9), ("Second", 1)]);
            assert_eq!(found[0].range.end, found[1].range.start);
            assert!(text[..found[0].range.start].trim_end().ends_with("Intro."));
        }
        assert_eq!(main_sections("# Title\n## Only\ntext")[0].heading, "Only");
        assert_eq!(main_sections("No headings."), []);
    }

    #[test]
    fn a_heading_is_found_as_people_type_it() {
        assert_eq!(named(SKILL, "## one `a`").unwrap().heading, "One a");
        assert_eq!(named(SKILL, "inner").unwrap().words, 2);
        let missing = named(SKILL, "not a heading").unwrap_err().to_string();
        assert!(missing.ends_with(r#""Title", "One a", "Inner" and "Second""#), "{missing}");
        assert!(named("# A\n# a\n", "A").unwrap_err().to_string().contains("more than once"));
    }
}
