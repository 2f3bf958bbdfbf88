//! Two texts with their lines aligned and their differing words marked.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

use super::styled_text::Line;
use super::worker::is_too_long_to_parse;
use super::{LineKind, Role, StyledText};

/// After this time, what is left is compared more coarsely.
const TIME_LIMIT: Duration = Duration::from_secs(1);
/// Where texts or lines share less than this, marks would cover nearly all and so tell nothing.
const MIN_SHARE_OF_TEXTS: f64 = 0.25;
const MIN_SHARE_OF_LINES: f64 = 0.4;

pub enum Diff {
    /// Both have the same number of lines.
    Aligned([Arc<StyledText>; 2]),
    Same,
    LittleShared,
    TooLong,
}

pub fn diff(texts: [Arc<str>; 2]) -> Diff {
    if texts[0].lines().eq(texts[1].lines()) {
        return Diff::Same;
    }
    if texts.iter().any(|text| is_too_long_to_parse(text)) {
        return Diff::TooLong;
    }
    let deadline = Some(Instant::now() + TIME_LIMIT);
    let total_weight = weight(&texts[0]) + weight(&texts[1]);
    let mut aligned = texts.clone().map(StyledText::without_lines);
    let plain = texts.map(StyledText::plain);
    let [left, right] = plain
        .each_ref()
        .map(|styled| (0..styled.lines.len()).map(|line| styled.text_of(line)).collect_vec());
    let mut shared_weight = 0;
    for step in capture_diff_slices_deadline(Algorithm::Patience, &left, &right, deadline) {
        let (tag, left_indices, right_indices) = step.as_tag_tuple();
        let kind = if tag == DiffTag::Equal { LineKind::Text } else { LineKind::Different };
        for indices in left_indices.zip_longest(right_indices) {
            let (on_left, on_right) = indices.left_and_right();
            let lines = [on_left.map(|i| plain[0].lines[i]), on_right.map(|i| plain[1].lines[i])];
            shared_weight += match lines {
                [Some(line), _] if tag == DiffTag::Equal => {
                    2 * weight(&plain[0].text[line.range()])
                }
                [Some(one), Some(other)] => {
                    mark_words(&mut aligned, [one.range(), other.range()], deadline)
                }
                _ => 0,
            };
            for (styled, line) in aligned.iter_mut().zip(lines) {
                push_or_fill(styled, line, kind);
            }
        }
    }
    if (shared_weight as f64) < MIN_SHARE_OF_TEXTS * total_weight as f64 {
        return Diff::LittleShared;
    }
    Diff::Aligned(aligned.map(Arc::new))
}

fn push_or_fill(styled: &mut StyledText, line: Option<Line>, kind: LineKind) {
    match line {
        Some(line) => styled.push_line(line.range(), line.number(), kind),
        None => styled.lines.push(Line::filler_after(styled.lines.last())),
    }
}

/// Spaces count for nothing, or any two indented texts would seem alike.
fn weight(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// Returns the weight that the two lines share, or 0 where they are too unlike to mark.
fn mark_words(
    sides: &mut [StyledText; 2],
    lines: [Range<usize>; 2],
    deadline: Option<Instant>,
) -> usize {
    let texts = sides.each_ref().map(|styled| Arc::clone(&styled.text));
    let texts = [0, 1].map(|side| &texts[side][lines[side].clone()]);
    let words = texts.map(|text| text.split_word_bounds().collect_vec());
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &words[0], &words[1], deadline);
    let equal_steps = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    let equal_words = equal_steps.flat_map(|step| &words[0][step.old_range()]);
    let shared_weight = 2 * equal_words.map(|word| weight(word)).sum::<usize>();
    let total_weight = weight(texts[0]) + weight(texts[1]);
    if (shared_weight as f64) < MIN_SHARE_OF_LINES * total_weight as f64 {
        return 0;
    }
    let mut starts = lines.map(|line| line.start);
    for step in steps {
        for (side, range) in [step.old_range(), step.new_range()].into_iter().enumerate() {
            let length: usize = words[side][range].iter().map(|word| word.len()).sum();
            if step.tag() != DiffTag::Equal {
                sides[side].paint(starts[side]..starts[side] + length, Role::Different);
            }
            starts[side] += length;
        }
    }
    shared_weight
}
