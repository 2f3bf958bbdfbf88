//! Reviewers who join after the session is made.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::Session;
use crate::organiser::blinding::assign;
use crate::organiser::key::Event;
use crate::organiser::study::{Arm, PairNumber};
use crate::reviewer::{Phase, Reviewer, Role, Side, Standing};

impl Session {
    /// Gives the number of pairs added. A tie-breaker may be invited again for newer splits.
    pub fn invite(&self, mut reviewer: Reviewer) -> Result<usize> {
        self.store.atomically(|| {
            ensure!(
                self.store.phase()? == Phase::Verdicts,
                "the verdicts are frozen, so a new reviewer's would not count"
            );
            let team = self.store.reviewers()?;
            if let Some(known) = team.iter().find(|known| known.name.is(&reviewer.name)) {
                ensure!(
                    (known.role, reviewer.role) == (Role::TieBreaker, Role::TieBreaker),
                    "{} is a reviewer here already",
                    known.name
                );
                reviewer = known.clone();
            }
            let pairs = match reviewer.role {
                Role::Reviewer => (0..self.index.pairs().len()).collect(),
                Role::TieBreaker => self.splits(&team, &reviewer)?,
            };
            if pairs.is_empty() {
                return Ok(0);
            }
            let assignment =
                |(pair, left): (usize, Arm)| self.index.pair(PairNumber(pair)).assignment(left);
            let assignments =
                assign::alone(pairs, &mut rand::rng()).into_iter().map(assignment).collect_vec();
            self.store.assign(&reviewer, &assignments)?;
            self.key.log(match reviewer.role {
                Role::Reviewer => Event::Invite(&reviewer.name),
                Role::TieBreaker => Event::InviteTieBreaker(&reviewer.name),
            })?;
            Ok(assignments.len())
        })
    }

    /// The pairs with unequal verdicts that the tie-breaker does not have yet.
    fn splits(&self, team: &[Reviewer], tie_breaker: &Reviewer) -> Result<Vec<usize>> {
        let mut lefts = HashMap::new();
        for Reviewer { name, .. } in team {
            let assignments = self.store.assignments(name)?.into_iter();
            lefts.extend(
                assignments.map(|assignment| ((name.clone(), assignment.pair), assignment.left)),
            );
        }
        let is_regular =
            |name| team.iter().any(|one| one.name == name && one.role == Role::Reviewer);
        let revisions = self.store.revisions()?.into_iter();
        let counted = revisions.filter(|one| one.standing == Standing::Current);
        let verdicts = counted.filter_map(|revision| {
            let winner = revision.decision.verdict()?.choice().winner();
            let left = *lefts.get(&(revision.reviewer.clone(), revision.pair.clone()))?;
            is_regular(revision.reviewer).then_some((revision.pair, (winner, left)))
        });
        let verdicts = verdicts.into_group_map();
        let splits = self.index.pairs().positions(|pair| {
            let arm =
                |&(winner, left): &(Option<Side>, _)| winner.map(|side| pair.arm_of(left).on(side));
            let is_seated = lefts.contains_key(&(tie_breaker.name.clone(), pair.id.clone()));
            !is_seated && !verdicts.get(&pair.id).into_iter().flatten().map(arm).all_equal()
        });
        Ok(splits.collect())
    }
}
