//! The pairs that may have given their arm away, and the result without them.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use crate::organiser::results::Results;
use crate::organiser::stats::Sample;
use crate::organiser::study::PairNumber;

#[derive(Debug, Serialize)]
pub struct Leaks {
    /// How many pairs a reviewer marked as giving the arm away.
    pub marked: usize,
    /// How many pairs were shown with a suspect that nobody had settled.
    pub with_suspects: usize,
    /// How many pairs are of either kind.
    pub pairs: usize,
    #[serde(skip)]
    numbers: HashSet<PairNumber>,
}

impl Leaks {
    pub fn new(results: &Results) -> Result<Self> {
        let with_suspects = results.key.pairs_with_suspects(&results.index)?;
        let all = results.index.pairs().map(|pair| pair.number);
        let marked: HashSet<_> = all.filter(|&pair| results.is_marked_as_leak(pair)).collect();
        let numbers = &marked | &with_suspects;
        Ok(Self {
            marked: marked.len(),
            with_suspects: with_suspects.len(),
            pairs: numbers.len(),
            numbers,
        })
    }

    /// The other pairs of a sample that has all the session's. `None` where there is no leak.
    pub fn taken_from(&self, sample: &Sample) -> Option<Sample> {
        if self.numbers.is_empty() {
            return None;
        }
        let pairs = sample.0.iter().enumerate();
        let kept = pairs.filter(|&(number, _)| !self.numbers.contains(&PairNumber(number)));
        Some(Sample(kept.map(|(_, pair)| pair.clone()).collect()))
    }
}
