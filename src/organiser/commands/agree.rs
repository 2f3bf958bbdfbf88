use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use crate::base::input::Table;
use crate::organiser::report::{Columns, Labels};
use crate::organiser::stats::Threshold;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    /// A table with a row an item and a column a rater
    file: PathBuf,
    #[command(flatten)]
    columns: Columns,
    /// The agreement that a judge must be shown to reach
    #[arg(long, value_name = "SHARE", default_value = "0.85")]
    threshold: Threshold,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let Columns { humans, judges, case } = &args.columns;
    let names = humans.iter().chain(judges).chain(case).map(String::as_str).collect_vec();
    let labels = Labels::new(&Table::read(&args.file, &names)?, &args.columns, args.threshold)?;
    match args.json {
        true => console::json(&labels),
        false => console::print(labels.page().text()),
    }
}
