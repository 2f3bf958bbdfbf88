//! Each judge against the reviewers. The source's graders are one of the judges.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::VOTES;
use super::checklist::Checklist;
use crate::organiser::judge::GRADERS;
use crate::organiser::key::PairRef;
use crate::organiser::results::Results;
use crate::organiser::stats::{
    Answer, Confusion, Gate, Item, Judgement, LengthEffect, Matching, Position, Rate, Sample,
    Threshold, Vote,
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
        }
    }

    pub fn all(
        results: &Results,
        sample: &Sample,
        items: &[Item<Arm>],
        checklist: Option<&Checklist>,
        threshold: Threshold,
    ) -> Result<Vec<Self>> {
        let quorum = Item::quorum(items);
        let report = |name: &str, judgements: Vec<Option<Judgement>>, confusion| {
            let answers = judgements.iter().map(|it| it.map(Judgement::answer)).collect_vec();
            let votes =
                answers.iter().enumerate().filter_map(|(pair, it)| Some((pair, (*it)?.vote()?)));
            let is_disputed = |&(pair, vote): &(usize, _)| {
                items[pair].votes.len() >= quorum && items[pair].labels().all(|label| label != vote)
            };
            // Where the judge names the other winner, it is most plainly at odds with them.
            let disputed =
                votes.clone().filter(is_disputed).sorted_by_key(|&(_, vote)| vote == Vote::Tie);
            Self {
                position: sample.judge_position(&judgements),
                length: sample.judge_length(&judgements),
                table: Some(table(items, votes)),
                disputed_pairs: disputed.len(),
                disputes: disputed
                    .take(MOST_DISPUTES)
                    .map(|(pair, vote)| {
                        Dispute::new(results, results.index.pair(PairNumber(pair)), vote)
                    })
                    .collect(),
                ..Self::new(
                    name,
                    Matching::of(items, answers.iter().copied(), threshold),
                    confusion,
                )
            }
        };
        let graders = results
            .index
            .pairs()
            .map(|pair| Some(Judgement::Once(Answer::Vote(results.graders_vote(pair.number)?))));
        let graders = graders.collect_vec();
        let mut reports = Vec::new();
        if graders.iter().any(Option::is_some) {
            reports.push(report(GRADERS, graders, checklist.and_then(|list| list.graders.clone())));
        }
        for judge in results.key.judges()? {
            reports.push(report(&judge.name, results.judgements(&judge.name)?, None));
        }
        Ok(reports)
    }
}

fn table(items: &[Item<Arm>], votes: impl Iterator<Item = (usize, Vote<Arm>)>) -> [[usize; 3]; 3] {
    let place = |vote| VOTES.iter().position(|&column| column == vote).unwrap_or(1);
    let mut table = [[0; 3]; 3];
    for (pair, vote) in votes.filter(|&(pair, _)| !items[pair].votes.is_empty()) {
        table[place(items[pair].majority(1).unwrap_or(Vote::Tie))][place(vote)] += 1;
    }
    table
}

impl Dispute {
    fn new(results: &Results, pair: PairRef, judge: Vote<Arm>) -> Self {
        let verdicts = || results.verdicts(pair.number).map(|(_, verdict)| verdict);
        let flaws = verdicts().flat_map(|verdict| &results.flaws[verdict.flaws.clone()]);
        let citations = flaws.map(|flaw| Citation {
            reviewer: results.name(flaw.reviewer),
            against: results.name_fault(flaw).to_owned(),
            quote: flaw.quote.text().to_owned(),
            note: flaw.note.as_str().to_owned(),
        });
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
