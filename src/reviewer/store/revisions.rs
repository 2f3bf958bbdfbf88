//! Decisions as they are stored: never changed, each naming the one that it revises.

use anyhow::{Context, Result, bail};
use rusqlite::{Params, Row, params};
use serde::Serialize;
use strum::{Display, EnumString};

use super::Store;
use crate::base::db::{self, Database, Json};
use crate::reviewer::pair::Extent;
use crate::reviewer::{
    BySide, Decision, Flaw, Guess, Note, Pair, PairId, Pass, Quote, Remarks, ReviewerName, Skip,
    Verdict,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    /// The only standing that enters a figure.
    Current,
    Superseded,
    /// It arrived after its pass was frozen.
    Late,
    /// It revises something other than the current revision.
    Diverged,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Revision {
    /// Its row in this file. Only `id` is the same in a session and its packets.
    pub number: u32,
    pub id: String,
    pub parent: Option<String>,
    pub reviewer: ReviewerName,
    pub pair: PairId,
    pub standing: Standing,
    pub decision: Decision,
    pub guess: Option<Guess>,
}

impl Store {
    pub fn current(
        &self,
        reviewer: &ReviewerName,
        pair: &PairId,
        pass: Pass,
    ) -> Result<Option<Revision>> {
        let filter = "standing = 'current' AND reviewer = ? AND pass = ? AND pair = ?";
        Ok(self.select(filter, params![reviewer, pass, pair])?.pop())
    }

    /// All but the superseded, in the order stored.
    pub fn revisions(&self) -> Result<Vec<Revision>> {
        self.select("standing <> 'superseded'", [])
    }

    /// Stores a decision as the latest on its pair. The same one again changes nothing.
    pub fn record(
        &self,
        reviewer: &ReviewerName,
        pair: &Pair,
        decision: Decision,
        guess: Option<Guess>,
    ) -> Result<Standing> {
        self.atomically(|| {
            let current = self.current(reviewer, &pair.id, decision.pass())?;
            let is_same = |old: &Revision| old.decision == decision && old.guess == guess;
            if current.as_ref().is_some_and(is_same) {
                return Ok(Standing::Current);
            }
            let revision = Revision {
                number: 0,
                id: hex::encode(rand::random::<[u8; 12]>()),
                parent: current.map(|current| current.id),
                reviewer: reviewer.clone(),
                pair: pair.id.clone(),
                standing: Standing::Current,
                decision,
                guess,
            };
            self.append(revision, pair)
        })
    }

    /// Gives a revision the standing that its parent and the phase earn it.
    pub(super) fn append(&self, mut revision: Revision, pair: &Pair) -> Result<Standing> {
        let pass = revision.decision.pass();
        let current = self.current(&revision.reviewer, &revision.pair, pass)?;
        revision.standing = if self.phase()?.open_pass() != Some(pass) {
            Standing::Late
        } else if current.map(|current| current.id) == revision.parent {
            let sql = "UPDATE revision SET standing = 'superseded' WHERE id = ?";
            self.db.run(sql, [&revision.parent])?;
            Standing::Current
        } else {
            Standing::Diverged
        };
        insert(&self.db, &revision, pair)?;
        Ok(revision.standing)
    }

    /// Adds the guess that is asked for once a verdict is safe. A first guess stands.
    pub fn guess(&self, reviewer: &ReviewerName, pair: &PairId, guess: Guess) -> Result<bool> {
        let changed = self.db.run(
            "UPDATE revision SET guess = ? WHERE standing = 'current' AND reviewer = ?
             AND pass = 'verdicts' AND pair = ? AND guess IS NULL
             AND (SELECT phase FROM session) = 'verdicts'",
            params![guess, reviewer, pair],
        )?;
        Ok(changed > 0)
    }

    pub(super) fn select(&self, filter: &str, parameters: impl Params) -> Result<Vec<Revision>> {
        let sql = format!(
            "SELECT number, id, parent, reviewer, pair, standing, guess,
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
                parent: row.get(2)?,
                reviewer,
                pair,
                standing: row.get(5)?,
                guess: row.get(6)?,
            })
        })
    }

    fn decision(&self, number: u32, row: &Row) -> Result<Decision> {
        let (comment, leak): (String, bool) = (row.get(8)?, row.get(12)?);
        Ok(match row.get_ref(7)?.as_str()? {
            "marking" | "marked" => Decision::Marks(db::json(row, 11)?),
            "skip" => match Skip::new(&comment) {
                Some(skip) => Decision::Skip(skip.with_leak(leak)),
                None => bail!("a skip needs a reason"),
            },
            choice => {
                let unacceptable = BySide { left: row.get(9)?, right: row.get(10)? };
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
    revision.decision.check(pair)?;
    let number: u32 = db.value("SELECT coalesce(max(number), 0) + 1 FROM revision", [])?;
    if revision.decision.leak() {
        db.insert("leak", &[("revision", &number)])?;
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
            let is_whole = made.len() == pair.assertions.len() * 2;
            let outcome = if is_whole { "marked" } else { "marking" };
            (outcome, "", BySide::default())
        }
    };
    db.insert(
        "revision",
        &[
            ("number", &number),
            ("id", &revision.id),
            ("parent", &revision.parent),
            ("reviewer", &revision.reviewer),
            ("pair", &revision.pair),
            ("pass", &revision.decision.pass()),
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
