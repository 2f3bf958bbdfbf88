//! The unsettled suspects, and the record of what was decided about the others.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rusqlite::params;
use serde::Serialize;

use super::{FORMAT, Index, Key};
use crate::base::check::Checked;
use crate::base::db::{self, Code, Database, Json};
use crate::base::document::Document;
use crate::organiser::study::{Cuts, LeftOut, PairNumber, RunNumber, Scrubbed, Suspect, Unit};
use crate::reviewer::{Bundle, PairId};

const ALTERED: &str =
    "the key's record of a file does not fit review.db; put back both files as `new` wrote them";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Cut,
    CutPart,
    Keep,
    LeaveOut,
    /// A model has read the whole output.
    Read,
    /// A model named this text, and it was made a suspect and not cut.
    Refused,
    NotFound,
}

#[derive(Debug, Clone, Copy)]
pub enum DecidedBy<'a> {
    Screen,
    CutAll,
    Model { command: &'a str },
}

/// The key's tables of suspects, on the key's own connection or on one that it is attached to.
#[derive(Clone, Copy)]
pub struct Suspects<'a>(pub &'a Database);

impl Key {
    pub fn suspects(&self) -> Suspects<'_> {
        Suspects(&self.db)
    }

    /// Reads nothing else, so it is quick for a study of any size.
    pub fn count_suspects(path: &Path) -> Result<Option<usize>> {
        Suspects(&FORMAT.open(path)?).count()
    }

    /// The pairs that have an unsettled suspect in an output or in their task.
    pub fn pairs_with_suspects(&self, index: &Index) -> Result<HashSet<PairNumber>> {
        let bundles: HashSet<_> = self.suspects().bundles()?.into_iter().collect();
        let pairs = index.pairs().filter(|pair| {
            let own = [pair.bundles.treatment, pair.bundles.baseline].into_iter();
            own.chain(pair.case().task).any(|bundle| bundles.contains(&bundle))
        });
        Ok(pairs.map(|pair| pair.number).collect())
    }
}

impl Suspects<'_> {
    /// `None` for a session that was made before suspects were looked for.
    pub fn count(self) -> Result<Option<usize>> {
        self.0.value(
            "SELECT iif(lists_suspects, (SELECT count(*) FROM suspect), NULL) FROM study",
            [],
        )
    }

    pub fn bundles(self) -> Result<Vec<Bundle>> {
        let bundles = self.0.column("SELECT DISTINCT bundle FROM suspect ORDER BY bundle", [])?;
        Ok(bundles.into_iter().map(Bundle).collect())
    }

    /// Each with the path of its file.
    pub fn of(self, bundle: Bundle) -> Result<Vec<(String, Suspect)>> {
        let sql =
            "SELECT path, unit, start, text, terms FROM suspect WHERE bundle = ? ORDER BY rowid";
        self.0.rows(sql, [bundle.0], |row| {
            let Code(unit) = row.get(1)?;
            let suspect =
                Suspect { unit, start: row.get(2)?, text: row.get(3)?, terms: db::json(row, 4)? };
            ensure!(suspect.term_texts().count() == suspect.terms.len(), ALTERED);
            Ok((row.get(0)?, suspect))
        })
    }

    /// A bundle's files from `review.db`, joined to all that the key holds about them.
    pub fn load(self, bundle: Bundle, shown: Vec<Checked<Document>>) -> Result<Vec<Scrubbed>> {
        let sql = "SELECT path, original_path, cuts FROM scrubbed_file WHERE bundle = ?";
        let changes = self.0.tuples::<(String, String, Json<_>)>(sql, [bundle.0])?.into_iter();
        let mut changes = changes
            .map(|(path, original, Json(cuts))| (path, (original, Cuts(cuts))))
            .into_group_map();
        let mut suspects = self.of(bundle)?.into_iter().into_group_map();
        let files = shown.into_iter().map(|shown| {
            let unchanged = || (shown.path.clone(), Cuts::default());
            let (original_path, cuts) =
                changes.get_mut(&shown.path).and_then(Vec::pop).unwrap_or_else(unchanged);
            let suspects = suspects.remove(&shown.path).unwrap_or_default();
            let text = shown.text().unwrap_or_default();
            let stands =
                |it: &Suspect| it.unit == Unit::FileName || text.get(it.range()) == Some(&it.text);
            ensure!(cuts.fit(text) && suspects.iter().all(stands), ALTERED);
            Ok(Scrubbed { shown, original_path, cuts, suspects })
        });
        files.collect()
    }

    /// Stores the cuts and the suspects of a new bundle.
    pub fn add(self, bundle: Bundle, files: &[Scrubbed]) -> Result<()> {
        for file in files {
            let path = &file.shown.path;
            if file.is_changed() {
                let sql = "INSERT INTO scrubbed_file (bundle, path, original_path, cuts) VALUES (?, ?, ?, ?)";
                self.0.run(sql, params![bundle.0, path, file.original_path, Json(&file.cuts.0)])?;
            }
            for Suspect { unit, start, text, terms } in &file.suspects {
                let sql = "INSERT INTO suspect (bundle, path, unit, start, text, terms) VALUES (?, ?, ?, ?, ?, ?)";
                self.0.run(sql, params![bundle.0, path, Code(unit), start, text, Json(terms)])?;
            }
        }
        Ok(())
    }

    /// `run` is the run whose output the bundle is, unless it is a task.
    pub fn replace(self, bundle: Bundle, run: Option<RunNumber>, files: &[Scrubbed]) -> Result<()> {
        self.forget(bundle)?;
        if let Some(run) = run {
            let characters: usize = files.iter().map(Scrubbed::characters).sum();
            self.0.run("UPDATE run SET characters = ? WHERE number = ?", [characters, run.0])?;
        }
        self.add(bundle, files)
    }

    /// For a bundle that reviewers will not see.
    pub fn forget(self, bundle: Bundle) -> Result<()> {
        self.0.run("DELETE FROM scrubbed_file WHERE bundle = ?", [bundle.0])?;
        self.0.run("DELETE FROM suspect WHERE bundle = ?", [bundle.0]).map(drop)
    }

    /// Keeps the run's original files. Its pair's row stays too, since the commitment covers that.
    pub fn leave_out(self, run: RunNumber, files: &[Scrubbed]) -> Result<()> {
        for file in files {
            file.original().insert(self.0, "unpaired_file", ("run", &run.0))?;
        }
        let sql = "UPDATE run SET left_out = ? WHERE number = ?";
        self.0.run(sql, params![Code(LeftOut::Vetted), run.0]).map(drop)
    }

    pub fn is_judged(self, pair: &PairId) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM judge_answer WHERE judge IN (SELECT name FROM judge) AND pair = ?)";
        self.0.value(sql, [pair])
    }

    pub fn record(
        self,
        bundle: Bundle,
        path: &str,
        text: &str,
        decision: Decision,
        by: DecidedBy,
    ) -> Result<()> {
        let (by, command) = match by {
            DecidedBy::Screen => ("screen", None),
            DecidedBy::CutAll => ("cut_all", None),
            DecidedBy::Model { command } => ("model", Some(command)),
        };
        let sql = "INSERT INTO vetting (bundle, path, text, decision, decided_by, command) VALUES (?, ?, ?, ?, ?, ?)";
        self.0.run(sql, params![bundle.0, path, text, Code(decision), by, command]).map(drop)
    }

    pub fn read_by(self, command: &str) -> Result<HashSet<Bundle>> {
        let sql = "SELECT bundle FROM vetting WHERE decision = 'read' AND command = ?";
        Ok(self.0.column(sql, [command])?.into_iter().map(Bundle).collect())
    }

    pub fn has_removed_text(self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM vetting WHERE decision IN ('cut', 'cut_part', 'leave_out'))";
        self.0.value(sql, [])
    }
}
