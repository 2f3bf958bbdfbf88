//! Who reviews which pairs, and how far they have got.

use anyhow::{Context, Result, bail};
use rusqlite::params;

use super::{Bundle, Store};
use crate::base::db::Database;
use crate::base::words;
use crate::reviewer::{PairId, Pass, Progress, Reviewer, ReviewerName, State};

/// A pair in a reviewer's share, and the output that they have on the left.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    pub pair: PairId,
    pub left: Bundle,
}

/// A condition on a row of `assignment`.
const IS_HELD: &str = "NOT EXISTS (SELECT 1 FROM withdrawal
    WHERE (withdrawal.reviewer, withdrawal.pair) = (assignment.reviewer, assignment.pair))";

impl Store {
    /// The team. Someone whose pairs were all taken back is no longer in it.
    pub fn reviewers(&self) -> Result<Vec<Reviewer>> {
        let sql = format!(
            "SELECT name, role FROM reviewer
             WHERE NOT EXISTS (SELECT 1 FROM withdrawal WHERE withdrawal.reviewer = name)
                OR EXISTS (SELECT 1 FROM assignment WHERE assignment.reviewer = name AND {IS_HELD})
             ORDER BY rowid"
        );
        let rows = self.db.tuples(&sql, [])?;
        Ok(rows.into_iter().map(|(name, role)| Reviewer { name, role }).collect())
    }

    /// The name as the store spells it, if anyone was ever invited under it.
    pub fn spelling(&self, name: &ReviewerName) -> Result<Option<ReviewerName>> {
        let known: Vec<ReviewerName> = self.db.column("SELECT name FROM reviewer", [])?;
        // The first release told apart some names that are now taken for one.
        let exact = known.iter().find(|known| *known == name);
        Ok(exact.or(known.iter().find(|known| known.is(name))).cloned())
    }

    /// The reviewer of that name as the store spells it or, with no name, the only one.
    pub fn reviewer(&self, name: Option<&ReviewerName>) -> Result<ReviewerName> {
        let names: Vec<_> = self.reviewers()?.into_iter().map(|one| one.name).collect();
        let all = words::list(&names);
        match (name, &names[..]) {
            (None, [only]) => Ok(only.clone()),
            (None, _) => bail!("say who you are with --as NAME; the reviewers are {all}"),
            (Some(name), _) => {
                let found = self.spelling(name)?.filter(|known| names.contains(known));
                found.with_context(|| format!("{name} is not a reviewer here; --as takes {all}"))
            }
        }
    }

    /// Adds a reviewer, or more pairs at the end of one's share. A pair that was taken back from
    /// them returns with the sides that it had, since their work on it speaks of those.
    pub fn assign(&self, reviewer: &Reviewer, assignments: &[Assignment]) -> Result<()> {
        let name = &reviewer.name;
        self.atomically(|| {
            let mut new = Vec::new();
            for assignment in assignments {
                let sql = "DELETE FROM withdrawal WHERE reviewer = ? AND pair = ?";
                if self.db.run(sql, params![name, assignment.pair])? == 0 {
                    new.push(assignment.clone());
                } else {
                    self.resolve(name, &self.pair(name, &assignment.pair)?, Pass::Verdicts)?;
                }
            }
            assign(&self.db, reviewer, &new)
        })
    }

    /// Takes back the pairs that a reviewer has neither judged nor skipped, and returns them.
    pub fn withdraw(&self, reviewer: &ReviewerName) -> Result<Vec<Assignment>> {
        self.atomically(|| {
            let queue = self.queue(reviewer, Pass::Verdicts)?;
            let mut taken = Vec::new();
            for (assignment, (_, state)) in self.assignments(reviewer)?.into_iter().zip(queue) {
                if state == State::Remaining {
                    self.db.insert(
                        "withdrawal",
                        &[("reviewer", reviewer), ("pair", &assignment.pair)],
                    )?;
                    taken.push(assignment);
                }
            }
            Ok(taken)
        })
    }

    pub(super) fn is_withdrawn(&self, reviewer: &ReviewerName, pair: &PairId) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM withdrawal WHERE reviewer = ? AND pair = ?)";
        self.db.value(sql, params![reviewer, pair])
    }

    /// A reviewer's share, in their order.
    pub fn assignments(&self, reviewer: &ReviewerName) -> Result<Vec<Assignment>> {
        self.select_assignments(reviewer, IS_HELD)
    }

    /// The pairs that were taken back from a reviewer.
    pub fn withdrawn(&self, reviewer: &ReviewerName) -> Result<Vec<Assignment>> {
        self.select_assignments(reviewer, &format!("NOT {IS_HELD}"))
    }

    fn select_assignments(&self, reviewer: &ReviewerName, filter: &str) -> Result<Vec<Assignment>> {
        let sql = format!(
            "SELECT pair, left_bundle FROM assignment
             WHERE reviewer = ? AND {filter} ORDER BY position"
        );
        self.db.rows(&sql, [reviewer], |row| {
            Ok(Assignment { pair: row.get(0)?, left: Bundle(row.get(1)?) })
        })
    }

    /// The output that a reviewer has, or had, on the left.
    pub(super) fn left(&self, reviewer: &ReviewerName, pair: &PairId) -> Result<Bundle> {
        let sql = "SELECT left_bundle FROM assignment WHERE reviewer = ? AND pair = ?";
        let left = self.db.column(sql, params![reviewer, pair])?.pop();
        left.map(Bundle).with_context(|| format!("{reviewer} was never given pair {pair}"))
    }

    /// The pairs that a pass asks a reviewer about, in their order.
    pub fn queue(&self, reviewer: &ReviewerName, pass: Pass) -> Result<Vec<(PairId, State)>> {
        let is_asked = match pass {
            Pass::Verdicts => "true",
            Pass::Discussion => {
                "EXISTS (SELECT 1 FROM discussion
                    WHERE (discussion.reviewer, discussion.pair) = (?1, assignment.pair)
                        AND blind = (SELECT phase <> 'unblinded' FROM session))"
            }
            Pass::Checklist => {
                "EXISTS (SELECT 1 FROM pair JOIN assertion USING (task)
                    WHERE pair.id = assignment.pair)
                 AND assignment.pair NOT IN (SELECT pair FROM carried)"
            }
        };
        let sql = format!(
            "SELECT position, assignment.pair, outcome FROM assignment
             LEFT JOIN revision ON standing = 'current' AND pass = ?2
                 AND (revision.reviewer, revision.pair) = (?1, assignment.pair)
             WHERE assignment.reviewer = ?1 AND {IS_HELD} AND {is_asked}"
        );
        let mut rows = self.db.rows(&sql, params![reviewer, pass], |row| {
            let state = match row.get_ref(2)?.as_str_or_null()? {
                None | Some("marking") => State::Remaining,
                Some("skip") => State::Skipped,
                Some(_) => State::Done,
            };
            Ok((row.get::<_, usize>(0)?, row.get(1)?, state))
        })?;
        // SQLite's own sort takes as long as the rest of the query.
        rows.sort_unstable_by_key(|(position, ..)| *position);
        Ok(rows.into_iter().map(|(_, pair, state)| (pair, state)).collect())
    }

    pub fn progress(&self, reviewer: &ReviewerName, pass: Pass) -> Result<Progress> {
        let queue = self.queue(reviewer, pass)?;
        Ok(queue.into_iter().map(|(_, state)| state).collect())
    }

    /// Each reviewer who has pairs left in a pass, and how many.
    pub fn unfinished(&self, pass: Pass) -> Result<Vec<(ReviewerName, usize)>> {
        let mut unfinished = Vec::new();
        for Reviewer { name, .. } in self.reviewers()? {
            let remaining = self.progress(&name, pass)?.remaining;
            if remaining > 0 {
                unfinished.push((name, remaining));
            }
        }
        Ok(unfinished)
    }
}

pub(super) fn assign(db: &Database, reviewer: &Reviewer, assignments: &[Assignment]) -> Result<()> {
    let Reviewer { name, role } = reviewer;
    if !name.fits_format_1() {
        db.migrate()?;
    }
    let sql =
        "INSERT INTO reviewer (name, role) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET role = ?2";
    db.run(sql, params![name, role])?;
    let taken: usize = db.value("SELECT count(*) FROM assignment WHERE reviewer = ?", [name])?;
    // The table's own order is the quickest to write in.
    let mut assignments: Vec<_> = assignments.iter().zip(taken..).collect();
    assignments.sort_unstable_by_key(|(assignment, _)| &assignment.pair);
    for (assignment, position) in assignments {
        let sql = "INSERT INTO assignment (reviewer, pair, position, left_bundle)
                   VALUES (?, ?, ?, ?)";
        db.run(sql, params![name, assignment.pair, position, assignment.left.0])?;
    }
    Ok(())
}
