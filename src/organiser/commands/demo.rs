use std::path::Path;

use anyhow::{Context, Result};

use crate::base::disk;
use crate::base::words::list;
use crate::organiser::assertions::screen::Findings;
use crate::organiser::assertions::writeback::Plan;
use crate::organiser::assertions::{Board, draft};
use crate::organiser::report::Feedback;
use crate::organiser::results::Results;
use crate::organiser::run::example;
use crate::organiser::session::Unfinished;
use crate::organiser::session::demo::{self, NOTICE, USER};
use crate::reviewer::screen::Review;
use crate::reviewer::{Location, ReviewState, SESSIONS_FOLDER};
use crate::terminal::{self, Ending, console};

#[derive(clap::Args)]
pub struct Args {
    /// Go through the loop with no screens, on the model-labelled verdicts alone
    #[arg(long)]
    auto: bool,
}

pub fn run(args: Args) -> Result<()> {
    walk_through(args)?;
    let line = example::write(&disk::free_path(Path::new(SESSIONS_FOLDER), "demo-skill"))?;
    console::print(format_args!(
        "\nTo start from a skill, try this one, whose agent is a script:\n  {line}\n{}",
        console::wrapped("", example::WHAT_TO_EDIT)
    ))
}

fn walk_through(args: Args) -> Result<()> {
    let location = demo::create_in(Path::new(SESSIONS_FOLDER), rand::random())?;
    let made = format!(
        "Made {}: nine tasks, each done with and without a coding skill. Every run passes every \
         assertion, so by the graders the skill does nothing.",
        location.0.display()
    );
    console::print(format_args!(
        "{}\n{}\n",
        console::wrapped("", made),
        console::wrapped("", NOTICE)
    ))?;
    if args.auto {
        let results = unblind(location)?;
        show_the_hand_off(&results)?;
        return write_an_assertion(&results);
    }
    let session = location.argument();
    let steps = [
        format!("  blindpair review {session} --as {USER}\n  blindpair unblind {session} --force"),
        format!(
            "  blindpair report {session}\n  blindpair feedback {session}\n  \
             blindpair findings {session}\n  blindpair assertions write {session}"
        ),
    ];
    if !(terminal::is_available()
        && console::is_interactive()
        && review(&location)?
        && agrees("Unblind now, and see the result?")?)
    {
        return console::print(format_args!("The rest of the loop is:\n{}", steps.join("\n")));
    }
    let results = unblind(location)?;
    if agrees("See what goes to whoever edits the skill?")? {
        show_the_hand_off(&results)?;
    }
    let advice =
        "Press a to draft an assertion from the top finding, Enter to save it, and q to go on.";
    if !agrees("Turn the flaws into assertions?")?
        || terminal::run(&mut Findings::new(&results, Some(advice.to_owned()))?)? != Ending::Quit
    {
        return console::print(format_args!("The rest of the loop is:\n{}", steps[1]));
    }
    write_an_assertion(&results)
}

fn agrees(question: &str) -> Result<bool> {
    Ok(console::ask(&format!("{question} [Y/n]"))?
        .is_some_and(|answer| !answer.starts_with(['n', 'N', 'q'])))
}

/// Returns whether the user is still there.
fn review(location: &Location) -> Result<bool> {
    let desk = ReviewState::open(location.store()?, USER.parse()?)?;
    let next_step = "Press `q` to see which side was which.".to_owned();
    Ok(terminal::run(&mut Review::new(desk, location.name(), next_step))? == Ending::Quit)
}

fn unblind(location: Location) -> Result<Results> {
    let (results, result) = super::unblind::unblind(location, Unfinished::Freeze)?;
    console::print(format_args!(
        "{result}\n\nThe whole of it: blindpair report {}\n",
        results.location.argument()
    ))?;
    Ok(results)
}

fn show_the_hand_off(results: &Results) -> Result<()> {
    let worst = Feedback::new(results)?.worst_case().context("the demo has no verdicts")?;
    console::print(format_args!(
        "Whoever edits the skill, person or agent, gets this for every case from\n\
         `blindpair feedback {}`:\n\n{}\n",
        results.location.argument(),
        textwrap::indent(&worst, "  | ")
    ))
}

/// The user's own or, if they made none, the draft for the top finding.
fn write_an_assertion(results: &Results) -> Result<()> {
    let mut board = Board::load(results)?;
    if board.assertions().is_empty() {
        let top = board.findings().first().context("the demo has no findings")?;
        let draft = draft(results, top)?;
        console::print(format_args!("Drafted from the top finding: {}\n", draft.wording))?;
        board.assert(results, 0, draft)?;
    }
    let plan = Plan::new(results, board.assertions(), None, &[])?;
    plan.apply()?;
    if plan.paths().next().is_some() {
        console::print(plan.preview())?;
    }
    console::print(format_args!(
        "\nThe assertion is in the demo's copy of its cases:\n  {}\nThat is the loop. On your own \
         results, begin with: blindpair new PATH",
        list(results.index.study.cases_file.iter().map(|path| dunce::simplified(path).display()))
    ))
}
