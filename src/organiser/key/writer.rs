//! Filling a new key.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use rusqlite::params;

use super::{FORMAT, Pair, Study, commitment};
use crate::base::db::{Database, Json};
use crate::organiser::study::{BlindRun, CaseFacts, CaseNumber, RunNumber, Scrubbed, Warning};
use crate::reviewer::Bundle;

/// Cases and runs are numbered from 0, in the order given.
pub struct Writer {
    db: Database,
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
        self.db.run(
            "INSERT INTO eval_case (number, id, source_id, prompt, skill, assertions, task_bundle)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![number, id, source_id, prompt, skill, Json(assertions), task],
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
        self.db.run(
            "INSERT INTO run (number, eval_case, arm, label, origin, grades, score, tokens,
                              seconds, usd, characters, withheld, bundle, left_out)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                number,
                case.0,
                facts.arm,
                facts.label,
                facts.origin,
                Json(&facts.grades),
                facts.score,
                facts.cost.tokens,
                facts.cost.seconds,
                facts.cost.usd,
                run.characters(),
                Json(&run.withheld),
                bundle.map(|bundle| bundle.0),
                run.left_out
            ],
        )?;
        self.runs += 1;
        if let Some(bundle) = bundle {
            self.add_changes(bundle, &run.files)?;
            return Ok(RunNumber(number));
        }
        for file in run.files.iter().map(Scrubbed::original) {
            let (path, media_type, size, text) = file.to_row();
            let sql = "INSERT INTO unpaired_file (run, path, media_type, size, text)
                       VALUES (?, ?, ?, ?, ?)";
            self.db.run(sql, params![number, path, media_type, size, text])?;
        }
        Ok(RunNumber(number))
    }

    pub fn add_changes(&self, bundle: Bundle, files: &[Scrubbed]) -> Result<()> {
        for file in files.iter().filter(|file| file.is_changed()) {
            self.db.run(
                "INSERT INTO scrubbed_file (bundle, path, original_path, cuts)
                 VALUES (?, ?, ?, ?)",
                params![bundle.0, file.shown.path, file.original_path, Json(&file.cuts.0)],
            )?;
        }
        Ok(())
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
        self.db.run(
            "INSERT INTO study (session, salt, seed, treatment, baseline, skills, aliases,
                                hidden, sources, cases_file, notice)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                session,
                salt,
                seed.to_string(),
                study.arms.treatment,
                study.arms.baseline,
                Json(&study.skills),
                Json(&study.aliases),
                Json(&study.hidden),
                Json(&study.sources),
                study.cases_file.as_ref().map(|path| path.to_string_lossy()),
                study.notice
            ],
        )?;
        self.db.run("INSERT INTO log (event) VALUES ('new')", [])?;
        self.db.finish()?;
        Ok(commitment(&salt, &study.arms, pairs))
    }
}
