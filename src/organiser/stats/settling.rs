//! What becomes of a split once a tie-breaker or a discussion has settled it.

use itertools::Itertools;

use super::{Pair, Review, Sample, Vote};
use crate::organiser::study::Arm;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Settlement {
    /// A tie-breaker made a majority for this verdict.
    TieBreaker(Vote<Arm>),
    /// The reviewers talked it over. They may still differ.
    Discussion,
}

impl Pair {
    pub fn is_split(&self) -> bool {
        !self.reviews.iter().map(|review| review.vote).all_equal()
    }

    /// `None` where the pair is no split, or nothing has settled it.
    pub fn settlement(&self) -> Option<Settlement> {
        if !self.is_split() {
            return None;
        }
        if !self.tie_breaks.is_empty()
            && let Some(majority) = self.item().majority(1)
        {
            return Some(Settlement::TieBreaker(majority));
        }
        (!self.discussion.votes.is_empty()).then_some(Settlement::Discussion)
    }

    fn with_votes(&self, vote: impl Fn(&Review) -> Vote<Arm>) -> Self {
        let reviews = self.reviews.iter().map(|review| Review { vote: vote(review), ..*review });
        Self { case: self.case, longer: self.longer, reviews: reviews.collect(), ..Self::default() }
    }
}

impl Sample {
    /// The same pairs, with each settled split's verdicts replaced by what settled it.
    pub fn settled(&self) -> Self {
        let settle = |pair: &Pair| match pair.settlement() {
            Some(Settlement::TieBreaker(majority)) => pair.with_votes(|_| majority),
            Some(Settlement::Discussion) => pair.with_votes(|review| pair.last_word(review)),
            None => pair.clone(),
        };
        Self(self.0.iter().map(settle).collect())
    }

    /// The same pairs with each reviewer's own last word, which no tie-breaker overrules.
    pub fn after_discussion(&self) -> Self {
        Self(self.0.iter().map(|pair| pair.with_votes(|review| pair.last_word(review))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::organiser::stats::pairs::Discussion;

    const WIN: Vote<Arm> = Vote::For(Arm::Treatment);
    const LOSS: Vote<Arm> = Vote::For(Arm::Baseline);

    /// Rater 0 chose the treatment, and rater 1 the baseline.
    fn split(tie_breaks: &[Vote<Arm>], answers: &[(usize, Vote<Arm>)]) -> Pair {
        let review = |(rater, vote)| Review { rater, left: Arm::Treatment, vote, guess: None };
        Pair {
            reviews: [WIN, LOSS].into_iter().enumerate().map(review).collect(),
            tie_breaks: tie_breaks.to_vec(),
            discussion: Discussion { votes: answers.to_vec(), after_unblinding: false },
            ..Pair::default()
        }
    }

    /// The pair's settled score, and the verdict that a judge is held to.
    fn settled(pair: Pair) -> (f64, Option<Vote<Arm>>) {
        let held_to = pair.item().settled(2);
        (Sample(vec![pair]).settled().0[0].score(Arm::Treatment).unwrap(), held_to)
    }

    #[test]
    fn a_tie_breakers_majority_comes_before_the_discussion() {
        assert_eq!(settled(split(&[LOSS], &[])), (0.0, Some(LOSS)));
        assert_eq!(settled(split(&[LOSS], &[(1, WIN)])), (0.0, Some(LOSS)));
    }

    #[test]
    fn a_tie_breaker_who_makes_no_majority_settles_nothing() {
        assert_eq!(split(&[Vote::Tie], &[]).settlement(), None);
        assert_eq!(settled(split(&[Vote::Tie], &[(1, WIN)])), (1.0, Some(WIN)));
    }

    #[test]
    fn reviewers_who_still_differ_get_the_mean_of_their_last_words() {
        assert_eq!(settled(split(&[], &[(0, WIN), (1, Vote::Tie)])), (0.75, None));
    }

    #[test]
    fn no_judge_is_held_to_a_discussion_that_was_not_blind() {
        let mut pair = split(&[], &[(1, WIN)]);
        pair.discussion.after_unblinding = true;
        assert_eq!(settled(pair), (1.0, None));
    }
}
