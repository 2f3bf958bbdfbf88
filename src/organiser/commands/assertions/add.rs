use std::time::Duration;

use anyhow::{Result, ensure};

use crate::base::exit::Usage;
use crate::organiser::assertions::{self, Graders, NewAssertion, ScriptLimits};
use crate::organiser::grading::{FITTED, FileFilter, Kind, Pattern, Rule, Script};
use crate::organiser::results::Results;
use crate::reviewer::commands::NamedSession;
use crate::terminal::console;

/// `assertions test --run-scripts` has flags for other limits.
const SCRIPT_LIMITS: ScriptLimits = ScriptLimits { jobs: 4, time: Duration::from_secs(300) };

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("rule"))]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// A statement that a run passes or fails
    #[arg(long, allow_hyphen_values = true, required_unless_present = "finding")]
    text: Option<String>,
    /// End this finding as the assertion, and take from its draft what is not given
    #[arg(long, value_name = "NUMBER")]
    finding: Option<usize>,
    /// A case that it applies to (repeatable) [default: all]
    #[arg(long = "case", value_name = "ID")]
    cases: Vec<String>,
    /// Passes if a file holds this text
    #[arg(long, value_name = "TEXT", group = "rule", allow_hyphen_values = true)]
    contains: Option<String>,
    /// Passes if no file holds this text
    #[arg(long, value_name = "TEXT", group = "rule", allow_hyphen_values = true)]
    not_contains: Option<String>,
    /// Passes if a file matches
    #[arg(long, value_name = "REGEX", group = "rule", allow_hyphen_values = true)]
    regex: Option<String>,
    /// Passes if no file matches
    #[arg(long, value_name = "REGEX", group = "rule", allow_hyphen_values = true)]
    not_regex: Option<String>,
    /// Passes if this shell command exits 0 in a copy of the run's files
    #[arg(long, value_name = "CMD", group = "rule")]
    script: Option<String>,
    /// Look only in these files, such as '*.sol'
    #[arg(long, value_name = "GLOB", conflicts_with = "script")]
    files: Option<String>,
    /// The present assertion whose place it takes, or enough of it to tell which
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    replaces: Option<String>,
    /// Print the back-test as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    fn rule(&self) -> Result<Option<Rule>> {
        let files = self.files.as_deref();
        let patterns = [
            (Kind::Contains, &self.contains),
            (Kind::NotContains, &self.not_contains),
            (Kind::Regex, &self.regex),
            (Kind::NotRegex, &self.not_regex),
        ];
        let pattern = patterns.into_iter().find_map(|(kind, value)| Some((kind, value.as_ref()?)));
        Ok(match (pattern, &self.script, files) {
            (Some((kind, value)), ..) => Some(Rule::Pattern(Pattern::new(kind, value, files)?)),
            (None, Some(command), _) => Some(Rule::Script(Script::new(command))),
            (None, None, Some(_)) => Some(Rule::Grader(FileFilter::new(files)?)),
            (None, None, None) => None,
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    for (flag, value) in [("--text", &args.text), ("--script", &args.script)] {
        let is_blank = value.as_ref().is_some_and(|text| text.trim().is_empty());
        ensure!(!is_blank, Usage(format!("{flag} cannot be blank")));
    }
    let new = NewAssertion {
        rule: args.rule()?,
        finding: args.finding,
        wording: args.text,
        cases: args.cases,
        replaces: args.replaces,
    };
    let results = Results::load(args.session.find()?)?;
    let tested = {
        let progress = &console::progress("Running the script");
        let graders = Graders { model: None, scripts: Some(SCRIPT_LIMITS), progress };
        assertions::add(&results, new, &graders)?
    };
    if args.json {
        return console::json(&tested);
    }
    let session = results.location.argument();
    console::print(format_args!(
        "{}\n{FITTED}\nNext: blindpair assertions write {session}",
        super::list::describe(&tested)
    ))
}
