//! Merging a packet back into its session.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::Store;
use super::revisions::insert;
use crate::reviewer::{Guess, Pair, Pass, ReviewerName, Revision, RevisionId, Standing};

/// What one packet brought. The counts are of pairs.
#[derive(Debug, PartialEq, Eq)]
pub struct Collected {
    pub reviewer: ReviewerName,
    /// With new decisions that were taken in.
    pub stored: usize,
    /// With new decisions that came after the freeze, or after the pair was taken back.
    pub late: usize,
    /// With a new verdict that contradicts another copy's, so that the pair is open again.
    pub reopened: usize,
    /// With no new decision, but a changed draft.
    pub drafted: usize,
}

/// What became of the new revisions on one pair. A later variant is the more worth saying.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Arrival {
    Stored,
    Late,
    Reopened,
}

impl Store {
    /// Merges all of a packet or none of it. Nothing in it is trusted.
    pub fn collect(&self, packet: &Self) -> Result<Collected> {
        let Some(name) = &packet.setup.packet_for else {
            bail!("it is a session's own file, not a packet");
        };
        ensure!(
            (&packet.setup.id, &packet.setup.commitment)
                == (&self.setup.id, &self.setup.commitment),
            "it is a packet of another session; collect it into the one that it came from"
        );
        ensure!(packet.setup.min_flaws == self.setup.min_flaws, "its rules were altered");
        ensure!(packet.setup.brief == self.setup.brief, "its brief was altered");
        // The packet is read in one transaction too, in case its reviewer still has it open.
        self.atomically(|| packet.reading(|| self.merge_packet(name, packet)))
    }

    fn merge_packet(&self, name: &ReviewerName, packet: &Self) -> Result<Collected> {
        self.db.migrate()?;
        let mut collected =
            Collected { reviewer: name.clone(), stored: 0, late: 0, reopened: 0, drafted: 0 };
        let mut revisions = packet.revisions_by_pair(name)?;
        for assignment in packet.assignments(name)? {
            let pair = self.pair(name, &assignment.pair)?;
            check_unaltered(&pair, &packet.pair(name, &pair.id)?)?;
            self.store_draft_as_edits(name, &pair.id)?;
            let theirs = revisions.remove(&pair.id).unwrap_or_default();
            let arrival = self.merge_revisions(name, &pair, theirs);
            let arrival = arrival.with_context(|| format!("pair {}", pair.id))?;
            let is_drafted = self.merge_draft(name, &pair, packet.draft(name, &pair.id)?)?;
            match arrival {
                Some(Arrival::Stored) => collected.stored += 1,
                Some(Arrival::Late) => collected.late += 1,
                Some(Arrival::Reopened) => collected.reopened += 1,
                None => collected.drafted += usize::from(is_drafted),
            }
        }
        ensure!(revisions.is_empty(), "it has verdicts on pairs that it does not hold");
        Ok(collected)
    }

    /// Returns `None` if none of them is new.
    fn merge_revisions(
        &self,
        name: &ReviewerName,
        pair: &Pair,
        theirs: Vec<Revision>,
    ) -> Result<Option<Arrival>> {
        // A merge is worked out here, never taken from a packet.
        let authored = theirs.into_iter().filter(|revision| !revision.is_merge());
        let by_pass = authored.into_group_map_by(|revision| revision.pass);
        let mut arrival = None;
        for (pass, theirs) in by_pass.into_iter().sorted_by_key(|(pass, _)| *pass) {
            arrival = arrival.max(self.merge_pass(name, pair, pass, theirs)?);
        }
        Ok(arrival)
    }

    fn merge_pass(
        &self,
        name: &ReviewerName,
        pair: &Pair,
        pass: Pass,
        theirs: Vec<Revision>,
    ) -> Result<Option<Arrival>> {
        let is_open = self.is_open(name, &pair.id, pass)?;
        let mut ours = self.history(name, &pair.id, pass)?.0;
        // Most pairs get one decision, with nothing to weigh it against.
        if let ([], [only]) = (&ours[..], &theirs[..])
            && only.parents.is_empty()
            && is_open
        {
            insert(&self.db, &Revision { standing: Standing::Current, ..only.clone() }, pair)?;
            return Ok(Some(Arrival::Stored));
        }
        let known_before = ours.len();
        for revision in theirs {
            if let Some(known) = ours.iter().find(|known| known.id == revision.id) {
                ensure!(
                    known.decision == revision.decision,
                    "a verdict that was collected before has been altered"
                );
                if is_open {
                    let guesses = known.guess.into_iter().chain(revision.guess);
                    self.set_guess(known, guesses.reduce(Guess::merge))?;
                }
                continue;
            }
            let is_known = |id: &RevisionId| ours.iter().any(|known| known.id == *id);
            ensure!(revision.parents.iter().all(is_known), "its history has been altered");
            let standing = if is_open { Standing::Superseded } else { Standing::Late };
            let revision = Revision { standing, ..revision };
            insert(&self.db, &revision, pair)?;
            ours.push(revision);
        }
        if is_open {
            self.resolve(name, pair, pass)?;
        }
        Ok(if ours.len() == known_before {
            None
        } else if !is_open {
            Some(Arrival::Late)
        } else if self.current(name, &pair.id, pass)?.is_none() {
            Some(Arrival::Reopened)
        } else {
            Some(Arrival::Stored)
        })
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
