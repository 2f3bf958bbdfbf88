use anyhow::Result;

use crate::base::words::{count, shell_word};
use crate::organiser::session::Session;
use crate::reviewer::commands::NamedSession;
use crate::reviewer::{Reviewer, ReviewerName, Role};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// The new reviewer
    name: ReviewerName,
    /// As a tie-breaker, for only the pairs whose verdicts differ so far
    #[arg(long)]
    splits: bool,
}

pub fn run(Args { session, name, splits }: Args) -> Result<()> {
    let session = Session::open(session.find()?)?;
    let role = if splits { Role::TieBreaker } else { Role::Reviewer };
    match session.invite(Reviewer { name: name.clone(), role })? {
        0 => console::print(format_args!(
            "There is no new pair with unequal verdicts, so {name} was given none."
        )),
        pairs => console::print(format_args!(
            "Gave {name} {}.\nNext: blindpair review {} --as {}",
            count(pairs, "pair"),
            session.location.argument(),
            shell_word(&name)
        )),
    }
}
