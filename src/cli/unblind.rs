use anyhow::Result;

use super::{Force, NamedSession, console};
use crate::report::{Extent, Report};
use crate::results::Results;
use crate::stats::Threshold;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.session.find()?;
    location.clone().session()?.unblind(args.force.into())?;
    let session = location.argument();
    let mut page = Report::new(&Results::load(location)?, Threshold::USUAL)?.page(Extent::Brief);
    page.sections.truncate(1);
    console::print(format_args!(
        "{}\n\nNext:\n  blindpair report {session}     the whole result\n  blindpair findings \
         {session}   turn the flaws into assertions",
        page.text()
    ))
}
