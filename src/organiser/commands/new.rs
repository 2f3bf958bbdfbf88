use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::value_parser;
use itertools::Itertools;
use serde::Serialize;

use super::source_args::SourceArgs;
use crate::base::disk;
use crate::base::document::Document;
use crate::base::exit::Usage;
use crate::base::input::{read_documents, read_text};
use crate::base::words::{clip, count, duration, list, shell_word};
use crate::organiser::blinding::{self, Blinder};
use crate::organiser::session::{self, Plan, Summary};
use crate::organiser::sources::{self, About};
use crate::organiser::study::{BlindCase, Scrubbed};
use crate::reviewer::{Location, MinFlaws, ReviewerName, SESSIONS_FOLDER};
use crate::terminal::console;

const MOST_REVIEWERS: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The session's name under ./sessions
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
    /// Who reviews; each pair goes to two of them
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        default_value = "reviewer1,reviewer2"
    )]
    reviewers: Vec<ReviewerName>,
    #[command(flatten)]
    blinding: blinding::Options,
    /// What reviewers should look for, shown on their opening page
    #[arg(long, value_name = "FILE")]
    brief: Option<PathBuf>,
    /// A file or folder that reviewers can read and quote with every task (repeatable)
    #[arg(long, value_name = "PATH")]
    attach: Vec<PathBuf>,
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
    session: Option<&'a Path>,
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change>,
}

/// One cut or renaming, for a dry run.
#[derive(Serialize)]
struct Change {
    case: String,
    origin: String,
    path: String,
    kind: String,
    removed: String,
    inserted: String,
}

fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && disk::contained(name).as_os_str() == name
        && !name.contains('/');
    is_plain.then(|| name.to_owned()).ok_or("use letters, digits, and . _ or -")
}

pub fn run(args: Args) -> Result<()> {
    let is_repeated = args.reviewers.iter().tuple_combinations().any(|(one, other)| one.is(other));
    ensure!(!is_repeated, Usage("--reviewers names someone twice".to_owned()));
    ensure!(
        args.reviewers.len() <= MOST_REVIEWERS,
        Usage(format!("--reviewers takes up to {MOST_REVIEWERS} names"))
    );
    let plan = Plan {
        reviewers: args.reviewers,
        blinding: args.blinding,
        brief: args.brief.as_deref().map(read_text).transpose()?.unwrap_or_default(),
        attachments: attachments(&args.attach)?,
        sample: args.sample.map(|cases| cases as usize),
        seed: args.seed.unwrap_or_else(rand::random),
        min_flaws: args.min_flaws,
        asks_guess: !args.no_guess,
        notice: None,
    };
    let source = sources::read(&args.source.into())?;
    let about = source.about.clone();
    let progress = console::progress("Reading");
    let mut changes = Vec::new();
    let (folder, summary) = if args.dry_run {
        console::note(
            "warning: this shows which text is which arm. Whoever reads it is no longer blind.",
        );
        let summary = session::preview(source, &plan, &progress, |case| {
            changes.extend(changes_in(case));
            Ok(())
        })?;
        (None, summary)
    } else {
        let folder = match args.name {
            Some(name) => Path::new(SESSIONS_FOLDER).join(name),
            None => disk::free_path(Path::new(SESSIONS_FOLDER), &default_name(&about, &plan)?),
        };
        let summary = session::create(&folder, source, &plan, &progress)?;
        (Some(folder), summary)
    };
    drop(progress);
    for warning in &summary.warnings {
        console::note(console::wrapped(
            "warning: ",
            format_args!("{} [{}]", warning.message, warning.code),
        ));
    }
    if args.json {
        let (session, summary) = (folder.as_deref(), &summary);
        return console::json(&Made { session, summary, changes });
    }
    console::print(describe_changes(&changes)? + &describe(folder, &summary, &about, &plan)?)
}

/// Under a folder of their own, so that none can take the name of a case's file.
fn attachments(paths: &[PathBuf]) -> Result<Vec<Document>> {
    let mut files: Vec<_> =
        paths.iter().map(|path| read_documents(path)).flatten_ok().try_collect()?;
    for file in &mut files {
        file.path.insert_str(0, "attached/");
    }
    Ok(files)
}

/// The source's own name, unless reviewers should not see it.
fn default_name(about: &About, plan: &Plan) -> Result<String> {
    let stem = about.roots.iter().exactly_one().ok().and_then(|root| root.file_stem()?.to_str());
    let name = stem.and_then(|stem| parse_name(stem).ok());
    let files = Vec::from_iter(name.iter().map(|name| Document::new(name, "")));
    let is_telling =
        Blinder::new(about, &plan.blinding)?.scrub_shared(&files).iter().any(Scrubbed::is_changed);
    let is_iteration = |name: &String| name.starts_with("iteration-");
    Ok(name.filter(|name| !is_telling || is_iteration(name)).unwrap_or("review".to_owned()))
}

fn changes_in(case: &BlindCase) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut add = |origin: &str, path: &str, kind: &str, removed: &str, inserted: &str| {
        let [case, origin, path, kind, removed, inserted] =
            [&case.facts.id, origin, path, kind, removed, inserted].map(str::to_owned);
        changes.push(Change { case, origin, path, kind, removed, inserted });
    };
    let runs = case.runs.iter().filter(|run| run.left_out.is_none());
    let outputs = runs.map(|run| (run.facts.origin.clone(), &run.files, &run.withheld[..]));
    for (origin, files, withheld) in
        [(format!("{}, task", case.facts.id), &case.task, &[][..])].into_iter().chain(outputs)
    {
        for file in withheld {
            add(&origin, &file.path, "withheld", &file.reason, "");
        }
        for Scrubbed { shown, original_path, cuts } in files {
            if shown.path != *original_path {
                add(&origin, original_path, "renamed", original_path, &shown.path);
            }
            for cut in &cuts.0 {
                let inserted = shown.text().and_then(|text| text.get(cut.shown.clone()));
                add(&origin, original_path, &cut.kind, &cut.original, inserted.unwrap_or_default());
            }
        }
    }
    changes
}

fn describe_changes(changes: &[Change]) -> Result<String> {
    let mut text = String::new();
    for (origin, changes) in &changes.iter().chunk_by(|change| &change.origin) {
        writeln!(text, "{origin}")?;
        for Change { path, kind, removed, inserted, .. } in changes {
            let arrow = if inserted.is_empty() { "" } else { " → " };
            writeln!(text, "  {path} [{kind}] {}{arrow}{inserted}", clip(removed, 300))?;
        }
    }
    Ok(if text.is_empty() { text } else { text + "\n" })
}

fn describe(
    folder: Option<PathBuf>,
    summary: &Summary,
    about: &About,
    plan: &Plan,
) -> Result<String> {
    let size = format!("{} in {}", count(summary.pairs, "pair"), count(summary.cases, "case"));
    let mut text = match &folder {
        Some(folder) => format!("Made {}: {size}.\n", folder.display()),
        None => format!("A session would have {size}. Nothing was written.\n"),
    };
    let mut line = |label: &str, words: String| {
        writeln!(text, "{}", console::wrapped(&format!("  {label:<11}"), words))
    };
    line(
        "Arms",
        format!("{} (treatment) against {} (baseline)", about.arms.treatment, about.arms.baseline),
    )?;
    if let Some(file) = &about.cases_file {
        line("Cases", file.display().to_string())?;
    }
    line(
        "Blinding",
        format!(
            "{} withheld, {} made",
            count(summary.withheld_files, "side file"),
            count(summary.cuts, "cut")
        ),
    )?;
    if !summary.left_out.is_empty() {
        line("Left out", summary.left_out_reasons())?;
    }
    let minutes = (summary.reading_minutes * 2).div_ceil(plan.reviewers.len().max(2));
    line("Reviewers", format!("{}, about {} each", list(&plan.reviewers), duration(minutes)))?;
    if let Some(folder) = folder {
        let session = Location(folder).argument();
        writeln!(
            text,
            "\nNext, each reviewer runs one of these (or `blindpair pack {session}` makes files \
             to send):"
        )?;
        for reviewer in &plan.reviewers {
            writeln!(text, "  blindpair review {session} --as {}", shell_word(reviewer))?;
        }
    }
    Ok(text.trim_end().to_owned())
}
