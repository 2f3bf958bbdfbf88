use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::base::words::list;
use crate::organiser::assertions::Mapping;
use crate::organiser::assertions::writeback::Plan;
use crate::organiser::grading::AssertionId;
use crate::organiser::results::Results;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// An evals.json, a workspace, a promptfoo YAML file, a folder of plugin eval cases, or a
    /// .jsonl file [default: the cases files that `new` found, or else each case's own file]
    #[arg(long, value_name = "PATH")]
    to: Option<PathBuf>,
    /// Say which case of the file a case of the session is (repeatable)
    #[arg(long, value_name = "CASE=ID")]
    map: Vec<Mapping>,
    /// Write only this assertion (repeatable)
    #[arg(long, value_name = "ID")]
    only: Vec<AssertionId>,
    /// Make the edit without asking
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let mut assertions = results.key.assertions()?;
    for id in &args.only {
        ensure!(assertions.iter().any(|saved| saved.id == *id), "there is no assertion {id}");
    }
    assertions.retain(|saved| args.only.is_empty() || args.only.contains(&saved.id));
    let plan = Plan::new(&results, &assertions, args.to.as_deref(), &args.map)?;
    console::print(plan.preview())?;
    if plan.paths().next().is_none() {
        return Ok(());
    }
    let agrees = |answer: String| matches!(&*answer.to_lowercase(), "y" | "yes");
    if !args.yes && !console::ask("Make this edit? [y/N]")?.is_some_and(agrees) {
        console::note("Nothing was written. Add --yes to make this edit.");
        return Ok(());
    }
    plan.apply()?;
    console::print(format_args!("Wrote {}.", list(plan.paths().map(|path| path.display()))))
}
