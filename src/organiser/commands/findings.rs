use anyhow::{Result, ensure};
use serde::Serialize;

use crate::base::words::count;
use crate::organiser::assertions::screen::Findings;
use crate::organiser::assertions::{Board, Digest, draft};
use crate::organiser::grading::Assertion;
use crate::organiser::results::Results;
use crate::reviewer::commands::AnySession;
use crate::terminal;
use crate::terminal::console;

/// A draft may read hundreds of runs, so the less important findings go without.
const MOST_DRAFTS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
    /// Print the findings as JSON Lines instead, with a drafted assertion for the first 100
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Drafted {
    /// What `assertions add --finding` takes.
    number: usize,
    #[serde(flatten)]
    digest: Digest,
    draft: Option<Assertion>,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    if args.json {
        return print(&results);
    }
    ensure!(
        terminal::is_available(),
        "the findings screen needs a terminal; a script can use `blindpair findings --json` and \
         `blindpair assertions add`"
    );
    terminal::run(&mut Findings::new(&results, None)?)?;
    let (saved, session) = (results.key.assertions()?.len(), results.location.argument());
    if saved > 0 {
        console::note(format_args!(
            "{} saved. To see any edit still to make: blindpair assertions write {session}",
            count(saved, "assertion")
        ));
    }
    Ok(())
}

fn print(results: &Results) -> Result<()> {
    for (number, finding) in (1..).zip(Board::load(results)?.findings()) {
        let draft = if number <= MOST_DRAFTS { Some(draft(results, finding)?) } else { None };
        console::json(&Drafted { number, digest: finding.digest(results), draft })?;
    }
    Ok(())
}
