//! What every format yields.

use std::path::PathBuf;

use serde_json::Value;

use crate::base::document::Document;
use crate::base::input::json;
use crate::organiser::study::{ByArm, CaseFacts, RunFacts, Warning};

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
    /// Where those skills are, as far as they were found. Each folder holds a `SKILL.md`.
    pub skill_folders: Vec<PathBuf>,
    /// Other names that tell one arm from the other: a model, a provider, a prompt's label.
    pub aliases: Vec<String>,
    /// The folders that were read, whose paths outputs may repeat.
    pub roots: Vec<PathBuf>,
    /// Where new assertions are written by default.
    pub cases_file: Option<PathBuf>,
    /// Every file that lists cases of this study. Those that hold assertions come first.
    pub cases_files: Vec<PathBuf>,
    /// The folders of runs, in which each case may have a file of its own.
    pub workspaces: Vec<PathBuf>,
}

/// A case whose files are read only when it is wanted, so that a large study
/// is read in parallel and never held whole.
pub struct PendingCase {
    /// How many pairs it is known to hold before it is read. A folder of runs counts as one run.
    pub pairs: usize,
    pub(super) read: Box<dyn FnOnce() -> anyhow::Result<Case> + Send>,
}

impl PendingCase {
    pub fn read(self) -> anyhow::Result<Case> {
        (self.read)()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Case {
    pub facts: CaseFacts,
    /// What the reviewer needs beside the prompt, as Markdown.
    pub context: Option<String>,
    pub inputs: Vec<Document>,
    pub expected: Option<String>,
    /// The runs were not all given the same prompt, and this one is the baseline's.
    pub prompts_differ: bool,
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

impl Output {
    pub(super) const NOTHING: Self = Self::Files(Vec::new());
    const ANSWER: &str = "answer.md";
    pub const STRUCTURED_ANSWER: &str = "answer.json";

    pub(super) fn of_text(text: &str) -> Self {
        let is_json = json::parse_embedded(&text.into()).as_str().is_none();
        let name = if is_json { Self::STRUCTURED_ANSWER } else { Self::ANSWER };
        Self::Files(vec![Document::new(name, text)])
    }

    /// Whether this is the path under which a reply is kept, as against a file that a run wrote.
    pub fn is_answer(path: &str) -> bool {
        [Self::ANSWER, Self::STRUCTURED_ANSWER].contains(&path)
    }

    /// Its text, if the output is a plain answer and nothing else.
    pub(super) fn answer(&self) -> Option<&str> {
        match self.files() {
            [only] if Self::is_answer(&only.path) => only.text(),
            _ => None,
        }
    }

    pub(super) fn files(&self) -> &[Document] {
        match self {
            Self::Files(files) => files,
            Self::Failed(_) => &[],
        }
    }

    pub(super) fn is_failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }
}

/// How the run went. Never shown or stored, only checked for a broken arm.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    /// Transcripts and tool calls kept outside the output.
    pub logs: Vec<Document>,
    /// Where a log is an agent's own record, the calls that it holds.
    pub tool_calls: Vec<ToolCall>,
    /// The files that the harness put in the run's context.
    pub handed: Vec<String>,
    /// The source says, or its token count shows, that the run was stopped before it had finished.
    pub cut_off: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    pub name: String,
    pub input: Value,
    /// `None` where the record has no result for the call.
    pub succeeded: Option<bool>,
}
