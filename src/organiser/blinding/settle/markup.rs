//! Reasoning, tool calls and special tokens that came with an answer and are no part of it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::base::reasoning;
use crate::organiser::blinding::find::Subject;
use crate::organiser::blinding::page::Page;
use crate::organiser::study::{CutKind, Edit};

const TOOL_TAGS: &str = "tool_use|tool_calls?|tool_results?|tool_response|function_calls|function_results?|invoke|system-reminder";
/// The tokens of chat templates, with the role that follows one that starts a turn.
const SPECIAL_TOKEN: &str =
    r"<\|(?:im_)?start\|>(?:assistant\n?)?|<[|｜][a-z_▁]{2,30}[|｜]>|<end_of_turn>|<eos>|</s>\s*\z";

#[expect(clippy::expect_used, reason = "the pattern is made of constants, and tested")]
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let reasoning = reasoning::MARKERS.iter().flat_map(|&(opening, closing)| [opening, closing]);
    let reasoning = reasoning.map(regex::escape).join("|");
    let tool = format!(r"</?(?:[a-z]+:)?(?<tool>{TOOL_TAGS})(?:\s[^<>]{{0,500}})?>");
    Regex::new(&format!("{reasoning}|{tool}|{SPECIAL_TOKEN}")).expect("a valid pattern")
});

#[derive(Default)]
pub struct Markup {
    pub edits: Vec<Edit>,
    /// The text ends in reasoning that was never closed.
    pub is_cut_off: bool,
    /// The markers that open a block which may be reasoning, and is not safe to cut.
    pub doubtful: Vec<Range<usize>>,
}

struct Marker<'a> {
    range: Range<usize>,
    role: Role,
    kind: CutKind,
    /// The same for a marker that opens a block and one that closes it.
    name: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Opening,
    Closing,
    Alone,
}

pub fn find(page: &Page, subject: &Subject) -> Markup {
    let mut markup = Markup::default();
    if !page.is_prose() {
        return markup;
    }
    let mut asked_about = HashMap::new();
    let markers = MARKER.captures_iter(page.text).map(|found| Marker::new(&found));
    let markers = markers
        .filter(|marker| !*asked_about.entry(marker.name).or_insert_with(|| marker.is_in(subject)));
    let markers = markers.collect_vec();
    let mut blocks: Vec<(Range<usize>, CutKind)> = Vec::new();
    let mut has_reasoned = false;
    for (marker, end) in markers.iter().zip(block_ends(&markers)) {
        let Marker { range, role, kind, .. } = marker;
        let is_inside_last = blocks.last().is_some_and(|(last, _)| range.start < last.end);
        if is_inside_last || page.is_verbatim(range.start) {
            continue;
        }
        let line = page.line(range.start);
        let starts_line = page.text[line.start..range.start].trim_start().is_empty();
        let ends_line =
            page.text.get(range.end..line.end).is_none_or(|rest| rest.trim_start().is_empty());
        let starts_text = starts_line && page.text[..range.start].trim_start().is_empty();
        let follows_block = blocks.last().is_some_and(|(last, _)| last.end == range.start);
        // Further down, such a block may be part of a prompt that the run was asked to write.
        let may_be_the_work = marker.is_used_in_prompts() && !starts_text && blocks.is_empty();
        let block = match (role, kind, end) {
            (Role::Opening, ..) if may_be_the_work => {
                if starts_line {
                    markup.doubtful.push(range.clone());
                }
                has_reasoned = true;
                continue;
            }
            // In the middle of a sentence, a marker is being spoken of.
            (Role::Opening, _, Some(end))
                if starts_line || follows_block || *kind == CutKind::ToolMarkup && ends_line =>
            {
                range.start..end
            }
            (Role::Opening, CutKind::Reasoning, None)
                if starts_text || starts_line && ends_line =>
            {
                markup.is_cut_off = true;
                range.start..page.text.len()
            }
            // Some templates put the opening marker in the prompt, so the answer lacks it.
            (Role::Closing, CutKind::Reasoning, _)
                if !has_reasoned && !is_in_sentence(page.text, range) =>
            {
                blocks.clear();
                0..range.end
            }
            (Role::Alone, ..) if !is_in_sentence(page.text, range) => range.clone(),
            (_, CutKind::ToolMarkup, _) if starts_line && ends_line => range.clone(),
            _ => {
                has_reasoned |= *kind == CutKind::Reasoning;
                continue;
            }
        };
        has_reasoned |= *kind == CutKind::Reasoning;
        match blocks.last_mut() {
            Some((last, _)) if page.text[last.end..block.start].trim_start().is_empty() => {
                last.end = block.end
            }
            _ => blocks.push((block, *kind)),
        }
    }
    markup.edits = blocks.into_iter().map(|(block, kind)| removal(page, block, kind)).collect();
    markup
}

/// Whether a marker has a space and a word on each side, as one that is being spoken of does.
fn is_in_sentence(text: &str, marker: &Range<usize>) -> bool {
    let before = text[..marker.start].strip_suffix(' ');
    before.is_some_and(|before| before.ends_with(char::is_alphanumeric))
        && marker.end < text.trim_end().len()
}

fn removal(page: &Page, block: Range<usize>, kind: CutKind) -> Edit {
    let (before, after) = (&page.text[..block.start], &page.text[block.end..]);
    if before.trim_start().is_empty() {
        return Edit::remove(0..page.text.len() - after.trim_start().len(), kind);
    }
    let is_alone = before.trim_end_matches(' ').ends_with('\n')
        && (after.is_empty() || after.trim_start_matches(' ').starts_with(['\r', '\n']));
    if is_alone { page.remove_block(block, kind) } else { Edit::remove(block, kind) }
}

/// For each marker that opens a block, where the block ends.
fn block_ends(markers: &[Marker]) -> Vec<Option<usize>> {
    let mut next = HashMap::new();
    let mut next_tool_closing = None;
    let mut ends = vec![None; markers.len()];
    for (marker, end) in markers.iter().zip(&mut ends).rev() {
        let closing = next.get(&(marker.name, Role::Closing)).copied();
        let again = next.get(&(marker.name, Role::Opening)).copied().unwrap_or(usize::MAX);
        if marker.role == Role::Opening && marker.kind == CutKind::Reasoning {
            *end = closing;
        } else if marker.role == Role::Opening {
            // A model that makes up tool calls may also close them with the wrong tag.
            *end = [closing, next_tool_closing].into_iter().flatten().find(|&end| end < again);
        } else if marker.role == Role::Closing && marker.kind == CutKind::ToolMarkup {
            next_tool_closing = Some(marker.range.end);
        }
        next.insert((marker.name, marker.role), marker.range.end);
    }
    ends
}

impl<'a> Marker<'a> {
    fn new(found: &regex::Captures<'a>) -> Self {
        let (range, text) = (found.get_match().range(), found.get_match().as_str());
        let reasoning = reasoning::MARKERS
            .iter()
            .find(|(opening, closing)| text == *opening || text == *closing);
        let (role, kind, name) = match (reasoning, found.name("tool")) {
            (Some(&(opening, _)), _) if text == opening => {
                (Role::Opening, CutKind::Reasoning, opening)
            }
            (Some(&(opening, _)), _) => (Role::Closing, CutKind::Reasoning, opening),
            (None, Some(tag)) if text.starts_with("</") => {
                (Role::Closing, CutKind::ToolMarkup, tag.as_str())
            }
            (None, Some(tag)) => (Role::Opening, CutKind::ToolMarkup, tag.as_str()),
            (None, None) => (Role::Alone, CutKind::ToolMarkup, text.trim_end()),
        };
        Self { range, role, kind, name }
    }

    /// Whether people who write prompts use this tag too, to ask for reasoning or to show some.
    fn is_used_in_prompts(&self) -> bool {
        matches!(self.name, "<thinking>" | "<thought>" | "<reasoning>" | "<scratchpad>")
    }

    /// Whether the task asks for this marker, or about it.
    fn is_in(&self, subject: &Subject) -> bool {
        let is_tag_name = self.name.starts_with(char::is_lowercase);
        subject.mentions(&if is_tag_name {
            format!("<{}", self.name)
        } else {
            self.name.to_lowercase()
        })
    }
}
