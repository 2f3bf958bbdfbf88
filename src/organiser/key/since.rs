//! What a session that was made with `--since` keeps of the earlier one.

use anyhow::Result;

use super::Key;
use super::writer::Writer;
use crate::base::db::{self, Json};
use crate::organiser::study::FollowedFinding;

/// It is sealed with the key, since what is gone or still there could tell a reviewer the arm.
#[derive(Debug, Clone)]
pub struct Since {
    /// The earlier session's name.
    pub session: String,
    pub findings: Vec<FollowedFinding>,
    /// The notes of the findings that were dismissed in it.
    pub dismissed_notes: Vec<String>,
    /// The names of the reviewers who were in both rounds.
    pub returning: Vec<String>,
    /// The ids of the pairs that were read anew, though an output was in the earlier review.
    pub familiar_pairs: Vec<String>,
}

impl Writer {
    pub fn add_since(&self, since: &Since) -> Result<()> {
        self.db.insert(
            "since",
            &[
                ("session", &since.session),
                ("findings", &Json(&since.findings)),
                ("dismissed_notes", &Json(&since.dismissed_notes)),
                ("returning_reviewers", &Json(&since.returning)),
                ("familiar_pairs", &Json(&since.familiar_pairs)),
            ],
        )
    }
}

impl Key {
    pub fn since(&self) -> Result<Option<Since>> {
        let sql = "SELECT session, findings, dismissed_notes, returning_reviewers, familiar_pairs
                   FROM since";
        let mut rows = self.db.rows(sql, [], |row| {
            Ok(Since {
                session: row.get(0)?,
                findings: db::json(row, 1)?,
                dismissed_notes: db::json(row, 2)?,
                returning: db::json(row, 3)?,
                familiar_pairs: db::json(row, 4)?,
            })
        })?;
        Ok(rows.pop())
    }
}
