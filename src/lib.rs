//! Blind human review of paired AI outputs. `docs/architecture.md` is the map.
//!
//! Imports run one way: `organiser` → `reviewer` → `terminal` → `base`.

mod base;
mod help;
mod notices;
mod organiser;
mod reviewer;
mod terminal;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use crate::base::exit::{NotMet, Usage};
use crate::base::{convert, db, interrupt};
use crate::organiser::commands::{
    agree, assertions, browse, checklist, collect, demo, discuss, export, feedback, findings,
    invite, judge, new, pack, report, run, status, unblind, vet,
};
use crate::reviewer::commands::{pairs, review, submit};
use crate::terminal::console;

#[cfg(fuzzing)]
pub use crate::organiser::fuzz;

/// Blind human review of paired AI outputs
#[derive(Parser)]
#[command(version, max_term_width = 100)]
#[command(after_help = "New here? Run `blindpair demo`. `blindpair help COMMAND` lists its flags.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Walk through the whole loop on a built-in study
    Demo(demo::Args),
    /// Run a skill's cases with and without it, and grade the runs
    Run(Box<run::Args>),
    /// Read eval results and make a blind session of them
    New(new::Args),
    /// Settle the places that may give the arm away
    Vet(vet::Args),
    /// Open the review screen
    Review(review::Args),
    /// Show how far each reviewer has got
    Status(status::Args),
    /// Print a reviewer's pairs as JSON Lines
    Pairs(pairs::Args),
    /// Store verdicts from JSON Lines, all or none
    Submit(submit::Args),
    /// Add, replace or withdraw a reviewer, or add a tie-breaker
    Invite(invite::Args),
    /// Write packets for reviewers who work elsewhere
    Pack(pack::Args),
    /// Merge packets back into their session
    Collect(collect::Args),
    /// Add an LLM judge's verdicts on the same pairs
    Judge(judge::Args),
    /// Freeze the verdicts and reopen the splits, with the other reviewer's flaws shown
    Discuss(discuss::Args),
    /// Freeze the verdicts and open a blind pass over the assertions
    Checklist(checklist::Args),
    /// Freeze the verdicts, open the key and print the result
    Unblind(unblind::Args),
    /// Print the results of an unblinded session, or the history of several
    Report(report::Args),
    /// Read the pairs of an unblinded session, with the arms named and everyone's flaws
    Browse(browse::Args),
    /// Print what to fix in the skill, for whoever edits it
    Feedback(feedback::Args),
    /// Print verdicts, flaws or the lift table as rows
    Export(export::Args),
    /// Open the screen that turns flaws into assertions
    Findings(findings::Args),
    /// Add, test and write back assertions
    Assertions(assertions::Args),
    /// Give agreement figures for labels collected elsewhere
    Agree(agree::Args),
    /// Print shell completions
    Completions {
        /// The shell to print them for
        shell: Shell,
    },
    /// Print the licences of the code and data that this program carries
    Notices,
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(args),
            Self::Run(args) => run::run(*args),
            Self::New(args) => new::run(args),
            Self::Vet(args) => vet::run(args),
            Self::Review(args) => review::run(args),
            Self::Status(args) => status::run(args),
            Self::Pairs(args) => pairs::run(args),
            Self::Submit(args) => submit::run(args),
            Self::Invite(args) => invite::run(args),
            Self::Pack(args) => pack::run(args),
            Self::Collect(args) => collect::run(args),
            Self::Judge(args) => judge::run(args),
            Self::Discuss(args) => discuss::run(args),
            Self::Checklist(args) => checklist::run(args),
            Self::Unblind(args) => unblind::run(args),
            Self::Report(args) => report::run(args),
            Self::Browse(args) => browse::run(args),
            Self::Feedback(args) => feedback::run(args),
            Self::Export(args) => export::run(args),
            Self::Findings(args) => findings::run(args),
            Self::Assertions(args) => assertions::run(args),
            Self::Agree(args) => agree::run(args),
            Self::Completions { shell } => print_completions(shell),
            Self::Notices => console::data(&notices::text()),
        }
    }
}

fn print_completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "blindpair", &mut script);
    console::data(&String::from_utf8(script)?)
}

/// The whole program. It is in a library only so that the fuzz targets can link to it.
pub fn main() -> ExitCode {
    if let Some(code) = convert::serve_if_asked() {
        return code;
    }
    interrupt::survive_size_limits();
    let arguments = help::grouped(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    let Err(error) = cli.command.run() else {
        return ExitCode::SUCCESS;
    };
    let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
    if cause == Some(io::ErrorKind::BrokenPipe) {
        // The reader, such as `head`, has all that it wants.
        return ExitCode::SUCCESS;
    }
    if error.is::<NotMet>() {
        console::note(error);
        return ExitCode::from(3);
    }
    console::note(format_args!("error: {}", db::explain(&error)));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
