//! Changing the text of pairs that nobody has begun on.

use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{ErrorCode, params};

use super::{Bundle, Store};
use crate::base::check::Checked;
use crate::base::db::Database;
use crate::base::document::Document;
use crate::reviewer::{Pair, PairId, ReviewerName};

/// What becomes of the cleaned copies of a pair's documents. It is the same for both sides, since
/// a file that only one side could not open would tell its arm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Copies {
    Offered,
    /// Nobody gets them while a document has an unsettled suspect.
    Waiting,
    /// A copy would still hold the text that was cut.
    Erased,
}

pub(super) fn set_copies(db: &Database, outputs: [Bundle; 2], copies: Copies) -> Result<()> {
    // A picture has no text, and its copy is all that there is to see.
    let sql = "UPDATE main.file SET copy_waits = nullif(?3, 0), copy = iif(?4, NULL, copy)
               WHERE bundle IN (?1, ?2) AND text IS NOT NULL AND copy IS NOT NULL";
    let [one, other] = outputs.map(|bundle| bundle.0);
    db.run(sql, params![one, other, copies == Copies::Waiting, copies == Copies::Erased]).map(drop)
}

impl Store {
    /// Changes this store and another file in one transaction, through which `work` reaches that file.
    pub fn rewrite_with<T>(
        &self,
        other: &Path,
        work: impl FnOnce(&Database) -> Result<T>,
    ) -> Result<T> {
        self.db.atomically_with(other, || work(&self.db))
    }

    /// Whether a pair has a draft or a verdict, or is in a packet. Each holds offsets into its text.
    pub fn is_begun(&self, pair: &PairId) -> Result<bool> {
        let sql = "
            SELECT EXISTS (SELECT 1 FROM packed WHERE pair = ?1)
                OR EXISTS (SELECT 1 FROM draft WHERE reviewer IN (SELECT name FROM reviewer) AND pair = ?1)
                OR EXISTS (SELECT 1 FROM revision WHERE reviewer IN (SELECT name FROM reviewer) AND pair = ?1)";
        self.db.value(sql, [pair])
    }

    /// Refuses work on a pair whose text has changed since it was read. Once it has a draft, it cannot.
    pub fn check_unchanged(&self, reviewer: &ReviewerName, shown: &Pair) -> Result<()> {
        fn texts(pair: &Pair) -> impl Iterator<Item = (&str, Option<&str>)> {
            let files = pair.task.iter().chain(&pair.sides.left).chain(&pair.sides.right);
            files.map(|file| (file.path.as_str(), file.text()))
        }
        let sql = "SELECT EXISTS (SELECT 1 FROM pair WHERE id = ?)";
        let is_unchanged = self.db.value(sql, [&shown.id])?
            && texts(&self.pair(reviewer, &shown.id)?).eq(texts(shown));
        ensure!(is_unchanged, "`vet` has just changed this pair; quit, and open the review again");
        Ok(())
    }

    /// A session that is in an older format or cannot be written is never rewritten either.
    pub(super) fn note_packed(&self, reviewer: &ReviewerName) -> Result<()> {
        if self.db.is_older()? {
            return Ok(());
        }
        let sql =
            "INSERT OR IGNORE INTO packed (pair) SELECT pair FROM assignment WHERE reviewer = ?";
        let is_read_only = |error: &anyhow::Error| {
            let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
            matches!(code, Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
        };
        match self.db.run(sql, [reviewer]) {
            Err(error) if !is_read_only(&error) => Err(error),
            _ => Ok(()),
        }
    }

    /// Gives a bundle's files, in their stored order, new paths and texts. The rows stay where they
    /// are, since one that moved would show which output had been changed. A file whose text
    /// changes loses its cleaned copy, which still has the old text.
    pub fn rewrite_files<'a>(
        &self,
        bundle: Bundle,
        files: impl IntoIterator<Item = &'a Checked<Document>>,
    ) -> Result<()> {
        let rows: Vec<i64> = self
            .db
            .column("SELECT rowid FROM main.file WHERE bundle = ? ORDER BY rowid", [bundle.0])?;
        for (row, file) in rows.into_iter().zip(files) {
            let sql =
                "UPDATE main.file SET path = ?2, text = ?3, copy = iif(text IS ?3, copy, NULL)
                       WHERE rowid = ?1 AND (path, text) IS NOT (?2, ?3)";
            self.db.run(sql, params![row, file.path, file.text()])?;
        }
        Ok(())
    }

    pub fn set_copies(&self, outputs: [Bundle; 2], copies: Copies) -> Result<()> {
        set_copies(&self.db, outputs, copies)
    }

    /// Removes a pair with its outputs, and its task if no other pair has that.
    pub fn remove_pair(&self, id: &PairId) -> Result<()> {
        for sql in [
            "DELETE FROM main.file WHERE bundle IN (
                 SELECT first FROM main.pair WHERE id = ?1 UNION SELECT second FROM main.pair WHERE id = ?1
                 UNION SELECT task FROM main.pair AS own WHERE id = ?1
                     AND NOT EXISTS (SELECT 1 FROM main.pair WHERE task = own.task AND id <> ?1))",
            "DELETE FROM assignment WHERE reviewer IN (SELECT name FROM reviewer) AND pair = ?1",
            "DELETE FROM withdrawal WHERE pair = ?1",
            "UPDATE reviewer SET at_pair = NULL WHERE at_pair = ?1",
            "DELETE FROM main.pair WHERE id = ?1",
        ] {
            self.db.run(sql, [id])?;
        }
        Ok(())
    }

    /// Makes sure that no byte of what was cut or removed is left in the file.
    pub fn erase_deleted(&self) -> Result<()> {
        self.db.vacuum()
    }
}
