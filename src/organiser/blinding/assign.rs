//! Who sees which pair, in what order, and with which arm on the left.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::organiser::study::Arm;

/// A reviewer's pairs in their order, each with the arm that they see on the left.
pub type Share = Vec<(usize, Arm)>;

/// Gives each pair to two reviewers, mirrored, or all of them to a lone one.
pub fn assign(pairs: usize, reviewers: usize, random: &mut impl Rng) -> Vec<Share> {
    if reviewers < 2 {
        return vec![alone((0..pairs).collect(), random)];
    }
    let mut order = (0..pairs).collect_vec();
    order.shuffle(random);
    let mut shares = vec![Share::new(); reviewers];
    let mut give = |pair, [one, other]: [usize; 2], left: Arm| {
        shares[one].push((pair, left));
        shares[other].push((pair, left.other()));
    };
    // Within a couple, pairs cancel two by two. What is left is at most one a couple.
    let mut odd = Vec::new();
    for (couple, shared) in couples(order, reviewers) {
        for pairs in shared.chunks(2) {
            match *pairs {
                [first, second] => {
                    give(first, couple, Arm::Treatment);
                    give(second, couple, Arm::Baseline);
                }
                _ => odd.push((couple, pairs[0])),
            }
        }
    }
    // On a walk from couple to couple, each reviewer passed through gets one of each.
    // A walk that starts at a reviewer with an odd number leaves nobody out by two.
    while let Some(&(first, _)) = odd.first() {
        let has_odd = |reviewer: &usize| {
            let theirs = odd.iter().filter(|(couple, _)| couple.contains(reviewer));
            theirs.count() % 2 == 1
        };
        let mut at = (0..reviewers).find(has_odd).unwrap_or(first[0]);
        let left = any_arm(random);
        while let Some(place) = odd.iter().position(|(couple, _)| couple.contains(&at)) {
            let ([one, other], pair) = odd.swap_remove(place);
            let next = if one == at { other } else { one };
            give(pair, [at, next], left);
            at = next;
        }
    }
    for share in &mut shares {
        share.shuffle(random);
    }
    shares
}

/// A share that mirrors nobody's: these pairs, balanced and shuffled.
pub fn alone(mut pairs: Vec<usize>, random: &mut impl Rng) -> Share {
    pairs.shuffle(random);
    let first = any_arm(random);
    let arms = [first, first.other()].into_iter().cycle();
    let mut share = pairs.into_iter().zip(arms).collect_vec();
    share.shuffle(random);
    share
}

pub fn any_arm(random: &mut impl Rng) -> Arm {
    Arm::BOTH[usize::from(random.random::<bool>())]
}

/// Deals each pair to the two least loaded reviewers who have shared the fewest.
fn couples(pairs: Vec<usize>, reviewers: usize) -> BTreeMap<[usize; 2], Vec<usize>> {
    let all = (0..reviewers).tuple_combinations();
    let mut dealt: BTreeMap<_, Vec<_>> = all.map(|(a, b)| ([a, b], Vec::new())).collect();
    let mut loads = vec![0; reviewers];
    for pair in pairs {
        let lightest = dealt
            .iter_mut()
            .min_by_key(|([one, other], shared)| (loads[*one] + loads[*other], shared.len()));
        if let Some((couple, shared)) = lightest {
            shared.push(pair);
            couple.iter().for_each(|&reviewer| loads[reviewer] += 1);
        }
    }
    dealt
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;

    use super::*;

    #[test]
    fn pairs_are_mirrored_loads_even_and_sides_balanced_for_any_team() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for (reviewers, pairs) in (1..=7).cartesian_product(1..=45) {
            let shares = assign(pairs, reviewers, &mut random);
            let (least, most) = shares.iter().map(Vec::len).minmax().into_option().unwrap();
            assert!(most - least <= 1, "{reviewers} reviewers, {pairs} pairs");
            for share in &shares {
                let left = share.iter().filter(|(_, arm)| *arm == Arm::Treatment).count();
                assert!(left.abs_diff(share.len() - left) <= 1);
            }
            let seats = shares.iter().enumerate().flat_map(|(reviewer, share)| {
                share.iter().map(move |&(pair, left)| (pair, (reviewer, left)))
            });
            let seats = seats.into_group_map();
            assert_eq!(seats.len(), pairs);
            if reviewers == 1 {
                continue;
            }
            assert!(seats.values().all(|two| two.len() == 2 && two[0].1 != two[1].1));
            let used = seats.values().map(|two| (two[0].0, two[1].0)).unique().count();
            let all = reviewers * (reviewers - 1) / 2;
            if pairs >= all + reviewers {
                assert_eq!(used, all, "{reviewers} reviewers, {pairs} pairs");
            }
        }
    }

    #[test]
    fn a_pair_s_place_in_the_order_does_not_tell_its_left_arm() {
        let mut random = ChaCha8Rng::seed_from_u64(2);
        let starts_with_treatment = |_: &_| assign(5, 2, &mut random)[0][0].1 == Arm::Treatment;
        assert!((430..570).contains(&(0..1000).filter(starts_with_treatment).count()));
    }
}
