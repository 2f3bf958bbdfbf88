//! Whether a rate is shown to be above a threshold, below it, or neither.

use std::str::FromStr;

use serde::Serialize;

use super::Scores;
use super::rate::{Spread, Z};

/// A rate that this many more cases leave undecided is too close to the threshold to call.
const MOST_MORE_CASES: usize = 5000;

/// From worst to best, so that the least of several gates is their joint result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    #[strum(to_string = "FAIL")]
    Fail,
    #[strum(to_string = "NOT ENOUGH DATA")]
    NotEnoughData,
    #[strum(to_string = "PASS")]
    Pass,
}

/// The agreement that a judge must be shown to reach.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Threshold(f64);

impl Threshold {
    pub const USUAL: Self = Self(0.85);

    pub fn get(self) -> f64 {
        self.0
    }

    pub fn gate(self, hits: &Scores) -> Gate {
        let spread = hits.pooled_spread();
        spread.map_or(Gate::NotEnoughData, |spread| self.decide(spread))
    }

    /// The fewest further cases, like those seen, that would decide the gate.
    pub fn more_cases(self, hits: &Scores) -> Option<usize> {
        let spread = hits.pooled_spread()?;
        (0..=MOST_MORE_CASES)
            .find(|&more| self.decide(spread.with_more(more)) != Gate::NotEnoughData)
    }

    fn decide(self, spread: Spread) -> Gate {
        let rate = spread.rate();
        // Thinly spread misses can narrow an interval, but never beat a perfect record.
        let perfect_low = spread.effective_cases / (spread.effective_cases + Z * Z);
        if rate.low.min(perfect_low) >= self.0 {
            Gate::Pass
        } else if rate.high < self.0 && rate.has_enough_cases() {
            Gate::Fail
        } else {
            Gate::NotEnoughData
        }
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(share) if 0.0 < share && share < 1.0 => Ok(Self(share)),
            _ => Err("give a fraction between 0 and 1, such as 0.85"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gate(hits: &Scores) -> (Gate, Option<usize>) {
        (Threshold::USUAL.gate(hits), Threshold::USUAL.more_cases(hits))
    }

    #[test]
    fn a_gate_goes_by_the_interval_and_says_what_would_decide_it() {
        let gate = |hits, cases| gate(&Scores::of_hits(hits, cases));
        assert_eq!(gate(21, 21), (Gate::NotEnoughData, Some(1)));
        assert_eq!(gate(22, 22), (Gate::Pass, Some(0)));
        assert_eq!(gate(18, 20), (Gate::NotEnoughData, Some(176)));
        assert_eq!(gate(17, 20), (Gate::NotEnoughData, None));
        assert_eq!(gate(13, 20), (Gate::Fail, Some(0)));
        assert_eq!(gate(0, 0), (Gate::NotEnoughData, None));
    }

    #[test]
    fn a_gate_cannot_fail_on_fewer_than_five_cases() {
        assert_eq!(gate(&Scores::of_hits(0, 1)), (Gate::NotEnoughData, Some(4)));
        assert_eq!(gate(&Scores::of(&[[0.0; 9]; 4])), (Gate::NotEnoughData, Some(1)));
        assert_eq!(gate(&Scores::of_hits(0, 5)), (Gate::Fail, Some(0)));
    }

    #[test]
    fn many_items_do_not_make_up_for_too_few_cases() {
        let hits = Scores::of(&[[1., 1., 1., 1., 1., 1., 1., 1., 1., 0.5]; 20]);
        assert!(hits.pooled().unwrap().low > 0.85);
        assert_eq!(gate(&hits), (Gate::NotEnoughData, Some(2)));
    }

    #[test]
    fn a_threshold_is_a_fraction() {
        assert_eq!("0.85".parse(), Ok(Threshold::USUAL));
        assert!(["85", "0", "NaN"].iter().all(|text| text.parse::<Threshold>().is_err()));
    }
}
