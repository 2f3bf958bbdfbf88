use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::base::exit::Usage;
use crate::base::input::read_text;
use crate::base::words::count;
use crate::organiser::judge::{self, GRADERS, Imported, Limits, Runner};
use crate::organiser::key::Judge;
use crate::organiser::session::Session;
use crate::organiser::stats::Answer;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("verdicts").required(true))]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// What the report calls this judge; the same name again resumes
    #[arg(long)]
    name: String,
    /// A shell command that reads a prompt on standard input and prints its reply
    #[arg(long, value_name = "CMD", group = "verdicts")]
    command: Option<String>,
    /// Verdicts made elsewhere: rows of `case`, `run` and `winner`
    #[arg(long, value_name = "FILE", group = "verdicts")]
    from: Option<PathBuf>,
    /// Instructions in place of the default ones; the task and the outputs follow them
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    prompt: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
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
    let session = Session::open(args.session.find()?)?;
    if let Some(path) = &args.from {
        let Imported { stored, unpaired } = judge::import(&session, name, path)?;
        if unpaired > 0 {
            console::note(format_args!(
                "Passed over {} about runs that are in no pair.",
                count(unpaired, "row")
            ));
        }
        return console::print(format_args!(
            "Saved {name}'s verdicts on {} of {}.",
            stored,
            count(session.index.pairs().len(), "pair")
        ));
    }
    let instructions = args.prompt.as_deref().map(read_text).transpose()?;
    let judge = Judge {
        name: name.to_owned(),
        command: args.command.clone(),
        instructions: Some(instructions.unwrap_or(judge::INSTRUCTIONS.replace('\r', ""))),
    };
    let calls = judge::unanswered(&session, &judge)?;
    let made = calls.len();
    if session
        .key
        .judges()?
        .iter()
        .any(|known| known.name == name && known.command != judge.command)
    {
        console::note(format_args!(
            "warning: {name}'s earlier answers came from another command, and they stand."
        ));
    }
    let runner = Runner::new(args.command.unwrap_or_default(), args.limits);
    judge::ask(&session, &judge, calls, &runner, &console::progress("Judging", made))?;
    let answers = session.key.answers(name)?;
    let unreadable = answers.iter().filter(|answer| answer.answer == Answer::Unreadable).count();
    if unreadable > 0 {
        console::note(format_args!(
            "warning: {unreadable} of its replies end in no {{\"choice\": …}}; they are kept, and \
             count as misses."
        ));
    }
    console::print(format_args!(
        "{name} has judged {} in both orders, with {} now. The report shows how it did.",
        count(answers.iter().unique_by(|answer| &answer.pair).count(), "pair"),
        count(made, "call")
    ))
}
