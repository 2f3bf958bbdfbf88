//! Unicode's sentence rules, kept from being misled by Markdown, wrapping and abbreviations.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::markdown::Block;
use crate::organiser::blinding::pattern::pattern;

/// A line this long that ends in no stop has probably been wrapped.
const WRAPPED_LINE: usize = 60;
const STOPS: [char; 8] = ['.', '!', '?', ':', '。', '！', '？', '：'];

/// In order, and without the white space round them.
pub fn split(text: &str, block: &Block) -> Vec<Range<usize>> {
    let (start, written) = (block.range.start, &text[block.range.clone()]);
    // The rules read a copy in which some ASCII signs are changed, so every offset is the same.
    let mut copy = written.as_bytes().to_vec();
    for byte in copy.iter_mut().filter(|byte| matches!(byte, b'*' | b'_' | b'~')) {
        *byte = b'"';
    }
    let mut disarm = |range: Range<usize>| {
        for byte in copy[range].iter_mut().filter(|byte| b".!?\r\n".contains(byte)) {
            *byte = b'-';
        }
    };
    for span in &block.unbreakable {
        disarm(span.start.saturating_sub(start)..span.end - start);
    }
    // The second form is a dot inside a name or a path, as in `.Rprofile` and `README.MD`.
    pattern!(
        NOT_A_STOP = r"\b(?:[a-z]\.[a-z]|vs|cf|dr|mr|mrs|ms|prof|st|fig|approx|bzw|sr|sra)\.
            |[.!?][0-9a-z/\\]|(?m:^[\x20>*]*\d+\.)"
    );
    NOT_A_STOP.find_iter(&written.to_ascii_lowercase()).for_each(|found| disarm(found.range()));
    for line_break in wrapping_breaks(written) {
        copy[line_break].fill(b' ');
    }
    let copy = String::from_utf8_lossy(&copy);
    let sentences = copy.split_sentence_bound_indices().map(|(offset, sentence)| {
        let sentence = written.get(offset..offset + sentence.len()).unwrap_or_default();
        let lead = sentence.len() - sentence.trim_start_matches([' ', '\t', '>']).len();
        start + offset + lead..start + offset + sentence.trim_end().len().max(lead)
    });
    sentences.filter(|sentence| !sentence.is_empty()).collect()
}

/// The line breaks that are in the middle of a sentence. Others part two fields or two verses.
fn wrapping_breaks(block: &str) -> impl Iterator<Item = Range<usize>> {
    let is_mark = |sign: char| matches!(sign, ' ' | '\t' | '*' | '_' | '>');
    let mut line_start = 0;
    block.match_indices('\n').filter_map(move |(end, _)| {
        let line = block[line_start..end].trim_end_matches('\r');
        let line_break = line_start + line.len()..end + 1;
        line_start = end + 1;
        let next = block[line_start..].trim_start_matches(is_mark);
        let next_is_field =
            next.chars().take(30).take_while(|&sign| sign != '\n').any(|sign| sign == ':');
        let looks_wrapped = next.starts_with(char::is_lowercase) || line.len() >= WRAPPED_LINE;
        let goes_on = (looks_wrapped && !next_is_field) || line.ends_with(',');
        (goes_on && !line.trim_end_matches(is_mark).ends_with(STOPS)).then_some(line_break)
    })
}
