//! A dry run: all that blinding would do to a source, with nothing written.

use anyhow::Result;
use serde::Serialize;

use super::{Plan, Summary, stream};
use crate::base::progress::Progress;
use crate::organiser::blinding::Blinder;
use crate::organiser::sources::Source;
use crate::organiser::study::{BlindCase, Scrubbed, Withheld};

#[derive(Debug, Default, Serialize)]
pub struct Preview {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    pub suspect_places: Vec<SuspectPlace>,
}

#[derive(Debug, Serialize)]
pub struct SuspectPlace {
    pub case: String,
    pub origin: String,
    pub path: String,
    /// The whole sentence, line or path.
    pub text: String,
}

/// One cut, renaming or withheld file.
#[derive(Debug, Serialize)]
pub struct Change {
    pub case: String,
    pub origin: String,
    pub path: String,
    pub kind: String,
    pub removed: String,
    pub inserted: String,
}

pub fn preview(source: Source, plan: &Plan, progress: &dyn Progress) -> Result<(Summary, Preview)> {
    let blinder = Blinder::new(&source.about, &plan.blinding)?;
    let mut preview = Preview::default();
    let summary = stream::blind_each(source, &blinder, plan, progress, |case, _| {
        preview.add_case(case);
        Ok(())
    })?;
    Ok((summary, preview))
}

impl Preview {
    fn add_case(&mut self, case: &BlindCase) {
        let id = &case.facts.id;
        if !case.pairs.is_empty() {
            self.add_files(id, &format!("{id}, task"), &case.task, &[]);
        }
        for run in case.runs.iter().filter(|run| run.left_out.is_none()) {
            self.add_files(id, &run.facts.origin, &run.files, &run.withheld);
        }
    }

    fn add_files(&mut self, case: &str, origin: &str, files: &[Scrubbed], withheld: &[Withheld]) {
        for file in files {
            self.suspect_places.extend(file.suspects.iter().map(|suspect| {
                let [case, origin, path, text] =
                    [case, origin, &file.original_path, &suspect.text].map(str::to_owned);
                SuspectPlace { case, origin, path, text }
            }));
        }
        let mut add = |path: &str, kind: &str, removed: &str, inserted: &str| {
            let [case, origin, path, kind, removed, inserted] =
                [case, origin, path, kind, removed, inserted].map(str::to_owned);
            self.changes.push(Change { case, origin, path, kind, removed, inserted });
        };
        for file in withheld {
            add(&file.path, "withheld", &file.reason.to_string(), "");
        }
        for Scrubbed { shown, original_path, cuts, .. } in files {
            if shown.path != *original_path {
                add(original_path, "renamed", original_path, &shown.path);
            }
            for cut in &cuts.0 {
                let inserted = shown.text().and_then(|text| text.get(cut.shown.clone()));
                add(original_path, &cut.kind, &cut.original, inserted.unwrap_or_default());
            }
        }
    }
}
