//! Two texts with their lines aligned and their differing words marked.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

use super::sheet::Line;
use super::{LineKind, Role, Sheet};

/// After this, what is left is compared more coarsely.
const PATIENCE: Duration = Duration::from_secs(1);
/// Below these shares, marks would cover nearly everything and so tell nothing.
const ALIKE_TEXTS: f64 = 0.25;
const ALIKE_LINES: f64 = 0.4;

pub enum Diff {
    /// Both have the same number of lines.
    Aligned([Arc<Sheet>; 2]),
    Same,
    LittleShared,
}

pub fn diff(texts: [Arc<str>; 2]) -> Diff {
    let deadline = Some(Instant::now() + PATIENCE);
    let plain = texts.map(Sheet::plain);
    let [left, right] = plain
        .each_ref()
        .map(|sheet| (0..sheet.lines.len()).map(|line| sheet.text_of(line)).collect_vec());
    if left == right {
        return Diff::Same;
    }
    let mut aligned = plain.clone();
    aligned.iter_mut().for_each(|sheet| sheet.lines.clear());
    let mut shared = 0;
    for step in capture_diff_slices_deadline(Algorithm::Patience, &left, &right, deadline) {
        let (tag, old, new) = step.as_tag_tuple();
        for lines in old.zip_longest(new) {
            let (old, new) = lines.left_and_right();
            let lines =
                [old.map(|line| &plain[0].lines[line]), new.map(|line| &plain[1].lines[line])];
            shared += match lines {
                [Some(line), _] if tag == DiffTag::Equal => {
                    2 * weight(&plain[0].text[line.range.clone()])
                }
                [Some(old), Some(new)] => {
                    mark_words(&mut aligned, [old, new].map(|line| line.range.clone()), deadline)
                }
                _ => 0,
            };
            for (sheet, line) in aligned.iter_mut().zip(lines) {
                let kind = if tag == DiffTag::Equal { LineKind::Text } else { LineKind::Different };
                let (end, number) =
                    sheet.lines.last().map_or((0, 0), |last| (last.range.end, last.number));
                let filler = Line { range: end..end, number, kind: LineKind::Filler };
                sheet.lines.push(line.map_or(filler, |line| Line { kind, ..line.clone() }));
            }
        }
    }
    match shared as f64
        >= ALIKE_TEXTS * plain.iter().map(|sheet| weight(&sheet.text)).sum::<usize>() as f64
    {
        true => Diff::Aligned(aligned.map(Arc::new)),
        false => Diff::LittleShared,
    }
}

fn weight(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// Returns the weight that the two lines share, or 0 where they are too unlike to mark.
fn mark_words(
    sheets: &mut [Sheet; 2],
    lines: [Range<usize>; 2],
    deadline: Option<Instant>,
) -> usize {
    let texts = sheets.each_ref().map(|sheet| Arc::clone(&sheet.text));
    let texts = [0, 1].map(|side| &texts[side][lines[side].clone()]);
    let words = texts.map(|text| text.split_word_bounds().collect_vec());
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &words[0], &words[1], deadline);
    let equal = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    let shared = 2 * equal
        .flat_map(|step| &words[0][step.old_range()])
        .map(|word| weight(word))
        .sum::<usize>();
    if (shared as f64) < ALIKE_LINES * texts.map(weight).iter().sum::<usize>() as f64 {
        return 0;
    }
    let mut starts = lines.map(|line| line.start);
    for step in steps {
        for (side, range) in [step.old_range(), step.new_range()].into_iter().enumerate() {
            let end =
                starts[side] + words[side][range].iter().map(|word| word.len()).sum::<usize>();
            if step.tag() != DiffTag::Equal {
                sheets[side].paint(starts[side]..end, Role::Different);
            }
            starts[side] = end;
        }
    }
    shared
}
