use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::call_limits::CallLimits;
use super::several_sessions;
use crate::base::exit::Usage;
use crate::base::input::read_text;
use crate::base::words::count;
use crate::organiser::judge::{self, GRADERS, Imported, Judged, ModelCommand};
use crate::organiser::session::Session;

use crate::terminal::console;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("verdicts").required(true))]
pub struct Args {
    /// A name under ./sessions, or a path. With several, `report` can measure the judge on them all
    #[arg(value_name = "SESSION", required = true)]
    sessions: Vec<PathBuf>,
    /// What the report calls this judge; the same name again resumes
    #[arg(long)]
    name: String,
    /// claude:MODEL, llm:MODEL, ollama:MODEL, or a shell command that reads a prompt and prints a reply
    #[arg(long, value_name = "CMD", group = "verdicts")]
    command: Option<ModelCommand>,
    /// Verdicts made elsewhere: rows of `case`, `run` and `winner`
    #[arg(long, value_name = "FILE", group = "verdicts")]
    from: Option<PathBuf>,
    /// Instructions in place of the default ones; the task and the outputs follow them
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    prompt: Option<PathBuf>,
    #[command(flatten)]
    limits: CallLimits,
}

pub fn run(args: Args) -> Result<()> {
    let name = args.name.trim();
    ensure!(
        !name.is_empty() && name != GRADERS,
        Usage(format!(
            "choose another --name: `{GRADERS}` is the source's own grades, and a name cannot be \
             blank"
        ))
    );
    ensure!(
        args.from.is_none() || args.sessions.len() == 1,
        Usage(
            "the rows of --from name no session, so give them to one session at a time".to_owned()
        )
    );
    let locations = several_sessions::find_all(&args.sessions)?;
    let sessions: Vec<_> = locations.into_iter().map(Session::open).try_collect()?;
    if let (Some(path), [session]) = (&args.from, &sessions[..]) {
        import(session, name, path)?;
    }
    let Some(command) = args.command else {
        return Ok(());
    };
    let instructions = args.prompt.as_deref().map(read_text).transpose()?;
    let runner = args.limits.runner(command);
    for session in &sessions {
        if sessions.len() > 1 {
            console::print(format_args!("{}:", session.location.name()))?;
        }
        let progress = console::progress("Judging");
        let judged = judge::judge_pairs(session, name, instructions.clone(), &runner, &progress)?;
        print_judged(name, judged)?;
    }
    if sessions.len() > 1 {
        let all = sessions.iter().map(|session| session.location.argument()).join(" ");
        console::print(format_args!("To measure it on them all: blindpair report {all}"))?;
    }
    Ok(())
}

fn import(session: &Session, name: &str, path: &Path) -> Result<()> {
    let Imported { stored, unpaired } = judge::import(session, name, path)?;
    if unpaired > 0 {
        let rows = count(unpaired, "row");
        console::note(format_args!("Passed over {rows} about runs that are in no pair."));
    }
    let pairs = count(session.index.pairs().len(), "pair");
    console::print(format_args!("Saved {name}'s verdicts on {stored} of {pairs}."))
}

fn print_judged(name: &str, judged: Judged) -> Result<()> {
    let Judged { pairs, calls, unreadable, pictures, changed_command } = judged;
    if pictures > 0 {
        let pairs = count(pictures, "pair");
        console::note(format_args!(
            "Passed over {pairs} in which a side is only a picture: a judge gets only text."
        ));
    }
    if changed_command {
        console::note(format_args!(
            "warning: {name}'s earlier answers came from another command, and they stand."
        ));
    }
    if unreadable > 0 {
        console::note(format_args!(
            "warning: {unreadable} of its replies end in no {{\"choice\": …}}, though asked twice; \
             they are kept, and count as misses."
        ));
    }
    console::print(format_args!(
        "{name} has judged {} in both orders, with {} now. The report shows how it did.",
        count(pairs, "pair"),
        count(calls, "call")
    ))
}
