//! Revisions and their flaws as rows.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rusqlite::{Params, Row, params};

use super::Store;
use crate::base::db::{self, Database, Json};
use crate::reviewer::pair::Extent;
use crate::reviewer::{
    BySide, Decision, Flaw, Guess, Note, Pair, PairId, Quote, Remarks, ReviewerName, Revision,
    RevisionId, Skip, Standing, State, Verdict,
};

impl Store {
    /// The revisions that meet an SQL condition, in the order stored.
    pub(super) fn select(&self, filter: &str, parameters: impl Params) -> Result<Vec<Revision>> {
        let sql = format!(
            "SELECT number, id, parent, reviewer, pair, pass, standing, guess,
                    outcome, comment, left_unacceptable, right_unacceptable, marks,
                    EXISTS (SELECT 1 FROM leak WHERE leak.revision = number)
             FROM revision WHERE {filter} ORDER BY number"
        );
        self.db.rows(&sql, parameters, |row| {
            let (number, reviewer, pair) = (row.get(0)?, row.get(3)?, row.get(4)?);
            let decision = self.decision(number, row);
            Ok(Revision {
                decision: decision.with_context(|| format!("{reviewer}'s work on pair {pair}"))?,
                number,
                id: row.get(1)?,
                parents: self.parents(number, row.get(2)?)?,
                reviewer,
                pair,
                pass: row.get(5)?,
                standing: row.get(6)?,
                guess: row.get(7)?,
            })
        })
    }

    pub(super) fn revisions_by_pair(
        &self,
        reviewer: &ReviewerName,
    ) -> Result<HashMap<PairId, Vec<Revision>>> {
        let revisions = self.select("reviewer = ?", [reviewer])?.into_iter();
        Ok(revisions.into_group_map_by(|revision| revision.pair.clone()))
    }

    pub(super) fn set_standing(&self, revision: &Revision, standing: Standing) -> Result<()> {
        if revision.standing != standing {
            let sql = "UPDATE revision SET standing = ? WHERE id = ?";
            self.db.run(sql, params![standing, revision.id])?;
        }
        Ok(())
    }

    pub(super) fn set_guess(&self, revision: &Revision, guess: Option<Guess>) -> Result<()> {
        if revision.guess != guess {
            self.db
                .run("UPDATE revision SET guess = ? WHERE id = ?", params![guess, revision.id])?;
        }
        Ok(())
    }

    fn parents(&self, number: u32, first: Option<RevisionId>) -> Result<Vec<RevisionId>> {
        let Some(first) = first else {
            return Ok(Vec::new());
        };
        let sql = "SELECT parent FROM further_parent WHERE revision = ? ORDER BY parent";
        Ok([vec![first], self.db.column(sql, [number])?].concat())
    }

    fn decision(&self, number: u32, row: &Row) -> Result<Decision> {
        let (comment, leak): (String, bool) = (row.get(9)?, row.get(13)?);
        Ok(match row.get_ref(8)?.as_str()? {
            "marking" | "marked" => Decision::Marks(db::json(row, 12)?),
            "skip" => match Skip::new(&comment) {
                Some(skip) => Decision::Skip(skip.with_leak(leak)),
                None => bail!("a skip needs a reason"),
            },
            choice => {
                let unacceptable = BySide { left: row.get(10)?, right: row.get(11)? };
                let remarks = Remarks { comment, unacceptable, leak };
                let (flaws, minimum) = (self.flaws(number)?, self.setup.min_flaws);
                Decision::Verdict(Verdict::new(choice.parse()?, flaws, remarks, minimum)?)
            }
        })
    }

    fn flaws(&self, revision: u32) -> Result<Vec<Flaw>> {
        let sql = "SELECT against, quoted, path, start, quote, note, serious, page, whole_file
                   FROM flaw WHERE revision = ? ORDER BY position";
        self.db.rows(sql, [revision], |row| {
            Ok(Flaw {
                against: row.get(0)?,
                quote: Quote {
                    within: row.get(1)?,
                    path: row.get(2)?,
                    start: row.get::<_, u32>(3)? as usize,
                    text: row.get(4)?,
                    extent: match (row.get(7)?, row.get(8)?) {
                        (Some(page), _) => Extent::Page(page),
                        (None, Some(true)) => Extent::File,
                        (None, _) => Extent::Text,
                    },
                },
                note: Note::new(row.get_ref(5)?.as_str()?)?,
                serious: row.get(6)?,
            })
        })
    }
}

/// The one way in: whatever its source, a decision is checked against the pair's own text.
pub(super) fn insert(db: &Database, revision: &Revision, pair: &Pair) -> Result<()> {
    let pass = revision.pass;
    ensure!(revision.decision.belongs_in(pass), "that is no answer in the {pass} pass");
    revision.decision.check(pair)?;
    if !revision.decision.flaws().iter().all(|flaw| flaw.note.fits_format_1()) {
        db.migrate()?;
    }
    let number: u32 = db.value("SELECT coalesce(max(number), 0) + 1 FROM revision", [])?;
    if revision.decision.leak() {
        db.insert("leak", &[("revision", &number)])?;
    }
    for parent in revision.parents.iter().skip(1) {
        db.insert("further_parent", &[("revision", &number), ("parent", parent)])?;
    }
    let mut marks = None;
    let (outcome, comment, unacceptable) = match &revision.decision {
        Decision::Verdict(verdict) => {
            insert_flaws(db, number, verdict.flaws())?;
            let remarks = verdict.remarks();
            (verdict.choice().into(), &*remarks.comment, remarks.unacceptable)
        }
        Decision::Skip(skip) if skip.is_no_flaws_found() && !db.is_older()? => {
            ("skip", Skip::NO_FLAWS_FOUND_CODE, BySide::default())
        }
        Decision::Skip(skip) => ("skip", skip.reason(), BySide::default()),
        Decision::Marks(made) => {
            marks = Some(Json(made));
            let is_whole = revision.decision.state(pair) == State::Done;
            let outcome = if is_whole { "marked" } else { "marking" };
            (outcome, "", BySide::default())
        }
    };
    db.insert(
        "revision",
        &[
            ("number", &number),
            ("id", &revision.id),
            ("parent", &revision.parents.first()),
            ("reviewer", &revision.reviewer),
            ("pair", &revision.pair),
            ("pass", &pass),
            ("standing", &revision.standing),
            ("outcome", &outcome),
            ("comment", &comment),
            ("left_unacceptable", &unacceptable.left),
            ("right_unacceptable", &unacceptable.right),
            ("guess", &revision.guess),
            ("marks", &marks),
        ],
    )
}

/// Gives a packet that stays in format 1 the index that format 2 has. The first release allows it.
pub(super) fn index_revisions(db: &Database) -> Result<()> {
    if db.is_older()? {
        db.run(
            "CREATE INDEX IF NOT EXISTS revision_of_pair ON revision (reviewer, pair, pass)",
            [],
        )?;
    }
    Ok(())
}

fn insert_flaws(db: &Database, revision: u32, flaws: &[Flaw]) -> Result<()> {
    for (position, flaw) in flaws.iter().enumerate() {
        db.insert(
            "flaw",
            &[
                ("revision", &revision),
                ("position", &position),
                ("against", &flaw.against),
                ("quoted", &flaw.quote.within),
                ("path", &flaw.quote.path),
                ("start", &flaw.quote.start),
                ("quote", &flaw.quote.text),
                ("note", &flaw.note.as_str()),
                ("serious", &flaw.serious),
                ("page", &flaw.quote.page()),
                ("whole_file", &(flaw.quote.extent == Extent::File).then_some(true)),
            ],
        )?;
    }
    Ok(())
}
