//! What can be asked of blind pairs and of no other labels: who won, and
//! whether side, length or a guess at the arm had a part in it.

use serde::Serialize;

use super::{Answer, Blind, Item, Lean, Rate, Scores, Vote, mean};
use crate::organiser::study::{Arm, ByArm};

#[derive(Debug, Clone, Default)]
pub struct Pair {
    pub case: usize,
    /// `None` where the two are equally long.
    pub longer: Option<Arm>,
    pub reviews: Vec<Review>,
    pub tie_breaks: Vec<Vote<Arm>>,
    pub discussion: Discussion,
}

/// What the reviewers of a split said once they had seen each other's work.
#[derive(Debug, Clone, Default)]
pub struct Discussion {
    /// The last word of each rater who answered. It is empty where there was no discussion.
    pub votes: Vec<(usize, Vote<Arm>)>,
    /// Whether any of them could know the arms by then.
    pub after_unblinding: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Review {
    pub rater: usize,
    pub left: Arm,
    pub vote: Vote<Arm>,
    /// The arm that the reviewer took for the treatment. A tie is "unsure".
    pub guess: Option<Vote<Arm>>,
}

/// What a judge said of one pair.
#[derive(Debug, Clone, Copy)]
pub enum Judgement {
    Once(Answer<Arm>),
    /// By the arm that was shown first.
    BothOrders(ByArm<Answer<Arm>>),
}

impl Judgement {
    /// An arm wins only if it wins in both orders.
    pub fn answer(self) -> Answer<Arm> {
        match self {
            Self::Once(answer) => answer,
            Self::BothOrders(orders) => match orders.treatment.vote().zip(orders.baseline.vote()) {
                Some((one, other)) if one == other => Answer::Vote(one),
                Some(_) => Answer::Vote(Vote::Tie),
                None => Answer::Unreadable,
            },
        }
    }

    fn left_score(self) -> Option<f64> {
        match self {
            Self::Once(_) => None,
            Self::BothOrders(orders) => {
                across_orders(|left| Some(orders[left].vote()?.score(left)))
            }
        }
    }
}

/// The left's score over both orders, in which the outputs' quality cancels.
fn across_orders(score: impl Fn(Arm) -> Option<f64>) -> Option<f64> {
    Some(score(Arm::Treatment)?.midpoint(score(Arm::Baseline)?))
}

impl Pair {
    pub fn score(&self, whose: Arm) -> Option<f64> {
        mean(self.reviews.iter().map(|review| review.vote.score(whose)))
    }

    pub fn item(&self) -> Item<Arm> {
        let Discussion { votes, after_unblinding } = &self.discussion;
        let mut discussed = Vec::new();
        if !votes.is_empty() && !after_unblinding {
            discussed.extend(self.reviews.iter().map(|review| self.last_word(review)));
        }
        Item {
            case: self.case,
            votes: self.reviews.iter().map(|review| (review.rater, review.vote)).collect(),
            tie_breaks: self.tie_breaks.clone(),
            discussed,
        }
    }

    /// A reviewer who did not answer in the discussion stands by their verdict.
    pub(super) fn last_word(&self, review: &Review) -> Vote<Arm> {
        let answer = self.discussion.votes.iter().find(|(rater, _)| *rater == review.rater);
        answer.map_or(review.vote, |&(_, vote)| vote)
    }

    fn left_score(&self) -> Option<f64> {
        across_orders(|left| {
            let reviews = self.reviews.iter().filter(|review| review.left == left);
            mean(reviews.map(|review| review.vote.score(left)))
        })
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Position {
    /// Over the pairs that were seen in both orders.
    pub left_rate: Option<Rate>,
    pub flagged: bool,
    pub p_value: Option<f64>,
}

impl Position {
    fn of(left: &Scores) -> Self {
        Lean::of(left).map_or_else(Self::default, |lean| Self {
            left_rate: Some(lean.rate),
            flagged: lean.is_significant(),
            p_value: Some(lean.p_value),
        })
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct LengthEffect {
    pub longer_rate: Option<Rate>,
    /// For reviewers, that length goes with winning or losing, which is not bias: longer
    /// may be better. For a judge, that it picks the longer output more often than they do.
    pub flagged: bool,
    pub p_value: Option<f64>,
}

/// The pairs of a study. A judge's `judgements` go with them; `None` was never judged.
#[derive(Debug, Clone)]
pub struct Sample(pub Vec<Pair>);

impl Sample {
    /// The treatment's scores.
    pub fn wins(&self) -> Scores {
        self.scores(|pair| pair.score(Arm::Treatment))
    }

    /// The test of the winner with the pair as its unit, which asks only about new runs of these
    /// very cases.
    pub fn lean_of_pairs(&self) -> Option<Lean> {
        let scores = self.0.iter().filter_map(|pair| pair.score(Arm::Treatment));
        Lean::of(&scores.enumerate().collect())
    }

    pub fn reviews(&self) -> impl Iterator<Item = &Review> + Clone {
        self.0.iter().flat_map(|pair| &pair.reviews)
    }

    /// Each pair's mean of `score` over the reviews that have one.
    pub fn review_scores(&self, score: impl Fn(&Review) -> Option<f64>) -> Scores {
        self.scores(|pair| mean(pair.reviews.iter().filter_map(&score)))
    }

    pub fn position(&self) -> Position {
        Position::of(&self.scores(Pair::left_score))
    }

    pub fn length(&self) -> LengthEffect {
        let longer = self.scores(|pair| pair.score(pair.longer?));
        Lean::of(&longer).map_or_else(LengthEffect::default, |lean| LengthEffect {
            longer_rate: Some(lean.rate),
            flagged: lean.is_significant(),
            p_value: Some(lean.p_value),
        })
    }

    /// From the guesses of the reviews that `keep` accepts.
    pub fn blind(&self, keep: impl Fn(&Review) -> bool) -> Blind {
        let score = |review: &Review| {
            let guess = review.guess?;
            keep(review).then(|| guess.score(Arm::Treatment))
        };
        Blind::of(&self.review_scores(score))
    }

    pub fn judge_position(&self, judgements: &[Option<Judgement>]) -> Position {
        Position::of(&self.judge_scores(judgements, |_, judgement| judgement.left_score()))
    }

    pub fn judge_length(&self, judgements: &[Option<Judgement>]) -> LengthEffect {
        let longer = |pair: &Pair, judgement: Judgement| {
            Some(judgement.answer().vote()?.score(pair.longer?))
        };
        let excess = self.judge_scores(judgements, |pair, judgement| {
            Some(0.5 + (longer(pair, judgement)? - pair.score(pair.longer?)?) / 2.0)
        });
        let excess = Lean::of(&excess);
        let longer_rate = self.judge_scores(judgements, longer).per_case();
        let flagged = excess.zip(longer_rate).is_some_and(|(excess, own)| {
            excess.is_significant() && excess.rate.value > 0.5 && own.value > 0.5
        });
        LengthEffect { longer_rate, flagged, p_value: excess.map(|excess| excess.p_value) }
    }

    fn scores(&self, score: impl Fn(&Pair) -> Option<f64>) -> Scores {
        let scored = |pair: &Pair| Some((pair.case, score(pair)?));
        self.0.iter().filter_map(scored).collect()
    }

    fn judge_scores(
        &self,
        judgements: &[Option<Judgement>],
        score: impl Fn(&Pair, Judgement) -> Option<f64>,
    ) -> Scores {
        let scored =
            |(pair, judgement): (&Pair, &Option<_>)| Some((pair.case, score(pair, (*judgement)?)?));
        self.0.iter().zip(judgements).filter_map(scored).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Twelve cases of one mirrored pair. The treatment is the longer in every other one.
    fn sample(pick: fn(Arm) -> Arm) -> Sample {
        let review =
            |(rater, left)| Review { rater, left, vote: Vote::For(pick(left)), guess: None };
        let pair = |case: usize| Pair {
            case,
            longer: Some(Arm::BOTH[case % 2]),
            reviews: Arm::BOTH.into_iter().enumerate().map(review).collect(),
            tie_breaks: vec![Vote::For(Arm::Baseline)],
            ..Pair::default()
        };
        Sample((0..12).map(pair).collect())
    }

    fn judge(sample: &Sample, pick: fn(&Pair, Arm) -> Arm) -> Vec<Option<Judgement>> {
        let orders = |pair| ByArm::from_fn(|left| Answer::Vote(Vote::For(pick(pair, left))));
        let judged = |pair| Some(Judgement::BothOrders(orders(pair)));
        sample.0.iter().map(judged).collect()
    }

    #[test]
    fn picking_the_treatment_is_a_win_and_no_position_effect() {
        let sample = sample(|_| Arm::Treatment);
        assert_eq!(sample.wins().per_case().unwrap().value, 1.0);
        assert_eq!(sample.position().left_rate.unwrap().value, 0.5);
        assert!(!sample.position().flagged && !sample.length().flagged);
    }

    #[test]
    fn runs_of_one_case_add_up_only_on_these_cases() {
        let mut sample = sample(|_| Arm::Treatment);
        for pair in &mut sample.0 {
            pair.case %= 3;
        }
        assert_eq!(Lean::of(&sample.wins()).unwrap().p_value, 0.25);
        assert_eq!(sample.lean_of_pairs().unwrap().p_value, 2.0 / 4096.0);
    }

    #[test]
    fn picking_the_left_is_a_position_effect_and_no_win() {
        let sample = sample(|left| left);
        assert_eq!(sample.wins().per_case().unwrap().value, 0.5);
        assert!(sample.position().flagged);
    }

    #[test]
    fn a_judge_that_follows_the_order_ties_and_is_flagged() {
        let sample = sample(|_| Arm::Treatment);
        let judgements = judge(&sample, |_, left| left);
        assert_eq!(judgements[0].unwrap().answer(), Answer::Vote(Vote::Tie));
        assert!(sample.judge_position(&judgements).flagged);
    }

    #[test]
    fn a_judge_is_flagged_for_length_only_beyond_the_reviewers() {
        let mut sample = sample(|_| Arm::Treatment);
        let longer = |pair: &Pair, _| pair.longer.unwrap();
        assert!(sample.judge_length(&judge(&sample, longer)).flagged);
        for pair in &mut sample.0 {
            pair.longer = Some(Arm::Treatment);
        }
        assert!(!sample.judge_length(&judge(&sample, longer)).flagged);
    }
}
