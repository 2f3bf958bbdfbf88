use anyhow::Result;
use itertools::Itertools;

use crate::organiser::assertions::{Tested, test_all};
use crate::organiser::grading::{AssertionId, FITTED};
use crate::organiser::results::Results;
use crate::reviewer::commands::AnySession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
    /// Print them as a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let results = Results::load(args.session.find()?)?;
    let tested = test_all(&results, &results.key.assertions()?)?;
    if args.json {
        return console::json(&tested);
    }
    if tested.is_empty() {
        return console::print(format_args!(
            "No assertions yet. Draft some with `blindpair findings {}`.",
            results.location.argument()
        ));
    }
    console::print(format_args!("{}\n{FITTED}", tested.iter().map(describe).join("\n")))
}

pub fn describe(tested: &Tested) -> String {
    entry(tested.saved.id, &tested.saved.assertion.wording, &tested.details())
}

/// An assertion's number and wording, with its details indented below.
pub fn entry(id: AssertionId, wording: &str, details: &[String]) -> String {
    let details = details.iter().map(|line| format!("\n     {line}"));
    format!("{id:>3}  {wording}{}", details.format(""))
}
