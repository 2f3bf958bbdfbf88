use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::vet;
use crate::base::disk;
use crate::organiser::vetting;
use crate::reviewer::commands::NamedSession;
use crate::reviewer::{Pass, Release, Reviewer, ReviewerName};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: NamedSession,
    /// Only this reviewer's packet
    #[arg(long = "for", value_name = "NAME")]
    reviewer: Option<ReviewerName>,
    /// The file for one packet, or the folder for several [default: the current folder]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let location = args.session.find()?;
    let store = location.session_store()?;
    let pass = store
        .open_pass()?
        .context("this session is unblinded, so there is nothing left to review")?;
    let reviewers = store.reviewers_to_pack(args.reviewer.as_ref(), pass)?;
    let out = args.out.unwrap_or_default();
    let is_folder =
        out.is_dir() || out.as_os_str().is_empty() || out.to_string_lossy().ends_with(['/', '\\']);
    let is_one = args.reviewer.is_some() || (reviewers.len() == 1 && out.extension().is_some());
    let ending = if pass == Pass::Verdicts { String::new() } else { format!("-{pass}") };
    let path_of = |reviewer: &Reviewer| {
        if is_one && !is_folder {
            return out.clone();
        }
        out.join(format!("{}-{}{ending}.blindpair", location.name(), reviewer.name))
    };
    let paths: Vec<_> = reviewers.iter().map(path_of).collect();
    paths.iter().try_for_each(|path| check_free(path))?;
    for (reviewer, path) in reviewers.iter().zip(&paths) {
        let release = console::while_busy("Packing", || store.pack(reviewer, path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        console::print(path.display())?;
        if release > Release::First {
            console::note(format_args!("  {} needs {release} or later to open it.", reviewer.name));
        }
    }
    if let Some(reminder) = vet::reminder(vetting::unsettled(&location), &location) {
        console::note(reminder);
    }
    console::note(format_args!(
        "Each reviewer runs `blindpair review FILE` and sends the file back.\nThen: blindpair \
         collect {} FILE...",
        location.argument()
    ));
    Ok(())
}

fn check_free(path: &Path) -> Result<()> {
    ensure!(
        !path.exists(),
        "{} exists and may hold a reviewer's work, so it is not overwritten; \
         collect it and move it away, or choose another --out",
        path.display()
    );
    disk::check_replaceable(path).with_context(|| format!("cannot write {}", path.display()))
}
