use anyhow::{Result, ensure};
use itertools::Itertools;

use super::AnySession;
use super::upgrade::note_if_upgraded;
use crate::base::words::{count, list, shell_word};
use crate::reviewer::screen::Review;
use crate::reviewer::{Location, Phase, Progress, ReviewState, ReviewerName, Store};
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
    let next_step = next_step(&location, &store)?;
    let release = store.oldest_release()?;
    let state = ReviewState::open(store, reviewer.clone())?;
    ensure!(
        terminal::is_available(),
        "the review screen needs a terminal; a script can use `blindpair pairs` and `blindpair \
         submit`"
    );
    let mut review = Review::new(state, location.name(), format!("Press `q` to quit. {next_step}"));
    terminal::run(&mut review)?;
    let Progress { done, skipped, remaining } = review.state().progress();
    let unconfirmed = review.state().unconfirmed_positions()?.len();
    let again = format!("blindpair review {} --as {}", location.argument(), shell_word(&reviewer));
    let next_step = if unconfirmed > 0 {
        format!(
            "Your changes to {} are unconfirmed, and do not count yet.\n\
             To confirm or drop them: {again}",
            count(unconfirmed, "finished pair")
        )
    } else if remaining > 0 {
        format!("To go on: {again}")
    } else {
        next_step
    };
    console::note(format_args!(
        "{done} done, {skipped} skipped, {remaining} remaining. All saved.\n{next_step}"
    ));
    note_if_upgraded(review.state().store(), release)
}

fn choose_reviewer(store: &Store, given: Option<ReviewerName>) -> Result<ReviewerName> {
    let names = store.reviewers()?.into_iter().map(|one| one.name).collect_vec();
    if given.is_some() || names.len() < 2 {
        return store.reviewer(given.as_ref());
    }
    let answer = console::ask(&format!("The reviewers are {}. Which are you?", list(&names)))?;
    store.reviewer(answer.map(|name| name.parse()).transpose()?.as_ref())
}

fn next_step(location: &Location, store: &Store) -> Result<String> {
    if location.is_packet() {
        let path = std::path::absolute(store.path())?;
        return Ok(format!("Now send this file back to the organiser:\n\n`{}`", path.display()));
    }
    let command = if store.phase()? == Phase::Unblinded { "report" } else { "unblind" };
    Ok(format!(
        "Tell the organiser that you have finished. When everyone has, they run `blindpair \
         {command} {}`.",
        location.argument()
    ))
}
