use anyhow::{Result, bail};

use super::out_file::OutFile;
use crate::base::exit::Usage;
use crate::base::words::count;
use crate::organiser::report::export;
use crate::organiser::results::Results;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Which rows
    #[arg(value_enum)]
    rows: Subject,
    /// The form of the rows
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
    /// Begin the CSV with a byte-order mark, by which Excel reads every language rightly
    #[arg(long)]
    excel: bool,
    #[command(flatten)]
    out: OutFile,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Subject {
    /// A row a verdict or skip
    Verdicts,
    /// A row a flaw and arm at fault
    Flaws,
    /// A row a graded run, which passes if it passed every assertion
    Lift,
    /// A row a flaw of the work that is in no figure: unconfirmed, late, diverged or superseded
    Uncounted,
    /// A row an answer in a discussion, with the columns of `verdicts`
    Discussion,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Jsonl,
}

pub fn run(args: Args) -> Result<()> {
    if args.excel && matches!(args.format, Format::Jsonl) {
        bail!(Usage("--excel is for CSV, so leave out --format jsonl".to_owned()));
    }
    let results = Results::load(args.session.find()?)?;
    let rows = match args.rows {
        Subject::Verdicts => export::verdicts(&results),
        Subject::Flaws => export::flaws(&results),
        Subject::Lift => export::lift(&results),
        Subject::Uncounted => export::uncounted(&results),
        Subject::Discussion => export::discussion(&results),
    };
    if let Some(notice) = &results.index.study.notice {
        console::note(notice);
    }
    let ungraded = results.index.runs().filter(|run| run.facts.succeeded().is_none()).count();
    if args.rows == Subject::Lift && ungraded > 0 {
        console::note(format_args!("Left out {} with no grade.", count(ungraded, "run")));
    }
    args.out.write(&match args.format {
        Format::Csv if args.excel => rows.csv_for_excel()?,
        Format::Csv => rows.csv()?,
        Format::Jsonl => rows.json_lines(),
    })
}
