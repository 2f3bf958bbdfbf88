//! Filling a new session or packet.

use std::path::Path;

use anyhow::Result;
use rusqlite::params;

use super::rewriting::{Copies, set_copies};
use super::team::assign;
use super::{Assignment, Bundle, FORMAT, Setup};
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

    /// A packet is in format 1 unless it must hold more, so that the first release can open it.
    pub(super) fn create_packet(path: &Path) -> Result<Self> {
        let db = FORMAT.create_oldest(path)?;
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
            file.insert(&self.db, "file", ("bundle", &bundle.0))?;
        }
        Ok(())
    }

    pub fn add_pair(&self, id: &PairId, task: Bundle, outputs: [Bundle; 2]) -> Result<()> {
        let [one, other] = outputs.map(|bundle| bundle.0);
        let sql = "INSERT INTO pair (id, task, first, second) VALUES (?, ?, ?, ?)";
        self.db.run(sql, params![id, task.0, one.min(other), one.max(other)])?;
        Ok(())
    }

    pub fn set_copies(&self, outputs: [Bundle; 2], copies: Copies) -> Result<()> {
        set_copies(&self.db, outputs, copies)
    }

    pub fn assign(&self, reviewer: &Reviewer, assignments: &[Assignment]) -> Result<()> {
        assign(&self.db, reviewer, assignments)
    }

    pub(super) fn describe(&self, setup: &Setup, phase: Phase) -> Result<()> {
        self.db.insert(
            "session",
            &[
                ("id", &setup.id),
                ("commitment", &setup.commitment),
                ("min_flaws", &setup.min_flaws.get()),
                ("asks_guess", &setup.asks_guess),
                ("brief", &setup.brief),
                ("phase", &phase),
                ("packet_for", &setup.packet_for),
            ],
        )
    }

    pub fn finish(self, setup: &Setup) -> Result<()> {
        self.describe(setup, Phase::Verdicts)?;
        self.db.finish()
    }
}
