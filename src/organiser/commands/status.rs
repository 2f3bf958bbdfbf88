use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::outlook::outlook;
use super::vet;
use crate::base::words::{count, shell_word};
use crate::organiser::session::{Share, Status};
use crate::organiser::vetting;
use crate::reviewer::commands::AnySession;
use crate::reviewer::{Location, Phase, Progress, Role};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct WithSuspects<'a> {
    #[serde(flatten)]
    status: &'a Status,
    suspects: Option<usize>,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.session.find()?;
    let status = Status::read(&location.store()?)?;
    let unsettled = vetting::unsettled(&location);
    if args.json {
        let suspects = unsettled.map(|unsettled| unsettled.suspects);
        return console::json(&WithSuspects { status: &status, suspects });
    }
    let reminder = vet::reminder(unsettled, &location).map(|words| words + "\n");
    let stage = if status.unblinded { "unblinded" } else { "blind" };
    let pass = match status.phase {
        Phase::Discussion => ", in the discussion",
        Phase::Checklist => ", in the checklist pass",
        Phase::Verdicts | Phase::Unblinded => "",
    };
    console::print(format_args!(
        "{}: {}, {stage}{pass}\n{}\n{}{}Next: {}",
        location.name(),
        count(status.pairs, "pair"),
        shares(&status.reviewers),
        outlook(&status, &location),
        reminder.unwrap_or_default(),
        next_step(&status, &location)
    ))
}

fn shares(shares: &[Share]) -> String {
    let width = |share: &Share| share.reviewer.name.to_string().width();
    let widest = shares.iter().map(width).max().unwrap_or(0);
    let line = |share: &Share| {
        let Progress { done, skipped, remaining } = share.progress;
        let (name, padding) = (&share.reviewer.name, " ".repeat(widest - width(share)));
        let role = if share.reviewer.role == Role::TieBreaker { " (tie-breaker)" } else { "" };
        format!("  {name}{padding}  {done} done, {skipped} skipped, {remaining} remaining{role}")
    };
    shares.iter().map(line).join("\n")
}

fn next_step(status: &Status, location: &Location) -> String {
    let session = location.argument();
    match status.behind() {
        Some(name) if status.phase != Phase::Unblinded => {
            format!("blindpair review {session} --as {}", shell_word(name))
        }
        _ if location.is_packet() => "send this file back to the organiser".to_owned(),
        _ if status.unblinded => format!("blindpair report {session}"),
        _ => format!("blindpair unblind {session}"),
    }
}
