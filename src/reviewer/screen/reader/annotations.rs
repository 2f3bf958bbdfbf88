//! What a screen knows about a pair besides its text, for the reader to draw over it.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::base::words::clip;
use crate::reviewer::{Pair, Quote, Within};

pub struct Annotations<'a> {
    pub citations: Vec<Citation<'a>>,
    pub cuts: &'a [FileCuts],
    /// The files that have been on the screen. The others stand out.
    pub seen: &'a BTreeSet<(Within, usize)>,
}

/// A stretch of a file to underline, with a sign for the gutter.
pub struct Citation<'a> {
    pub within: Within,
    pub path: &'a str,
    pub range: Range<usize>,
    pub sign: char,
}

/// The stretches of a file to strike out, in order.
pub struct FileCuts {
    pub within: Within,
    pub path: String,
    pub ranges: Vec<Range<usize>>,
}

impl<'a> Citation<'a> {
    pub fn of(quote: &'a Quote, sign: char) -> Self {
        Self { within: quote.within(), path: quote.path(), range: quote.range(), sign }
    }

    /// The sign for an item of a numbered list. The gutter has room for one character.
    pub fn digit(index: usize) -> char {
        ('1'..='9').nth(index).unwrap_or('+')
    }

    /// The sign for an item of a lettered list.
    pub fn letter(index: usize) -> char {
        ('A'..='Z').nth(index).unwrap_or('+')
    }
}

pub fn short_name(path: &str) -> String {
    clip(path.rsplit('/').next().unwrap_or_default(), 28)
}

/// Where a byte of a file stands, such as `answer.md:12`. A file with no text has no line.
pub fn file_and_line(pair: &Pair, within: Within, path: &str, offset: usize) -> String {
    let name = short_name(path);
    let Ok(text) = pair.text(within, path) else {
        return name;
    };
    let before = text.as_bytes().get(..offset).unwrap_or_default();
    format!("{name}:{}", memchr::memchr_iter(b'\n', before).count() + 1)
}
