//! Work that one session takes over from an earlier one.
//!
//! The earlier session has been unblinded, so a carried pair takes no further decision.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::Store;
use super::revisions::insert;
use crate::base::db::Database;
use crate::reviewer::{PairId, ReviewerName, Revision, RevisionId};

/// A condition on a row of `revision`: it counts, and was made before the unblinding.
const IS_BLIND_DECISION: &str = "standing = 'current' AND (pass = 'verdicts'
    OR pass = 'discussion' AND pair NOT IN (SELECT pair FROM discussion WHERE NOT blind))";

/// More notes than this are more than anyone would look through.
const MOST_NOTES: usize = 1000;

impl Store {
    /// A reviewer's verdicts and skips, each followed by any answer in a blind discussion.
    pub fn blind_decisions(
        &self,
        reviewer: &ReviewerName,
    ) -> Result<HashMap<PairId, Vec<Revision>>> {
        let decisions =
            self.select(&format!("reviewer = ? AND {IS_BLIND_DECISION}"), [reviewer])?;
        let in_order = decisions.into_iter().sorted_by_key(|revision| revision.pass);
        Ok(in_order.into_group_map_by(|revision| revision.pair.clone()))
    }

    /// The notes that a reviewer wrote while blind, in this round or before it, the latest first.
    pub fn blind_notes(&self, reviewer: &ReviewerName) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT note FROM revision CROSS JOIN flaw ON flaw.revision = number
             WHERE reviewer = ? AND {IS_BLIND_DECISION} ORDER BY number DESC"
        );
        let notes = [self.db.column(&sql, [reviewer])?, self.earlier_notes(reviewer)?].concat();
        Ok(notes.into_iter().unique().take(MOST_NOTES).collect())
    }

    /// Stores decisions from an earlier session as those of `pair`, and closes that pair.
    pub fn carry<'a>(
        &self,
        pair: &PairId,
        decisions: impl IntoIterator<Item = &'a Revision>,
    ) -> Result<()> {
        self.db.insert("carried", &[("pair", pair)])?;
        for earlier in decisions {
            // New ids keep the two sessions from being matched up row by row.
            let (id, pair, parents) = (RevisionId::random(), pair.clone(), Vec::new());
            let revision = Revision { number: 0, id, pair, parents, ..earlier.clone() };
            insert(&self.db, &revision, &self.pair(&revision.reviewer, &revision.pair)?)?;
        }
        Ok(())
    }

    pub fn carried(&self) -> Result<HashSet<PairId>> {
        Ok(self.db.column("SELECT pair FROM carried", [])?.into_iter().collect())
    }

    pub fn is_carried(&self, pair: &PairId) -> Result<bool> {
        self.db.value("SELECT EXISTS (SELECT 1 FROM carried WHERE pair = ?)", [pair])
    }

    pub(super) fn has_only_carried_pairs(&self, reviewer: &ReviewerName) -> Result<bool> {
        let sql = "SELECT count(*) > 0 AND count(*) = count(carried.pair)
                   FROM assignment LEFT JOIN carried USING (pair) WHERE reviewer = ?";
        self.db.value(sql, [reviewer])
    }

    /// Offers a reviewer their own words again, tied to no pair and no side.
    pub fn add_earlier_notes(&self, reviewer: &ReviewerName, notes: &[String]) -> Result<()> {
        add_earlier_notes(&self.db, reviewer, notes)
    }

    pub(super) fn earlier_notes(&self, reviewer: &ReviewerName) -> Result<Vec<String>> {
        self.db.column(
            "SELECT note FROM earlier_note WHERE reviewer = ? ORDER BY position",
            [reviewer],
        )
    }

    pub(super) fn copy_carried(&self, reviewer: &ReviewerName, packet: &Database) -> Result<()> {
        let sql = "SELECT pair FROM carried JOIN assignment USING (pair) WHERE reviewer = ?";
        for pair in self.db.column::<PairId>(sql, [reviewer])? {
            packet.insert("carried", &[("pair", &pair)])?;
        }
        add_earlier_notes(packet, reviewer, &self.earlier_notes(reviewer)?)
    }
}

fn add_earlier_notes(db: &Database, reviewer: &ReviewerName, notes: &[String]) -> Result<()> {
    for (position, note) in notes.iter().enumerate() {
        db.insert(
            "earlier_note",
            &[("reviewer", reviewer), ("position", &position), ("note", note)],
        )?;
    }
    Ok(())
}
