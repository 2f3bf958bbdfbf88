use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::db::explain;
use crate::base::words::count;
use crate::reviewer::commands::NamedSession;
use crate::reviewer::{Collected, Store};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Packets that reviewers sent back
    #[arg(required = true, value_name = "FILE")]
    packets: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let store = args.session.find()?.session_store()?;
    let mut refused = 0;
    // One bad file does not keep the other reviewers' work out.
    for path in &args.packets {
        match console::while_busy("Collecting", || collect(&store, path)) {
            Ok(said) => console::print(said)?,
            Err(error) => {
                refused += 1;
                console::note(format_args!("error: {}", explain(&error)));
            }
        }
    }
    ensure!(refused == 0, "{} refused, and nothing taken from there", count(refused, "packet"));
    Ok(())
}

fn collect(store: &Store, path: &Path) -> Result<String> {
    let collected = store.collect(&Store::open(path)?);
    let (reviewer, Collected { stored, late, diverged }) =
        collected.with_context(|| path.display().to_string())?;
    let remaining = store.progress(&reviewer, store.phase()?.shown_pass())?.remaining;
    let mut said = format!(
        "{}: new work by {reviewer} on {}; {remaining} remaining.",
        path.display(),
        count(stored, "pair")
    );
    for (pairs, why) in [
        (late, "came after the freeze"),
        (diverged, "differs from work stored since it was packed"),
    ] {
        if pairs > 0 {
            said += &format!(
                "\n  The work on {} {why}: kept and listed, but in no figure.",
                count(pairs, "pair")
            );
        }
    }
    Ok(said)
}
