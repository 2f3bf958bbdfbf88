//! How far raters agree with one another.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::{Item, Rate, Scores, Vote};

/// Past this share for one label, chance agreement is so high that alpha understates.
const LOPSIDED: f64 = 0.8;

#[derive(Debug, Clone, Serialize)]
pub struct Agreement {
    pub percent: Option<Rate>,
    /// Krippendorff's alpha for nominal labels.
    pub alpha: Option<Rate>,
    pub kappa: Vec<Kappa>,
    /// Items with two or more labels: the only ones counted here.
    pub items: usize,
    pub unanimous: usize,
    /// The most labels that any item has. Above two, `percent` is of couples and not of items.
    pub most_raters: usize,
    /// Items on which raters named different winners.
    pub opposite: usize,
    pub lopsided: bool,
    /// Why `alpha` is missing.
    pub undefined: Option<Undefined>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Undefined {
    NothingRatedTwice,
    OneLabelInUse,
}

/// Cohen's kappa, for two raters on the items that they share.
#[derive(Debug, Clone, Serialize)]
pub struct Kappa {
    pub raters: [String; 2],
    pub value: Option<f64>,
    pub items: usize,
}

impl Agreement {
    /// `raters` are the names, by number.
    pub fn of<W: Copy + Ord>(items: &[Item<W>], raters: &[String]) -> Self {
        let shared = items.iter().filter_map(|item| Some((item, item.agreement()?)));
        let shared = shared.collect_vec();
        let labels = totals(shared.iter().flat_map(|(item, _)| item.labels()));
        let label_count: f64 = labels.values().sum();
        let undefined = match labels.len() {
            0 => Some(Undefined::NothingRatedTwice),
            1 => Some(Undefined::OneLabelInUse),
            _ => None,
        };
        let alike: f64 = labels.values().map(|total| total * total).sum();
        let disagreement_by_chance =
            (label_count * label_count - alike) / (label_count * (label_count - 1.0));
        let by_label = shared
            .iter()
            .flat_map(|&(item, agreement)| item.labels().map(move |_| (item.case, agreement)));
        let observed = Scores::from_iter(by_label).pooled();
        let alpha = |observed: f64| (1.0 - (1.0 - observed) / disagreement_by_chance).max(-1.0);
        let by_item = shared.iter().map(|&(item, agreement)| (item.case, agreement));
        let is_opposite = |item: &Item<W>| !item.labels().filter_map(Vote::winner).all_equal();
        Self {
            percent: Scores::from_iter(by_item).pooled(),
            alpha: if undefined.is_some() { None } else { observed.map(|rate| rate.map(alpha)) },
            kappa: kappas(items, raters),
            items: shared.len(),
            unanimous: shared.iter().filter(|(item, _)| item.labels().all_equal()).count(),
            most_raters: items.iter().map(|item| item.votes.len()).max().unwrap_or(0),
            opposite: shared.iter().filter(|(item, _)| is_opposite(item)).count(),
            lopsided: labels.values().any(|total| total / label_count > LOPSIDED),
            undefined,
        }
    }
}

fn kappas<W: Copy + Ord>(items: &[Item<W>], raters: &[String]) -> Vec<Kappa> {
    let mut couples = BTreeMap::<_, Vec<_>>::new();
    for item in items {
        for (&one, &other) in item.votes.iter().tuple_combinations() {
            let (first, second) = (one.min(other), one.max(other));
            let shared = couples.entry([first.0, second.0]).or_default();
            shared.push((first.1, second.1));
        }
    }
    let named = |(couple, shared): ([usize; 2], Vec<_>)| Kappa {
        raters: couple.map(|rater| raters[rater].clone()),
        value: kappa(&shared),
        items: shared.len(),
    };
    couples.into_iter().map(named).collect()
}

fn kappa<L: Copy + Ord>(shared: &[(L, L)]) -> Option<f64> {
    let all = shared.len() as f64;
    let first = totals(shared.iter().map(|labels| labels.0));
    let second = totals(shared.iter().map(|labels| labels.1));
    let both = |(label, total): (&L, &f64)| Some(total * second.get(label)?);
    let by_chance = first.iter().filter_map(both).sum::<f64>() / (all * all);
    let observed = shared.iter().filter(|(one, other)| one == other).count() as f64 / all;
    (by_chance < 1.0).then(|| (observed - by_chance) / (1.0 - by_chance))
}

fn totals<L: Ord>(labels: impl Iterator<Item = L>) -> BTreeMap<L, f64> {
    let mut totals = BTreeMap::new();
    for label in labels {
        *totals.entry(label).or_default() += 1.0;
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agreement(items: &str) -> Agreement {
        Agreement::of(&Item::parse(items), &["a", "b", "c", "d"].map(String::from))
    }

    #[test]
    fn krippendorffs_own_example_with_gaps() {
        let found = agreement("11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 .3..");
        let (alpha, percent) = (found.alpha.unwrap(), found.percent.unwrap());
        alpha.assert_is([0.743_421_052_632, 0.404_120_627_316, 0.913_769_588_395]);
        percent.assert_is([0.818_181_818_182, 0.561_551_375_238, 0.940_514_482_667]);
        assert_eq!((found.items, found.unanimous, found.kappa.len()), (11, 8, 6));
    }

    #[test]
    fn one_common_label_makes_the_coefficients_understate() {
        let found = agreement(&format!("TB BT {}", "TT ".repeat(18)));
        found.alpha.unwrap().assert_is([-0.026_315_789_474, -1.0, 0.714_001_903_332]);
        assert!((found.kappa[0].value.unwrap() + 0.052_631_578_947).abs() < 1e-9);
        assert!(found.lopsided);
    }

    #[test]
    fn what_is_undefined_is_missing_with_its_reason() {
        let same = agreement("TT TT");
        assert_eq!((same.alpha, same.kappa[0].value), (None, None));
        assert_eq!(same.undefined, Some(Undefined::OneLabelInUse));
        let apart = agreement("T. .B");
        assert_eq!((apart.percent, apart.alpha), (None, None));
        assert_eq!(apart.undefined, Some(Undefined::NothingRatedTwice));
    }

    #[test]
    fn a_tie_is_not_an_opposite_winner() {
        assert_eq!(agreement("TB T= == BB").opposite, 1);
    }
}
