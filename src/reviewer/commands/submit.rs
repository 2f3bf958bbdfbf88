use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::NamedSession;
use super::upgrade::note_if_upgraded;
use crate::base::input::{json, name_of};
use crate::base::words::count;
use crate::reviewer::{ReviewerName, Standing, submission};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Whose verdicts; a packet has only one reviewer
    #[arg(long = "as", value_name = "NAME")]
    reviewer: Option<ReviewerName>,
    /// JSON Lines, a verdict or skip a line; - is standard input
    file: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let store = args.session.find()?.store()?;
    let reviewer = store.reviewer(args.reviewer.as_ref())?;
    let lines = json::read_values(&args.file)?;
    let release = store.oldest_release()?;
    let submitted = console::while_busy("Saving", || submission::submit(&store, &reviewer, lines));
    let standings = submitted.with_context(|| name_of(&args.file))?;
    note_if_upgraded(&store, release)?;
    let late = standings.iter().filter(|&&standing| standing == Standing::Late).count();
    ensure!(
        late == 0,
        "{} came after the freeze, or for a pair that was taken back or carried over: \
         kept and listed in the report, but in no figure",
        count(late, "line")
    );
    let remaining = store.progress(&reviewer, store.shown_pass()?)?.remaining;
    console::print(format_args!(
        "Saved {} for {reviewer}; {} remaining.",
        count(standings.len(), "line"),
        count(remaining, "pair")
    ))
}
