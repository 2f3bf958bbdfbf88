//! What `new` prints for a person.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::Made;
use crate::base::words::{clip, count, duration, list, shell_word};
use crate::organiser::commands::vet;
use crate::organiser::session::{Plan, Preview, Summary};
use crate::organiser::sources::About;
use crate::organiser::vetting::{self, Unsettled};
use crate::reviewer::Location;
use crate::terminal::console;

pub fn made(made: &Made, about: &About, plan: &Plan) -> Result<String> {
    let changes = made.preview.map(changes).transpose()?.unwrap_or_default();
    Ok(changes + &session(made.session, made.summary, about, plan)?)
}

fn changes(preview: &Preview) -> Result<String> {
    let mut text = String::new();
    for (origin, changes) in &preview.changes.iter().chunk_by(|change| &change.origin) {
        writeln!(text, "{origin}")?;
        for change in changes {
            let (removed, inserted) = (clip(&change.removed, 300), &change.inserted);
            let arrow = if inserted.is_empty() { "" } else { " → " };
            writeln!(text, "  {} [{}] {removed}{arrow}{inserted}", change.path, change.kind)?;
        }
    }
    for (origin, places) in &preview.suspect_places.iter().chunk_by(|place| &place.origin) {
        writeln!(text, "{origin}")?;
        for place in places {
            writeln!(text, "  {} [suspect] {}", place.path, clip(&place.text, 300))?;
        }
    }
    Ok(if text.is_empty() { text } else { text + "\n" })
}

fn session(folder: Option<&Path>, summary: &Summary, about: &About, plan: &Plan) -> Result<String> {
    let size = format!("{} in {}", count(summary.pairs, "pair"), count(summary.cases, "case"));
    let mut text = match folder {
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
        line("Cases", dunce::simplified(file).display().to_string())?;
    }
    line(
        "Blinding",
        format!(
            "{} withheld, {} made, {} left",
            count(summary.withheld_files, "side file"),
            count(summary.cuts, "cut"),
            count(summary.suspects, "suspect")
        ),
    )?;
    if !summary.left_out.is_empty() {
        line("Left out", summary.left_out_reasons())?;
    }
    let unread = summary.pairs - summary.carried;
    if let Some(earlier) = &plan.earlier {
        let (carried, unread) = (count(summary.carried, "unchanged pair"), count(unread, "pair"));
        line(
            "Carried",
            format!("{carried} from {}, which leaves {unread} to read", earlier.name()),
        )?;
    }
    if unread > 0 {
        let each = duration(summary.minutes_each);
        line("Reviewers", format!("{}, about {each} each", list(&plan.reviewers)))?;
    }
    if let Some(folder) = folder {
        text += &next_steps(&Location(folder.to_owned()), summary, plan)?;
    }
    Ok(text.trim_end().to_owned())
}

fn next_steps(location: &Location, summary: &Summary, plan: &Plan) -> Result<String> {
    let session = location.argument();
    if summary.carried == summary.pairs {
        return Ok(format!("\nNothing has changed, so next:\n  blindpair unblind {session}"));
    }
    let unsettled = match summary.carried {
        0 => Some(Unsettled { suspects: summary.suspects, can_be_vetted: true }),
        // The suspects of a carried pair can no longer be vetted.
        _ => vetting::unsettled(location),
    };
    let mut text = String::new();
    if let Some(reminder) = vet::reminder(unsettled, location) {
        writeln!(text, "\n{reminder}")?;
    }
    writeln!(
        text,
        "\nNext, each reviewer runs one of these (or `blindpair pack {session}` makes files to send):"
    )?;
    for reviewer in &plan.reviewers {
        writeln!(text, "  blindpair review {session} --as {}", shell_word(reviewer))?;
    }
    Ok(text)
}
