//! A pattern that decides an assertion from the text of a run's files.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::deadline::Deadline;
use super::engine::{Engine, TooSlow};
use super::file_filter::{FileFilter, NotAGlob};
use crate::base::document::Document;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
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

    pub fn passes(self, has_match: bool) -> bool {
        if self.is_negated() { !has_match } else { has_match }
    }

    pub fn is_regex(self) -> bool {
        matches!(self, Self::Regex | Self::NotRegex)
    }
}

/// A pattern that is known to compile. Literals are case-sensitive; a regex is in the `regex`
/// crate's dialect, with look-around and back-references.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub struct Pattern {
    kind: Kind,
    value: String,
    files: FileFilter,
    engine: Engine,
}

/// A pattern as JSON has it.
#[derive(Serialize, Deserialize)]
struct Written {
    kind: Kind,
    value: String,
    files: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("the pattern is empty")]
    Empty,
    #[error("this is not a regular expression: {0}")]
    Regex(String),
    #[error(transparent)]
    Glob(#[from] NotAGlob),
    #[error(
        "the pattern is too slow and was stopped; begin it with ^ if it looks ahead, and avoid \
         nested repeats"
    )]
    TooSlow,
}

/// One match of a pattern in a run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hit {
    /// An index into the run's files.
    pub file: usize,
    pub range: Range<usize>,
}

impl Pattern {
    pub fn new(kind: Kind, value: &str, files: Option<&str>) -> Result<Self, PatternError> {
        if value.is_empty() {
            return Err(PatternError::Empty);
        }
        let source = if kind.is_regex() { value.to_owned() } else { regex::escape(value) };
        Ok(Self {
            kind,
            value: value.to_owned(),
            engine: Engine::new(&source).map_err(PatternError::Regex)?,
            files: FileFilter::new(files)?,
        })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn value(&self) -> &str {
        &self.value
    }

    pub fn files(&self) -> Option<&str> {
        self.files.glob()
    }

    pub(super) fn file_filter(&self) -> &FileFilter {
        &self.files
    }

    /// Whether the pattern looks into this file. Of a page or a notebook it reads the source, as
    /// an eval's harness would, and not the text extracted from it.
    pub fn reads(&self, file: &Document) -> bool {
        file.text().is_some() && file.source_path().is_none() && self.files.includes(&file.path)
    }

    pub fn files_as_regex(&self) -> Option<&str> {
        self.files.as_regex()
    }

    /// Every match, in the order of the files.
    pub fn hits<'a>(
        &'a self,
        files: &'a [Document],
        deadline: &'a Deadline,
    ) -> impl Iterator<Item = Result<Hit, PatternError>> + 'a {
        let read = files.iter().enumerate().filter(|(_, file)| self.reads(file));
        read.flat_map(|(file, document)| {
            let matches = self.engine.find_all(document.text().unwrap_or_default(), deadline);
            matches.map(move |found| match found {
                Ok(range) => Ok(Hit { file, range }),
                Err(TooSlow) => Err(PatternError::TooSlow),
            })
        })
    }

    /// A `not-` pattern passes when no file matches, and the others when any does.
    pub fn passes(&self, files: &[Document]) -> Result<bool, PatternError> {
        self.passes_by(files, &Deadline::from_now())
    }

    /// As [`Self::passes`], for many runs that share one deadline.
    pub fn passes_by(&self, files: &[Document], deadline: &Deadline) -> Result<bool, PatternError> {
        let first_hit = self.hits(files, deadline).next().transpose()?;
        Ok(self.kind.passes(first_hit.is_some()))
    }
}

impl From<Pattern> for Written {
    fn from(pattern: Pattern) -> Self {
        let files = pattern.files().map(str::to_owned);
        Self { kind: pattern.kind, value: pattern.value, files }
    }
}

impl TryFrom<Written> for Pattern {
    type Error = PatternError;

    fn try_from(written: Written) -> Result<Self, PatternError> {
        Self::new(written.kind, &written.value, written.files.as_deref())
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
        match self.files() {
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
    fn look_behind_works_on_a_long_text() {
        let pattern = Pattern::new(Kind::Regex, "(?<!no )timeout", None).unwrap();
        let long = "a line with no timeout, and many more words in all\n".repeat(24_000);
        assert_eq!(pattern.passes(&[Document::new("a.txt", &long)]), Ok(false));
        assert_eq!(pattern.passes(&[Document::new("a.txt", long + "timeout")]), Ok(true));
    }

    #[test]
    fn a_slow_search_can_be_stopped() {
        let pattern = Pattern::new(Kind::Regex, "(?s)(?=.*timeout)(?=.*retry)", None).unwrap();
        let files = [Document::new("a.txt", "word ".repeat(200_000))];
        let deadline = Deadline::from_now();
        std::thread::scope(|scope| {
            let search = scope.spawn(|| pattern.passes_by(&files, &deadline));
            deadline.cancel();
            assert_eq!(search.join().unwrap(), Err(PatternError::TooSlow));
        });
    }

    #[test]
    fn runaway_backtracking_is_stopped() {
        let pattern = Pattern::new(Kind::Regex, r"^(a|aa|(?=a)a)+\1b", None).unwrap();
        let files = [Document::new("a.txt", "a".repeat(80) + "cb")];
        assert_eq!(pattern.passes(&files), Err(PatternError::TooSlow));
    }
}
