use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::base::disk;
use crate::base::exit::NotMet;
use crate::base::words::list;
use crate::organiser::report::{self, Extent, Report};
use crate::organiser::results::Results;
use crate::organiser::stats::{Gate, Threshold};
use crate::reviewer::commands::AnySession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
    /// The form of the report [default: by the ending of --out, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write it to a file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show every row of long tables
    #[arg(long)]
    all: bool,
    /// Exit with 3 unless this judge passes
    #[arg(long, value_name = "JUDGE")]
    gate: Option<String>,
    /// The agreement that a judge must be shown to reach
    #[arg(long, value_name = "SHARE", default_value = "0.85")]
    threshold: Threshold,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    Html,
    Json,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let report = Report::new(&results, args.threshold)?;
    let gated = args.gate.map(|name| {
        let names = list(report.judges.iter().map(|judge| &judge.name));
        let judge = report.judges.iter().find(|judge| judge.name == name);
        judge.with_context(|| {
            format!(
                "there is no judge {name}; this session has {}",
                if names.is_empty() { "none" } else { &names }
            )
        })
    });
    let gated = gated.transpose()?;
    let ending = args.out.as_ref().and_then(|out| out.extension()?.to_str());
    let format = args
        .format
        .or(ending.and_then(|it| clap::ValueEnum::from_str(it, true).ok()))
        .unwrap_or(Format::Text);
    let page = |extent| report.page(if args.all { Extent::All } else { extent });
    let text = match format {
        Format::Text => page(Extent::Brief).text(),
        Format::Markdown => page(Extent::Brief).markdown(),
        Format::Html => report::html(&page(Extent::Long), &results)?,
        Format::Json => serde_json::to_string(&report.json())?,
    } + "\n";
    match &args.out {
        Some(path) => {
            disk::replace(path, text.as_bytes())?;
            console::note(format_args!("Wrote {}.", path.display()));
        }
        None => console::data(&text)?,
    }
    if let Some(judge) = gated {
        ensure!(
            judge.gate == Gate::Pass,
            NotMet(format!("The gate is not met. {}: {}.", judge.name, judge.gate))
        );
    }
    Ok(())
}
