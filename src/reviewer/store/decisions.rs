//! Recording a decision, and working out which of a pair's revisions counts.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::revisions::{index_revisions, insert};
use crate::reviewer::history::Resolution;
use crate::reviewer::{
    Confirmed, Decision, Guess, History, Pair, PairId, Pass, ReviewerName, Revision, RevisionId,
    Standing,
};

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

    /// The revisions that count, of every pass, in the order stored.
    pub fn current_revisions(&self) -> Result<Vec<Revision>> {
        self.reading(|| self.select("standing = 'current'", []))
    }

    pub fn history(&self, reviewer: &ReviewerName, pair: &PairId, pass: Pass) -> Result<History> {
        let filter = "reviewer = ? AND pair = ? AND pass = ?";
        self.select(filter, params![reviewer, pair, pass]).map(History)
    }

    /// Enough of a history to give its heads, what counts and any conflict. Of one that never
    /// branched, that is its last revision, however many came before.
    pub fn latest(&self, reviewer: &ReviewerName, pair: &PairId, pass: Pass) -> Result<History> {
        // The filter leaves out each revision that is superseded and has been revised. If more than
        // one is left, what they come to may depend on their ancestors.
        let filter = "
            (reviewer, pair, pass) = (?1, ?2, ?3) AND (standing <> 'superseded' OR id NOT IN (
                SELECT parent FROM revision
                WHERE (reviewer, pair, pass) = (?1, ?2, ?3) AND parent IS NOT NULL))";
        let ends = self.select(filter, params![reviewer, pair, pass])?;
        if ends.len() > 1 { self.history(reviewer, pair, pass) } else { Ok(History(ends)) }
    }

    /// The revisions that hold a reviewer's last word: the discussion's, once they have answered.
    pub fn last_word(&self, reviewer: &ReviewerName, pair: &PairId) -> Result<History> {
        let discussion = self.latest(reviewer, pair, Pass::Discussion)?;
        if discussion.confirmed().is_some() {
            return Ok(discussion);
        }
        self.latest(reviewer, pair, Pass::Verdicts)
    }

    pub fn confirmed(&self, reviewer: &ReviewerName, pair: &PairId) -> Result<Confirmed> {
        Ok(self.last_word(reviewer, pair)?.confirmed().unwrap_or_default())
    }

    /// The reviewer's pairs on which copies of their work may contradict each other.
    pub fn diverged_pairs(&self, reviewer: &ReviewerName) -> Result<HashSet<PairId>> {
        let sql = "SELECT pair FROM revision WHERE standing = 'diverged' AND reviewer = ?";
        Ok(self.db.column(sql, [reviewer])?.into_iter().collect())
    }

    /// Whether a decision made now would count.
    pub fn is_open(&self, reviewer: &ReviewerName, pair: &PairId, pass: Pass) -> Result<bool> {
        if self.open_pass()? != Some(pass) || self.is_withdrawn(reviewer, pair)? {
            return Ok(false);
        }
        if self.is_carried(pair)? {
            return Ok(false);
        }
        Ok(pass != Pass::Discussion || self.is_under_discussion(reviewer, pair)?)
    }

    /// Stores a decision as following all that the file holds on its pair in that pass.
    /// The same decision again changes nothing.
    pub fn record(
        &self,
        reviewer: &ReviewerName,
        pair: &Pair,
        pass: Pass,
        decision: Decision,
        guess: Option<Guess>,
    ) -> Result<Standing> {
        self.atomically(|| {
            index_revisions(&self.db)?;
            let history = self.latest(reviewer, &pair.id, pass)?;
            let is_same = |old: &Revision| old.decision == decision && old.guess == guess;
            if history.current().is_some_and(is_same) {
                return Ok(Standing::Current);
            }
            let is_open = self.is_open(reviewer, &pair.id, pass)?;
            if !is_open && history.heads().into_iter().any(is_same) {
                return Ok(Standing::Late);
            }
            if is_open {
                self.store_draft_as_edits(reviewer, &pair.id)?;
                for old in &history.0 {
                    self.set_standing(old, Standing::Superseded)?;
                }
            }
            let revision = Revision {
                number: 0,
                id: RevisionId::random(),
                parents: history.head_ids(),
                reviewer: reviewer.clone(),
                pair: pair.id.clone(),
                pass,
                standing: if is_open { Standing::Current } else { Standing::Late },
                decision,
                guess,
            };
            insert(&self.db, &revision, pair)?;
            Ok(revision.standing)
        })
    }

    /// Gives each revision of an open pair the standing that its whole history earns it.
    pub(super) fn resolve(&self, reviewer: &ReviewerName, pair: &Pair, pass: Pass) -> Result<()> {
        let history = self.history(reviewer, &pair.id, pass)?;
        let agreed = match history.resolve(self.setup.min_flaws) {
            None => return Ok(()),
            Some(Resolution::Agreed(agreed)) => agreed,
            Some(Resolution::Conflict) => return self.reopen(&history),
        };
        // The others step down first, since only one revision may be current at a time.
        for other in history.0.iter().filter(|other| other.id != agreed.id) {
            self.set_standing(other, Standing::Superseded)?;
        }
        match history.0.iter().find(|stored| stored.id == agreed.id) {
            Some(stored) => {
                self.set_guess(stored, agreed.guess)?;
                self.set_standing(stored, Standing::Current)
            }
            None => insert(&self.db, &Revision { standing: Standing::Current, ..*agreed }, pair),
        }
    }

    /// Leaves a pair with no revision that counts, which hands it back to its reviewer.
    fn reopen(&self, history: &History) -> Result<()> {
        let heads = history.head_ids();
        for revision in &history.0 {
            let is_rival = heads.contains(&revision.id) && revision.decision.verdict().is_some();
            let standing = if is_rival { Standing::Diverged } else { Standing::Superseded };
            self.set_standing(revision, standing)?;
        }
        Ok(())
    }

    /// Adds the guess that is asked for once a verdict is safe, and says whether it was taken.
    /// A first guess stands.
    pub fn guess(&self, reviewer: &ReviewerName, pair: &PairId, guess: Guess) -> Result<bool> {
        self.atomically(|| {
            let history = self.latest(reviewer, pair, Pass::Verdicts)?;
            let Some(current) = history.current() else {
                return Ok(false);
            };
            if current.guess.is_some() || !self.is_open(reviewer, pair, Pass::Verdicts)? {
                return Ok(false);
            }
            // A merge takes its guess from the revisions that it merges.
            for revision in history.heads().into_iter().chain([current]) {
                if revision.guess.is_none() && revision.decision.verdict().is_some() {
                    self.set_guess(revision, Some(guess))?;
                }
            }
            Ok(true)
        })
    }

    /// The notes of a reviewer's own verdicts, the latest first, and then of earlier rounds.
    pub fn notes(&self, reviewer: &ReviewerName) -> Result<Vec<String>> {
        // `CROSS JOIN` and `+` make SQLite walk the revisions from the end, with no sort.
        let notes = self.db.column(
            "SELECT note FROM revision CROSS JOIN flaw ON revision = number
             WHERE +reviewer = ? ORDER BY number DESC LIMIT 1000",
            [reviewer],
        )?;
        Ok([notes, self.earlier_notes(reviewer)?].concat())
    }
}
