//! The checklist pass: what reviewers marked, and how the source's graders compare.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::organiser::grading::Score;
use crate::organiser::results::Results;
use crate::organiser::stats::{Answer, Confusion, Item, Rate, Scores, Threshold, Vote};
use crate::organiser::study::{Arm, ByArm};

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

impl Checklist {
    pub fn new(results: &Results, threshold: Threshold) -> Option<Self> {
        let list = results.checklist.as_ref()?;
        if results.marks.is_empty() {
            return None;
        }
        let mut votes = BTreeMap::<_, Vec<_>>::new();
        for mark in &results.marks {
            let vote = mark.passed.map(|passed| (mark.reviewer, Vote::For(passed)));
            votes.entry((mark.run, mark.item)).or_default().extend(vote);
        }
        let (mut items, mut grades) = (Vec::new(), Vec::new());
        let (mut met, mut recall) = (Score::default(), ByArm::<Scores>::default());
        let mut wrong = BTreeMap::<&String, Misgraded>::new();
        for ((run, item), votes) in votes {
            let run = results.index.run(run);
            let Some(text) = list.items.get(&run.case).and_then(|texts| texts.get(item)) else {
                continue;
            };
            let item = Item { case: run.case.0, votes, tie_breaks: Vec::new() };
            // The source's graders never saw a planted list.
            let grade = if list.planted { None } else { run.facts.grade(text) };
            if let Some(Vote::For(truth)) = item.majority(1) {
                met.0[run.facts.arm].add(truth);
                recall[run.facts.arm].add(run.case.0, f64::from(truth));
                if let Some(grade) = grade {
                    let tally = wrong.entry(text).or_default();
                    tally.runs += 1;
                    tally.false_passes += usize::from(grade && !truth);
                    tally.false_fails += usize::from(truth && !grade);
                }
            }
            items.push(item);
            grades.push(grade.map(|grade| Answer::Vote(Vote::For(grade))));
        }
        let errors = |tally: &Misgraded| tally.false_passes + tally.false_fails;
        let wrong =
            wrong.into_iter().map(|(text, tally)| Misgraded { text: text.clone(), ..tally });
        Some(Self {
            planted: list.planted,
            left_out: list.left_out,
            marks: results.marks.len(),
            unsure: results.marks.iter().filter(|mark| mark.passed.is_none()).count(),
            recall: ByArm::from_fn(|arm: Arm| recall[arm].pooled()),
            met,
            graders: grades
                .iter()
                .any(Option::is_some)
                .then(|| Confusion::of(&items, grades, threshold)),
            graded_wrongly: wrong
                .filter(|it| errors(it) > 0)
                .sorted_by_key(|it| Reverse(errors(it)))
                .collect(),
        })
    }
}
