use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::grader_args::GraderArgs;
use crate::base::exit::NotMet;
use crate::base::words::count;
use crate::organiser::assertions::{Mapping, Rechecks, recheck};
use crate::organiser::commands::source_args::SourceArgs;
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
    /// Say which case of the results a case of the session now is (repeatable)
    #[arg(long, value_name = "CASE=ID")]
    map: Vec<Mapping>,
    /// Do not exit 3 for an assertion that could not be checked
    #[arg(long)]
    allow_unchecked: bool,
    #[command(flatten)]
    graders: GraderArgs,
    /// Print then and now as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let request = Request { known_arms: Some(results.arms().clone()), ..args.source.into() };
    let source = sources::read(&request)?;
    let checks =
        recheck(&results, source, &args.map, &args.graders.graders(&console::progress("Grading")))?;
    if args.json {
        console::json(&checks.assertions)?;
    } else {
        let checks = checks.assertions.iter();
        let mut entries = checks.map(|it| super::list::entry(it.id, &it.text, &it.details()));
        console::print(entries.join("\n"))?;
    }
    conclude(&checks, args.allow_unchecked)
}

fn conclude(checks: &Rechecks, allow_unchecked: bool) -> Result<()> {
    let mut unmet = Vec::new();
    if checks.worse() > 0 {
        unmet.push(format!(
            "The treatment has got worse on {}.",
            count(checks.worse(), "assertion")
        ));
    }
    if checks.unchecked() > 0 && !allow_unchecked {
        unmet.push(format!(
            "{} could not be checked in full; --allow-unchecked accepts that.",
            count(checks.unchecked(), "assertion")
        ));
        unmet.extend(checks.advice_on_renaming());
    }
    if !unmet.is_empty() {
        bail!(NotMet(unmet.join("\n")));
    }
    ensure!(
        checks.assertions.iter().any(|check| check.now.is_some()),
        "no assertion could be checked on these results"
    );
    Ok(())
}
