use anyhow::Result;
use itertools::Itertools;

use super::grader_args::GraderArgs;
use crate::organiser::assertions;
use crate::organiser::grading::FITTED;
use crate::organiser::results::Results;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("grader").args(["command", "run_scripts"]).required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    #[command(flatten)]
    graders: GraderArgs,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let tested = assertions::test_without_patterns(
        &results,
        &args.graders.graders(&console::progress("Grading")),
    )?;
    console::print(format_args!(
        "{}\n{FITTED}",
        tested.iter().map(super::list::describe).join("\n")
    ))
}
