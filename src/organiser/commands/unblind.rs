use anyhow::Result;

use super::force::Force;
use super::outlook::outlook;
use crate::organiser::report::Report;
use crate::organiser::results::Results;
use crate::organiser::session::{Session, Status, Unfinished};
use crate::organiser::stats::Threshold;
use crate::reviewer::Location;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> Result<()> {
    let (results, result) = unblind(args.session.find()?, args.force.into())?;
    let session = results.location.argument();
    let outlook = outlook(&Status::read(&results.store)?, &results.location);
    console::print(format_args!(
        "{result}\n\n{outlook}Next:\n  blindpair report {session}     the whole result\n  \
         blindpair feedback {session}   what to fix in the skill\n  \
         blindpair findings {session}   turn the flaws into assertions"
    ))
}

/// Gives the results, and the text of the report's first few sections.
pub fn unblind(location: Location, unfinished: Unfinished) -> Result<(Results, String)> {
    Session::open(location.clone())?.unblind(unfinished)?;
    let results = Results::load(location)?;
    let page = Report::new(&results, Threshold::USUAL)?.lead();
    Ok((results, page.text()))
}
