//! Filling a new session or packet.

use std::path::Path;

use anyhow::Result;
use rusqlite::params;

use super::{Bundle, FORMAT, Seat, Setup, seat};
use crate::base::check::Checked;
use crate::base::db::Database;
use crate::base::document::Document;
use crate::reviewer::{PairId, Phase, Reviewer};

pub struct Writer {
    pub(super) db: Database,
    bundles: u32,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self> {
        let db = FORMAT.create(path)?;
        Ok(Self { db, bundles: 0 })
    }

    /// Bundles are numbered and stored in the order given, so that must tell nothing.
    pub fn add<'a>(
        &mut self,
        files: impl IntoIterator<Item = &'a Checked<Document>>,
    ) -> Result<Bundle> {
        self.bundles += 1;
        let bundle = Bundle(self.bundles);
        self.fill(bundle, files)?;
        Ok(bundle)
    }

    pub fn fill<'a>(
        &self,
        bundle: Bundle,
        files: impl IntoIterator<Item = &'a Checked<Document>>,
    ) -> Result<()> {
        for file in files {
            let (path, media_type, size, text) = file.to_row();
            let sql = "INSERT INTO file VALUES (?, ?, ?, ?, ?)";
            self.db.run(sql, params![bundle.0, path, media_type, size, text])?;
        }
        Ok(())
    }

    pub fn add_pair(&self, id: &PairId, task: Bundle, outputs: [Bundle; 2]) -> Result<()> {
        let [one, other] = outputs.map(|bundle| bundle.0);
        let sql = "INSERT INTO pair VALUES (?, ?, ?, ?)";
        self.db.run(sql, params![id, task.0, one.min(other), one.max(other)])?;
        Ok(())
    }

    pub fn seat(&self, reviewer: &Reviewer, seats: &[Seat]) -> Result<()> {
        seat(&self.db, reviewer, seats)
    }

    pub(super) fn describe(&self, setup: &Setup, phase: Phase) -> Result<()> {
        self.db.run(
            "INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![
                setup.id,
                setup.commitment,
                setup.min_flaws.get(),
                setup.asks_guess,
                setup.brief,
                phase,
                setup.packet_for
            ],
        )?;
        Ok(())
    }

    pub fn finish(self, setup: &Setup) -> Result<()> {
        self.describe(setup, Phase::Verdicts)?;
        self.db.finish()
    }
}
