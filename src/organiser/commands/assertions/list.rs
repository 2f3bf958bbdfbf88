use anyhow::Result;
use itertools::Itertools;

use crate::organiser::assertions::{Tested, test_all};
use crate::organiser::grading::FITTED;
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
    let details = tested.details().into_iter().map(|line| format!("\n     {line}"));
    format!("{:>3}  {}{}", tested.saved.id, tested.saved.assertion.wording, details.format(""))
}
