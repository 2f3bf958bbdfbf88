//! Eval results, in whatever form the harness left them, as cases and runs.
//!
//! A reader in `formats` or `folder` makes a `Listing` of runs by case and arm. Then the two arms
//! are chosen, the cases files and skills are found, and `assemble` makes a case of each group.

mod arms;
mod assemble;
mod attempt;
pub mod cases;
pub mod conversation;
pub mod fields;
mod folder;
mod formats;
mod listing;
mod model;
mod nearby;
mod request;
mod scores;
mod shared_turns;
mod skills;
mod suggest;
mod task;
#[cfg(test)]
mod tests;
pub mod transcript;
mod warning;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use assemble::{Assembler, CaseParts};
use cases::{CasesFile, Catalogue, ContextFields, Probe};
pub use formats::plugin_eval::grader_wording;
pub use formats::promptfoo::{assertion_wording, prompt_of_vars};
use itertools::Itertools;
use listing::Listing;
pub use model::{About, Case, Output, Run, Source, Trace};
use rayon::prelude::*;
pub use request::{Renaming, Request};

use crate::base::words::list;
use crate::organiser::study::{Arm, ByArm, Warning};

/// How many cases are looked at to find the cases files and to name the fields not shown.
const MOST_PROBES: usize = 200;

/// Works out what the paths hold and finds the two arms and the cases.
pub fn read(request: &Request) -> Result<Source> {
    let mut listing = list_all(request).map_err(|error| suggest::mend(error, request, list_all))?;
    let arms = arms::choose(&mut listing, request)?;
    let mut warnings = std::mem::take(&mut listing.warnings);
    warnings.extend(arms::leave_out_others(&mut listing, &arms));
    warnings.extend(listing.scorers.settle(request)?);
    let inputs_of_arms = listing.drop_inputs_of_arms(&arms);
    let cases = assemble::group(std::mem::take(&mut listing.parts), &arms);
    if request.known_arms.is_none() {
        ensure_a_shared_case(&cases, &arms)?;
    }

    // A field that was asked for may be in any case.
    let step = if request.context.is_empty() { cases.len().div_ceil(MOST_PROBES) } else { 1 };
    let probes: Vec<_> = cases.par_iter().step_by(step.max(1)).map(CaseParts::probe).collect();
    let folders = request.paths.iter().map(|path| folder_of(path)).chain(listing.folders.clone());
    let folders = folders.rev().unique().collect_vec();
    let catalogue = find_cases(request, &listing, &folders, &probes, &mut warnings)?;
    let context = ContextFields::new(&request.context);
    let fields = other_fields(&probes, &catalogue);
    warnings
        .extend(context.check(&fields.iter().map(String::as_str).collect_vec(), &inputs_of_arms)?);

    let about = describe(request, &listing, arms, &catalogue, &folders)?;
    let attached = request.attached.clone();
    let assembler = Arc::new(Assembler { catalogue, scorers: listing.scorers, context, attached });
    let cases = cases.into_iter().map(|case| case.into_pending(&assembler)).collect();
    Ok(Source { about, cases, warnings })
}

fn list_all(request: &Request) -> Result<Listing> {
    let listings = request.paths.iter().map(|path| {
        if path.is_dir() {
            return Ok((path.clone(), folder::list(path, request)?));
        }
        let listing = formats::list(path, request)?;
        ensure!(!listing.parts.is_empty(), "found no runs in {}", path.display());
        Ok((path.clone(), listing))
    });
    Ok(arms::combine(listings.collect::<Result<_>>()?, request))
}

fn folder_of(path: &std::path::Path) -> PathBuf {
    let folder = if path.is_dir() { path } else { crate::base::disk::folder_of(path) };
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

fn ensure_a_shared_case(cases: &[CaseParts], arms: &ByArm<String>) -> Result<()> {
    if cases.iter().any(|case| Arm::BOTH.iter().all(|&arm| case.has(arm))) {
        return Ok(());
    }
    let some_of = |arm| list(cases.iter().filter(|case| case.has(arm)).take(5).map(|it| &it.id));
    bail!(
        "found no pair to review: no case has a run of both arms. The cases of {} include {}; \
         those of {} include {}. Give a case the same name in both",
        arms.treatment,
        some_of(Arm::Treatment),
        arms.baseline,
        some_of(Arm::Baseline)
    )
}

fn find_cases(
    request: &Request,
    listing: &Listing,
    folders: &[PathBuf],
    probes: &[Probe],
    warnings: &mut Vec<Warning>,
) -> Result<Catalogue> {
    if !request.cases.is_empty() {
        return Catalogue::read(&request.cases, probes);
    }
    // A file of results that has its prompts needs no other.
    let has_tasks = listing.folders.is_empty() && probes.iter().all(|it| it.task.prompt.is_some());
    if has_tasks || listing.cases_path.is_some() {
        return Ok(Catalogue::default());
    }
    let (catalogue, unread) = Catalogue::find(folders, &listing.skills, probes);
    warnings.extend(unread);
    Ok(catalogue)
}

/// The names of the fields that cases have beside their prompts, ids and assertions.
fn other_fields(probes: &[Probe], catalogue: &Catalogue) -> Vec<String> {
    let of_probe = |probe: &Probe| {
        let listed = catalogue.matches(&probe.id, &probe.task);
        let listed = listed.iter().flat_map(|found| found.task().fields);
        probe.task.fields.iter().cloned().chain(listed).map(|(name, _)| name).collect_vec()
    };
    probes.iter().flat_map(of_probe).unique().collect()
}

fn describe(
    request: &Request,
    listing: &Listing,
    arms: ByArm<String>,
    catalogue: &Catalogue,
    folders: &[PathBuf],
) -> Result<About> {
    let mut cases_files = catalogue.files().map(|file| file.path.clone()).collect_vec();
    let mut cases_roots = catalogue.files().map(CasesFile::root).collect_vec();
    if let (true, Some(path)) = (cases_files.is_empty(), &listing.cases_path) {
        cases_files.push(path.clone());
        cases_roots.extend(path.parent().filter(|_| path.is_dir()));
    }
    let mut names = [listing.skills.clone(), catalogue.skills()].concat();
    let tests_a_skill = Arm::BOTH.iter().any(|&arm| arms[arm].to_lowercase().contains("skill"));
    let clues = skills::Clues { results: folders, cases_roots, names: &names, tests_a_skill };
    let skill_folders = skills::folders(&clues);
    let folder_names = skill_folders.iter().filter_map(|folder| folder.file_name()?.to_str());
    names.extend(folder_names.filter(|name| *name != "skill").map(str::to_owned));
    Ok(About {
        aliases: listing.aliases_of(&arms),
        skills: names.into_iter().unique().collect(),
        skill_folders,
        roots: request.paths.iter().map(std::path::absolute).try_collect()?,
        cases_file: cases_files.first().cloned(),
        cases_files,
        workspaces: listing.folders.clone(),
        arms,
    })
}
