//! `review.db`, and packets, which are the same format. `docs/format.md` describes the tables.

mod packet;
mod revisions;
mod writer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
pub use packet::Collected;
pub use revisions::{Revision, Standing};
use rusqlite::params;
pub use writer::Writer;

use super::{
    Against, BySide, Draft, Guess, MinFlaws, Pair, PairId, Pass, Phase, Progress, Reviewer,
    ReviewerName, Role, State, Within,
};
use crate::base::check::Checked;
use crate::base::db::{self, Database, Format, Json, stored_as_text};
use crate::base::document::Document;
use crate::base::words;

const FORMAT: Format = Format {
    name: "session or packet",
    application_id: i32::from_be_bytes(*b"bpRV"),
    migrations: &[include_str!("1.sql"), include_str!("2.sql")],
};

stored_as_text!(Against, Guess, PairId, Pass, Phase, ReviewerName, Role, Standing, Within);

/// The files of one task or one output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bundle(pub u32);

impl Bundle {
    /// The files that belong to every task.
    pub const ATTACHMENTS: Self = Self(0);
}

/// What the organiser fixed for the whole review.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setup {
    pub id: String,
    /// A salted hash of which output is whose.
    pub commitment: String,
    pub min_flaws: MinFlaws,
    pub asks_guess: bool,
    pub brief: Checked<String>,
    pub packet_for: Option<ReviewerName>,
}

/// A pair in a reviewer's share, and the output that they have on the left.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    pub pair: PairId,
    pub left: Bundle,
}

pub struct Store {
    db: Database,
    path: PathBuf,
    setup: Setup,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let mut db = FORMAT.open(path)?;
        let read = || {
            let sql =
                "SELECT id, commitment, min_flaws, asks_guess, brief, packet_for FROM session";
            let mut setups = db.rows(sql, [], |row| {
                Ok(Setup {
                    id: row.get(0)?,
                    commitment: row.get(1)?,
                    min_flaws: MinFlaws::new(row.get(2)?).context("it has been altered")?,
                    asks_guess: row.get(3)?,
                    brief: row.get(4)?,
                    packet_for: row.get(5)?,
                })
            })?;
            let setup = setups.pop().context("it has been emptied; use a whole copy")?;
            if setup.packet_for.is_some() {
                db.check_whole()?;
            }
            anyhow::Ok(setup)
        };
        let setup = read().with_context(|| format!("cannot open {}", path.display()))?;
        if setup.packet_for.is_some() {
            // Whoever collects the packet may still have the release that made it.
            db.keep_format();
        }
        let path = path.to_owned();
        Ok(Self { db, path, setup })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.atomically(work)
    }

    pub fn reading<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.reading(work)
    }

    pub fn wait_at_most(&self, timeout: Duration) -> Result<()> {
        self.db.wait_at_most(timeout)
    }

    pub fn phase(&self) -> Result<Phase> {
        self.db.value("SELECT phase FROM session", [])
    }

    /// Freezes the pass that was open.
    pub fn enter(&self, phase: Phase) -> Result<()> {
        self.db.run("UPDATE session SET phase = ?", [phase])?;
        Ok(())
    }

    pub fn pair_count(&self) -> Result<usize> {
        self.db.value("SELECT count(*) FROM pair", [])
    }

    pub fn reviewers(&self) -> Result<Vec<Reviewer>> {
        let rows = self.db.tuples("SELECT name, role FROM reviewer ORDER BY rowid", [])?;
        Ok(rows.into_iter().map(|(name, role)| Reviewer { name, role }).collect())
    }

    /// The reviewer of that name as the store spells it or, with no name, the only one.
    pub fn reviewer(&self, name: Option<&ReviewerName>) -> Result<ReviewerName> {
        let names: Vec<_> = self.reviewers()?.into_iter().map(|one| one.name).collect();
        let all = words::list(&names);
        match (name, &names[..]) {
            (None, [only]) => Ok(only.clone()),
            (None, _) => bail!("say who you are with --as NAME; the reviewers are {all}"),
            (Some(name), _) => {
                let found = names.into_iter().find(|known| known.is(name));
                found.with_context(|| format!("{name} is not a reviewer here; --as takes {all}"))
            }
        }
    }

    /// Adds a reviewer, or more pairs at the end of one's share.
    pub fn assign(&self, reviewer: &Reviewer, assignments: &[Assignment]) -> Result<()> {
        self.atomically(|| assign(&self.db, reviewer, assignments))
    }

    /// A reviewer's share, in their order.
    pub fn assignments(&self, reviewer: &ReviewerName) -> Result<Vec<Assignment>> {
        let sql = "SELECT pair, left_bundle FROM assignment WHERE reviewer = ? ORDER BY position";
        self.db.rows(sql, [reviewer], |row| {
            let (pair, left) = (row.get(0)?, Bundle(row.get(1)?));
            Ok(Assignment { pair, left })
        })
    }

    /// The pairs that a pass asks a reviewer about, in their order.
    pub fn queue(&self, reviewer: &ReviewerName, pass: Pass) -> Result<Vec<(PairId, State)>> {
        let sql = "
            SELECT assignment.pair, outcome FROM assignment
            LEFT JOIN revision ON standing = 'current' AND pass = ?2
                AND (revision.reviewer, revision.pair) = (?1, assignment.pair)
            WHERE assignment.reviewer = ?1 AND (?2 = 'verdicts' OR EXISTS (
                SELECT 1 FROM pair JOIN assertion USING (task) WHERE pair.id = assignment.pair))
            ORDER BY position";
        self.db.rows(sql, params![reviewer, pass], |row| {
            let state = match row.get_ref(1)?.as_str_or_null()? {
                None | Some("marking") => State::Remaining,
                Some("skip") => State::Skipped,
                Some(_) => State::Done,
            };
            Ok((row.get(0)?, state))
        })
    }

    pub fn progress(&self, reviewer: &ReviewerName, pass: Pass) -> Result<Progress> {
        let queue = self.queue(reviewer, pass)?;
        Ok(queue.into_iter().map(|(_, state)| state).collect())
    }

    /// The pair as this reviewer sees it.
    pub fn pair(&self, reviewer: &ReviewerName, id: &PairId) -> Result<Pair> {
        let sql = "
            SELECT task, left_bundle, iif(left_bundle = first, second, first)
            FROM assignment JOIN pair ON pair.id = pair WHERE reviewer = ? AND pair = ?";
        let bundles = self.db.tuples(sql, params![reviewer, id])?.pop();
        let (task, left, right) =
            bundles.with_context(|| format!("{reviewer} has no pair {:?}", id.to_string()))?;
        let mut task_files = self.files(Bundle(task))?;
        task_files.extend(self.files(Bundle::ATTACHMENTS)?);
        let sides = BySide { left: self.files(Bundle(left))?, right: self.files(Bundle(right))? };
        ensure!(
            !(task_files.is_empty() || sides.left.is_empty() || sides.right.is_empty()),
            "{} lacks the files of pair {id}; use a whole copy",
            self.path.display()
        );
        let sql = "SELECT text FROM assertion WHERE task = ? ORDER BY id";
        Ok(Pair {
            id: id.clone(),
            task: task_files,
            sides,
            assertions: self.db.column(sql, [task])?,
        })
    }

    pub fn files(&self, bundle: Bundle) -> Result<Vec<Document>> {
        Ok(self.checked_files(bundle)?.into_iter().map(Checked::into_inner).collect())
    }

    /// The files in the form in which another store accepts them.
    pub fn checked_files(&self, bundle: Bundle) -> Result<Vec<Checked<Document>>> {
        let sql = "SELECT path, media_type, size, text, gaps, iif(copy_waits, NULL, copy)
                   FROM file WHERE bundle = ? ORDER BY rowid";
        self.db.rows(sql, [bundle.0], Checked::from_row)
    }

    /// The start of a pair's prompt, for a list.
    pub fn prompt_start(&self, id: &PairId) -> Result<String> {
        let sql = "SELECT substr(text, 1, 300) FROM pair JOIN file ON bundle = task
                   WHERE id = ? ORDER BY file.rowid";
        Ok(self.db.value::<Option<_>>(sql, [id])?.unwrap_or_default())
    }

    /// Freezes the verdicts and lets reviewers see these assertions of each task.
    pub fn open_checklist<'a>(
        &self,
        tasks: impl IntoIterator<Item = (Bundle, &'a [Checked<String>])>,
    ) -> Result<()> {
        self.atomically(|| {
            for (task, assertions) in tasks {
                add_assertions(&self.db, task, assertions)?;
            }
            self.enter(Phase::Checklist)
        })
    }

    pub fn draft(&self, reviewer: &ReviewerName, pair: &PairId) -> Result<Draft> {
        let sql = "SELECT content, seconds FROM draft WHERE reviewer = ? AND pair = ?";
        let mut drafts = self.db.rows(sql, params![reviewer, pair], |row| {
            Ok(Draft { seconds: row.get(1)?, ..db::json(row, 0)? })
        })?;
        Ok(drafts.pop().unwrap_or_default())
    }

    /// Also notes the pair as the one to reopen at.
    pub fn save_draft(&self, reviewer: &ReviewerName, pair: &PairId, draft: &Draft) -> Result<()> {
        self.atomically(|| {
            self.db.run(
                "INSERT INTO draft (reviewer, pair, saves, seconds, content)
                 VALUES (?1, ?2, 1, ?3, ?4)
                 ON CONFLICT DO UPDATE SET saves = saves + 1, seconds = ?3, content = ?4",
                params![reviewer, pair, draft.seconds, Json(draft)],
            )?;
            let sql = "UPDATE reviewer SET at_pair = ? WHERE name = ?";
            self.db.run(sql, params![pair, reviewer]).map(drop)
        })
    }

    /// The pair that the reviewer last had open.
    pub fn bookmark(&self, reviewer: &ReviewerName) -> Result<Option<PairId>> {
        self.db.value("SELECT at_pair FROM reviewer WHERE name = ?", [reviewer])
    }

    /// The seconds spent on each pair that was read on the screen.
    pub fn pace(&self, reviewer: &ReviewerName) -> Result<Vec<(PairId, f64)>> {
        self.db.tuples("SELECT pair, seconds FROM draft WHERE reviewer = ?", [reviewer])
    }

    /// The notes of a reviewer's own verdicts, the latest first.
    pub fn notes(&self, reviewer: &ReviewerName) -> Result<Vec<String>> {
        self.db.column(
            "SELECT note FROM revision CROSS JOIN flaw ON revision = number
             WHERE +reviewer = ? ORDER BY number DESC LIMIT 1000",
            [reviewer],
        )
    }
}

fn assign(db: &Database, reviewer: &Reviewer, assignments: &[Assignment]) -> Result<()> {
    let Reviewer { name, role } = reviewer;
    let sql = "INSERT OR IGNORE INTO reviewer (name, role) VALUES (?, ?)";
    db.run(sql, params![name, role])?;
    let taken: usize = db.value("SELECT count(*) FROM assignment WHERE reviewer = ?", [name])?;
    // In the table's own order, which is the quickest to write.
    let mut assignments: Vec<_> = assignments.iter().zip(taken..).collect();
    assignments.sort_unstable_by_key(|(assignment, _)| &assignment.pair);
    for (assignment, position) in assignments {
        let sql = "INSERT INTO assignment (reviewer, pair, position, left_bundle)
                   VALUES (?, ?, ?, ?)";
        db.run(sql, params![name, assignment.pair, position, assignment.left.0])?;
    }
    Ok(())
}

fn add_assertions(db: &Database, task: Bundle, assertions: &[Checked<String>]) -> Result<()> {
    for (id, text) in (1..).zip(assertions) {
        db.insert("assertion", &[("task", &task.0), ("id", &id), ("text", text)])?;
    }
    Ok(())
}
