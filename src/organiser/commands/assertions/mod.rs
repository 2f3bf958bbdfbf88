//! `assertions` and its subcommands, a file each.

mod add;
mod check;
mod grader_args;
mod list;
mod remove;
mod test;
mod write;

use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Save an assertion and back-test it on the stored runs
    Add(add::Args),
    /// Show the saved assertions with their back-tests
    List(list::Args),
    /// Take assertions out of the session
    Remove(remove::Args),
    /// Back-test the assertions that have no pattern, with a grader or by their scripts
    Test(test::Args),
    /// Preview the edit of the eval cases, and make it
    Write(write::Args),
    /// Run the assertions on newer results
    Check(check::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Add(args) => add::run(args),
        Command::List(args) => list::run(args),
        Command::Remove(args) => remove::run(args),
        Command::Test(args) => test::run(args),
        Command::Write(args) => write::run(args),
        Command::Check(args) => check::run(args),
    }
}
