//! Work that is kept but enters no figure.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use strum::Display;

use super::{Bundle, Store};
use crate::reviewer::draft::Edit;
use crate::reviewer::{
    Choice, Confirmed, Decision, History, PairId, Pass, Remarks, ReviewerName, Revision, Standing,
    UnfinishedFlaw,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WhyUncounted {
    /// It is still in a draft.
    Unconfirmed,
    Diverged,
    Late,
    Superseded,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Uncounted {
    pub reviewer: ReviewerName,
    pub pair: PairId,
    /// The output that the reviewer had on the left.
    pub left: Bundle,
    pub why: WhyUncounted,
    /// `None` for a draft.
    pub pass: Option<Pass>,
    pub choice: Option<Choice>,
    /// The comment, or the reason for a skip.
    pub words: String,
    /// They take this form because a draft's notes may be too short for a flaw.
    pub flaws: Vec<UnfinishedFlaw>,
}

impl Store {
    /// Drafts first, then decisions, in an order that does not depend on when they arrived.
    pub fn uncounted(&self) -> Result<Vec<Uncounted>> {
        self.reading(|| {
            let mut uncounted = Vec::new();
            for (reviewer, pair) in self.drafts_with_work()? {
                uncounted.extend(self.unconfirmed(reviewer, pair)?);
            }
            // Each mark of a checklist supersedes the marks before it, and loses nothing by that.
            let filter = "(reviewer, pair, pass) IN (SELECT reviewer, pair, pass FROM revision
                WHERE standing IN ('late', 'diverged')
                    OR (standing = 'superseded' AND pass <> 'checklist'))";
            let mut histories = BTreeMap::<_, History>::new();
            for revision in self.select(filter, [])? {
                let subject = (revision.reviewer.clone(), revision.pair.clone(), revision.pass);
                histories.entry(subject).or_default().0.push(revision);
            }
            for ((reviewer, pair, _), history) in histories {
                uncounted.extend(set_aside(&history, self.left(&reviewer, &pair)?));
            }
            Ok(uncounted)
        })
    }

    fn unconfirmed(&self, reviewer: ReviewerName, pair: PairId) -> Result<Option<Uncounted>> {
        let confirmed = self.confirmed(&reviewer, &pair)?;
        let (mut flaws, mut words, mut is_edited) = (Vec::new(), Vec::new(), false);
        for edit in self.draft(&reviewer, &pair)?.edits.pending(&confirmed) {
            match edit {
                Edit::Add(flaw) => flaws.push(flaw.into()),
                Edit::Unfinished { flaw, .. } if says_more(&flaw, &confirmed) => flaws.push(flaw),
                Edit::Unfinished { .. } => {}
                Edit::SkipReason(reason) => words.push(reason),
                Edit::Remove(_) => is_edited = true,
                Edit::Remarks { new, .. } => {
                    is_edited = true;
                    words.push(new.comment);
                }
            }
        }
        let words = Remarks::join_texts(&words);
        if flaws.is_empty() && words.is_empty() && !is_edited {
            return Ok(None);
        }
        let (left, why) = (self.left(&reviewer, &pair)?, WhyUncounted::Unconfirmed);
        Ok(Some(Uncounted { reviewer, pair, left, why, pass: None, choice: None, words, flaws }))
    }
}

/// Whether a half-typed note is more than blank, or than the start of one that was confirmed.
fn says_more(unfinished: &UnfinishedFlaw, confirmed: &Confirmed) -> bool {
    let note = unfinished.note.trim();
    let mut same_place = confirmed.flaws.iter().filter(|flaw| flaw.quote == unfinished.quote);
    !note.is_empty() && !same_place.any(|flaw| flaw.note.as_str().starts_with(note))
}

fn set_aside(history: &History, left: Bundle) -> Vec<Uncounted> {
    let heads = history.head_ids();
    let why = |revision: &Revision| match (revision.standing, &revision.decision) {
        (Standing::Current, _) | (Standing::Superseded, Decision::Marks(_)) => None,
        (_, Decision::Marks(_)) if !heads.contains(&revision.id) => None,
        (Standing::Late, _) => Some(WhyUncounted::Late),
        (Standing::Diverged, _) => Some(WhyUncounted::Diverged),
        (Standing::Superseded, decision) => {
            let is_counted = history.current().is_some_and(|now| now.decision.includes(decision));
            (!is_counted && !revision.is_merge()).then_some(WhyUncounted::Superseded)
        }
    };
    let mut revisions: Vec<_> = history.0.iter().collect();
    revisions.sort_by_key(|revision| &revision.id);
    let uncounted = revisions.into_iter().filter_map(|revision| {
        let decision = &revision.decision;
        Some(Uncounted {
            why: why(revision)?,
            reviewer: revision.reviewer.clone(),
            pair: revision.pair.clone(),
            left,
            pass: Some(revision.pass),
            choice: decision.verdict().map(|verdict| verdict.choice()),
            words: match decision.skip() {
                Some(skip) => skip.reason().to_owned(),
                None => decision.remarks().comment,
            },
            flaws: decision.flaws().iter().cloned().map(Into::into).collect(),
        })
    });
    uncounted.collect()
}
