//! The pairs of one or more sessions as one sample, on which judges are measured.
//!
//! Small studies add up only if nothing counts twice. So a case that is run again in a later
//! session is still one case, and a verdict that was carried over is still one verdict.

use std::collections::HashMap;
use std::hash::Hash;

use anyhow::Result;
use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::organiser::key::{CaseRef, PairRef};
use crate::organiser::results::Results;
use crate::organiser::stats::{Item, Pair, Sample};
use crate::organiser::study::{Arm, PairNumber};

pub struct Pool<'a>(Vec<PooledSession<'a>>);

pub struct PooledSession<'a> {
    pub results: &'a Results,
    /// How many reviewers make a majority in this session.
    pub quorum: usize,
    /// Its place in the pool, where later sessions come last.
    position: usize,
    /// Its pairs, with their cases numbered across the whole pool.
    sample: Sample,
    /// A number for each pair, which every copy of that pair in the pool shares.
    originals: Vec<usize>,
}

/// One session's copy of a pair that other sessions may have too.
#[derive(Debug, Clone, Copy)]
pub struct PairCopy {
    original: usize,
    session: usize,
}

impl<'a> Pool<'a> {
    pub fn of_one(results: &'a Results, sample: Sample) -> Self {
        let originals = (0..sample.0.len()).collect();
        Self(vec![PooledSession::new(results, 0, sample, originals)])
    }

    pub fn of_several(sessions: &'a [Results]) -> Result<Self> {
        let (mut cases, mut originals) = (Numbering::default(), Numbering::default());
        let mut pooled = Vec::new();
        for (position, results) in sessions.iter().enumerate() {
            let (mut sample, mut numbers) = (results.sample(), Vec::new());
            for (keyed, pair) in results.index.pairs().zip(&mut sample.0) {
                pair.case = cases.number(identity(keyed.case()));
                let reviewers = pair.reviews.iter().map(|review| results.name(review.rater));
                let reviewers = reviewers.sorted().collect_vec();
                numbers.push(originals.number((pair.case, reviewers, digest(results, keyed)?)));
            }
            pooled.push(PooledSession::new(results, position, sample, numbers));
        }
        Ok(Self(pooled))
    }

    pub fn sessions(&self) -> &[PooledSession<'a>] {
        &self.0
    }
}

impl<'a> PooledSession<'a> {
    fn new(results: &'a Results, position: usize, sample: Sample, originals: Vec<usize>) -> Self {
        let quorum = Item::quorum(&sample.0.iter().map(Pair::item).collect_vec());
        Self { results, quorum, position, sample, originals }
    }

    pub fn pair(&self, number: PairNumber) -> &Pair {
        &self.sample.0[number.0]
    }

    pub fn copy_of(&self, number: PairNumber) -> PairCopy {
        PairCopy { original: self.originals[number.0], session: self.position }
    }
}

/// Keeps, for each pair, only what the last session to say anything of it says.
pub fn latest_copies<T>(about_pairs: Vec<(PairCopy, T)>) -> Vec<T> {
    let copies = about_pairs.iter().map(|(copy, _)| (copy.original, copy.session));
    let latest = copies.into_grouping_map().max();
    let kept = about_pairs.into_iter().filter(|(copy, _)| latest[&copy.original] == copy.session);
    kept.map(|(_, about)| about).collect()
}

/// What makes a case the same in two sessions. Ids get renamed and reused, so it is the prompt.
pub fn identity(case: CaseRef) -> String {
    let prompt = case.facts.prompt.split_whitespace().join(" ");
    if prompt.is_empty() { case.id().to_owned() } else { prompt }
}

/// Of both outputs as the reviewers saw them, which a carried pair keeps.
fn digest(results: &Results, pair: PairRef) -> Result<[u8; 32]> {
    let mut hash = Sha256::new();
    for arm in Arm::BOTH {
        for file in results.store.files(pair.bundles[arm])? {
            hash.update(format!("{arm}\0{}\0{}\0", file.path, file.readable()));
        }
    }
    Ok(hash.finalize().into())
}

/// Gives equal things the same number, counting from 0.
struct Numbering<T>(HashMap<T, usize>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Hash + Eq> Numbering<T> {
    fn number(&mut self, thing: T) -> usize {
        let next = self.0.len();
        *self.0.entry(thing).or_insert(next)
    }
}
