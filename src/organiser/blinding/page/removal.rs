//! Taking a unit out of a text so that no gap, stray mark or empty bullet shows where it stood.

use std::ops::Range;

use itertools::Itertools;

use super::{BlockKind, Page};
use crate::organiser::blinding::pattern::pattern;
use crate::organiser::study::{CutKind, Edit};

impl Page<'_> {
    /// Removes whole sentences, or whole lines where nothing else stands on them.
    pub fn remove_sentences(&self, mut sentences: Vec<Range<usize>>, kind: CutKind) -> Vec<Edit> {
        sentences.sort_by_key(|sentence| sentence.start);
        sentences.dedup_by(|later, kept| {
            let gap = self.text.get(kept.end..later.start).unwrap_or_default();
            let is_same_block =
                self.block(kept.start).is_some_and(|block| block.range.contains(&later.start));
            let are_one = later.start < kept.end || is_same_block && gap.trim().is_empty();
            if are_one {
                kept.end = kept.end.max(later.end);
            }
            are_one
        });
        sentences.into_iter().map(|sentence| self.remove_sentence(sentence, kind)).collect()
    }

    fn remove_sentence(&self, unit: Range<usize>, kind: CutKind) -> Edit {
        let block = self.block(unit.start);
        let sentences = block.map(|block| self.sentences(block)).unwrap_or_default();
        let previous = sentences[..sentences.partition_point(|it| it.end <= unit.start)].last();
        let next = sentences.get(sentences.partition_point(|it| it.start < unit.end));
        let closes_emphasis = self.marks_in(&unit).any(|mark| mark.partner < unit.start);
        let ends_line = next.is_some_and(|next| self.text[unit.end..next.start].contains('\n'));
        let range = match (previous, next) {
            (Some(previous), None) => previous.end..unit.end,
            (Some(previous), Some(_)) if closes_emphasis || ends_line => previous.end..unit.end,
            (_, Some(next)) => unit.start..next.start,
            (None, None) if block.is_some_and(|block| block.kind == BlockKind::Cell) => unit,
            (None, None) => return self.remove_block(unit, kind),
        };
        Edit::replace(range.clone(), self.unpaired_marks(&range), kind)
    }

    /// Removes a stretch and, if only a bullet or a heading's marks stand beside it, its lines.
    pub fn remove_block(&self, range: Range<usize>, kind: CutKind) -> Edit {
        pattern!(LINE_MARKS = r"^(?:[\x20\t>\#*+-]|\d+[.)]|\[[\x20xX]\])*$");
        let (first, last) = (self.line(range.start), self.line(range.end));
        let before = self.text.get(first.start..range.start).unwrap_or_default();
        let after = self.text.get(range.end..last.end).unwrap_or_default();
        if LINE_MARKS.is_match(before) && after.trim_start_matches([' ', '\t', '#']).is_empty() {
            return Edit::remove(self.with_blank_lines(first.start..last.end), kind);
        }
        self.remove_words(range, kind)
    }

    /// Whole lines, with as many line breaks as leave the text round them spaced as it was.
    fn with_blank_lines(&self, lines: Range<usize>) -> Range<usize> {
        let (above, below) = (&self.text[..lines.start], &self.text[lines.end..]);
        if below.trim_start().is_empty() {
            let above = above.trim_end();
            // A rule that only set the last lines apart goes with them.
            let without_rule =
                ["\n\n---", "\n\r\n---"].iter().find_map(|rule| above.strip_suffix(rule));
            let end = if above.is_empty() { self.text.len() } else { lines.end };
            return without_rule.unwrap_or(above).trim_end().len()..end;
        }
        // Of two rules that only these lines stood between, one goes.
        if let Some(rest) = below.trim_start().strip_prefix("---\n\n")
            && above.ends_with("\n\n---\n\n")
        {
            return lines.start..self.text.len() - rest.len();
        }
        let is_blank = |line: Range<usize>| self.text[line].trim().is_empty();
        let end = if self.line_above(lines.start).is_none_or(is_blank) {
            self.line(self.text.len() - below.trim_start().len()).start
        } else {
            self.line_below(lines.end).map_or(lines.end, |next| next.start)
        };
        lines.start..end
    }

    /// Removes a part of a sentence with one of the spaces round it. A capital is handed on.
    pub fn remove_words(&self, range: Range<usize>, kind: CutKind) -> Edit {
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        let rest = after.trim_start_matches([' ', '\t']);
        let marks = self.unpaired_marks(&range);
        let lead = self.text.get(self.sentence(range.start).start..range.start).unwrap_or_default();
        if !lead.contains(char::is_alphanumeric) && !rest.starts_with(['\r', '\n']) {
            let end = self.text.len() - rest.len();
            let had_capital = self.text[range.clone()]
                .chars()
                .find(|it| it.is_alphabetic())
                .is_some_and(char::is_uppercase);
            return match plain_first_letter(rest) {
                Some(letter) if had_capital => {
                    let capital = format!("{marks}{}", letter.to_uppercase());
                    Edit::replace(range.start..end + letter.len_utf8(), capital, kind)
                }
                _ => Edit::replace(range.start..end, marks, kind),
            };
        }
        let needs_no_space =
            !after.starts_with(char::is_alphanumeric) && !after.starts_with(['`', '(', '"', '[']);
        let start =
            if needs_no_space { before.trim_end_matches([' ', '\t']).len() } else { range.start };
        Edit::replace(start..range.end, marks, kind)
    }

    /// Removes a comment and, if no code stands before it, its line.
    pub fn remove_comment(&self, comment: Range<usize>, kind: CutKind) -> Edit {
        let line = self.line(comment.start);
        let code = self.text[line.start..comment.start].trim_end();
        if !code.is_empty() {
            return Edit::remove(line.start + code.len()..line.end, kind);
        }
        let end = self.line_below(line.start).map_or(self.text.len(), |next| next.start);
        Edit::remove(line.start..end, kind)
    }

    /// The marks of emphasis in a stretch whose other ends are outside it, and so must stay.
    fn unpaired_marks(&self, range: &Range<usize>) -> String {
        let unpaired = self.marks_in(range).filter(|mark| !range.contains(&mark.partner));
        unpaired.filter_map(|mark| self.text.get(mark.range.clone())).join("")
    }

    fn marks_in(&self, range: &Range<usize>) -> impl Iterator<Item = &super::markdown::Mark> {
        let marks = &self.structure().marks;
        let (first, end) =
            (marks.partition_point(|mark| mark.range.start < range.start), range.end);
        marks[first..].iter().take_while(move |mark| mark.range.end <= end)
    }
}

/// The first letter of a text, if its first word is an ordinary one in lower case. A capital
/// would spoil `npm.js` or `iOS`.
fn plain_first_letter(text: &str) -> Option<char> {
    let word =
        text.split(char::is_whitespace).next()?.trim_end_matches([',', '.', ':', ';', '*', '_']);
    let is_plain = word.chars().all(|letter| letter.is_lowercase() || "'’-".contains(letter));
    word.chars().next().filter(|letter| is_plain && letter.is_lowercase())
}
