//! The commands, a file each. This is the only code that prints.

mod agree;
mod assertions;
mod checklist;
mod collect;
mod completions;
mod console;
mod demo;
mod export;
mod findings;
mod invite;
mod judge;
mod new;
mod notices;
mod pack;
mod pairs;
mod report;
mod review;
mod status;
mod submit;
mod unblind;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::session::{Location, Unfinished};

/// Blind human review of paired AI outputs
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = "New here? Run `blindpair demo`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Walk through the whole loop on a built-in study
    Demo(demo::Args),
    /// Read eval results and make a blind session of them
    New(new::Args),
    /// Open the review screen
    Review(review::Args),
    /// Show how far each reviewer has got
    Status(status::Args),
    /// Print a reviewer's pairs as JSON Lines
    Pairs(pairs::Args),
    /// Store verdicts from JSON Lines, all or none
    Submit(submit::Args),
    /// Add a reviewer or a tie-breaker
    Invite(invite::Args),
    /// Write packets for reviewers who work elsewhere
    Pack(pack::Args),
    /// Merge packets back into their session
    Collect(collect::Args),
    /// Add an LLM judge's verdicts on the same pairs
    Judge(judge::Args),
    /// Freeze the verdicts and open a blind pass over the assertions
    Checklist(checklist::Args),
    /// Freeze the verdicts, open the key and print the result
    Unblind(unblind::Args),
    /// Print the results of an unblinded session
    Report(report::Args),
    /// Print verdicts, flaws or the lift table as rows
    Export(export::Args),
    /// Open the screen that turns flaws into assertions
    Findings(findings::Args),
    /// Add, test and write back assertions
    Assertions(assertions::Args),
    /// Give agreement figures for labels collected elsewhere
    Agree(agree::Args),
    /// Print shell completions
    Completions(completions::Args),
    /// Print the licences of the bundled syntax definitions
    Notices,
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(args),
            Self::New(args) => new::run(args),
            Self::Review(args) => review::run(args),
            Self::Status(args) => status::run(args),
            Self::Pairs(args) => pairs::run(args),
            Self::Submit(args) => submit::run(args),
            Self::Invite(args) => invite::run(args),
            Self::Pack(args) => pack::run(args),
            Self::Collect(args) => collect::run(args),
            Self::Judge(args) => judge::run(args),
            Self::Checklist(args) => checklist::run(args),
            Self::Unblind(args) => unblind::run(args),
            Self::Report(args) => report::run(args),
            Self::Export(args) => export::run(args),
            Self::Findings(args) => findings::run(args),
            Self::Assertions(args) => assertions::run(args),
            Self::Agree(args) => agree::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Notices => notices::run(),
        }
    }
}

/// The session of a command that can do without being told which.
#[derive(clap::Args)]
struct AnySession {
    /// A name under ./sessions, or a path; the newest session if left out
    session: Option<PathBuf>,
}

impl AnySession {
    fn find(&self) -> Result<Location> {
        if let Some(name) = &self.session {
            return Location::find(name);
        }
        let newest = Location::newest()?;
        console::note(format_args!("Using the newest session, {}.", newest.name()));
        Ok(newest)
    }
}

/// The session of a command that must be told which.
#[derive(clap::Args)]
struct NamedSession {
    /// A name under ./sessions, or a path
    session: PathBuf,
}

impl NamedSession {
    fn find(&self) -> Result<Location> {
        Location::find(&self.session)
    }
}

#[derive(clap::Args)]
struct Force {
    /// Go on although reviews remain
    #[arg(long)]
    force: bool,
}

impl From<Force> for Unfinished {
    fn from(Force { force }: Force) -> Self {
        if force { Self::Freeze } else { Self::Refuse }
    }
}

/// A command that ran, and whose gate or check was not met: exit code 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct NotMet(String);

/// A command line that clap accepts and that still cannot be right: exit code 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub fn run() -> ExitCode {
    let Err(error) = Cli::parse().command.run() else {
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
    console::note(format_args!("error: {}", crate::db::explain(&error)));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
