use anyhow::{Result, ensure};

use super::call_limits::CallLimits;
use crate::base::db::explain;
use crate::base::words::{count, list};
use crate::organiser::judge::ModelCommand;
use crate::organiser::key::DecidedBy;
use crate::organiser::session::Session;
use crate::organiser::vetting::screen::Vet;
use crate::organiser::vetting::{self, Outcome, Unsettled, Vetting};
use crate::reviewer::Location;
use crate::reviewer::commands::AnySession;
use crate::terminal::{self, Ending, console};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
    /// Cut every suspect sentence whole, and rename in code; this may take content with it
    #[arg(long, conflicts_with = "command")]
    cut_all: bool,
    /// Have a model read each whole output and name text to cut: claude:MODEL, llm:MODEL, ollama:MODEL, or a shell command
    #[arg(long, value_name = "CMD")]
    command: Option<ModelCommand>,
    #[command(flatten)]
    limits: CallLimits,
    /// Print the summary as JSON; by itself, only count the suspects
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let session = Session::open(args.session.find()?)?;
    let mut vetting = Vetting::new(&session)?;
    // What was settled before a failure is saved, so its cut text must still be erased.
    let settled = if args.cut_all {
        vetting.cut_all()
    } else if let Some(command) = args.command {
        let runner = args.limits.runner(command);
        vetting.ask_model(&runner, &console::progress("Vetting")).map(warn_of_unreadable)
    } else if args.json {
        vetting.open_suspects().map(drop)
    } else {
        on_the_screen(&mut vetting)
    };
    let outcome = vetting.finish()?;
    settled?;
    if args.json {
        return console::json(&outcome);
    }
    console::print(describe(&outcome, &session.location))
}

fn on_the_screen(vetting: &mut Vetting) -> Result<()> {
    let suspects = vetting.open_suspects()?;
    if suspects.is_empty() {
        return Ok(());
    }
    ensure!(
        terminal::is_available(),
        "there is no terminal in which to show {}; use --cut-all or --command",
        count(suspects.len(), "suspect")
    );
    let mut screen = Vet::new(suspects, &mut rand::rng());
    let ending = terminal::run(&mut screen);
    match vetting.apply(&screen.rulings(), DecidedBy::Screen) {
        // The decisions are only in memory, so the user gets a chance to mend the cause.
        Err(error) if matches!(ending, Ok(Ending::Quit)) => {
            screen.show_failure(explain(&error));
            terminal::run(&mut screen)?;
            vetting.apply(&screen.rulings(), DecidedBy::Screen)
        }
        applied => applied.and(ending.map(drop)),
    }
}

fn warn_of_unreadable(replies: usize) {
    if replies > 0 {
        let outputs = count(replies, "output");
        let words = format!(
            "the replies on {outputs} end in no {{\"cut\": […]}}; run this again to ask once more."
        );
        console::note(console::wrapped("warning: ", words));
    }
}

fn describe(outcome: &Outcome, location: &Location) -> String {
    let done = [
        (outcome.outputs_read, format!("read {}", count(outcome.outputs_read, "output"))),
        (outcome.cut, format!("made {}", count(outcome.cut, "cut"))),
        (outcome.kept, format!("kept {}", count(outcome.kept, "suspect"))),
        (outcome.pairs_left_out, format!("left out {}", count(outcome.pairs_left_out, "pair"))),
    ];
    let done = list(done.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words));
    let remarks = [
        (done.len(), format!("Vetting {done}.")),
        (
            outcome.refused,
            format!(
                "Of the texts that the model named, {} became suspects: they were code, or over a tenth of an output.",
                outcome.refused
            ),
        ),
        (
            outcome.not_found,
            format!("Of the texts that the model named, {} were in no output.", outcome.not_found),
        ),
        (
            outcome.pairs_left_alone,
            format!(
                "Left alone {} with a draft, a verdict, a judge's answer or a packet.",
                count(outcome.pairs_left_alone, "pair")
            ),
        ),
    ];
    let remarks = remarks
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(_, words)| console::wrapped("", words));
    let left = reminder(vetting::unsettled(location), location)
        .unwrap_or("No suspect is unsettled.".to_owned());
    remarks.chain([left]).collect::<Vec<_>>().join("\n")
}

/// What other commands say of suspects, if there are any.
pub(super) fn reminder(unsettled: Option<Unsettled>, location: &Location) -> Option<String> {
    let Unsettled { suspects, can_be_vetted } = unsettled.filter(|it| it.suspects > 0)?;
    let suspects = count(suspects, "unsettled suspect");
    Some(if can_be_vetted {
        format!(
            "{suspects} may give the arm away. Before anyone reviews:\n  blindpair vet {}",
            location.argument()
        )
    } else {
        console::wrapped(
            "",
            format_args!(
                "{suspects} may give the arm away. The report will also give the result without those pairs."
            ),
        )
    })
}
