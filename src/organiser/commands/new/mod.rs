mod describe;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::value_parser;
use itertools::Itertools;
use serde::Serialize;

use super::source_args::SourceArgs;
use crate::base::exit::Usage;
use crate::base::input::read_text;
use crate::organiser::assertions::Board;
use crate::organiser::results::Results;
use crate::organiser::session::{
    self, Earlier, Plan, Preview, Scope, Session, SessionName, Summary,
};
use crate::organiser::{assertions, blinding, sources};
use crate::reviewer::{Location, MinFlaws, ReviewerName};
use crate::terminal::console;

const MOST_REVIEWERS: usize = 50;
const DEFAULT_REVIEWERS: [&str; 2] = ["reviewer1", "reviewer2"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The session's name under ./sessions
    #[arg(long)]
    name: Option<SessionName>,
    /// Who reviews; each pair goes to two of them [default: those of --since, else reviewer1,reviewer2]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    reviewers: Vec<ReviewerName>,
    /// Keep the verdicts of this unblinded session on pairs that have not changed, and follow its findings
    #[arg(long, value_name = "SESSION")]
    since: Option<PathBuf>,
    /// The skill under test, to hide its name and files and to check what repeats it
    #[arg(long, value_name = "PATH")]
    skill: Option<PathBuf>,
    /// Also take this word or phrase out of all that reviewers see (repeatable)
    #[arg(long, value_name = "TERM")]
    hide: Vec<String>,
    /// Show reviewers each case's expected output
    #[arg(long)]
    show_expected: bool,
    /// Also show reviewers this field of each case, as part of its task (repeatable)
    #[arg(long, value_name = "FIELD")]
    context: Vec<String>,
    /// What reviewers should look for, shown on their opening page
    #[arg(long, value_name = "FILE")]
    brief: Option<PathBuf>,
    /// A file or folder that reviewers can read and quote with every task (repeatable)
    #[arg(long, value_name = "PATH")]
    attach: Vec<PathBuf>,
    /// Review only this case (repeatable)
    #[arg(long, value_name = "ID")]
    case: Vec<String>,
    /// Review at most this many pairs of each case
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_runs: Option<u32>,
    /// Review only this many cases, drawn at random
    #[arg(long, value_name = "CASES", value_parser = value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Ask for more than two cited flaws in each verdict
    #[arg(long, value_name = "N", default_value = "2")]
    min_flaws: MinFlaws,
    /// Do not ask reviewers to guess which side was under test
    #[arg(long)]
    no_guess: bool,
    /// Repeat a draw; whoever knows the seed can work out the sides
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Show what would be cut, and write nothing; whoever reads it is no longer blind
    #[arg(long)]
    dry_run: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Made<'a> {
    /// `None` in a dry run.
    session: Option<&'a Path>,
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(flatten)]
    preview: Option<&'a Preview>,
}

pub fn run(args: Args) -> Result<()> {
    let mut plan = plan(&args)?;
    let attached = plan.attachments.iter().map(|file| file.path.clone()).collect();
    let request = sources::Request { context: args.context, attached, ..args.source.into() };
    if let Some(name) = &args.since {
        plan.follow(read_earlier(name, &request)?)?;
    }
    let source = sources::read(&request)?;
    if plan.reviewers.is_empty() {
        plan.reviewers = DEFAULT_REVIEWERS.into_iter().map(str::parse).try_collect()?;
    }
    let about = source.about.clone();
    let (folder, summary, preview) = if args.dry_run {
        console::note(
            "warning: this shows which text is which arm. Whoever reads it is no longer blind.",
        );
        let (summary, preview) = session::preview(source, &plan, &console::progress("Reading"))?;
        (None, summary, Some(preview))
    } else {
        let folder = session::folder_for(args.name, &about, &plan)?;
        let summary = session::create(&folder, source, &plan, &console::progress("Reading"))?;
        (Some(folder), summary, None)
    };
    for warning in &summary.warnings {
        let words = format_args!("{} [{}]", warning.message, warning.code);
        console::note(console::wrapped("warning: ", words));
    }
    let made = Made { session: folder.as_deref(), summary: &summary, preview: preview.as_ref() };
    if args.json {
        return console::json(&made);
    }
    console::print(describe::made(&made, &about, &plan)?)
}

/// A source's cases can be read only once, so its findings are followed in a reading of their own.
fn read_earlier(name: &Path, newer: &sources::Request) -> Result<Earlier> {
    let results = Results::load(Location::find(name)?)?;
    let findings = assertions::follow_findings(&results, sources::read(newer)?)?;
    let dismissed = assertions::dismissed_notes(&results, Board::load(&results)?.findings());
    let Results { location, store, key, index, .. } = results;
    Earlier::new(Session { location, store, key, index }, findings, dismissed)
}

fn plan(args: &Args) -> Result<Plan> {
    let is_repeated = args.reviewers.iter().tuple_combinations().any(|(one, other)| one.is(other));
    ensure!(!is_repeated, Usage("--reviewers names someone twice".to_owned()));
    ensure!(
        args.reviewers.len() <= MOST_REVIEWERS,
        Usage(format!("--reviewers takes up to {MOST_REVIEWERS} names"))
    );
    Ok(Plan {
        reviewers: args.reviewers.clone(),
        blinding: blinding::Options {
            skill: args.skill.clone(),
            hide: args.hide.clone(),
            show_expected: args.show_expected,
        },
        brief: args.brief.as_deref().map(read_text).transpose()?.unwrap_or_default(),
        attachments: session::read_attachments(&args.attach)?,
        scope: Scope {
            cases: args.case.clone(),
            sample: args.sample.map(|cases| cases as usize),
            max_runs: args.max_runs.map(|runs| runs as usize),
        },
        earlier: None,
        seed: args.seed.unwrap_or_else(rand::random),
        min_flaws: args.min_flaws,
        asks_guess: !args.no_guess,
        notice: None,
    })
}
