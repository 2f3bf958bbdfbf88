use anyhow::Result;

use crate::base::words::{count, shell_word};
use crate::organiser::session::Session;
use crate::reviewer::commands::NamedSession;
use crate::reviewer::{ReviewerName, Role};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// The new reviewer
    name: ReviewerName,
    /// As a tie-breaker, for only the pairs whose verdicts differ so far
    #[arg(long, group = "change")]
    splits: bool,
    /// Hand this reviewer's unfinished pairs to NAME, with the same sides
    #[arg(long, value_name = "OLD", group = "change")]
    replaces: Option<ReviewerName>,
    /// Take back NAME's unfinished pairs; their verdicts still count
    #[arg(long, group = "change")]
    withdraw: bool,
}

pub fn run(Args { session, name, splits, replaces, withdraw }: Args) -> Result<()> {
    let session = Session::open(session.find()?)?;
    if withdraw {
        let pairs = count(session.withdraw(&name)?, "unfinished pair");
        return console::print(format_args!("Took back {pairs} from {name}."));
    }
    let pairs = match &replaces {
        Some(old) => session.replace(old, &name)?,
        None if splits => session.invite(&name, Role::TieBreaker)?,
        None => session.invite(&name, Role::Reviewer)?,
    };
    console::print(match (pairs, replaces) {
        (0, Some(old)) => format!("{old} has no unfinished pair, so {name} was given none."),
        (0, None) => {
            format!("There is no new pair with unequal verdicts, so {name} was given none.")
        }
        _ => format!(
            "Gave {name} {}.\nNext: blindpair review {} --as {}",
            count(pairs, "pair"),
            session.location.argument(),
            shell_word(&name)
        ),
    })
}
