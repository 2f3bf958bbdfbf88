//! Splits, and reopening them for their reviewers.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::base::db::{self, Database, Json};
use crate::reviewer::{OtherVerdict, Pair, PairId, Pass, Phase, Reviewer, ReviewerName, Role};

impl Store {
    /// The pairs whose independent verdicts differ. A tie differs from either winner. A carried
    /// pair is left out, since it can no longer be settled blind.
    pub fn splits(&self) -> Result<Vec<PairId>> {
        self.db.column(
            "SELECT pair.id FROM revision
             JOIN assignment USING (reviewer, pair)
             JOIN pair ON pair.id = revision.pair
             JOIN reviewer ON name = revision.reviewer
             WHERE standing = 'current' AND pass = 'verdicts' AND role = 'reviewer'
                 AND outcome <> 'skip' AND pair.id NOT IN (SELECT pair FROM carried)
             GROUP BY pair.id
             HAVING count(DISTINCT CASE outcome
                 WHEN 'left' THEN left_bundle
                 WHEN 'right' THEN iif(left_bundle = first, second, first)
                 ELSE 'tie' END) > 1",
            [],
        )
    }

    /// Freezes the open pass and reopens each split for those whose verdicts differ.
    ///
    /// After unblinding, a split that all its reviewers answered blind stays closed.
    pub fn open_discussion(&self) -> Result<()> {
        self.atomically(|| {
            let is_blind = self.phase()? != Phase::Unblinded;
            if is_blind {
                self.enter(Phase::Discussion)?;
            }
            let team = self.reviewers()?;
            for pair in self.splits()? {
                self.share_verdicts(&team, &pair)?;
            }
            if !is_blind {
                self.db.run(
                    "UPDATE discussion SET blind = false WHERE pair IN (
                         SELECT pair FROM discussion AS asked WHERE NOT EXISTS (
                             SELECT 1 FROM revision WHERE standing = 'current' AND pass = 'discussion'
                                 AND (reviewer, pair) = (asked.reviewer, asked.pair)))",
                    [],
                )?;
            }
            // Answers that came while an earlier discussion was closed now count.
            let sql = "SELECT DISTINCT reviewer, pair FROM revision
                       WHERE pass = 'discussion' AND standing = 'late'";
            for (reviewer, pair) in self.db.tuples(sql, [])? {
                if self.is_under_discussion(&reviewer, &pair)? {
                    self.resolve(&reviewer, &self.pair(&reviewer, &pair)?, Pass::Discussion)?;
                }
            }
            Ok(())
        })
    }

    /// Gives each reviewer of a split the verdicts of the others, turned to their own sides.
    fn share_verdicts(&self, team: &[Reviewer], pair: &PairId) -> Result<()> {
        let mut verdicts = Vec::new();
        for Reviewer { name, .. } in team.iter().filter(|one| one.role == Role::Reviewer) {
            let current = self.current(name, pair, Pass::Verdicts)?;
            if let Some(verdict) = current.as_ref().and_then(|current| current.decision.verdict()) {
                verdicts.push((name, self.left(name, pair)?, OtherVerdict::new(verdict)));
            }
        }
        for (reader, left, _) in &verdicts {
            let mut others = Vec::new();
            for (_, their_left, verdict) in verdicts.iter().filter(|(author, ..)| author != reader)
            {
                let verdict = verdict.clone();
                others.push(if their_left == left { verdict } else { verdict.mirror() });
            }
            self.db.run(
                "INSERT OR IGNORE INTO discussion (reviewer, pair, blind, others)
                 VALUES (?, ?, true, ?)",
                params![reader, pair, Json(others)],
            )?;
        }
        Ok(())
    }

    /// Empty unless the pair was reopened for this reviewer.
    pub fn others(&self, reviewer: &ReviewerName, pair: &Pair) -> Result<Vec<OtherVerdict>> {
        let sql = "SELECT others FROM discussion WHERE reviewer = ? AND pair = ?";
        let stored = self.db.rows(sql, params![reviewer, pair.id], |row| db::json(row, 0))?.pop();
        let mut others: Vec<OtherVerdict> = stored.unwrap_or_default();
        for other in &mut others {
            // A packet may have been altered, and the screen trusts a quote's range.
            other.flaws.retain(|flaw| pair.holds(&flaw.quote));
        }
        Ok(others)
    }

    /// Whether any split has been reopened, now or earlier.
    pub fn has_discussion(&self) -> Result<bool> {
        self.db.value("SELECT EXISTS (SELECT 1 FROM discussion)", [])
    }

    /// The splits that were reopened after unblinding.
    pub fn discussed_unblinded(&self) -> Result<HashSet<PairId>> {
        let pairs = self.db.column("SELECT pair FROM discussion WHERE NOT blind", [])?;
        Ok(pairs.into_iter().collect())
    }

    /// Whether a split was reopened on this side of the unblinding.
    pub(super) fn is_under_discussion(
        &self,
        reviewer: &ReviewerName,
        pair: &PairId,
    ) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM discussion WHERE reviewer = ? AND pair = ?
                   AND blind = (SELECT phase <> 'unblinded' FROM session))";
        self.db.value(sql, params![reviewer, pair])
    }

    pub(super) fn copy_discussion(&self, reviewer: &ReviewerName, packet: &Database) -> Result<()> {
        let sql = "SELECT pair, blind, others FROM discussion WHERE reviewer = ? ORDER BY pair";
        for (pair, blind, others) in self.db.tuples::<(PairId, bool, String)>(sql, [reviewer])? {
            packet.insert(
                "discussion",
                &[("reviewer", reviewer), ("pair", &pair), ("blind", &blind), ("others", &others)],
            )?;
        }
        Ok(())
    }
}
