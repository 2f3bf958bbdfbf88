//! The flags of every command that reads eval results.

use std::path::PathBuf;

use crate::organiser::sources::{Renaming, Request};

#[derive(clap::Args)]
pub struct SourceArgs {
    /// A results folder or file, or one for each arm
    #[arg(required = true, value_name = "SOURCE")]
    paths: Vec<PathBuf>,
    /// The arm under test, where its name does not say so
    #[arg(long, value_name = "ARM")]
    treatment: Option<String>,
    /// The arm to compare it with
    #[arg(long, value_name = "ARM")]
    baseline: Option<String>,
    /// An eval cases file, or a folder of them, where it is not found by itself (repeatable)
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,
    /// Read a table's column NAME as FIELD, such as prompt=question or output=choices.0.text
    #[arg(long = "column", value_name = "FIELD=NAME")]
    columns: Vec<Renaming>,
    /// Turn this score round, because a low value is the good one (repeatable)
    #[arg(long, value_name = "SCORE")]
    lower_is_better: Vec<String>,
    /// Leave this score as it is, though its name is that of a fault (repeatable)
    #[arg(long, value_name = "SCORE")]
    higher_is_better: Vec<String>,
}

impl From<SourceArgs> for Request {
    fn from(args: SourceArgs) -> Self {
        let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        Self {
            paths: args.paths,
            treatment: args.treatment,
            baseline: args.baseline,
            cases: args.cases,
            columns: args.columns,
            lower_is_better: args.lower_is_better,
            higher_is_better: args.higher_is_better,
            typed: typed.collect(),
            ..Self::default()
        }
    }
}
