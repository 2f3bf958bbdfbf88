//! What every format yields.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::base::document::Document;
use crate::base::words::shell_word;
use crate::organiser::study::{ByArm, CaseFacts, RunFacts, Warning};

/// The paths to read and the flags that say how.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// A results folder or file, or one for each arm
    pub paths: Vec<PathBuf>,
    /// The arm under test, where its name does not say so
    pub treatment: Option<String>,
    /// The arm to compare it with
    pub baseline: Option<String>,
    /// The eval cases file, where it is not found by itself
    pub cases: Option<PathBuf>,
    /// Read a table's column NAME as FIELD, such as prompt=question
    pub columns: Vec<Renaming>,
    /// The arms of an earlier study. With these, results of the treatment alone will do.
    pub known_arms: Option<ByArm<String>>,
    /// The command line as it was typed, for suggesting a better one.
    pub typed: Vec<String>,
}

impl Request {
    /// The command as typed, with these flags in place of any of the same name.
    pub(super) fn with_flags(&self, flags: &[(&str, &str)]) -> String {
        let is_replaced =
            |word: &str| flags.iter().any(|(flag, _)| *flag == word && *flag != "--column");
        let mut words = self.typed.iter().map(String::as_str);
        let mut kept = vec!["blindpair"];
        while let Some(word) = words.next() {
            match word.split_once('=') {
                Some((flag, _)) if is_replaced(flag) => {}
                None if is_replaced(word) => drop(words.next()),
                _ => kept.push(word),
            }
        }
        kept.extend(flags.iter().flat_map(|&(flag, value)| [flag, value]));
        kept.into_iter().map(shell_word).join(" ")
    }

    /// The command as typed, with another path in place of one.
    pub(super) fn with_path(&self, old: &Path, new: &Path) -> String {
        let word = |word: &String| match Path::new(word) == old {
            true => shell_word(new.display()),
            false => shell_word(word),
        };
        format!("blindpair {}", self.typed.iter().map(word).join(" "))
    }
}

/// A field of our own table form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Field {
    Case,
    Run,
    Arm,
    Prompt,
    Output,
    Grades,
    Score,
    Tokens,
    Seconds,
    Usd,
    Error,
    Expected,
    Skill,
}

#[derive(Debug, Clone)]
pub struct Renaming {
    pub field: Field,
    pub column: String,
}

impl FromStr for Renaming {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let renaming = text.split_once('=').and_then(|(field, column)| {
            let (field, column) = (field.trim().parse().ok()?, column.trim().to_owned());
            Some(Self { field, column })
        });
        renaming.ok_or_else(|| {
            format!("give FIELD=NAME, where FIELD is one of {}", Field::VARIANTS.join(", "))
        })
    }
}

pub struct Source {
    pub about: About,
    pub cases: Vec<PendingCase>,
    pub warnings: Vec<Warning>,
}

/// What holds for the whole study.
#[derive(Debug, Clone, Default)]
pub struct About {
    pub arms: ByArm<String>,
    /// The skills or plugins under test.
    pub skills: Vec<String>,
    /// Other names that tell one arm from the other: a model, a provider, a prompt's label.
    pub aliases: Vec<String>,
    /// The folders that were read, whose paths outputs may repeat.
    pub roots: Vec<PathBuf>,
    /// Where new assertions are written by default.
    pub cases_file: Option<PathBuf>,
}

/// A case whose files are read only when it is wanted, so that a large study
/// is read in parallel and never held whole.
pub type PendingCase = Box<dyn FnOnce() -> anyhow::Result<Case> + Send>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Case {
    pub facts: CaseFacts,
    /// What the reviewer needs beside the prompt, as Markdown.
    pub context: Option<String>,
    pub inputs: Vec<Document>,
    pub expected: Option<String>,
    pub runs: Vec<Run>,
    /// Those that share a code and a message are shown once, with a count.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub facts: RunFacts,
    pub output: Output,
    pub trace: Trace,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Output {
    /// Everything that the run delivered, side files included. A plain answer is one file.
    Files(Vec<Document>),
    /// The provider's or the harness's error, which is never shown as an answer.
    Failed(String),
}

/// How the run went. Never shown or stored, only checked for a broken arm.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    /// Transcripts and tool calls kept outside the output.
    pub logs: Vec<Document>,
    /// The files that the harness put in the run's context.
    pub handed: Vec<String>,
    /// The source says, or its token count shows, that the output hit a length limit.
    pub cut_off: bool,
}
