//! Filling a new key.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::params;

use super::{FORMAT, Pair, Study, Suspects, commitment};
use crate::base::db::{Code, Database, Json};
use crate::organiser::study::{BlindRun, CaseFacts, CaseNumber, RunNumber, Scrubbed, Warning};
use crate::reviewer::Bundle;

/// Cases and runs are numbered from 0, in the order given.
pub struct Writer {
    pub(super) db: Database,
    cases: usize,
    runs: usize,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self> {
        let mut file = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        file.write(true).create_new(true).open(path)?;
        Ok(Self { db: FORMAT.create(path)?, cases: 0, runs: 0 })
    }

    pub fn add_case(&mut self, facts: &CaseFacts, task: Option<Bundle>) -> Result<CaseNumber> {
        let CaseFacts { id, source_id, prompt, skill, assertions } = facts;
        let (number, task) = (self.cases, task.map(|bundle| bundle.0));
        self.db.insert(
            "eval_case",
            &[
                ("number", &number),
                ("id", id),
                ("source_id", source_id),
                ("prompt", prompt),
                ("skill", skill),
                ("assertions", &Json(assertions)),
                ("task_bundle", &task),
            ],
        )?;
        self.cases += 1;
        Ok(CaseNumber(number))
    }

    /// A run with no bundle is in no pair, so its files are kept here.
    pub fn add_run(
        &mut self,
        case: CaseNumber,
        run: &BlindRun,
        bundle: Option<Bundle>,
    ) -> Result<RunNumber> {
        let (number, facts) = (self.runs, &run.facts);
        self.db.insert(
            "run",
            &[
                ("number", &number),
                ("eval_case", &case.0),
                ("arm", &facts.arm),
                ("label", &facts.label),
                ("origin", &facts.origin),
                ("grades", &Json(&facts.grades)),
                ("score", &facts.score),
                ("tokens", &facts.cost.tokens),
                ("seconds", &facts.cost.seconds),
                ("usd", &facts.cost.usd),
                ("characters", &run.characters()),
                ("withheld", &Json(&run.withheld)),
                ("bundle", &bundle.map(|bundle| bundle.0)),
                ("left_out", &run.left_out.map(Code)),
            ],
        )?;
        self.runs += 1;
        if let Some(bundle) = bundle {
            self.add_changes(bundle, &run.files)?;
            return Ok(RunNumber(number));
        }
        for file in run.files.iter().map(Scrubbed::original) {
            file.insert(&self.db, "unpaired_file", ("run", &number))?;
        }
        Ok(RunNumber(number))
    }

    pub fn add_changes(&self, bundle: Bundle, files: &[Scrubbed]) -> Result<()> {
        Suspects(&self.db).add(bundle, files)
    }

    /// Gives the commitment that `review.db` is to carry.
    pub fn finish(
        self,
        session: &str,
        seed: u64,
        study: &Study,
        pairs: &[Pair],
        warnings: &[Warning],
    ) -> Result<String> {
        for Pair { id, runs, .. } in pairs {
            let sql = "INSERT INTO pair (id, treatment_run, baseline_run) VALUES (?, ?, ?)";
            self.db.run(sql, params![id, runs.treatment.0, runs.baseline.0])?;
        }
        for Warning { code, message, details } in warnings {
            let sql = "INSERT INTO warning (code, message, details) VALUES (?, ?, ?)";
            self.db.run(sql, params![code, message, Json(details)])?;
        }
        let salt = hex::encode(rand::random::<[u8; 32]>());
        self.db.insert(
            "study",
            &[
                ("session", &session),
                ("salt", &salt),
                ("seed", &seed.to_string()),
                ("treatment", &study.arms.treatment),
                ("baseline", &study.arms.baseline),
                ("skills", &Json(&study.skills)),
                ("aliases", &Json(&study.aliases)),
                ("hidden", &Json(&study.hidden)),
                ("sources", &Json(&study.sources)),
                ("cases_file", &study.cases_file.as_ref().map(|path| path.to_string_lossy())),
                ("cases_files", &Json(as_text(&study.cases_files))),
                ("workspaces", &Json(as_text(&study.workspaces))),
                ("notice", &study.notice),
                ("lists_suspects", &true),
            ],
        )?;
        self.db.insert("log", &[("event", &"new")])?;
        self.db.finish()?;
        Ok(commitment(&salt, &study.arms, pairs))
    }
}

/// JSON cannot hold a path that is not Unicode.
fn as_text(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}
