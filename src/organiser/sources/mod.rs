//! Eval results, in whatever form the harness left them, as cases and runs.

mod arms;
pub mod cases;
pub mod fields;
mod folder;
mod formats;
mod listing;
mod model;
#[cfg(test)]
mod tests;
mod transcript;

use std::path::Path;

use anyhow::{Context, Result};
use cases::CasesFile;
pub use formats::promptfoo::{assertion_wording, prompt_of_vars};
use itertools::Itertools;
use listing::Listing;
pub use model::{About, Case, Output, Renaming, Request, Run, Source, Trace};

use crate::organiser::study::Warning;

/// Works out what the paths hold and finds the two arms and the cases.
pub fn read(request: &Request) -> Result<Source> {
    let listings = request.paths.iter().map(|path| Ok((path.clone(), list(path, request)?)));
    let mut listing = arms::combine(listings.collect::<Result<_>>()?, request);
    let arms = arms::choose(&mut listing, request)?;
    let cases_file = match &request.cases {
        Some(path) => Some(CasesFile::read(path)?),
        None => listing.cases_file.take(),
    };
    let aliases = listing.aliases_of(&arms);
    let mut skills = std::mem::take(&mut listing.skills);
    skills.extend(cases_file.iter().flat_map(CasesFile::skills));
    let about = About {
        aliases,
        skills: skills.into_iter().unique().collect(),
        roots: request.paths.iter().map(std::path::absolute).try_collect()?,
        cases_file: cases_file.as_ref().map(|file| file.path.clone()),
        arms,
    };
    Ok(Source {
        warnings: std::mem::take(&mut listing.warnings),
        cases: listing.into_cases(&about.arms, cases_file),
        about,
    })
}

fn list(path: &Path, request: &Request) -> Result<Listing> {
    if path.is_dir() {
        return folder::list(path, request);
    }
    formats::list(path, request)?.with_context(|| {
        format!("{} is not a form of results that blindpair reads", path.display())
    })
}

/// What reading can warn of.
#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Code {
    BrokenSideFile,
    IgnoredFile,
    MissingInput,
    NoTask,
    PartialResults,
    PromptsDiffer,
    UnconvertedFile,
    UnopenedFile,
    ValueCutShort,
}

impl Code {
    fn warn(self, detail: impl ToString) -> Warning {
        let message = match self {
            Self::BrokenSideFile => {
                "A file of grades, timing or metadata could not be read, so its run goes without. \
                 Mend the JSON to have it counted."
            }
            Self::IgnoredFile => {
                return Warning::new(self, format!("Ignored {}.", detail.to_string()));
            }
            Self::MissingInput => {
                "A case names an input file that is not in the skill's folder. \
                 If reviewers need it, add it with --attach."
            }
            Self::NoTask => {
                "A case has no prompt, so reviewers will not know what was asked. \
                 Name the eval cases file with --cases."
            }
            Self::PartialResults => {
                "The eval did not finish, so these results are only a part. Run it again if \
                 you can."
            }
            Self::PromptsDiffer => {
                "The runs of a case were given different prompts, and reviewers see only one. \
                 Check that they belong together."
            }
            Self::UnconvertedFile => {
                "An output holds a file that is damaged, locked or past a limit, so reviewers see \
                 only its name and that reason."
            }
            Self::UnopenedFile => {
                "An output holds a link to outside the results, or text in an unknown encoding, \
                 so that file is only listed. Copy it in as UTF-8 to have it reviewed."
            }
            Self::ValueCutShort => {
                "The export cut an answer short, so reviewers would judge half of it. \
                 Export again with full values."
            }
        };
        Warning::new(self, message).with_details(vec![detail.to_string()])
    }
}
