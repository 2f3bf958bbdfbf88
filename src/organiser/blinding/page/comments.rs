//! Comments, which are all that is ever cut from code.

use std::ops::Range;

use super::Page;

/// What opens a comment and, unless it runs to the end of the line, what closes it.
const MARKERS: [(&str, &str); 5] =
    [("<!--", "-->"), ("/*", "*/"), ("//", ""), ("# ", ""), ("-- ", "")];
/// A longer line is generated code, in which a marker is likely to be something else.
const LONGEST_LINE: usize = 1000;

impl Page<'_> {
    /// The comment that ends the line at an offset, with its markers, if the offset is inside it.
    pub fn comment(&self, offset: usize) -> Option<Range<usize>> {
        let comment = self.comment_in(self.line(offset))?;
        comment.contains(&offset).then_some(comment)
    }

    /// Whether a comment is a whole thought, and not one line of a sentence that is wrapped.
    pub fn is_whole_comment(&self, comment: &Range<usize>) -> bool {
        // The lines of a wrapped comment start in one column.
        let column = comment.start - self.line(comment.start).start;
        let is_comment = |line: Range<usize>| {
            self.comment_in(line.clone()).is_some_and(|other| other.start - line.start == column)
        };
        let words =
            self.text[comment.clone()].trim_start_matches(|sign: char| !sign.is_alphanumeric());
        let starts = words.starts_with(char::is_uppercase)
            || !self.line_above(comment.start).is_some_and(is_comment);
        starts && (words.ends_with('.') || !self.line_below(comment.start).is_some_and(is_comment))
    }

    fn comment_in(&self, line: Range<usize>) -> Option<Range<usize>> {
        if line.len() > LONGEST_LINE {
            return None;
        }
        let line = self.trimmed(line);
        let text = &self.text[line.clone()];
        let starts = MARKERS.iter().flat_map(|&(opening, closing)| {
            let is_comment = move |&start: &usize| {
                let (code, comment) = text.split_at(start);
                let closes_at_end = closing.is_empty()
                    || comment
                        .find(closing)
                        .is_some_and(|end| end + closing.len() == comment.len());
                // In Python `a // b` divides, and in a shell `cmd -- file` ends the options.
                let may_follow_code = code.ends_with([' ', '\t'])
                    && (!matches!(opening, "//" | "-- ")
                        || code.trim_end().ends_with([';', ',', '{', '}']));
                closes_at_end && (code.is_empty() || may_follow_code && is_outside_strings(code))
            };
            text.match_indices(opening).map(|(start, _)| start).find(is_comment)
        });
        starts.min().map(|start| line.start + start..line.end)
    }
}

fn is_outside_strings(code: &str) -> bool {
    ['"', '\'', '`'].into_iter().all(|quote| code.matches(quote).count().is_multiple_of(2))
}
