//! What every format yields.

use std::path::PathBuf;

use crate::document::Document;
use crate::study::{ByArm, CaseFacts, RunFacts, Warning};

/// The paths to read and the flags that say how.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Request {
    /// A results folder or file, or one for each arm
    #[arg(required = true, value_name = "SOURCE")]
    pub paths: Vec<PathBuf>,
    /// The arm under test, where its name does not say so
    #[arg(long, value_name = "ARM")]
    pub treatment: Option<String>,
    /// The arm to compare it with
    #[arg(long, value_name = "ARM")]
    pub baseline: Option<String>,
    /// The eval cases file, where it is not found by itself
    #[arg(long, value_name = "FILE")]
    pub cases: Option<PathBuf>,
    /// Read a table's column NAME as FIELD, such as prompt=question
    #[arg(long = "column", value_name = "FIELD=NAME")]
    pub columns: Vec<String>,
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
