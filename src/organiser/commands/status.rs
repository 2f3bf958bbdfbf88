use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use crate::base::words::{count, shell_word};
use crate::reviewer::commands::AnySession;
use crate::reviewer::{Phase, Progress, Reviewer, Role};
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
struct Status {
    pairs: usize,
    unblinded: bool,
    phase: Phase,
    reviewers: Vec<Share>,
}

#[derive(Serialize)]
struct Share {
    #[serde(flatten)]
    reviewer: Reviewer,
    #[serde(flatten)]
    progress: Progress,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.session.find()?;
    let store = location.store()?;
    let phase = store.phase()?;
    let share = |reviewer: Reviewer| {
        let progress = store.progress(&reviewer.name, phase.shown_pass())?;
        anyhow::Ok(Share { reviewer, progress })
    };
    let status = Status {
        pairs: store.pair_count()?,
        unblinded: phase == Phase::Unblinded,
        phase,
        reviewers: store.reviewers()?.into_iter().map(share).try_collect()?,
    };
    if args.json {
        return console::json(&status);
    }
    let session = location.argument();
    let behind = status.reviewers.iter().find(|share| share.progress.remaining > 0);
    let (stage, next) = match (phase, behind) {
        (Phase::Unblinded, _) => ("unblinded", format!("blindpair report {session}")),
        (_, Some(share)) => (
            "blind",
            format!("blindpair review {session} --as {}", shell_word(&share.reviewer.name)),
        ),
        (_, None) if store.setup().packet_for.is_some() => {
            ("blind", "send this file back to the organiser".to_owned())
        }
        (_, None) => ("blind", format!("blindpair unblind {session}")),
    };
    let pass = if phase == Phase::Checklist { ", in the checklist pass" } else { "" };
    let width =
        status.reviewers.iter().map(|share| share.reviewer.name.to_string().chars().count()).max();
    let lines = status.reviewers.iter().map(|Share { reviewer, progress }| {
        let Progress { done, skipped, remaining } = progress;
        let role = if reviewer.role == Role::TieBreaker { " (tie-breaker)" } else { "" };
        let (name, width) = (reviewer.name.to_string(), width.unwrap_or(0));
        format!("  {name:<width$}  {done} done, {skipped} skipped, {remaining} remaining{role}")
    });
    let pairs = count(status.pairs, "pair");
    console::print(format_args!(
        "{}: {pairs}, {stage}{pass}\n{}\nNext: {next}",
        location.name(),
        lines.format("\n")
    ))
}
