use anyhow::{Result, ensure};
use itertools::Itertools;

use super::AnySession;
use crate::base::words::{list, shell_word};
use crate::reviewer::screen::Review;
use crate::reviewer::{Location, Progress, ReviewState, ReviewerName, Store};
use crate::terminal;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
    /// Who is reviewing; a packet knows
    #[arg(long = "as", value_name = "NAME")]
    reviewer: Option<ReviewerName>,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.session.find()?;
    let store = location.store()?;
    let reviewer = choose_reviewer(&store, args.reviewer)?;
    let next_step = next_step(&location, &store);
    let desk = ReviewState::open(store, reviewer.clone())?;
    ensure!(
        terminal::is_available(),
        "the review screen needs a terminal; a script can use `blindpair pairs` and `blindpair \
         submit`"
    );
    let mut review = Review::new(desk, location.name(), format!("Press `q` to quit. {next_step}"));
    terminal::run(&mut review)?;
    let Progress { done, skipped, remaining } = review.state().progress();
    let next_step = match remaining {
        0 => next_step,
        _ => format!(
            "To go on: blindpair review {} --as {}",
            location.argument(),
            shell_word(&reviewer)
        ),
    };
    console::note(format_args!(
        "{done} done, {skipped} skipped, {remaining} remaining. All saved.\n{next_step}"
    ));
    Ok(())
}

fn choose_reviewer(store: &Store, given: Option<ReviewerName>) -> Result<ReviewerName> {
    let names = store.reviewers()?.into_iter().map(|one| one.name).collect_vec();
    let answer = match given.is_none() && names.len() > 1 {
        true => console::ask(&format!("The reviewers are {}. Which are you?", list(&names)))?,
        false => None,
    };
    store.reviewer(given.or(answer.map(|name| name.parse()).transpose()?).as_ref())
}

fn next_step(location: &Location, store: &Store) -> String {
    match store.setup().packet_for {
        Some(_) => {
            format!(
                "Now send this file back to the organiser: `{}`",
                store.path().canonicalize().as_deref().unwrap_or(store.path()).display()
            )
        }
        None => format!(
            "Tell the organiser that you have finished. When everyone has, they run `blindpair \
             unblind {}`.",
            location.argument()
        ),
    }
}
