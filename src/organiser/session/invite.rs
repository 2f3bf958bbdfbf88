//! Changing the team after the session is made.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rand::seq::SliceRandom;

use super::Session;
use crate::base::words::{count, list};
use crate::organiser::blinding::assign;
use crate::organiser::key::{Event, PairRef};
use crate::organiser::study::{Arm, PairNumber};
use crate::reviewer::{Assignment, PairId, Phase, Reviewer, ReviewerName, Role};

impl Session {
    /// Returns the number of pairs given. A tie-breaker may be invited again for newer splits, and
    /// a reviewer for the pairs that were taken back from them.
    pub fn invite(&self, name: &ReviewerName, role: Role) -> Result<usize> {
        self.change_team(|| {
            let known = self.member(name)?.map(|known| known.role);
            let name = self.store.spelling(name)?.unwrap_or_else(|| name.clone());
            let withdrawn = self.store.withdrawn(&name)?;
            let share = match (known, role) {
                (None, Role::Reviewer) => self.mirrored_share()?,
                (None | Some(Role::TieBreaker), Role::TieBreaker) => self.share_of_splits(&name)?,
                (Some(Role::Reviewer), Role::Reviewer) if !withdrawn.is_empty() => withdrawn,
                (Some(_), _) => bail!("{name} is a reviewer here already"),
            };
            self.give(&Reviewer { name, role }, share)
        })
    }

    /// Hands the unfinished pairs of `old` to `name`, with the same sides, and returns their number.
    pub fn replace(&self, old: &ReviewerName, name: &ReviewerName) -> Result<usize> {
        self.change_team(|| {
            let old = self.known_member(old)?;
            ensure!(!old.name.is(name), "{name} cannot replace themselves");
            let is_other_role = self.member(name)?.is_some_and(|known| known.role != old.role);
            ensure!(!is_other_role, "a reviewer and a tie-breaker cannot take each other's pairs");
            let name = self.store.spelling(name)?.unwrap_or_else(|| name.clone());
            let share = self.take_back(&old.name)?;
            let held = self.held_by(&name)?;
            let shared = share.iter().filter(|assignment| held.contains(&assignment.pair)).count();
            ensure!(
                shared == 0,
                "{name} already has {} that {} has not finished, and cannot be both its reviewers; \
                 name someone else, or use --withdraw",
                count(shared, "pair"),
                old.name
            );
            self.give(&Reviewer { name, role: old.role }, share)
        })
    }

    /// Takes back a reviewer's unfinished pairs, and returns their number.
    pub fn withdraw(&self, name: &ReviewerName) -> Result<usize> {
        self.change_team(|| {
            let taken = self.take_back(&self.known_member(name)?.name)?;
            ensure!(
                !self.store.reviewers()?.is_empty(),
                "that would leave no reviewer; hand the pairs on with `invite NAME --replaces {name}`"
            );
            Ok(taken.len())
        })
    }

    fn change_team(&self, change: impl FnOnce() -> Result<usize>) -> Result<usize> {
        // The key's log commits first, as it does for a freeze, and not at all after a refusal.
        self.store.atomically(|| {
            ensure!(
                self.store.phase()? == Phase::Verdicts,
                "the verdicts are frozen, so the team can no longer change"
            );
            self.key.atomically(change)
        })
    }

    fn member(&self, name: &ReviewerName) -> Result<Option<Reviewer>> {
        let name = self.store.spelling(name)?;
        Ok(self.store.reviewers()?.into_iter().find(|one| Some(&one.name) == name.as_ref()))
    }

    fn known_member(&self, name: &ReviewerName) -> Result<Reviewer> {
        let team = list(self.store.reviewers()?.into_iter().map(|one| one.name));
        self.member(name)?
            .with_context(|| format!("{name} is not a reviewer here; the team is {team}"))
    }

    fn take_back(&self, name: &ReviewerName) -> Result<Vec<Assignment>> {
        let taken = self.store.withdraw(name)?;
        if !taken.is_empty() {
            self.key.log(Event::Withdraw(name))?;
        }
        Ok(taken)
    }

    fn give(&self, reviewer: &Reviewer, mut share: Vec<Assignment>) -> Result<usize> {
        if share.is_empty() {
            return Ok(0);
        }
        share.shuffle(&mut rand::rng());
        self.store.assign(reviewer, &share)?;
        self.key.log(match reviewer.role {
            Role::Reviewer => Event::Invite(&reviewer.name),
            Role::TieBreaker => Event::InviteTieBreaker(&reviewer.name),
        })?;
        Ok(share.len())
    }

    fn held_by(&self, name: &ReviewerName) -> Result<HashSet<PairId>> {
        Ok(self.store.assignments(name)?.into_iter().map(|assignment| assignment.pair).collect())
    }

    /// Every pair that is not carried, with the arm on the left that fewer of its reviewers have there.
    fn mirrored_share(&self) -> Result<Vec<Assignment>> {
        let mut lefts = HashMap::<_, usize>::new();
        for Reviewer { name, role } in self.store.reviewers()? {
            if role == Role::Reviewer {
                for Assignment { pair, left } in self.store.assignments(&name)? {
                    *lefts.entry((pair, left)).or_default() += 1;
                }
            }
        }
        let (mut share, mut even) = (Vec::new(), Vec::new());
        let carried = self.store.carried()?;
        for pair in self.index.pairs().filter(|pair| !carried.contains(&pair.id)) {
            let seen = |arm: &Arm| lefts.get(&(pair.id.clone(), pair.bundles[*arm])).copied();
            match Arm::BOTH.into_iter().min_set_by_key(seen)[..] {
                [rarer] => share.push(pair.assignment(rarer)),
                _ => even.push(pair),
            }
        }
        share.extend(self.balanced(even));
        Ok(share)
    }

    /// The splits that the tie-breaker does not have yet.
    fn share_of_splits(&self, name: &ReviewerName) -> Result<Vec<Assignment>> {
        let splits: HashSet<_> = self.store.splits()?.into_iter().collect();
        let new = &splits - &self.held_by(name)?;
        Ok(self.balanced(self.index.pairs().filter(|pair| new.contains(&pair.id)).collect()))
    }

    /// Puts each arm on the left in half of these pairs.
    fn balanced(&self, pairs: Vec<PairRef>) -> Vec<Assignment> {
        let numbers = pairs.iter().map(|pair| pair.number.0).collect();
        let share = assign::alone(numbers, &mut rand::rng()).into_iter();
        share.map(|(number, left)| self.index.pair(PairNumber(number)).assignment(left)).collect()
    }
}
