use anyhow::{Result, ensure};

use crate::organiser::browse::Browse;
use crate::organiser::results::Results;
use crate::reviewer::commands::AnySession;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    ensure!(
        terminal::is_available(),
        "browsing needs a terminal; a script can use `blindpair export`"
    );
    terminal::run(&mut Browse::new(&results)?)?;
    Ok(())
}
