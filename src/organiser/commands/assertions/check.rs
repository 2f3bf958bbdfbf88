use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::base::exit::NotMet;
use crate::base::words::count;
use crate::organiser::assertions::{Recheck, recheck};
use crate::organiser::commands::call_limits::CallLimits;
use crate::organiser::commands::source_args::SourceArgs;
use crate::organiser::judge::ModelCommand;
use crate::organiser::results::Results;
use crate::organiser::sources::{self, Request};
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    #[command(flatten)]
    source: SourceArgs,
    /// The grader for assertions that have no pattern; without it they are passed over
    #[arg(long, value_name = "CMD")]
    command: Option<ModelCommand>,
    #[command(flatten)]
    limits: CallLimits,
    /// Print then and now as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let request = Request { known_arms: Some(results.arms().clone()), ..args.source.into() };
    let runner = args.command.map(|command| args.limits.runner(command));
    let source = sources::read(&request)?;
    let checks = recheck(&results, source, runner.as_ref(), &console::progress("Grading"))?;
    match args.json {
        true => console::json(&checks)?,
        false => console::print(checks.iter().map(describe).join("\n"))?,
    }
    ensure!(
        checks.iter().any(|check| check.now.is_some()),
        "no assertion could be checked on these results"
    );
    let worse = checks.iter().filter(|check| check.worse).count();
    ensure!(
        worse == 0,
        NotMet(format!("The treatment has got worse on {}.", count(worse, "assertion")))
    );
    Ok(())
}

fn describe(Recheck { id, text, then, now, worse, not_checked }: &Recheck) -> String {
    let figures = match (then.zip(*now), not_checked) {
        (Some((then, now)), _) => {
            format!("then  {then}\n     now   {now}{}", if *worse { "   WORSE" } else { "" })
        }
        (None, why) => format!("not checked: {}", why.unwrap_or_default()),
    };
    format!("{id:>3}  {text}\n     {figures}")
}
