//! Drafts as they are stored.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::base::db::{self, Database, Json};
use crate::reviewer::draft::{Edit, EditSet};
use crate::reviewer::{Confirmed, Draft, Pair, PairId, ReviewerName};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SavedDraft {
    /// As it was last shown. Its work is only a guide to the order of the flaws.
    pub draft: Draft,
    pub edits: EditSet,
    saves: u32,
}

/// The first release reads and writes only the draft, so that must be whole by itself.
#[derive(Serialize, Deserialize)]
struct Content {
    #[serde(flatten)]
    draft: Draft,
    edits: Option<EditSet>,
}

impl Store {
    pub fn draft(&self, reviewer: &ReviewerName, pair: &PairId) -> Result<SavedDraft> {
        let sql = "SELECT content, seconds, saves FROM draft WHERE reviewer = ? AND pair = ?";
        let mut rows = self.db.rows(sql, params![reviewer, pair], |row| {
            Ok((db::json::<Content>(row, 0)?, row.get(1)?, row.get(2)?))
        })?;
        let Some((Content { draft, edits }, seconds, saves)) = rows.pop() else {
            return Ok(SavedDraft::default());
        };
        let edits = match edits {
            Some(edits) => edits,
            None if draft.flaws.is_none() && draft.edits(&Confirmed::default()).is_empty() => {
                EditSet::default()
            }
            None => EditSet::from_unstamped(draft.edits(&self.confirmed(reviewer, pair)?))?,
        };
        Ok(SavedDraft { draft: Draft { seconds, ..draft }, edits, saves })
    }

    /// Also notes the pair as the one to reopen at.
    pub fn save_draft(
        &self,
        reviewer: &ReviewerName,
        pair: &PairId,
        saved: &SavedDraft,
    ) -> Result<()> {
        self.atomically(|| {
            let saved = SavedDraft { saves: saved.saves.saturating_add(1), ..saved.clone() };
            write(&self.db, reviewer, pair, &saved)?;
            let sql = "UPDATE reviewer SET at_pair = ? WHERE name = ?";
            self.db.run(sql, params![pair, reviewer]).map(drop)
        })
    }

    /// A format 1 draft is a whole copy of the work, and its edits are found by comparing it with
    /// the confirmed work. So they must be stored before the confirmed work changes.
    pub(super) fn store_draft_as_edits(
        &self,
        reviewer: &ReviewerName,
        pair: &PairId,
    ) -> Result<()> {
        let sql = "SELECT EXISTS (SELECT 1 FROM draft
                   WHERE reviewer = ? AND pair = ? AND content ->> 'edits' IS NULL)";
        if self.db.value(sql, params![reviewer, pair])? {
            write(&self.db, reviewer, pair, &self.draft(reviewer, pair)?)?;
        }
        Ok(())
    }

    /// Takes in another copy of a draft, and says whether that changed its work.
    pub(super) fn merge_draft(
        &self,
        reviewer: &ReviewerName,
        pair: &Pair,
        mut theirs: SavedDraft,
    ) -> Result<bool> {
        let ours = self.draft(reviewer, &pair.id)?;
        if ours == SavedDraft::default() && theirs == ours {
            return Ok(false);
        }
        theirs.edits.retain(|edit| edit.fits(pair));
        let mut edits = ours.edits.clone();
        edits.merge(&theirs.edits);
        let confirmed = self.confirmed(reviewer, &pair.id)?;
        let pending = edits.pending(&confirmed);
        let is_changed = pending != ours.edits.pending(&confirmed);

        // No clock is trusted, so the copy that was saved more often says where the reviewer was.
        let newer = if theirs.saves > ours.saves { &theirs } else { &ours };
        let draft = Draft {
            seen: &ours.draft.seen | &theirs.draft.seen,
            seconds: ours.draft.seconds.max(theirs.draft.seconds),
            ..newer.draft.with_edits(&pending, &confirmed)
        };
        let merged = SavedDraft { draft, edits, saves: newer.saves };
        if merged != ours {
            write(&self.db, reviewer, &pair.id, &merged)?;
        }
        Ok(is_changed)
    }

    /// The pairs whose drafts may hold work, with their reviewers. Most hold only a position.
    pub fn drafts_with_work(&self) -> Result<Vec<(ReviewerName, PairId)>> {
        self.db.tuples(
            "SELECT reviewer, pair FROM draft WHERE iif(content ->> 'edits' IS NULL,
                 coalesce(content ->> 'flaws', content ->> 'remarks', content ->> 'typing',
                     nullif(content ->> 'skip_reason', '')) IS NOT NULL,
                 json_array_length(content, '$.edits.live') > 0)
             ORDER BY reviewer, pair",
            [],
        )
    }

    /// The pair that the reviewer last had open.
    pub fn bookmark(&self, reviewer: &ReviewerName) -> Result<Option<PairId>> {
        self.db.value("SELECT at_pair FROM reviewer WHERE name = ?", [reviewer])
    }

    /// The seconds spent on each pair that was read on the screen.
    pub fn pace(&self, reviewer: &ReviewerName) -> Result<Vec<(PairId, f64)>> {
        self.db.tuples("SELECT pair, seconds FROM draft WHERE reviewer = ?", [reviewer])
    }
}

pub(super) fn write(
    db: &Database,
    reviewer: &ReviewerName,
    pair: &PairId,
    saved: &SavedDraft,
) -> Result<()> {
    if *saved == SavedDraft::default() {
        return Ok(());
    }
    if !fits_format_1(&saved.edits) {
        db.migrate()?;
    }
    let content = Content { draft: saved.draft.clone(), edits: Some(saved.edits.clone()) };
    db.run(
        "INSERT INTO draft (reviewer, pair, saves, seconds, content) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET saves = ?3, seconds = ?4, content = ?5",
        params![reviewer, pair, saved.saves, saved.draft.seconds, Json(content)],
    )?;
    Ok(())
}

/// Whether the first release could save this draft again without losing any of it.
fn fits_format_1(edits: &EditSet) -> bool {
    let fits = |edit: &Edit| match edit {
        Edit::Add(flaw) | Edit::Remove(flaw) => flaw.note.fits_format_1() && flaw.quote.is_text(),
        Edit::Unfinished { flaw, .. } => flaw.quote.is_text(),
        Edit::Remarks { new, .. } => !new.leak,
        Edit::SkipReason(_) => true,
    };
    edits.iter().all(fits) && edits.iter().filter(|edit| edit.is_unfinished()).count() < 2
}
