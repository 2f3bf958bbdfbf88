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
    /// The eval cases file, where it is not found by itself
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Read a table's column NAME as FIELD, such as prompt=question
    #[arg(long = "column", value_name = "FIELD=NAME")]
    columns: Vec<Renaming>,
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
            known_arms: None,
            typed: typed.collect(),
        }
    }
}
