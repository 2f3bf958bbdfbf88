use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::outlook::outlook;
use crate::base::db::explain;
use crate::base::words::{count, shell_word};
use crate::organiser::session::Status;
use crate::reviewer::commands::NamedSession;
use crate::reviewer::{Collected, Location, Store, packets_at};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Packets that reviewers sent back, or folders of them
    #[arg(required = true, value_name = "FILE")]
    packets: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.session.find()?;
    let store = location.session_store()?;
    let mut refused = 0;
    // One bad file does not keep the other reviewers' work out.
    let mut refuse = |error| {
        refused += 1;
        console::note(format_args!("error: {}", explain(&error)));
    };
    for given in &args.packets {
        for path in packets_at(given).map_err(&mut refuse).unwrap_or_default() {
            match console::while_busy("Collecting", || collect(&store, &location, &path)) {
                Ok(said) => console::print(said)?,
                Err(error) => refuse(error),
            }
        }
    }
    let outlook = outlook(&Status::read(&store)?, &location);
    if !outlook.is_empty() {
        console::print(outlook.trim_end())?;
    }
    ensure!(refused == 0, "{} refused, and nothing taken from there", count(refused, "packet"));
    Ok(())
}

fn collect(store: &Store, location: &Location, path: &Path) -> Result<String> {
    let collected = store.collect(&Store::open(path)?);
    let Collected { reviewer, stored, late, reopened, drafted } =
        collected.with_context(|| path.display().to_string())?;
    let remaining = store.progress(&reviewer, store.shown_pass()?)?.remaining;
    let mut said = format!(
        "{}: new work by {reviewer} on {}; {remaining} remaining.",
        path.display(),
        count(stored + drafted, "pair")
    );
    if late > 0 {
        said += &format!(
            "\n  The work on {} came after the freeze, or after the pair was taken back: \
             kept and listed, but in no figure.",
            count(late, "pair")
        );
    }
    if reopened > 0 {
        let (session, name) = (location.argument(), shell_word(&reviewer));
        // The packet's usual name is likely to be taken, by the one that was just collected.
        let file = shell_word(format_args!("{}-{reviewer}-again.blindpair", location.name()));
        said += &format!(
            "\n  A conflict with another copy of this work has reopened {} for {reviewer}. \
             Both verdicts are kept and listed.\n  \
             To decide: blindpair review {session} --as {name}\n  \
             Or by packet: blindpair pack {session} --for {name} --out {file}",
            count(reopened, "pair")
        );
    }
    Ok(said)
}
