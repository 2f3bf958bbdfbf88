//! Searching one text for a regular expression, in a way that can be stopped.

use std::ops::Range;

use fancy_regex::{ByteSet, RegexInput, RegexOptionsBuilder};
use itertools::Either;

use super::deadline::Deadline;
use super::dialect::{Boundary, spell_out};

#[derive(Debug, Clone)]
pub enum Engine {
    Linear(regex::Regex),
    /// This is far slower, so it serves only look-around and back-references.
    Backtracking(Box<Backtracking>),
}

#[derive(Debug, Clone)]
pub struct Backtracking {
    regex: fancy_regex::Regex,
    /// The bytes that a match can begin with, where those are known.
    first_bytes: Option<ByteSet>,
}

/// A search that passed its deadline, or that backtracked too often in one attempt.
pub struct TooSlow;

type Found = Result<Range<usize>, TooSlow>;

impl Engine {
    /// The error says in one line what is wrong with `source`.
    pub fn new(source: &str) -> Result<Self, String> {
        let refusal = match regex::Regex::new(&spell_out(source, Boundary::AsciiFlag)) {
            Ok(regex) => return Ok(Self::Linear(regex)),
            Err(error) => error.to_string(),
        };
        let reason = match Backtracking::new(&spell_out(source, Boundary::LookAround)) {
            Ok(engine) => return Ok(Self::Backtracking(Box::new(engine))),
            Err(error) if refusal.contains("not supported") => error.to_string(),
            // The lines before the last only draw an arrow under the pattern.
            Err(_) => refusal.lines().last().unwrap_or_default().to_owned(),
        };
        Err(reason.trim_start_matches("error: ").to_owned())
    }

    /// Every match in order. Nothing follows an error.
    pub fn find_all<'a>(
        &'a self,
        text: &'a str,
        deadline: &'a Deadline,
    ) -> impl Iterator<Item = Found> + 'a {
        match self {
            Self::Linear(regex) => Either::Left(regex.find_iter(text).map(|hit| Ok(hit.range()))),
            Self::Backtracking(engine) => {
                let first = engine.find_from(text, 0, deadline);
                Either::Right(std::iter::successors(first, move |last| {
                    let last = last.as_ref().ok()?;
                    engine.find_from(text, last.end.max(last.start + 1), deadline)
                }))
            }
        }
    }
}

impl Backtracking {
    fn new(source: &str) -> Result<Self, Box<fancy_regex::Error>> {
        Ok(Self {
            regex: fancy_regex::Regex::new(source)?,
            first_bytes: RegexOptionsBuilder::new().start_bytes(source)?,
        })
    }

    /// Makes one attempt at each offset. The crate's own search cannot be interrupted, and it
    /// counts each offset against its limit on backtracking, so a long text alone would exceed it.
    fn find_from(&self, text: &str, from: usize, deadline: &Deadline) -> Option<Found> {
        for start in (from..=text.len()).filter(|&start| self.may_start_at(text, start)) {
            if deadline.has_passed() {
                return Some(Err(TooSlow));
            }
            match self.regex.find_input(RegexInput::new(text).from_pos(start).anchored(true)) {
                Ok(Some(hit)) => return Some(Ok(hit.range())),
                Ok(None) => {}
                Err(_) => return Some(Err(TooSlow)),
            }
        }
        None
    }

    fn may_start_at(&self, text: &str, offset: usize) -> bool {
        match (&self.first_bytes, text.as_bytes().get(offset)) {
            (Some(first_bytes), Some(&byte)) if !first_bytes.contains(byte) => false,
            _ => text.is_char_boundary(offset),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(200))]

        #[test]
        fn attempts_at_each_offset_find_what_one_search_finds(
            source in prop::sample::select(vec![
                "(?<!a)b", "(?<=é)b*", "a(?=b)", "(?!a)", "^(?=.*b)a", "(?m)^(?!a).+$", r"(.)\1",
                "(?i)(?<!b)É", "(?=a|é).",
            ]),
            text in "[abé\n]{0,12}",
        ) {
            let engine = Backtracking::new(source).unwrap();
            let ours = engine.find_from(&text, 0, &Deadline::from_now()).and_then(Result::ok);
            prop_assert_eq!(ours, engine.regex.find(&*text).unwrap().map(|hit| hit.range()));
        }
    }
}
