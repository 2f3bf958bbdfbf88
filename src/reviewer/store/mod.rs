//! `review.db`, and packets, which are the same format. `docs/format.md` describes the tables.

mod carried;
mod collect;
mod decisions;
mod discussion;
mod drafts;
mod packet;
mod release;
mod revisions;
mod rewriting;
mod team;
mod uncounted;
mod writer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use collect::Collected;
pub use release::Release;
pub use rewriting::Copies;
use rusqlite::params;
pub use team::Assignment;
pub use uncounted::{Uncounted, WhyUncounted};
pub use writer::Writer;

use super::{
    Against, BySide, Guess, MinFlaws, Pair, PairId, Pass, Phase, ReviewerName, RevisionId, Role,
    Standing, Within,
};
use crate::base::check::Checked;
use crate::base::db::{Database, Format, stored_as_text};
use crate::base::disk;
use crate::base::document::Document;

const FORMAT: Format = Format {
    name: "session or packet",
    application_id: i32::from_be_bytes(*b"bpRV"),
    migrations: &[include_str!("1.sql"), include_str!("2.sql")],
};

stored_as_text!(
    Against,
    Guess,
    PairId,
    Pass,
    Phase,
    ReviewerName,
    RevisionId,
    Role,
    Standing,
    Within
);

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

    /// Whether a file's first bytes say that it is a packet or a session's `review.db`.
    pub fn is_at(path: &Path) -> bool {
        disk::application_id(path) == Some(FORMAT.application_id)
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

    /// The pass that takes decisions now.
    pub fn open_pass(&self) -> Result<Option<Pass>> {
        Ok(match self.phase()? {
            Phase::Verdicts => Some(Pass::Verdicts),
            Phase::Discussion => Some(Pass::Discussion),
            Phase::Checklist => Some(Pass::Checklist),
            Phase::Unblinded => {
                let sql = "SELECT EXISTS (SELECT 1 FROM discussion WHERE NOT blind)";
                self.db.value::<bool>(sql, [])?.then_some(Pass::Discussion)
            }
        })
    }

    /// The pass whose pairs and progress are shown.
    pub fn shown_pass(&self) -> Result<Pass> {
        Ok(self.open_pass()?.unwrap_or(Pass::Verdicts))
    }

    /// A number that changes whenever another program commits to the file.
    pub fn outside_commits(&self) -> Result<i64> {
        self.db.value("PRAGMA data_version", [])
    }

    /// Freezes the pass that was open.
    pub fn enter(&self, phase: Phase) -> Result<()> {
        self.db.run("UPDATE session SET phase = ?", [phase])?;
        Ok(())
    }

    pub fn pair_count(&self) -> Result<usize> {
        self.db.value("SELECT count(*) FROM pair", [])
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

    /// Whether the checklist has been opened, now or earlier.
    pub fn has_checklist(&self) -> Result<bool> {
        self.db.value("SELECT EXISTS (SELECT 1 FROM assertion)", [])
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
}

fn add_assertions(db: &Database, task: Bundle, assertions: &[Checked<String>]) -> Result<()> {
    for (id, text) in (1..).zip(assertions) {
        db.insert("assertion", &[("task", &task.0), ("id", &id), ("text", text)])?;
    }
    Ok(())
}
