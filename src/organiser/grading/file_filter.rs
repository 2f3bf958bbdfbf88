//! Which of a run's files an assertion reads.

use globset::{GlobBuilder, GlobMatcher};

/// The default reads every file.
#[derive(Debug, Clone, Default)]
pub struct FileFilter(Option<(String, GlobMatcher)>);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the file filter is not a glob: {0}")]
pub struct NotAGlob(String);

impl FileFilter {
    /// A glob without a `/` is matched against a file's name, in any folder.
    pub fn new(glob: Option<&str>) -> Result<Self, NotAGlob> {
        let Some(glob) = glob.map(str::trim).filter(|glob| !glob.is_empty()) else {
            return Ok(Self::default());
        };
        let anchored = if glob.contains('/') {
            glob.trim_start_matches("./").to_owned()
        } else {
            format!("**/{glob}")
        };
        match GlobBuilder::new(&anchored).literal_separator(true).build() {
            Ok(built) => Ok(Self(Some((glob.to_owned(), built.compile_matcher())))),
            Err(error) => Err(NotAGlob(error.kind().to_string())),
        }
    }

    /// The glob as the user wrote it.
    pub fn glob(&self) -> Option<&str> {
        self.0.as_ref().map(|(glob, _)| glob.as_str())
    }

    /// The glob as a regular expression on a path's bytes, for a program that has no such globs.
    pub fn as_regex(&self) -> Option<&str> {
        self.0.as_ref().map(|(_, matcher)| matcher.glob().regex().trim_start_matches("(?-u)"))
    }

    pub fn includes(&self, path: &str) -> bool {
        self.0.as_ref().is_none_or(|(_, matcher)| matcher.is_match(path))
    }
}

impl PartialEq for FileFilter {
    fn eq(&self, other: &Self) -> bool {
        self.glob() == other.glob()
    }
}

impl Eq for FileFilter {}
