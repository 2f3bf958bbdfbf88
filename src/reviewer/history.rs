//! All that one reviewer has decided about one pair in one pass, and what it comes to.
//!
//! Packets and their copies let a history branch. What counts is worked out from the set of
//! revisions alone, so the order in which they arrived cannot matter.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{
    BySide, Confirmed, Decision, Flaw, Guess, Mark, MinFlaws, Remarks, Revision, RevisionId, Side,
    Skip, Standing, Verdict,
};

#[derive(Debug, Clone, Default)]
pub struct History(pub Vec<Revision>);

/// What the latest revisions of a history come to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Resolution {
    /// One revision says all that the branches say. It may be a merge that is not yet stored.
    Agreed(Box<Revision>),
    /// Only the reviewer can say which branch is right.
    Conflict,
}

impl History {
    pub fn current(&self) -> Option<&Revision> {
        self.0.iter().find(|revision| revision.standing == Standing::Current)
    }

    /// The revisions that the reviewer made and has not revised, in the order of their ids.
    pub fn heads(&self) -> Vec<&Revision> {
        let authored = self.0.iter().filter(|revision| !revision.is_merge()).collect_vec();
        let revised: HashSet<_> = authored.iter().flat_map(|child| &child.parents).collect();
        let heads = authored.iter().copied().filter(|revision| !revised.contains(&revision.id));
        heads.sorted_by_key(|head| &head.id).collect()
    }

    pub fn head_ids(&self) -> Vec<RevisionId> {
        self.heads().into_iter().map(|head| head.id.clone()).collect()
    }

    /// The verdicts that contradict each other, while the reviewer has not decided again.
    pub fn conflict(&self) -> Vec<&Revision> {
        if self.current().is_some() {
            return Vec::new();
        }
        let diverged = self.0.iter().filter(|revision| revision.standing == Standing::Diverged);
        diverged.sorted_by_key(|revision| &revision.id).collect()
    }

    /// What a draft starts from: the decision that counts, or all sides of a conflict together.
    pub fn confirmed(&self) -> Option<Confirmed> {
        if let Some(current) = self.current() {
            return Some(Confirmed::of(&current.decision));
        }
        let conflict = self.conflict();
        if conflict.is_empty() {
            return None;
        }
        Some(Confirmed {
            flaws: self.merge_flaws(&conflict),
            remarks: self.merge_remarks(&conflict),
        })
    }

    /// Returns `None` for an empty history.
    pub fn resolve(&self, minimum: MinFlaws) -> Option<Resolution> {
        let heads = self.heads();
        let first = *heads.first()?;
        if heads.len() == 1 {
            return Some(Resolution::Agreed(Box::new(first.clone())));
        }
        let Some(decision) = self.merge(&heads, minimum) else {
            return Some(Resolution::Conflict);
        };
        let guess = heads.iter().filter_map(|head| head.guess).reduce(Guess::merge);
        let agreed =
            match heads.iter().find(|head| head.decision == decision && head.guess == guess) {
                Some(&head) => head.clone(),
                None => {
                    let parents = self.head_ids();
                    let id = RevisionId::merging(&parents);
                    Revision { number: 0, id, parents, decision, guess, ..first.clone() }
                }
            };
        Some(Resolution::Agreed(Box::new(agreed)))
    }

    /// A verdict beats a skip, and verdicts merge only if their choice is the same.
    fn merge(&self, heads: &[&Revision], minimum: MinFlaws) -> Option<Decision> {
        let leak = self.is_kept(heads, Decision::leak);
        let verdicts =
            heads.iter().copied().filter(|head| head.decision.verdict().is_some()).collect_vec();
        if !verdicts.is_empty() {
            let mut choices =
                verdicts.iter().filter_map(|head| Some(head.decision.verdict()?.choice()));
            let choice = choices.all_equal_value().ok()?;
            let remarks = Remarks { leak, ..self.merge_remarks(&verdicts) };
            let verdict = Verdict::new(choice, self.merge_flaws(&verdicts), remarks, minimum);
            return verdict.ok().map(Decision::Verdict);
        }
        let reasons = heads.iter().filter_map(|head| head.decision.skip()).map(Skip::reason);
        Some(match Skip::new(&reasons.unique().join("; ")) {
            Some(skip) => Decision::Skip(skip.with_leak(leak)),
            None => Decision::Marks(self.merge_marks(heads)),
        })
    }

    fn merge_flaws(&self, heads: &[&Revision]) -> Vec<Flaw> {
        let mut merged: Vec<Flaw> = Vec::new();
        for flaw in self.kept(heads, |decision| decision.flaws().to_vec()) {
            match merged.iter_mut().find(|known| known.is_same_but_for_weight(&flaw)) {
                Some(known) => known.serious = true,
                None => merged.push(flaw),
            }
        }
        merged
    }

    fn merge_remarks(&self, heads: &[&Revision]) -> Remarks {
        let comments = self.kept(heads, |decision| vec![decision.remarks().comment]);
        let is_unacceptable =
            |side: Side| self.is_kept(heads, |decision| decision.remarks().unacceptable[side]);
        Remarks {
            comment: Remarks::join_texts(&comments),
            unacceptable: BySide::from_fn(is_unacceptable),
            leak: self.is_kept(heads, Decision::leak),
        }
    }

    /// An assertion that was marked both ways is left unmarked, so that it is asked again.
    fn merge_marks(&self, heads: &[&Revision]) -> Vec<Mark> {
        let marks = self.kept(heads, |decision| decision.marks().to_vec());
        let answers = marks.iter().counts_by(Mark::subject);
        let agreed = marks.into_iter().filter(|mark| answers[&mark.subject()] == 1);
        agreed.sorted_by_key(Mark::subject).collect()
    }

    fn is_kept(&self, heads: &[&Revision], flag: impl Fn(&Decision) -> bool) -> bool {
        self.kept(heads, |decision| if flag(decision) { vec![true] } else { Vec::new() }) == [true]
    }

    /// The parts that any head has, less those that the reviewer deleted on another branch.
    ///
    /// A branch has deleted a part if it lacks it although it follows every revision that added it.
    fn kept<T: PartialEq>(
        &self,
        heads: &[&Revision],
        parts: impl Fn(&Decision) -> Vec<T>,
    ) -> Vec<T> {
        let branches = heads.iter().map(|head| self.lineage(head)).collect_vec();
        let has = |revision: &Revision, part: &T| parts(&revision.decision).contains(part);
        let mut kept = Vec::new();
        for (head, branch) in heads.iter().zip(&branches) {
            for part in parts(&head.decision) {
                let adds_it = |revision: &&&Revision| {
                    let mut parents = revision.parents.iter().filter_map(|id| branch.get(id));
                    has(revision, &part) && !parents.any(|parent| has(parent, &part))
                };
                let additions = branch.values().filter(adds_it).collect_vec();
                let is_deleted = heads.iter().zip(&branches).any(|(other, other_branch)| {
                    !has(other, &part)
                        && additions.iter().all(|addition| other_branch.contains_key(&addition.id))
                });
                if !is_deleted && !kept.contains(&part) {
                    kept.push(part);
                }
            }
        }
        kept
    }

    /// A revision and all those that it follows.
    fn lineage<'a>(&'a self, head: &'a Revision) -> HashMap<&'a RevisionId, &'a Revision> {
        let mut lineage = HashMap::new();
        let mut waiting = vec![head];
        while let Some(revision) = waiting.pop() {
            if lineage.insert(&revision.id, revision).is_none() {
                waiting.extend(self.0.iter().filter(|other| revision.parents.contains(&other.id)));
            }
        }
        lineage
    }
}
