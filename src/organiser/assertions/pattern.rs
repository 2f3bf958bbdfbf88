//! A pattern that decides an assertion from the text of a run's files.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use itertools::Either;
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr};

use super::{Boundary, spell_out};
use crate::base::document::Document;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Contains,
    NotContains,
    Regex,
    NotRegex,
}

impl Kind {
    /// Whether a match fails the run.
    pub fn is_negated(self) -> bool {
        matches!(self, Self::NotContains | Self::NotRegex)
    }

    pub fn is_regex(self) -> bool {
        matches!(self, Self::Regex | Self::NotRegex)
    }
}

/// Known to compile. Literals are case-sensitive; a regex is in the `regex` crate's
/// dialect, with look-around and back-references.
#[derive(Debug, Clone, Serialize)]
pub struct Pattern {
    kind: Kind,
    value: String,
    files: Option<String>,
    #[serde(skip)]
    engine: Engine,
    #[serde(skip)]
    glob: Option<GlobMatcher>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("the pattern is empty")]
    Empty,
    #[error("this is not a regular expression: {0}")]
    Regex(String),
    #[error("the file filter is not a glob: {0}")]
    Glob(String),
    #[error("the pattern is too slow and was stopped; avoid look-around and nested repeats")]
    TooSlow,
}

/// A match: the file's place in its run, and the bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hit {
    pub file: usize,
    pub range: Range<usize>,
}

impl Pattern {
    /// How long a command lets a pattern run.
    pub const PATIENCE: Duration = Duration::from_secs(10);

    /// `files` is a glob. Without a `/` it is matched against a file's name, in any folder.
    pub fn new(kind: Kind, value: &str, files: Option<&str>) -> Result<Self, PatternError> {
        if value.is_empty() {
            return Err(PatternError::Empty);
        }
        let source = match kind.is_regex() {
            true => value.to_owned(),
            false => regex::escape(value),
        };
        let files = files.map(str::trim).filter(|glob| !glob.is_empty());
        Ok(Self {
            kind,
            value: value.to_owned(),
            files: files.map(str::to_owned),
            engine: Engine::new(&source)?,
            glob: files.map(compile_glob).transpose()?,
        })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn value(&self) -> &str {
        &self.value
    }

    pub fn files(&self) -> Option<&str> {
        self.files.as_deref()
    }

    /// Whether the pattern looks into this file.
    pub fn reads(&self, file: &Document) -> bool {
        let chosen = |glob: &GlobMatcher| glob.is_match(&file.path);
        file.text().is_some() && self.glob.as_ref().is_none_or(chosen)
    }

    /// Every match, in the order of the files.
    pub fn hits<'a>(
        &'a self,
        files: &'a [Document],
    ) -> impl Iterator<Item = Result<Hit, PatternError>> + 'a {
        let read = files.iter().enumerate().filter(|(_, file)| self.reads(file));
        read.flat_map(|(file, document)| {
            let ranges = self.engine.find(document.text().unwrap_or_default());
            ranges.map(move |range| range.map(|range| Hit { file, range }))
        })
    }

    /// A `not-` pattern passes when no file matches, the others when any does.
    pub fn passes(&self, files: &[Document]) -> Result<bool, PatternError> {
        let matched = self.hits(files).next().transpose()?.is_some();
        Ok(matched != self.kind.is_negated())
    }
}

fn compile_glob(glob: &str) -> Result<GlobMatcher, PatternError> {
    let anchored = match glob.contains('/') {
        true => glob.trim_start_matches("./").to_owned(),
        false => format!("**/{glob}"),
    };
    let built = GlobBuilder::new(&anchored).literal_separator(true).build();
    built
        .map(|glob| glob.compile_matcher())
        .map_err(|error| PatternError::Glob(error.kind().to_string()))
}

#[derive(Debug, Clone)]
enum Engine {
    Linear(regex::Regex),
    /// Far slower, so only for look-around and back-references.
    Backtracking(fancy_regex::Regex),
}

impl Engine {
    fn new(source: &str) -> Result<Self, PatternError> {
        let refusal = match regex::Regex::new(&spell_out(source, Boundary::AsciiFlag)) {
            Ok(regex) => return Ok(Self::Linear(regex)),
            Err(error) => error.to_string(),
        };
        let reason = match fancy_regex::Regex::new(&spell_out(source, Boundary::LookAround)) {
            Ok(regex) => return Ok(Self::Backtracking(regex)),
            Err(error) if refusal.contains("not supported") => error.to_string(),
            // The lines before the last only draw an arrow under the pattern.
            Err(_) => refusal.lines().last().unwrap_or_default().to_owned(),
        };
        let reason = reason.trim_start_matches("error: ");
        Err(PatternError::Regex(reason.to_owned()))
    }

    fn find<'a>(
        &'a self,
        text: &'a str,
    ) -> impl Iterator<Item = Result<Range<usize>, PatternError>> + 'a {
        match self {
            Self::Linear(regex) => Either::Left(regex.find_iter(text).map(|hit| Ok(hit.range()))),
            Self::Backtracking(regex) => Either::Right(
                regex
                    .find_iter(text)
                    .map(|hit| hit.map(|hit| hit.range()).map_err(|_| PatternError::TooSlow)),
            ),
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.value, &self.files) == (other.kind, &other.value, &other.files)
    }
}

impl Eq for Pattern {}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} `{}`", self.kind, self.value)?;
        match &self.files {
            Some(glob) => write!(formatter, " in {glob}"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(kind: Kind, value: &str, glob: Option<&str>) -> Result<bool, PatternError> {
        let files = [
            Document::new("notes.md", "Costs $5 (net)."),
            Document::new("contracts/Token.sol", "import \"./ERC20.sol\";"),
        ];
        Pattern::new(kind, value, glob)?.passes(&files)
    }

    #[test]
    fn any_file_can_match_and_a_negated_pattern_needs_none_to() {
        assert_eq!(passes(Kind::Contains, "$5 (net)", None), Ok(true));
        assert_eq!(passes(Kind::Contains, "costs", None), Ok(false));
        assert_eq!(passes(Kind::NotContains, "import", None), Ok(false));
        assert_eq!(passes(Kind::Regex, r"(?i)costs \$\d", None), Ok(true));
        assert_eq!(passes(Kind::NotRegex, r#"import (?!")"#, None), Ok(true));
    }

    #[test]
    fn word_characters_are_ascii_with_or_without_look_around() {
        let files = [Document::new("a.md", "API를 ٣")];
        let passes = |value| Pattern::new(Kind::Regex, value, None).unwrap().passes(&files);
        assert_eq!(
            [r"API\b", r"(?<!x)API\b", r"\d", r"I\w"].map(passes),
            [true, true, false, false].map(Ok)
        );
    }

    #[test]
    fn a_glob_without_a_slash_looks_in_every_folder() {
        let found = |glob| passes(Kind::Contains, "import", Some(glob));
        assert_eq!(found("*.sol"), Ok(true));
        assert_eq!(found("Token.sol"), Ok(true));
        assert_eq!(found("./contracts/*.{sol,ts}"), Ok(true));
        assert_eq!(found("src/*.sol"), Ok(false));
        assert_eq!(found("*.md"), Ok(false));
    }

    #[test]
    fn a_bad_pattern_says_what_is_wrong() {
        let message = |value, glob| passes(Kind::Regex, value, glob).unwrap_err().to_string();
        assert!(message("(a", None).contains("unclosed group"));
        assert!(message("[z-a]", None).contains("range"));
        assert!(message("a", Some("[")).contains("glob"));
        assert_eq!(message("", None), "the pattern is empty");
    }

    #[test]
    fn runaway_backtracking_is_stopped() {
        let pattern = Pattern::new(Kind::Regex, r"^(a|aa|(?=a)a)+\1b", None).unwrap();
        let files = [Document::new("a.txt", "a".repeat(80) + "cb")];
        assert_eq!(pattern.passes(&files), Err(PatternError::TooSlow));
    }
}
