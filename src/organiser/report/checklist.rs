//! The checklist pass: what reviewers marked, and how the source's graders compare.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::organiser::grading::{Score, source_grade};
use crate::organiser::results::Results;
use crate::organiser::stats::{Answer, Confusion, Item, Rate, Scores, Threshold, Vote};
use crate::organiser::study::{Arm, ByArm, PairNumber};

#[derive(Debug, Serialize)]
pub struct Checklist {
    pub planted: bool,
    pub left_out: usize,
    pub marks: usize,
    pub unsure: usize,
    /// The share of items that each arm meets. For planted defects, its recall.
    pub recall: ByArm<Option<Rate>>,
    pub met: Score,
    pub graders: Option<Confusion>,
    /// The most often first.
    pub graded_wrongly: Vec<Misgraded>,
}

#[derive(Debug, Default, Serialize)]
pub struct Misgraded {
    pub text: String,
    pub false_passes: usize,
    pub false_fails: usize,
    pub runs: usize,
}

/// One item of the list on one run, as the reviewers marked it and as it was graded.
pub struct MarkedItem<'a> {
    pub pair: PairNumber,
    pub arm: Arm,
    pub text: &'a str,
    pub marks: Item<bool>,
    pub grade: Option<bool>,
}

impl<'a> MarkedItem<'a> {
    pub fn all(results: &'a Results) -> Vec<Self> {
        let Some(list) = &results.checklist else {
            return Vec::new();
        };
        let mut votes = BTreeMap::<_, Vec<_>>::new();
        for mark in &results.marks {
            let vote = mark.passed.map(|passed| (mark.reviewer, Vote::For(passed)));
            votes.entry((mark.run, mark.item, mark.pair)).or_default().extend(vote);
        }
        let items = votes.into_iter().filter_map(|((run, item, pair), votes)| {
            let run = results.index.run(run);
            let text = list.items.get(&run.case)?.get(item)?;
            // The source's graders never saw a planted list.
            let grade =
                if list.planted { None } else { source_grade(&run.case().facts, &run.facts, text) };
            Some(Self { pair, arm: run.arm(), text, marks: Item::new(run.case.0, votes), grade })
        });
        items.collect()
    }

    /// The source's grades against the reviewers' marks. `None` where nothing was graded.
    pub fn confusion(items: &[Self], threshold: Threshold) -> Option<Confusion> {
        if items.iter().all(|item| item.grade.is_none()) {
            return None;
        }
        let marks = items.iter().map(|item| item.marks.clone()).collect_vec();
        let grades = items.iter().map(|item| Some(Answer::Vote(Vote::For(item.grade?))));
        Some(Confusion::of(&marks, grades, threshold))
    }
}

impl Checklist {
    pub fn new(results: &Results, threshold: Threshold) -> Option<Self> {
        let list = results.checklist.as_ref()?;
        if results.marks.is_empty() {
            return None;
        }
        let items = MarkedItem::all(results);
        let (mut met, mut recall) = (Score::default(), ByArm::<Scores>::default());
        let mut wrong = BTreeMap::<&str, Misgraded>::new();
        for item in &items {
            let Some(Vote::For(truth)) = item.marks.majority(1) else { continue };
            met.0[item.arm].add(truth);
            recall[item.arm].add(item.marks.case, f64::from(truth));
            if let Some(grade) = item.grade {
                let tally = wrong.entry(item.text).or_default();
                tally.runs += 1;
                tally.false_passes += usize::from(grade && !truth);
                tally.false_fails += usize::from(truth && !grade);
            }
        }
        let errors = |tally: &Misgraded| tally.false_passes + tally.false_fails;
        let wrong =
            wrong.into_iter().map(|(text, tally)| Misgraded { text: text.to_owned(), ..tally });
        Some(Self {
            planted: list.planted,
            left_out: list.left_out,
            marks: results.marks.len(),
            unsure: results.marks.iter().filter(|mark| mark.passed.is_none()).count(),
            recall: ByArm::from_fn(|arm| recall[arm].pooled()),
            met,
            graders: MarkedItem::confusion(&items, threshold),
            graded_wrongly: wrong
                .filter(|tally| errors(tally) > 0)
                .sorted_by_key(|tally| Reverse(errors(tally)))
                .collect(),
        })
    }
}
