//! One interval for every rate: Wilson's, at the sample size that the cases are worth.

use std::collections::BTreeMap;

use serde::Serialize;

/// The normal quantile of a two-sided 95% interval.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// Keeps the interval of all wins or all ties from shrinking to a point.
const PADDING: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// An estimate with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
    #[serde(skip)]
    pub cases: usize,
}

impl Rate {
    /// Below this, nothing is known of how often the interval holds the truth.
    pub const FEWEST_CASES: usize = 5;

    pub fn has_enough_cases(&self) -> bool {
        self.cases >= Self::FEWEST_CASES
    }

    pub fn excludes(&self, value: f64) -> bool {
        value < self.low || self.high < value
    }

    /// From 0..1 to -1..1.
    pub fn signed(self) -> Self {
        self.map(|share| 2.0 * share - 1.0)
    }

    /// The estimate and its bounds through a rising function.
    pub(super) fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self {
            value: rising(self.value),
            low: rising(self.low),
            high: rising(self.high),
            cases: self.cases,
        }
    }
}

/// Scores from 0 to 1, grouped by case. Collect one from `(case, score)`.
#[derive(Debug, Clone, Default)]
pub struct Scores(BTreeMap<usize, Total>);

#[derive(Debug, Clone, Copy, Default)]
struct Total {
    sum: f64,
    items: usize,
}

impl Total {
    fn mean(&self) -> f64 {
        self.sum / self.items as f64
    }
}

impl FromIterator<(usize, f64)> for Scores {
    fn from_iter<I: IntoIterator<Item = (usize, f64)>>(scores: I) -> Self {
        let mut all = Self::default();
        for (case, score) in scores {
            all.add(case, score);
        }
        all
    }
}

impl Scores {
    pub fn add(&mut self, case: usize, score: f64) {
        let total = self.0.entry(case).or_default();
        total.sum += score;
        total.items += 1;
    }

    pub fn items(&self) -> usize {
        self.0.values().map(|total| total.items).sum()
    }

    /// How many scored 1, where every score is 0 or 1.
    pub fn hits(&self) -> usize {
        self.0.values().map(|total| total.sum as usize).sum()
    }

    pub fn case_mean(&self, case: usize) -> Option<f64> {
        self.0.get(&case).map(Total::mean)
    }

    pub fn case_means(&self) -> impl Iterator<Item = f64> {
        self.0.values().map(Total::mean)
    }

    /// Every case weighs the same.
    pub fn per_case(&self) -> Option<Rate> {
        self.spread(|_| 1.0).map(Spread::rate)
    }

    /// Every item weighs the same, so the estimate is the plain share.
    pub fn pooled(&self) -> Option<Rate> {
        self.pooled_spread().map(Spread::rate)
    }

    pub(super) fn pooled_spread(&self) -> Option<Spread> {
        self.spread(|total| total.items as f64)
    }

    fn spread(&self, weight: fn(&Total) -> f64) -> Option<Spread> {
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            let terms = self.0.values().map(|case| term(weight(case), case.mean()));
            terms.sum()
        };
        let all = sum(&|weight, _| weight);
        let mean = sum(&|weight, score| weight * score) / all;
        let effective_cases = all * all / sum(&|weight, _| weight * weight);
        (!self.0.is_empty()).then(|| Spread {
            mean,
            effective_cases,
            squares: sum(&|weight, score| {
                (effective_cases * weight / all * (score - mean)).powi(2)
            }),
            cases: self.0.len(),
        })
    }
}

/// All that an interval needs to know of the cases.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spread {
    mean: f64,
    /// The number of equally weighted cases that would tell as much.
    pub effective_cases: f64,
    squares: f64,
    pub cases: usize,
}

impl Spread {
    pub fn rate(self) -> Rate {
        let variance = self.mean * (1.0 - self.mean);
        let size = self.effective_cases * (self.effective_cases * variance + PADDING)
            / (self.squares + PADDING);
        let pull = Z * Z / size;
        let centre = (self.mean + pull / 2.0) / (1.0 + pull);
        let reach = (pull * variance + pull * pull / 4.0).sqrt() / (1.0 + pull);
        Rate {
            value: self.mean,
            low: (centre - reach).max(0.0).min(self.mean),
            high: (centre + reach).min(1.0).max(self.mean),
            cases: self.cases,
        }
    }

    /// As it would be with `more` cases like these.
    pub fn with_more(self, more: usize) -> Self {
        let growth = 1.0 + more as f64 / self.cases as f64;
        Self {
            effective_cases: self.effective_cases * growth,
            squares: self.squares * growth,
            cases: self.cases + more,
            ..self
        }
    }
}

#[cfg(test)]
impl Scores {
    pub fn of(cases: &[impl AsRef<[f64]>]) -> Self {
        let cases = cases.iter().map(AsRef::as_ref).enumerate();
        cases.flat_map(|(case, scores)| scores.iter().map(move |&score| (case, score))).collect()
    }

    /// One item a case.
    pub fn of_hits(hits: usize, cases: usize) -> Self {
        (0..cases).map(|case| (case, f64::from(case < hits))).collect()
    }
}

#[cfg(test)]
impl Rate {
    #[track_caller]
    pub fn assert_is(&self, expected: [f64; 3]) {
        let mut figures = [self.value, self.low, self.high].into_iter().zip(expected);
        let close = figures.all(|(found, expected)| (found - expected).abs() < 1e-9);
        assert!(close, "{self:?} is not {expected:?}");
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SEVEN_OF_TEN: [f64; 3] = [0.7, 0.396_778_147_461_1, 0.892_208_732_593_7];

    #[test]
    fn one_item_a_case_gives_wilsons_interval() {
        Scores::of_hits(7, 10).per_case().unwrap().assert_is(SEVEN_OF_TEN);
    }

    #[test]
    fn repeats_of_a_case_add_nothing() {
        let cases = [vec![[1.0; 5]; 7], vec![[0.0; 5]; 3]].concat();
        Scores::of(&cases).per_case().unwrap().assert_is(SEVEN_OF_TEN);
    }

    #[test]
    fn uneven_cases_weigh_alike_or_by_their_items() {
        let scores = Scores::of(&[
            &[1.0; 6][..],
            &[0.0],
            &[1.0, 0.5],
            &[0.75, 1.0, 0.25],
            &[0.0, 0.5],
            &[1.0],
            &[1.0, 1.0, 0.0, 1.0],
        ]);
        let (per_case, pooled) = (scores.per_case().unwrap(), scores.pooled().unwrap());
        per_case.assert_is([0.630_952_380_952, 0.350_125_043_641, 0.844_368_638_269]);
        pooled.assert_is([0.736_842_105_263, 0.423_000_382_814, 0.914_487_978_458]);
    }

    #[test]
    fn no_cases_give_no_rate() {
        assert_eq!(Scores::default().pooled(), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_interval_has_width_and_mirrors_with_the_arms(cases in vec(vec(0..=4u8, 1..5), 1..20)) {
            let rate = |score: fn(f64) -> f64| {
                let scores = |case: &Vec<u8>| case.iter().map(|&k| score(f64::from(k) / 4.0)).collect();
                Scores::of(&cases.iter().map(scores).collect::<Vec<Vec<_>>>()).pooled().unwrap()
            };
            let (rate, mirrored) = (rate(|score| score), rate(|score| 1.0 - score));
            prop_assert!(0.0 <= rate.low && rate.low < rate.high && rate.high <= 1.0);
            mirrored.assert_is([1.0 - rate.value, 1.0 - rate.high, 1.0 - rate.low]);
        }
    }
}
