//! Making a session: a source's cases are blinded, and stream into the two stores.

mod name;
mod preview;
mod scope;
mod since;
mod staging;
mod stores;
mod stream;
mod summary;
mod workload;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
pub use name::{SessionName, folder_for};
pub use preview::{Preview, preview};
pub use scope::Scope;
pub use since::Earlier;
use staging::Staging;
use stores::Stores;
pub use summary::Summary;

use crate::base::disk;
use crate::base::document::Document;
use crate::base::input::read_documents;
use crate::base::progress::Progress;
use crate::organiser::blinding::{Blinder, Options};
use crate::organiser::key::Study;
use crate::organiser::sources::{About, Source};
use crate::reviewer::{MinFlaws, ReviewerName};

/// What the organiser has chosen for a new session.
pub struct Plan {
    pub reviewers: Vec<ReviewerName>,
    pub blinding: Options,
    pub brief: String,
    pub attachments: Vec<Document>,
    pub scope: Scope,
    /// The session whose unchanged pairs keep their verdicts.
    pub earlier: Option<Earlier>,
    pub seed: u64,
    pub min_flaws: MinFlaws,
    pub asks_guess: bool,
    pub notice: Option<String>,
}

impl Plan {
    /// Makes this the round after `earlier`. What was hidden stays hidden, and if no reviewers
    /// have been named, they are the same again.
    pub fn follow(&mut self, earlier: Earlier) -> Result<()> {
        if self.reviewers.is_empty() {
            self.reviewers = earlier.reviewers();
        }
        for name in &mut self.reviewers {
            *name = earlier.spelling(name)?;
        }
        let hidden = earlier.hidden().iter().chain(&self.blinding.hide);
        self.blinding.hide = hidden.unique().cloned().collect();
        self.earlier = Some(earlier);
        Ok(())
    }
}

/// Makes `folder` whole or not at all.
pub fn create(
    folder: &Path,
    source: Source,
    plan: &Plan,
    progress: &dyn Progress,
) -> Result<Summary> {
    ensure!(
        !folder.exists(),
        "{} exists already, and is never overwritten; choose another --name",
        folder.display()
    );
    let blinder = Blinder::new(&source.about, &plan.blinding)?;
    let study = study(&source.about, &blinder, plan);
    let parent = disk::folder_of(folder);
    let cannot_write = || format!("cannot write in {}", parent.display());

    let staging = Staging::new(parent).with_context(cannot_write)?;
    let mut stores = Stores::create(staging.path(), plan).with_context(cannot_write)?;
    stores.attach(&blinder.scrub_shared(&plan.attachments))?;
    let summary = stream::blind_each(source, &blinder, plan, progress, |case, origins| {
        stores.add(case, origins).with_context(cannot_write)
    })?;
    let brief = blinder.shared_text(&plan.brief);
    stores.finish(plan, &study, brief, &summary.warnings).with_context(cannot_write)?;
    staging.publish(folder).with_context(cannot_write)?;
    Ok(summary)
}

fn study(about: &About, blinder: &Blinder, plan: &Plan) -> Study {
    Study {
        arms: about.arms.clone(),
        skills: blinder.skill_names(),
        aliases: about.aliases.clone(),
        hidden: plan.blinding.hide.clone(),
        sources: about.roots.iter().map(|root| root.display().to_string()).collect(),
        cases_file: about.cases_file.clone(),
        cases_files: about.cases_files.clone(),
        workspaces: about.workspaces.clone(),
        notice: plan.notice.clone(),
    }
}

/// They go under a folder of their own, so that none can take the name of a case's file.
pub fn read_attachments(paths: &[PathBuf]) -> Result<Vec<Document>> {
    let mut files: Vec<_> =
        paths.iter().map(|path| read_documents(path)).flatten_ok().try_collect()?;
    for file in &mut files {
        file.path.insert_str(0, "attached/");
    }
    Ok(files)
}
