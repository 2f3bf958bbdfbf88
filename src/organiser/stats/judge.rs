//! A judge against the raters.

use serde::Serialize;

use super::{Answer, Gate, Item, Rate, Scores, Threshold, Vote, mean};

/// How often a judge names the winner that the raters name.
#[derive(Debug, Clone, Serialize)]
pub struct Matching {
    pub matches: usize,
    /// Judged items on which a majority names a winner. These are the easy ones.
    pub eligible: usize,
    pub rate: Option<Rate>,
    /// The same, counting the items on which the majority says "tie", as papers usually do.
    pub with_ties: Matches,
    /// The judge against each rater, on every judged item that has two labels or more.
    pub like_for_like: Option<Rate>,
    /// Rater against rater on those same items.
    pub between_raters: Option<Rate>,
    pub judged: usize,
    pub unreadable: usize,
    /// Whether one rater's labels stand in for the majority.
    pub single_rater: bool,
    pub match_gate: Gate,
    /// The fewest further items, from new cases, that could decide the gate. It is `None` where
    /// the rate is too close to the threshold for any number to be in sight.
    pub more_items: Option<usize>,
}

/// An item beside what the judge said of it.
#[derive(Debug, Clone, Copy)]
pub struct Comparison<'a, W> {
    pub item: &'a Item<W>,
    /// How many raters make a majority in the study that the item is from.
    pub quorum: usize,
    /// `None` was never judged.
    pub answer: Option<Answer<W>>,
}

impl Matching {
    /// For the items of one study. `answers` go with `items`; `None` was never judged.
    pub fn of<W: Copy + Eq>(
        items: &[Item<W>],
        answers: impl IntoIterator<Item = Option<Answer<W>>>,
        threshold: Threshold,
    ) -> Self {
        let quorum = Item::quorum(items);
        let compare = |(item, answer)| Comparison { item, quorum, answer };
        Self::pooled(items.iter().zip(answers).map(compare), threshold)
    }

    /// For items that may come from several studies.
    pub fn pooled<'a, W: Copy + Eq + 'a>(
        comparisons: impl IntoIterator<Item = Comparison<'a, W>>,
        threshold: Threshold,
    ) -> Self {
        let [mut hits, mut hits_with_ties, mut with_judge, mut between] = <[Scores; 4]>::default();
        let (mut judged, mut unreadable, mut single_rater) = (0, 0, true);
        for Comparison { item, quorum, answer } in comparisons {
            single_rater &= quorum == 1;
            let Some(answer) = answer else { continue };
            if item.votes.is_empty() {
                continue;
            }
            judged += 1;
            unreadable += usize::from(answer == Answer::Unreadable);
            let hit = |label| f64::from(answer == Answer::Vote(label));
            if let Some(label) = item.settled(quorum) {
                hits_with_ties.add(item.case, hit(label));
                if label != Vote::Tie {
                    hits.add(item.case, hit(label));
                }
            }
            if let Some((agreement, alike)) = item.agreement().zip(mean(item.labels().map(hit))) {
                between.add(item.case, agreement);
                with_judge.add(item.case, alike);
            }
        }
        let rate = hits.pooled();
        let more = threshold.more_cases(&hits).zip(rate);
        Self {
            matches: hits.hits(),
            eligible: hits.items(),
            rate,
            with_ties: Matches::of(&hits_with_ties),
            like_for_like: with_judge.pooled(),
            between_raters: between.pooled(),
            judged,
            unreadable,
            single_rater,
            match_gate: threshold.gate(&hits),
            more_items: more.map(|(cases, rate)| (cases * judged).div_ceil(rate.cases)),
        }
    }
}

/// A grader's passes and fails against the raters' majority.
#[derive(Debug, Clone, Serialize)]
pub struct Confusion {
    /// What the raters passed: the true-positive rate.
    pub passes: Matches,
    /// What the raters failed: the true-negative rate.
    pub fails: Matches,
    /// Items with no majority, which are in neither.
    pub split: usize,
    /// Both rates must clear it: a grader that passes everything is mostly right.
    pub gate: Gate,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Matches {
    pub matches: usize,
    pub items: usize,
    pub rate: Option<Rate>,
}

impl Matches {
    fn of(hits: &Scores) -> Self {
        Self { matches: hits.hits(), items: hits.items(), rate: hits.pooled() }
    }
}

impl Confusion {
    /// `grades` go with `items`; `None` is ungraded.
    pub fn of(
        items: &[Item<bool>],
        grades: impl IntoIterator<Item = Option<Answer<bool>>>,
        threshold: Threshold,
    ) -> Self {
        let [mut passes, mut fails] = <[Scores; 2]>::default();
        let mut split = 0;
        for (item, grade) in items.iter().zip(grades) {
            let Some(grade) = grade else { continue };
            if item.votes.is_empty() {
                continue;
            }
            match item.majority(1) {
                Some(truth @ Vote::For(passed)) => {
                    let class = if passed { &mut passes } else { &mut fails };
                    class.add(item.case, f64::from(grade == Answer::Vote(truth)));
                }
                _ => split += 1,
            }
        }

        Self {
            passes: Matches::of(&passes),
            fails: Matches::of(&fails),
            split,
            gate: threshold.gate(&passes).min(threshold.gate(&fails)),
        }
    }
}

#[cfg(test)]
impl Confusion {
    /// One item a case, from the counts of true and false passes and fails.
    pub fn of_counts([tp, fn_, fp, tn]: [usize; 4]) -> Self {
        let cells = [(tp, true, true), (fn_, true, false), (fp, false, true), (tn, false, false)];
        let rows = cells.iter().flat_map(|&(count, truth, grade)| vec![(truth, grade); count]);
        let row = |(case, (truth, grade))| {
            let item = Item::new(case, vec![(0, Vote::For(truth))]);
            (item, Some(Answer::Vote(Vote::For(grade))))
        };
        let (items, grades): (Vec<_>, Vec<_>) = rows.enumerate().map(row).unzip();
        Self::of(&items, grades, Threshold::USUAL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter an item: `=` is a tie, `?` unreadable and `.` never judged.
    fn matching(items: &str, answers: &str) -> Matching {
        let answer = |letter| match letter {
            '.' => None,
            '?' => Some(Answer::Unreadable),
            '=' => Some(Answer::Vote(Vote::Tie)),
            _ => Some(Answer::Vote(Vote::For(letter))),
        };
        Matching::of(&Item::parse(items), answers.chars().map(answer), Threshold::USUAL)
    }

    #[test]
    fn ties_and_unreadable_answers_miss_and_unjudged_items_are_left_out() {
        let found = matching("TT TT TT TT TB == T.", "T=?.T=T");
        assert_eq!((found.matches, found.eligible), (1, 3));
        assert_eq!((found.judged, found.unreadable), (6, 1));
        assert_eq!(found.like_for_like.unwrap().value, 2.5 / 5.0);
        assert_eq!(found.between_raters.unwrap().value, 4.0 / 5.0);
    }

    #[test]
    fn one_rater_stands_in_for_the_majority() {
        let found = matching("T B =", "TTT");
        assert_eq!((found.matches, found.eligible, found.single_rater), (1, 2, true));
        assert_eq!(found.like_for_like, None);
    }

    #[test]
    fn items_that_the_raters_call_a_tie_count_only_in_the_wider_rate() {
        let found = matching("T T B = = =", "TTBTT=");
        assert_eq!((found.matches, found.eligible), (3, 3));
        assert_eq!((found.with_ties.matches, found.with_ties.items), (4, 6));
    }

    #[test]
    fn the_pairs_still_needed_allow_for_those_that_raters_split_on() {
        let found = matching(&"TT TB ".repeat(10), &"T".repeat(20));
        assert_eq!(found.more_items, Some(2 * 12));
    }

    #[test]
    fn a_grader_must_be_right_on_passes_and_on_fails() {
        let gate = |counts| Confusion::of_counts(counts).gate;
        assert_eq!(gate([78, 2, 1, 59]), Gate::Pass);
        assert_eq!(gate([95, 0, 5, 0]), Gate::Fail);
        assert_eq!(gate([95, 0, 0, 0]), Gate::NotEnoughData);
    }
}
