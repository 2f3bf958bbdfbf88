use std::path::PathBuf;

use anyhow::Result;

use crate::organiser::report::{Columns, Labels};
use crate::organiser::stats::Threshold;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    /// A table with a row an item and a column a rater
    file: PathBuf,
    /// The columns that people labelled
    #[arg(long, required = true, value_name = "A,B", value_delimiter = ',')]
    humans: Vec<String>,
    /// The columns that judges labelled
    #[arg(long, value_name = "X,Y", value_delimiter = ',')]
    judges: Vec<String>,
    /// The column that says which rows are of one case; without it, each row is a case
    #[arg(long, value_name = "COLUMN")]
    case: Option<String>,
    /// The agreement that a judge must be shown to reach
    #[arg(long, value_name = "SHARE", default_value = "0.85")]
    threshold: Threshold,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let columns = Columns { humans: args.humans, judges: args.judges, case: args.case };
    let labels = Labels::read(&args.file, &columns, args.threshold)?;
    if args.json { console::json(&labels) } else { console::print(labels.page().text()) }
}
