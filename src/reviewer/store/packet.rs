//! One reviewer's share as a file of its own, and merging it back.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rusqlite::params;

use super::revisions::insert;
use super::{Bundle, Revision, Setup, Standing, Store, Writer, add_assertions};
use crate::base::db::Database;
use crate::base::disk;
use crate::reviewer::{Pair, PairId, Reviewer, ReviewerName};

/// What one packet brought, in pairs.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Collected {
    pub stored: usize,
    pub late: usize,
    pub diverged: usize,
}

impl Store {
    /// Built afresh rather than copied and trimmed, so no freed page holds anyone else's work.
    pub fn pack(&self, reviewer: &Reviewer, path: &Path) -> Result<()> {
        let file = disk::beside(path)?;
        let packet = Writer::create_packet(file.path())?;
        let name = &reviewer.name;
        let setup = Setup { packet_for: Some(name.clone()), ..self.setup.clone() };
        packet.describe(&setup, self.phase()?)?;
        packet.fill(Bundle::ATTACHMENTS, &self.checked_files(Bundle::ATTACHMENTS)?)?;
        packet.assign(reviewer, &self.assignments(name)?)?;

        let mut history = self.history(name)?;
        let mut tasks = HashSet::new();
        let sql = "SELECT id, task, first, second FROM pair
                   JOIN assignment ON pair = id WHERE reviewer = ? ORDER BY first";
        for (id, task, first, second) in self.db.tuples(sql, [name])? {
            let (task, outputs) = (Bundle(task), [Bundle(first), Bundle(second)]);
            let pair = self.pair(name, &id)?;
            packet.add_pair(&id, task, outputs)?;
            if tasks.insert(task) {
                packet.fill(task, &self.checked_files(task)?)?;
                let sql = "SELECT text FROM assertion WHERE task = ? ORDER BY id";
                add_assertions(&packet.db, task, &self.db.column(sql, [task.0])?)?;
            }
            for bundle in outputs {
                packet.fill(bundle, &self.checked_files(bundle)?)?;
            }
            for revision in history.remove(&id).unwrap_or_default() {
                insert(&packet.db, &revision, &pair)?;
            }
            copy_draft(&self.db, &packet.db, name, &id)?;
        }
        packet.db.finish()?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path).map_err(|refused| refused.error)?;
        disk::sync_folder(disk::folder_of(path))
    }

    /// Merges all of a packet or none of it. Nothing in it is trusted.
    pub fn collect(&self, packet: &Self) -> Result<(ReviewerName, Collected)> {
        let Some(name) = &packet.setup.packet_for else {
            bail!("it is a session's own file, not a packet");
        };
        ensure!(
            (&packet.setup.id, &packet.setup.commitment)
                == (&self.setup.id, &self.setup.commitment),
            "it is a packet of another session; collect it into the one that it came from"
        );
        let merge = || {
            ensure!(packet.setup.min_flaws == self.setup.min_flaws, "its rules were altered");
            ensure!(packet.setup.brief == self.setup.brief, "its brief was altered");
            let mut history = packet.history(name)?;
            let mut collected = Collected::default();
            for assignment in packet.assignments(name)? {
                let pair = self.pair(name, &assignment.pair)?;
                check_unaltered(&pair, &packet.pair(name, &assignment.pair)?)?;
                let mut last = None;
                for revision in history.remove(&assignment.pair).unwrap_or_default() {
                    let merged = self.merge(revision, &pair);
                    last = merged.with_context(|| format!("pair {}", assignment.pair))?.or(last);
                }
                match last {
                    Some(Standing::Late) => collected.late += 1,
                    Some(Standing::Diverged) => collected.diverged += 1,
                    Some(_) => collected.stored += 1,
                    None => {}
                }
                packet.draft(name, &assignment.pair)?;
                copy_draft(&packet.db, &self.db, name, &assignment.pair)?;
            }
            ensure!(history.is_empty(), "it has verdicts on pairs that it does not hold");
            Ok((name.clone(), collected))
        };
        self.atomically(merge)
    }

    /// The standing of a revision that is new here.
    fn merge(&self, revision: Revision, pair: &Pair) -> Result<Option<Standing>> {
        let Some(known) = self.select("id = ?", [&revision.id])?.pop() else {
            return self.append(revision, pair).map(Some);
        };
        ensure!(
            known.decision == revision.decision && known.pair == revision.pair,
            "a verdict that was collected before has been altered"
        );
        if let (Standing::Current, Some(guess)) = (known.standing, revision.guess) {
            self.guess(&known.reviewer, &known.pair, guess)?;
        }
        Ok(None)
    }

    fn history(&self, reviewer: &ReviewerName) -> Result<HashMap<PairId, Vec<Revision>>> {
        let revisions = self.select("reviewer = ?", [reviewer])?.into_iter();
        Ok(revisions.into_group_map_by(|revision| revision.pair.clone()))
    }
}

fn check_unaltered(ours: &Pair, theirs: &Pair) -> Result<()> {
    // A packet from before the checklist has no assertions.
    let same_assertions = theirs.assertions.is_empty() || theirs.assertions == ours.assertions;
    ensure!(
        ours.task == theirs.task && ours.sides == theirs.sides && same_assertions,
        "the text of pair {} was altered after it was packed; \
         ask for the file that was reviewed, or send a new packet",
        ours.id
    );
    Ok(())
}

/// The draft that has been saved more often is the newer, whatever any clock says.
fn copy_draft(
    from: &Database,
    to: &Database,
    reviewer: &ReviewerName,
    pair: &PairId,
) -> Result<()> {
    let sql = "SELECT saves, seconds, content FROM draft WHERE reviewer = ? AND pair = ?";
    for (saves, seconds, content) in
        from.tuples::<(u32, f64, String)>(sql, params![reviewer, pair])?
    {
        to.run(
            "INSERT INTO draft (reviewer, pair, saves, seconds, content) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET saves = ?3, seconds = ?4, content = ?5 WHERE saves < ?3",
            params![reviewer, pair, saves, seconds, content],
        )?;
    }
    Ok(())
}
