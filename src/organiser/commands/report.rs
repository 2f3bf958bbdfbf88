use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::out_file::OutFile;
use super::several_sessions;
use crate::base::exit::NotMet;
use crate::organiser::report::{self, Extent, Reports};
use crate::organiser::results::Results;
use crate::organiser::stats::{Gate, Threshold};
use crate::reviewer::commands::newest_session;

#[derive(clap::Args)]
pub struct Args {
    /// A name under ./sessions, or a path; the newest session if left out. Several, the oldest
    /// first, give their history and measure each judge on them all
    #[arg(value_name = "SESSION")]
    sessions: Vec<PathBuf>,
    /// The form of the report [default: by the ending of --out, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    out: OutFile,
    /// Show every row of long tables, and figures that rest on too few cases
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
    let mut locations = several_sessions::find_all(&args.sessions)?;
    if locations.is_empty() {
        locations.push(newest_session()?);
    }
    let sessions: Vec<_> = locations.into_iter().map(Results::load).try_collect()?;
    let reports = Reports::new(&sessions, args.threshold)?;
    let gate = args.gate.as_deref().map(|judge| reports.gate(judge)).transpose()?;
    let page = |extent| reports.page(if args.all { Extent::All } else { extent });
    let text = match args.format.or(args.out.format()).unwrap_or(Format::Text) {
        Format::Text => page(Extent::Brief).text(),
        Format::Markdown => page(Extent::Brief).markdown(),
        Format::Html => report::html(&page(Extent::Long), &sessions)?,
        Format::Json => reports.json()?,
    };
    args.out.write(&(text + "\n"))?;
    if let Some((judge, gate)) = args.gate.zip(gate) {
        ensure!(gate == Gate::Pass, NotMet(format!("The gate is not met. {judge}: {gate}.")));
    }
    Ok(())
}
