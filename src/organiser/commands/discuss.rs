use anyhow::Result;

use super::force::Force;
use crate::base::words::{count, list};
use crate::organiser::session::{Session, Status};
use crate::reviewer::Pass;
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
    let session = Session::open(args.session.find()?)?;
    session.discuss(args.force.into())?;
    let (status, name) = (Status::read(&session.store)?, session.location.argument());
    let waiting = session.store.unfinished(Pass::Discussion)?;
    if waiting.is_empty() {
        let found = match status.splits {
            Some(0) | None => "there is no split to discuss",
            Some(_) => "every split has been discussed",
        };
        let next = if status.unblinded { "report" } else { "unblind" };
        return console::print(format_args!(
            "The verdicts are frozen, and {found}.\nNext: blindpair {next} {name}"
        ));
    }
    let shares =
        waiting.iter().map(|(who, splits)| format!("{who} has {}", count(*splits, "split")));
    let blind = if status.unblinded {
        "The session is unblinded, so the report will mark the discussion as not blind."
    } else {
        "The arms stay hidden."
    };
    console::print(format_args!(
        "The verdicts are frozen. To answer: {}.\n{blind}\n\
         Next: each reviewer runs `blindpair review {name} --as NAME` again,\n\
         or gets a new packet from `blindpair pack {name}`.",
        list(shares)
    ))
}
