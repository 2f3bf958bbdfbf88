//! Something that raters labelled: a pair, or one assertion on one run.

use itertools::Itertools;

/// A label. `W` is what can win: an arm, or a word from somebody's table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vote<W> {
    For(W),
    Tie,
}

impl<W: Copy + Eq> Vote<W> {
    pub fn winner(self) -> Option<W> {
        match self {
            Self::For(winner) => Some(winner),
            Self::Tie => None,
        }
    }

    /// 1 for a win of `whose`, a half for a tie, 0 for a loss.
    pub fn score(self, whose: W) -> f64 {
        self.winner().map_or(0.5, |won| f64::from(won == whose))
    }
}

impl<W> From<Option<W>> for Vote<W> {
    fn from(winner: Option<W>) -> Self {
        winner.map_or(Self::Tie, Self::For)
    }
}

/// What a judge said. An unreadable answer is a miss, not a gap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer<W> {
    Vote(Vote<W>),
    Unreadable,
}

impl<W> Answer<W> {
    pub fn vote(self) -> Option<Vote<W>> {
        match self {
            Self::Vote(vote) => Some(vote),
            Self::Unreadable => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Item<W> {
    pub case: usize,
    /// Each rater's number and label.
    pub votes: Vec<(usize, Vote<W>)>,
    /// These settle the majority and enter nothing else: split items are not a random sample.
    pub tie_breaks: Vec<Vote<W>>,
    /// Every rater's label after a blind discussion. It is empty where there was none.
    pub discussed: Vec<Vote<W>>,
}

impl<W: Copy + Eq> Item<W> {
    pub fn new(case: usize, votes: Vec<(usize, Vote<W>)>) -> Self {
        Self { case, votes, tie_breaks: Vec::new(), discussed: Vec::new() }
    }

    pub fn labels(&self) -> impl Iterator<Item = Vote<W>> + Clone {
        self.votes.iter().map(|&(_, vote)| vote)
    }

    /// The label of a strict majority, where at least `quorum` raters gave it.
    pub fn majority(&self, quorum: usize) -> Option<Vote<W>> {
        strict_majority(self.labels().chain(self.tie_breaks.iter().copied()), quorum)
    }

    /// The label that a judge is held to: the majority that a tie-breaker made, or else the one
    /// after the discussion, or else the raters' own.
    pub fn settled(&self, quorum: usize) -> Option<Vote<W>> {
        let majority = self.majority(quorum);
        let was_broken = majority.is_some() && !self.tie_breaks.is_empty();
        if was_broken || self.discussed.is_empty() {
            return majority;
        }
        strict_majority(self.discussed.iter().copied(), quorum)
    }

    /// The share of couples of raters who gave the same label.
    pub(super) fn agreement(&self) -> Option<f64> {
        let couples = self.labels().tuple_combinations();
        super::mean(couples.map(|(one, other)| f64::from(one == other)))
    }

    /// Two raters make a majority, unless only one rated anything.
    pub fn quorum(items: &[Self]) -> usize {
        let mut raters = items.iter().flat_map(|item| &item.votes).map(|vote| vote.0);
        if raters.all_equal() { 1 } else { 2 }
    }
}

fn strict_majority<L: Copy + Eq>(
    labels: impl Iterator<Item = L> + Clone,
    quorum: usize,
) -> Option<L> {
    let needed = quorum.max(labels.clone().count() / 2 + 1);
    let backers = |label| labels.clone().filter(|&other| other == label).count();
    labels.clone().find(|&label| backers(label) >= needed)
}

#[cfg(test)]
impl Item<char> {
    /// A word an item and a letter a rater; `=` is a tie and `.` a gap. Each item is a case.
    pub fn parse(items: &str) -> Vec<Self> {
        let item = |(case, labels): (usize, &str)| {
            let given = labels.chars().enumerate().filter(|&(_, label)| label != '.');
            let vote = |label| Vote::from((label != '=').then_some(label));
            Self::new(case, given.map(|(rater, label)| (rater, vote(label))).collect())
        };
        items.split_whitespace().enumerate().map(item).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_majority_is_strict_and_a_tie_breaker_can_make_one() {
        let mut items = Item::parse("TT TB T. TTBB T=B");
        let majorities = items.iter().map(|item| item.majority(2)).collect_vec();
        assert_eq!(majorities, [Some(Vote::For('T')), None, None, None, None]);
        items[1].tie_breaks.push(Vote::For('B'));
        assert_eq!(items[1].majority(2), Some(Vote::For('B')));
        assert_eq!(items[1].agreement(), Some(0.0));
    }

    #[test]
    fn a_lone_rater_is_the_majority() {
        assert_eq!(Item::quorum(&Item::parse(".T .B")), 1);
        assert_eq!(Item::quorum(&Item::parse("T. .B")), 2);
    }
}
