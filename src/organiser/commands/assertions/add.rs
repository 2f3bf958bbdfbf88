use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::base::exit::Usage;
use crate::organiser::assertions::{BackTest, StoredRuns, Tested};
use crate::organiser::grading::{Assertion, Cases, FITTED, Kind, Pattern, Saved};

use crate::organiser::results::Results;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("pattern"))]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// A statement that a run passes or fails
    #[arg(long, allow_hyphen_values = true)]
    text: String,
    /// A case that it applies to (repeatable) [default: all]
    #[arg(long = "case", value_name = "ID")]
    cases: Vec<String>,
    /// Passes if a file holds this text
    #[arg(long, value_name = "TEXT", group = "pattern", allow_hyphen_values = true)]
    contains: Option<String>,
    /// Passes if no file holds this text
    #[arg(long, value_name = "TEXT", group = "pattern", allow_hyphen_values = true)]
    not_contains: Option<String>,
    /// Passes if a file matches
    #[arg(long, value_name = "REGEX", group = "pattern", allow_hyphen_values = true)]
    regex: Option<String>,
    /// Passes if no file matches
    #[arg(long, value_name = "REGEX", group = "pattern", allow_hyphen_values = true)]
    not_regex: Option<String>,
    /// Look only in these files, such as '*.sol'
    #[arg(long, value_name = "GLOB", requires = "pattern")]
    files: Option<String>,
    /// The present assertion whose place it takes, or enough of it to tell which
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    replaces: Option<String>,
    /// Print the back-test as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(!args.text.trim().is_empty(), Usage("--text cannot be blank".to_owned()));
    let given = [
        (Kind::Contains, args.contains),
        (Kind::NotContains, args.not_contains),
        (Kind::Regex, args.regex),
        (Kind::NotRegex, args.not_regex),
    ];
    let pattern = given
        .into_iter()
        .find_map(|(kind, value)| Some(Pattern::new(kind, &value?, args.files.as_deref())));
    let pattern = pattern.transpose()?;
    let results = Results::load(args.session.find()?)?;
    let finder = results.index.case_finder();
    let id = |name: &String| anyhow::Ok(finder.find(name)?.id().to_owned());
    let cases: Cases = args.cases.iter().map(id).try_collect()?;
    let assertion = Assertion {
        wording: args.text.trim().to_owned(),
        replaces: args.replaces.map(|text| replaced(&results, &cases, text.trim())).transpose()?,
        origin: None,
        pattern,
        cases,
    };
    // Tested first, so that a pattern which has to be stopped is never saved.
    let test = match &assertion.pattern {
        Some(pattern) => StoredRuns::load(&results)?.test(pattern, Pattern::PATIENCE)?,
        None => BackTest::default(),
    };
    let known = results.key.assertions()?.into_iter().find(|saved| saved.assertion == assertion);
    let id = results.key.save_assertion(known.map(|saved| saved.id), &assertion)?;
    let tested = Tested::new(&results, Saved { id, assertion }, &test);
    if args.json {
        return console::json(&tested);
    }
    let session = results.location.argument();
    console::print(format_args!(
        "{}\n{FITTED}\nNext: blindpair assertions write {session}",
        super::list::describe(&tested)
    ))
}

fn replaced(results: &Results, cases: &Cases, text: &str) -> Result<String> {
    let own = results.index.cases().filter(|case| cases.include(case.id()));
    let present = own.flat_map(|case| &case.record().facts.assertions).unique().collect_vec();
    let exact = present.iter().find(|present| **present == text);
    let alike =
        present.iter().filter(|present| present.to_lowercase().contains(&text.to_lowercase()));
    match exact.map_or_else(
        || alike.at_most_one().map_err(Iterator::collect::<Vec<_>>),
        |exact| Ok(Some(exact)),
    ) {
        Ok(found) => found.map(|found| found.to_string()).with_context(|| {
            format!(
                "no assertion of these cases says {text:?}; they have:\n  {}",
                present.iter().take(20).join("\n  ")
            )
        }),
        Err(several) => {
            bail!("--replaces could mean any of these:\n  {}", several.iter().take(20).join("\n  "))
        }
    }
}
