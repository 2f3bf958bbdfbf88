//! The session that `--since` names, and what its reviewers decided while they were blind.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::organiser::key::PairRef;
use crate::organiser::session::Session;
use crate::organiser::study::{Arm, ByArm, FollowedFinding, PairNumber, Scrubbed};
use crate::reviewer::{Bundle, PairId, Reviewer, ReviewerName, Revision, Role, Store};

/// It is only ever read.
pub struct Earlier {
    session: Session,
    team: Vec<Reviewer>,
    seats: HashMap<PairId, Vec<Seat>>,
    /// What has become of its findings in the new runs.
    pub findings: Vec<FollowedFinding>,
    pub dismissed_notes: Vec<String>,
}

/// One reviewer's finished work on one pair.
#[derive(Debug, Clone)]
pub struct Seat {
    pub reviewer: Reviewer,
    /// Their decisions speak of sides, so they keep the sides that they had.
    pub left: Arm,
    /// The verdict or skip, and then any answer in a blind discussion.
    pub decisions: Box<[Revision]>,
}

/// What the earlier session knew of a pair.
#[derive(Debug, Clone)]
pub enum Origin {
    New,
    /// It is to be read, but has an output that was in the earlier review.
    Familiar,
    /// Its task and both outputs are unchanged, so these decisions stand.
    Carried(Vec<Seat>),
}

impl Origin {
    pub fn is_carried(&self) -> bool {
        matches!(self, Self::Carried(_))
    }
}

impl Earlier {
    pub fn new(
        session: Session,
        findings: Vec<FollowedFinding>,
        dismissed_notes: Vec<String>,
    ) -> Result<Self> {
        let team = session.store.reviewers()?;
        let pairs: HashMap<_, _> = session.index.pairs().map(|it| (&it.record().id, it)).collect();
        let mut seats = HashMap::<_, Vec<_>>::new();
        for reviewer in &team {
            let mut decided = session.store.blind_decisions(&reviewer.name)?;
            for assignment in session.store.assignments(&reviewer.name)? {
                let id = assignment.pair;
                if let Some((pair, decisions)) = pairs.get(&id).zip(decided.remove(&id)) {
                    let (reviewer, left) = (reviewer.clone(), pair.arm_of(assignment.left));
                    let seat = Seat { reviewer, left, decisions: decisions.into() };
                    seats.entry(id).or_default().push(seat);
                }
            }
        }
        Ok(Self { session, team, seats, findings, dismissed_notes })
    }

    pub fn name(&self) -> String {
        self.session.location.name()
    }

    /// The terms that its `--hide` took out.
    pub fn hidden(&self) -> &[String] {
        &self.session.index.study.hidden
    }

    /// Its reviewers, without any tie-breaker.
    pub fn reviewers(&self) -> Vec<ReviewerName> {
        let regulars = self.team.iter().filter(|member| member.role == Role::Reviewer);
        regulars.map(|member| member.name.clone()).collect()
    }

    /// A returning reviewer's name is spelt as it was, so that they are one person in both rounds.
    pub fn spelling(&self, name: &ReviewerName) -> Result<ReviewerName> {
        Ok(self.session.store.spelling(name)?.unwrap_or_else(|| name.clone()))
    }

    /// Those of these reviewers who were in its team.
    pub(in crate::organiser::session) fn returning(
        &self,
        names: &[ReviewerName],
    ) -> Vec<ReviewerName> {
        let was_member = |name: &&ReviewerName| self.team.iter().any(|it| it.name == **name);
        names.iter().filter(was_member).cloned().collect_vec()
    }

    /// Gives a new session the decisions on its carried pairs, and its reviewers their own notes.
    pub(in crate::organiser::session) fn carry_into<'a>(
        &self,
        store: &Store,
        pairs: impl Iterator<Item = (&'a PairId, &'a Origin)>,
        reviewers: &[ReviewerName],
    ) -> Result<()> {
        store.atomically(|| {
            for (pair, origin) in pairs {
                if let Origin::Carried(seats) = origin {
                    store.carry(pair, seats.iter().flat_map(|seat| &seat.decisions))?;
                }
            }
            for reviewer in reviewers {
                store.add_earlier_notes(reviewer, &self.session.store.blind_notes(reviewer)?)?;
            }
            Ok(())
        })
    }

    /// With the same seed, the new sides would be the earlier ones, which are no longer secret.
    pub(in crate::organiser::session) fn vary(&self, seed: u64) -> [u8; 32] {
        Sha256::digest(format!("{seed} {}", self.session.store.setup().id)).into()
    }

    /// The pairs that have a verdict or a skip, in the order of their cases.
    pub(super) fn reviewed_pairs(&self) -> impl Iterator<Item = PairRef<'_>> {
        self.session.index.pairs().filter(|pair| self.seats.contains_key(&pair.id))
    }

    pub(super) fn pair(&self, number: PairNumber) -> PairRef<'_> {
        self.session.index.pair(number)
    }

    pub(super) fn seats(&self, pair: PairRef) -> &[Seat] {
        self.seats.get(&pair.id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn task(&self, pair: PairRef) -> Result<Vec<Scrubbed>> {
        pair.case().task.map_or(Ok(Vec::new()), |bundle| self.files(bundle))
    }

    pub(super) fn outputs(&self, pair: PairRef) -> Result<ByArm<Vec<Scrubbed>>> {
        ByArm::try_from_fn(|arm| self.files(pair.bundles[arm]))
    }

    pub(super) fn files(&self, bundle: Bundle) -> Result<Vec<Scrubbed>> {
        let Session { store, key, .. } = &self.session;
        key.suspects().load(bundle, store.checked_files(bundle)?)
    }
}
