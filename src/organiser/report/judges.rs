//! Each judge against the reviewers. The source's graders are one of the judges.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::checklist::MarkedItem;
use super::pool::{PairCopy, Pool, PooledSession, latest_copies};
use crate::organiser::judge::GRADERS;

use crate::organiser::results::Results;
use crate::organiser::stats::{
    Answer, Comparison, Confusion, Gate, Item, Judgement, LengthEffect, Matching, Position, Rate,
    Sample, Threshold, Vote,
};
use crate::organiser::study::{Arm, PairNumber};
use crate::reviewer::PairId;

/// How many disputed pairs are given with their quotes.
const MOST_DISPUTES: usize = 200;

#[derive(Debug, Serialize)]
pub struct JudgeReport {
    pub name: String,
    #[serde(flatten)]
    pub matching: Matching,
    pub tpr: Option<Rate>,
    pub tnr: Option<Rate>,
    /// On both of those rates where they were measured, else on `rate`.
    pub gate: Gate,
    pub confusion: Option<Confusion>,
    pub position: Position,
    pub length: LengthEffect,
    /// Rows are the reviewers' majority and columns the judge: treatment, tie, baseline.
    pub table: Option<[[usize; 3]; 3]>,
    pub disputed_pairs: usize,
    pub disputes: Vec<Dispute>,
    /// The sessions that are left out because a judge of this name had another prompt there.
    pub other_prompt_in: Vec<String>,
}

/// A pair on which no reviewer said what the judge said.
#[derive(Debug, Serialize)]
pub struct Dispute {
    pub case: String,
    pub pair: PairId,
    pub judge: String,
    pub reviewers: Vec<String>,
    pub flaws: Vec<Citation>,
}

#[derive(Debug, Serialize)]
pub struct Citation {
    pub reviewer: String,
    pub against: String,
    pub quote: String,
    pub note: String,
}

impl JudgeReport {
    pub fn new(name: &str, matching: Matching, confusion: Option<Confusion>) -> Self {
        Self {
            name: name.to_owned(),
            tpr: confusion.as_ref().and_then(|it| it.passes.rate),
            tnr: confusion.as_ref().and_then(|it| it.fails.rate),
            gate: confusion.as_ref().map_or(matching.match_gate, |it| it.gate),
            matching,
            confusion,
            position: Position::default(),
            length: LengthEffect::default(),
            table: None,
            disputed_pairs: 0,
            disputes: Vec::new(),
            other_prompt_in: Vec::new(),
        }
    }

    /// The source's graders, if it has any, and then every judge that any session has.
    pub fn all(pool: &Pool, threshold: Threshold) -> Result<Vec<Self>> {
        let mut reports = Vec::from_iter(Self::of_graders(pool, threshold));
        let mut known = Vec::new();
        for session in pool.sessions() {
            known.extend(session.results.key.judges()?.into_iter().map(|judge| (judge, session)));
        }
        for name in known.iter().map(|(judge, _)| &judge.name).unique() {
            let namesakes = known.iter().filter(|(judge, _)| judge.name == *name).collect_vec();
            // A judge is one prompt, and the one that matters is the one that was used last.
            let latest = namesakes.last().map(|(judge, _)| &judge.instructions);
            let (mut pairs, mut other_prompt_in) = (Vec::new(), Vec::new());
            for (judge, session) in namesakes {
                if Some(&judge.instructions) == latest {
                    pairs.extend(judged_pairs(session, session.results.judgements(name)?));
                } else {
                    other_prompt_in.push(session.results.location.name());
                }
            }
            reports.push(Self { other_prompt_in, ..Self::of_pairs(name, pairs, None, threshold) });
        }
        Ok(reports)
    }

    fn of_graders(pool: &Pool, threshold: Threshold) -> Option<Self> {
        let (mut pairs, mut marked) = (Vec::new(), Vec::new());
        for session in pool.sessions() {
            let results = session.results;
            let votes = results.index.pairs().map(|pair| results.graders_vote(pair.number));
            let judgements = votes.map(|vote| Some(Judgement::Once(Answer::Vote(vote?))));
            pairs.extend(judged_pairs(session, judgements));
            for mut item in MarkedItem::all(results) {
                item.marks.case = session.pair(item.pair).case;
                marked.push((session.copy_of(item.pair), item));
            }
        }
        if pairs.is_empty() {
            return None;
        }
        let confusion = MarkedItem::confusion(&latest_copies(marked), threshold);
        Some(Self::of_pairs(GRADERS, pairs, confusion, threshold))
    }

    fn of_pairs(
        name: &str,
        pairs: Vec<(PairCopy, JudgedPair)>,
        confusion: Option<Confusion>,
        threshold: Threshold,
    ) -> Self {
        let pairs = latest_copies(pairs);
        let sample = Sample(pairs.iter().map(|it| it.session.pair(it.number).clone()).collect());
        let judgements = pairs.iter().map(|pair| Some(pair.judgement)).collect_vec();
        let comparisons = pairs.iter().map(|pair| Comparison {
            item: &pair.item,
            quorum: pair.session.quorum,
            answer: Some(pair.judgement.answer()),
        });
        // A judge that names the other winner is more plainly at odds than one that says "tie".
        let disputed = pairs
            .iter()
            .filter_map(|pair| Some((pair, pair.disputed_vote()?)))
            .sorted_by_key(|&(_, vote)| vote == Vote::Tie);
        Self {
            position: sample.judge_position(&judgements),
            length: sample.judge_length(&judgements),
            table: Some(table(&pairs)),
            disputed_pairs: disputed.len(),
            disputes: disputed
                .take(MOST_DISPUTES)
                .map(|(pair, vote)| Dispute::new(pair.session.results, pair.number, vote))
                .collect(),
            ..Self::new(name, Matching::pooled(comparisons, threshold), confusion)
        }
    }
}

struct JudgedPair<'a> {
    session: &'a PooledSession<'a>,
    number: PairNumber,
    item: Item<Arm>,
    judgement: Judgement,
}

/// `judgements` go with the session's pairs; `None` was never judged.
fn judged_pairs<'a>(
    session: &'a PooledSession<'a>,
    judgements: impl IntoIterator<Item = Option<Judgement>>,
) -> impl Iterator<Item = (PairCopy, JudgedPair<'a>)> {
    session.results.index.pairs().zip(judgements).filter_map(move |(pair, judgement)| {
        let (number, judgement) = (pair.number, judgement?);
        let item = session.pair(number).item();
        Some((session.copy_of(number), JudgedPair { session, number, item, judgement }))
    })
}

impl JudgedPair<'_> {
    /// The judge's vote, where enough reviewers saw the pair to hold the judge to them.
    fn comparable_vote(&self) -> Option<Vote<Arm>> {
        let verdicts = self.item.votes.len() + self.item.tie_breaks.len();
        let vote = self.judgement.answer().vote()?;
        (!self.item.votes.is_empty() && verdicts >= self.session.quorum).then_some(vote)
    }

    fn disputed_vote(&self) -> Option<Vote<Arm>> {
        let vote = self.comparable_vote()?;
        let mut said = self.item.labels().chain(self.item.settled(self.session.quorum));
        said.all(|label| label != vote).then_some(vote)
    }
}

/// Its first and last rows are the very pairs of the match rate, but for unreadable answers.
fn table(pairs: &[JudgedPair]) -> [[usize; 3]; 3] {
    let index = |vote| match vote {
        Vote::For(Arm::Treatment) => 0,
        Vote::Tie => 1,
        Vote::For(Arm::Baseline) => 2,
    };
    let mut table = [[0; 3]; 3];
    for pair in pairs {
        if let Some(vote) = pair.comparable_vote() {
            let settled = pair.item.settled(pair.session.quorum).unwrap_or(Vote::Tie);
            table[index(settled)][index(vote)] += 1;
        }
    }
    table
}

impl Dispute {
    fn new(results: &Results, number: PairNumber, judge: Vote<Arm>) -> Self {
        let verdicts = || results.verdicts(number).map(|(_, verdict)| verdict);
        let flaws = verdicts().flat_map(|verdict| &results.flaws[verdict.flaws.clone()]);
        let citations = flaws.map(|flaw| Citation {
            reviewer: results.name(flaw.reviewer),
            against: results.name_fault(flaw).to_owned(),
            quote: flaw.quote.text().to_owned(),
            note: flaw.note.as_str().to_owned(),
        });
        let pair = results.index.pair(number);
        Self {
            case: pair.case().id().to_owned(),
            pair: pair.id.clone(),
            judge: results.name_vote(judge).to_owned(),
            reviewers: verdicts()
                .map(|verdict| results.name_vote(verdict.vote).to_owned())
                .collect(),
            flaws: citations.collect(),
        }
    }
}
