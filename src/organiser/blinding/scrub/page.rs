//! A text as the rules see it: its lines, its code, and where a cut may be made.

use std::cell::OnceCell;
use std::ops::Range;

use regex::Regex;

use super::Topic;
use super::names::Names;
use crate::organiser::blinding::pattern::pattern;

/// No rule needs to see further than this from a word, however long its line.
const REACH: usize = 600;

pub struct Page<'a> {
    pub text: &'a str,
    /// In ASCII lower case, which has the same offsets.
    pub lower: String,
    pub names: &'a Names,
    pub topic: &'a Topic<'a>,
    is_source_file: bool,
    /// The stretches round telling words, in order.
    windows: Vec<Range<usize>>,
    fences: OnceCell<Vec<Fence>>,
}

#[derive(Debug, Clone)]
pub struct Fence {
    /// With both of its marker lines.
    pub whole: Range<usize>,
    pub inside: Range<usize>,
    holds_code: bool,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str, path: &str, names: &'a Names, topic: &'a Topic) -> Self {
        let extension = path.rsplit_once('.').map_or("md", |(_, extension)| extension);
        let is_prose = ["md", "markdown", "mdx", "txt", "rst", "log"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(extension));
        let mut page = Self {
            text,
            lower: text.to_ascii_lowercase(),
            names,
            topic,
            is_source_file: !is_prose,
            windows: Vec::new(),
            fences: OnceCell::new(),
        };
        let mut from = 0;
        while let Some(found) = names.next_telling(&page.lower[from..]) {
            let line = page.line(from + found);
            match page.windows.last_mut() {
                Some(last) if last.end >= line.start => last.end = line.end,
                _ => page.windows.push(line.clone()),
            }
            // A word may straddle the end of a window that was cut from a very long line.
            let is_cut = !page.text[line.end..].starts_with(['\r', '\n']) && line.end < text.len();
            from = text.ceil_char_boundary(
                if is_cut { line.end - REACH / 2 } else { line.end }.max(from + found + 1),
            );
        }
        page
    }

    pub fn has_telling_words(&self) -> bool {
        !self.windows.is_empty()
    }

    /// The matches near telling words. `word` must be in each, which spares most searches.
    pub fn find<'p>(
        &'p self,
        word: &'p str,
        regex: &'p std::sync::LazyLock<Regex>,
    ) -> impl Iterator<Item = Range<usize>> + 'p {
        self.windows_with(word).flat_map(|(start, window)| {
            regex.find_iter(window).map(move |it| start + it.start()..start + it.end())
        })
    }

    /// Where a word or phrase stands by itself.
    pub fn find_words<'p>(&'p self, words: &'p str) -> impl Iterator<Item = Range<usize>> + 'p {
        let all = self.windows_with(words).flat_map(move |(start, window)| {
            window.match_indices(words).map(move |(at, _)| start + at..start + at + words.len())
        });
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        all.filter(move |it| {
            !self.lower[..it.start].ends_with(is_letter)
                && !self.lower[it.end..].starts_with(is_letter)
        })
    }

    pub fn windows_with<'p>(
        &'p self,
        word: &'p str,
    ) -> impl Iterator<Item = (usize, &'p str)> + 'p {
        let windows = self.windows.iter().map(|window| (window.start, &self.lower[window.clone()]));
        windows.filter(move |(_, window)| window.contains(word))
    }

    /// Without its line break.
    pub fn line(&self, at: usize) -> Range<usize> {
        let low = self.text.floor_char_boundary(at.saturating_sub(REACH));
        let high = self.text.floor_char_boundary(at + REACH);
        let start = self.text[low..at].rfind('\n').map_or(low, |found| low + found + 1);
        start..self.text[at..high].find(['\r', '\n']).map_or(high, |found| at + found)
    }

    /// The rest of the line before and after a stretch, in lower case.
    pub fn round(&self, range: &Range<usize>) -> (&str, &str) {
        (
            &self.lower[self.line(range.start).start..range.start],
            &self.lower[range.end..self.line(range.end).end],
        )
    }

    /// Whole lines with their break and, if that would leave two blank lines, one of those.
    pub fn whole_lines(&self, range: Range<usize>) -> Range<usize> {
        let past_break = |at: usize| {
            let rest = &self.text[at..];
            let after = rest.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
            after.map_or(at, |after| self.text.len() - after.len())
        };
        let (start, end) = (self.line(range.start).start, past_break(self.line(range.end).end));
        let before = self.text[..start].trim_end_matches('\r').strip_suffix('\n');
        let follows_blank =
            before.is_none_or(|before| before.trim_end_matches('\r').ends_with('\n'));
        match (follows_blank, self.text[end..].trim_start().is_empty()) {
            (true, true) => before.map_or(0, str::len)..self.text.len(),
            (true, false) => start..past_break(end),
            (false, _) => start..end,
        }
    }

    pub fn fence(&self, at: usize) -> Option<&Fence> {
        let fences = self.fences.get_or_init(|| fences(&self.lower));
        let next = fences.partition_point(|fence| fence.inside.end <= at);
        fences.get(next).filter(|fence| fence.inside.contains(&at))
    }

    pub fn is_code(&self, at: usize) -> bool {
        self.is_source_file || self.fence(at).is_some_and(|fence| fence.holds_code)
    }

    pub fn is_heading(&self, at: usize) -> bool {
        pattern!(HEADING = r"^(?:\#{1,6} |\*\*[^*]+\*\*:?\s*$)");
        !self.is_code(at) && HEADING.is_match(&self.lower[self.line(at)])
    }

    /// Whether it is the first line with anything on it.
    pub fn is_title(&self, at: usize) -> bool {
        self.text[..self.line(at).start].trim_start().is_empty()
    }

    /// The prose round a place: a paragraph without its markers, a table cell, a comment or
    /// a string. `None` in bare code, where no sentence can be cut.
    pub fn passage(&self, at: usize) -> Option<Range<usize>> {
        pattern!(MARKERS = r"^\s*(?:(?:[-*+•>]|\#{1,6}|\d+[.)]|\[[\x20x]\]) )*");
        let line = self.line(at);
        if self.is_code(at) {
            return self
                .comment(&line, at)
                .or_else(|| self.between(&line, at, '"'))
                .or_else(|| self.between(&line, at, '\''));
        }
        if self.text[line.clone()].trim_start().starts_with('|') {
            let start = line.start + self.text[line.start..at].rfind('|')? + 1;
            return Some(
                self.trim(start..self.text[at..line.end].find('|').map_or(line.end, |it| at + it)),
            );
        }
        let (mut first, mut last) = (line.clone(), line);
        while let Some(above) = self
            .line_above(&first)
            .filter(|above| at - above.start < REACH && self.runs_on(above, &first))
        {
            first = above;
        }
        while let Some(below) = self
            .line_below(&last)
            .filter(|below| below.end - at < REACH && self.runs_on(&last, below))
        {
            last = below;
        }
        let markers = MARKERS.find(&self.lower[first.clone()]).map_or(0, |it| it.len());
        Some(self.trim((first.start + markers).min(at)..last.end))
    }

    fn comment(&self, line: &Range<usize>, at: usize) -> Option<Range<usize>> {
        pattern!(OPENING = r#"(?:^|\s)(?://+!?|\#+|--|/\*+|<!--|;;)(?:\s|$)|^\s*(?:\*\s|"""|''')"#);
        pattern!(CLOSING = r#"\*/|-->|"""|'''"#);
        pattern!(WORDS_ALONE = r"^\s*(?:[a-z][\w'`.,:/-]* ){4}[^=(){};]*$");
        let start = match OPENING.find(&self.lower[line.start..at]) {
            Some(opening) => line.start + opening.end(),
            // The middle of a long comment or string has no marker of its own.
            None if WORDS_ALONE.is_match(&self.lower[line.clone()])
                && !self.lower[line.clone()].contains(" -") =>
            {
                line.start
            }
            None => return None,
        };
        let end = CLOSING.find(&self.lower[at..line.end]).map_or(line.end, |it| at + it.start());
        Some(self.trim(start..end))
    }

    fn between(&self, line: &Range<usize>, at: usize, quote: char) -> Option<Range<usize>> {
        let quotes =
            self.text[line.clone()].match_indices(quote).map(|(found, _)| line.start + found);
        let quotes: Vec<_> = quotes.filter(|&found| !self.text[..found].ends_with('\\')).collect();
        let string =
            quotes.chunks_exact(2).map(|ends| ends[0] + 1..ends[1]).find(|it| it.contains(&at))?;
        // A line break inside a string ends a passage as a real one does.
        let start = self.text[string.start..at]
            .rfind("\\n")
            .map_or(string.start, |it| string.start + it + 2);
        Some(start..self.text[at..string.end].find("\\n").map_or(string.end, |it| at + it))
    }

    pub fn line_above(&self, line: &Range<usize>) -> Option<Range<usize>> {
        let before = self.text[..line.start].strip_suffix('\n')?;
        Some(self.line(before.trim_end_matches('\r').len()))
    }

    pub fn line_below(&self, line: &Range<usize>) -> Option<Range<usize>> {
        let after = self.text[line.end..].trim_start_matches('\r').strip_prefix('\n')?;
        Some(self.line(self.text.len() - after.len()))
    }

    /// Whether the lower line continues a sentence that was wrapped by hand.
    fn runs_on(&self, upper: &Range<usize>, lower: &Range<usize>) -> bool {
        let (upper, lower) =
            (&self.text[upper.clone()], self.text[lower.clone()].trim_start_matches([' ', '>']));
        let is_open = upper.ends_with(|c: char| c.is_alphanumeric() || ",`".contains(c))
            && !upper.starts_with(['#', '|']);
        is_open
            && !lower.starts_with("```")
            && lower.starts_with(|c: char| {
                c.is_lowercase() || upper.len() > 60 && (c.is_alphabetic() || c == '`')
            })
    }

    pub fn trim(&self, range: Range<usize>) -> Range<usize> {
        let text = &self.text[range.clone()];
        let start = range.end - text.trim_start().len();
        start..start + text.trim().len()
    }
}

fn fences(lower: &str) -> Vec<Fence> {
    let (mut fences, mut open, mut at) = (Vec::new(), None::<(Range<usize>, &str)>, 0);
    let fence = |(opening, tag): (Range<usize>, &str), closing: Range<usize>| Fence {
        whole: opening.start..closing.end,
        inside: opening.end..closing.start,
        holds_code: !matches!(tag, "" | "md" | "markdown" | "text" | "txt"),
    };
    for line in lower.split_inclusive('\n') {
        let marker = at..at + line.len();
        at = marker.end;
        if let Some(tag) = line.trim().strip_prefix("```") {
            match open.take() {
                Some(opening) => {
                    fences.push(fence(opening, marker.start..marker.start + line.trim_end().len()))
                }
                None => open = Some((marker, tag.trim_matches(['`', ' ']))),
            }
        }
    }
    fences.extend(open.map(|opening| fence(opening, at..at)));
    fences
}
