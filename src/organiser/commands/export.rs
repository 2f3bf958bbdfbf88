use anyhow::Result;

use crate::base::words::count;
use crate::organiser::report::Export;
use crate::organiser::results::Results;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Which rows
    #[arg(value_enum)]
    rows: Export,
    /// The form of the rows
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Jsonl,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let rows = args.rows.rows(&results);
    if let Some(notice) = &results.index.study.notice {
        console::note(notice);
    }
    let runs = results.index.runs().len();
    if args.rows == Export::Lift && rows.count() < runs {
        console::note(format_args!(
            "Left out {} with no grade.",
            count(runs - rows.count(), "run")
        ));
    }
    console::data(&match args.format {
        Format::Csv => rows.csv()?,
        Format::Jsonl => rows.json_lines(),
    })
}
