//! Which flaws are surely one finding, and which findings only might be.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use itertools::Itertools;

use super::finding::Finding;
use crate::organiser::results::{Flaw, Results};
use crate::organiser::study::CaseNumber;

/// How many findings are compared with the one in hand, the most important first.
const MOST_COMPARED: usize = 1000;

/// Joins flaws that share a note, a quote, or most of a passage.
pub fn group(results: &Results, ungrouped: &[usize]) -> Vec<Vec<usize>> {
    let flaws = || ungrouped.iter().map(|&index| (index, &results.flaws[index]));
    let mut sets = DisjointSets((0..results.flaws.len()).collect());
    sets.join_equal(flaws().map(|(index, flaw)| (index, comparable(flaw.note.as_str()))));
    let pointed = || flaws().filter(|(_, flaw)| points_at_something(flaw, results));
    sets.join_equal(
        pointed().map(|(index, flaw)| (index, (flaw.is_missing(), comparable(flaw.quote.text())))),
    );
    let file = |flaw: &'_ Flaw| (flaw.pair, flaw.within, flaw.is_missing());
    let by_file = pointed().sorted_by_key(|(_, flaw)| file(flaw)).chunk_by(|(_, flaw)| file(flaw));
    for (_, alike) in &by_file {
        for ((one, first), (other, second)) in alike.collect_vec().into_iter().tuple_combinations()
        {
            if first.quote.path() == second.quote.path()
                && overlap(first.quote.range(), second.quote.range())
            {
                sets.join(one, other);
            }
        }
    }
    let by_root = ungrouped
        .iter()
        .map(|&index| (sets.root(index), index))
        .sorted_unstable()
        .chunk_by(|(root, _)| *root);
    by_root.into_iter().map(|(_, members)| members.map(|(_, index)| index).collect()).collect()
}

/// A rule, a brace, or the whole of a prompt, a page or a picture is where unrelated complaints land.
fn points_at_something(flaw: &Flaw, results: &Results) -> bool {
    let quote = flaw.quote.text();
    let is_most_of_task = flaw.within.is_none()
        && quote.len() * 5 > results.pair_of(flaw).case().facts.prompt.len() * 3;
    let letters = quote.chars().filter(|c| c.is_alphanumeric()).count();
    flaw.quote.is_text() && !is_most_of_task && letters >= 2
}

/// Whether two quotes share enough that a long one cannot chain together the short ones inside it.
fn overlap(one: Range<usize>, other: Range<usize>) -> bool {
    const ONE_LINE: usize = 120;
    let shared = one.end.min(other.end).saturating_sub(one.start.max(other.start));
    let (shorter, longer) = (one.len().min(other.len()), one.len().max(other.len()));
    let is_most_of_longer = shared * 2 > longer;
    let is_most_of_shorter = shared * 2 > shorter;
    let is_third_of_longer = shared * 3 > longer;
    is_most_of_longer || (longer <= ONE_LINE && is_most_of_shorter && is_third_of_longer)
}

fn comparable(text: &str) -> String {
    let mut plain = text.trim_end().trim_end_matches('.').to_lowercase();
    plain.retain(|c| !c.is_whitespace());
    plain
}

/// It holds the parent of each index. A set's root is its lowest index.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn root(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other)] = one.min(other);
    }

    fn join_equal(&mut self, keyed: impl Iterator<Item = (usize, impl Hash + Eq)>) {
        let mut firsts = HashMap::new();
        for (index, key) in keyed {
            let first = *firsts.entry(key).or_insert(index);
            self.join(first, index);
        }
    }
}

/// The findings most like one of them, by the rare words that their notes and quotes share.
pub fn similar(results: &Results, findings: &[Finding], own: usize) -> Vec<usize> {
    let stems = |finding: &Finding| -> HashSet<String> {
        let texts =
            finding.cited(results).take(4).flat_map(|flaw| [flaw.note.as_str(), flaw.quote.text()]);
        let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric()).take(30));
        words
            .filter(|word| word.len() > 3)
            .map(|word| word.to_lowercase().chars().take(6).collect())
            .collect()
    };
    let cases = |finding: &Finding| -> HashSet<CaseNumber> {
        finding.cited(results).take(50).map(|flaw| results.pair_of(flaw).case).collect()
    };
    let (own_stems, own_cases) = (stems(&findings[own]), cases(&findings[own]));
    let others = findings.iter().take(MOST_COMPARED).map(stems).collect_vec();
    let spread = others.iter().flatten().counts();
    let rarity =
        |stem: &String| (1.0 + others.len() as f64 / *spread.get(stem).unwrap_or(&1) as f64).ln();
    let weight = |stems: &HashSet<String>| stems.iter().map(rarity).sum::<f64>();
    let likeness =
        others.iter().enumerate().filter(|(index, _)| *index != own).map(|(index, stems)| {
            let shared: f64 = stems.intersection(&own_stems).map(rarity).sum();
            // Reviewers of one case often mean the same in different words.
            let nearness = if cases(&findings[index]).is_disjoint(&own_cases) { 1.0 } else { 2.0 };
            (index, nearness * shared / weight(stems).min(weight(&own_stems)).max(1.0))
        });
    let alike = likeness.filter(|(_, likeness)| *likeness >= 0.3);
    alike
        .sorted_by(|one, other| other.1.total_cmp(&one.1))
        .map(|(index, _)| index)
        .take(3)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_quote_does_not_swallow_the_short_ones_inside_it() {
        assert!(overlap(0..30, 8..30));
        assert!(overlap(0..21, 7..16));
        assert!(!overlap(0..400, 10..40));
        assert!(!overlap(0..30, 28..60));
    }
}
