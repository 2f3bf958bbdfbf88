//! What became of each pair: who won, whether it was a split, and which judges saw it otherwise.

use std::cmp::Ordering;
use std::ops::Index;

use anyhow::Result;
use itertools::Itertools;

use crate::organiser::judge::GRADERS;
use crate::organiser::results::Results;
use crate::organiser::stats::{Answer, Item, Judgement, Pair, Vote};
use crate::organiser::study::{Arm, PairNumber};

pub struct Outcomes {
    /// The source's own graders come last, if it has grades.
    pub judges: Vec<String>,
    pairs: Vec<PairOutcome>,
}

pub struct PairOutcome {
    /// The arm that is ahead once splits are settled. `None` where the pair has no verdict.
    pub winner: Option<Vote<Arm>>,
    pub is_split: bool,
    /// The reviewers' verdict that a judge is held to, where they have a majority.
    majority: Option<Vote<Arm>>,
    /// One for each judge. `None` was never judged.
    pub answers: Vec<Option<Answer<Arm>>>,
}

impl Outcomes {
    pub fn of(results: &Results) -> Result<Self> {
        let (mut judges, mut answers) = (Vec::new(), Vec::new());
        for judge in results.key.judges()? {
            let judgements = results.judgements(&judge.name)?.into_iter();
            answers.push(judgements.map(|it| it.map(Judgement::answer)).collect_vec());
            judges.push(judge.name);
        }
        let by_grades = results.index.pairs().map(|pair| results.graders_vote(pair.number));
        let by_grades = by_grades.map(|vote| vote.map(Answer::Vote)).collect_vec();
        if by_grades.iter().any(Option::is_some) {
            answers.push(by_grades);
            judges.push(GRADERS.to_owned());
        }
        let sample = results.sample();
        let settled = sample.settled();
        let items = sample.0.iter().map(Pair::item).collect_vec();
        let quorum = Item::quorum(&items);
        let outcome = |index: usize| PairOutcome {
            winner: settled.0[index].score(Arm::Treatment).map(ahead),
            is_split: sample.0[index].is_split(),
            majority: items[index].settled(quorum),
            answers: answers.iter().map(|of_judge| of_judge[index]).collect(),
        };
        Ok(Self { pairs: (0..items.len()).map(outcome).collect(), judges })
    }
}

fn ahead(treatment_score: f64) -> Vote<Arm> {
    match treatment_score.total_cmp(&0.5) {
        Ordering::Greater => Vote::For(Arm::Treatment),
        Ordering::Less => Vote::For(Arm::Baseline),
        Ordering::Equal => Vote::Tie,
    }
}

impl Index<PairNumber> for Outcomes {
    type Output = PairOutcome;

    fn index(&self, pair: PairNumber) -> &PairOutcome {
        &self.pairs[pair.0]
    }
}

impl PairOutcome {
    /// `judge` is an index into [`Outcomes::judges`].
    pub fn is_contradicted_by(&self, judge: usize) -> bool {
        let vote = self.answers[judge].and_then(Answer::vote);
        self.majority.zip(vote).is_some_and(|(majority, vote)| majority != vote)
    }
}

/// The result of a pair in words. Two opposite verdicts leave no arm ahead, and yet are no tie.
pub fn name_winner(results: &Results, winner: Option<Vote<Arm>>) -> String {
    match winner {
        Some(Vote::For(arm)) => format!("{} ahead", results.arms()[arm]),
        Some(Vote::Tie) => "neither ahead".to_owned(),
        None => "no verdict".to_owned(),
    }
}
