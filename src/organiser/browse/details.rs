//! What is known of the open pair, in words: in brief under the panes, and in full on a page.
//!
//! The page is plain text, so that nothing which a reviewer or a judge wrote is read as markup.

use anyhow::Result;
use itertools::Itertools;

use super::Browse;
use super::outcomes::name_winner;
use crate::base::words::list;
use crate::organiser::key::RunRef;
use crate::organiser::results::{Outcome, Review};
use crate::organiser::stats::Answer;
use crate::organiser::study::Arm;
use crate::reviewer::Role;
use crate::terminal::widgets::title_case;

impl<'a> Browse<'a> {
    fn run(&self, arm: Arm) -> RunRef<'a> {
        self.results.index.pair(self.open.number).run(arm)
    }

    pub(super) fn verdicts_in_brief(&self) -> String {
        let (results, pair) = (self.results, self.open.number);
        let mut sentences = vec![format!("{}.", name_winner(results, self.outcomes[pair].winner))];
        for review in results.reviews(pair) {
            let answer = results.discussion(pair).iter().find(|it| it.reviewer == review.reviewer);
            let first = self.choice_of(review);
            let afterwards = match answer.map(|answer| self.choice_of(answer)) {
                Some(last) if last == first => ", and stood".to_owned(),
                Some(last) => format!(", then {last}"),
                None => String::new(),
            };
            sentences.push(format!("{}: {first}{afterwards}.", self.author_of(review)));
        }
        if results.is_marked_as_leak(pair) {
            sentences.push("Marked as giving its arm away.".to_owned());
        }
        sentences.join("  ")
    }

    fn author_of(&self, review: &Review) -> String {
        let name = self.results.name(review.reviewer);
        match self.results.reviewers[review.reviewer].role {
            Role::Reviewer => name,
            Role::TieBreaker => format!("{name} (tie-breaker)"),
        }
    }

    fn choice_of(&self, review: &Review) -> &'a str {
        review.verdict().map_or("skipped", |verdict| self.results.name_vote(verdict.vote))
    }

    pub(super) fn grades_in_brief(&self) -> Option<String> {
        let of_arm = |arm: Arm| {
            let facts = &self.run(arm).record().facts;
            let graded = facts.grades.iter().filter_map(|grade| grade.passed).collect_vec();
            let passed = graded.iter().filter(|&&passed| passed).count();
            let figure = match graded.len() {
                0 => format!("scored {:.2}", facts.score?),
                graded => format!("{passed} of {graded}"),
            };
            Some(format!("{} {figure}", self.results.arms()[arm]))
        };
        let figures = Arm::BOTH.into_iter().filter_map(of_arm).join(", ");
        (!figures.is_empty()).then(|| format!("Grades: {figures}."))
    }

    pub(super) fn judges_in_brief(&self) -> Option<String> {
        let outcome = &self.outcomes[self.open.number];
        let mut answers = Vec::new();
        for (judge, name) in self.outcomes.judges.iter().enumerate() {
            if let Some(answer) = outcome.answers[judge] {
                let dissent =
                    if outcome.is_contradicted_by(judge) { ", unlike the reviewers" } else { "" };
                answers.push(format!("{name}: {}{dissent}.", self.name_answer(answer)));
            }
        }
        (!answers.is_empty()).then(|| answers.join("  "))
    }

    fn name_answer(&self, answer: Answer<Arm>) -> &'a str {
        answer.vote().map_or("unreadable", |vote| self.results.name_vote(vote))
    }

    pub(super) fn details(&self) -> Result<String> {
        let (results, pair) = (self.results, self.open.number);
        let describe = |reviews: &[Review]| reviews.iter().map(|it| self.describe(it)).collect();
        let discussion =
            if results.is_discussion_blind(pair) { "DISCUSSION" } else { "DISCUSSION, NOT BLIND" };
        let (flaws, cuts) = self.passage_entries();
        let sections: [(&str, Vec<String>); 8] = [
            ("RUNS", Arm::BOTH.map(|arm| self.describe_run(arm)).into()),
            ("VERDICTS", describe(results.reviews(pair))),
            (discussion, describe(results.discussion(pair))),
            ("FLAWS", flaws),
            ("WORK THAT IS IN NO FIGURE", self.uncounted_entries()),
            ("GRADES", self.grade_entries()),
            ("JUDGES", self.judge_entries()?),
            ("KEPT FROM THE REVIEWERS", cuts),
        ];
        let filled = sections.into_iter().filter(|(_, entries)| !entries.is_empty());
        Ok(filled.map(|(title, entries)| format!("{title}\n{}\n", entries.join("\n"))).join("\n"))
    }

    fn describe_run(&self, arm: Arm) -> String {
        let facts = &self.run(arm).record().facts;
        let mut parts = vec![facts.origin.clone()];
        parts.extend(facts.score.map(|score| format!("score {score:.2}")));
        parts.extend(facts.cost.tokens.map(|tokens| format!("{tokens} tokens")));
        parts.extend(facts.cost.seconds.map(|seconds| format!("{seconds:.1} s")));
        parts.extend(facts.cost.usd.map(|usd| format!("${usd:.4}")));
        entry(&format!("{}: {}", self.results.arms()[arm], parts.join(", ")), "")
    }

    /// A reviewer's words speak of left and right, so each entry says which arm was where.
    fn describe(&self, review: &Review) -> String {
        let (arms, author) = (self.results.arms(), self.author_of(review));
        let left = &arms[review.left];
        let mut heading = format!("{author} (whose left was {left}): {}.", self.choice_of(review));
        match &review.outcome {
            Outcome::Skip(skip) => entry(&heading, skip.reason()),
            Outcome::Verdict(verdict) => {
                let unacceptable = Arm::BOTH.into_iter().filter(|&arm| verdict.unacceptable[arm]);
                let unacceptable = list(unacceptable.map(|arm| &arms[arm]));
                if !unacceptable.is_empty() {
                    heading += &format!(" Unacceptable: {unacceptable}.");
                }
                entry(&heading, &verdict.comment)
            }
        }
    }

    /// The flaws, and then all that blinding cut, renamed or withheld.
    fn passage_entries(&self) -> (Vec<String>, Vec<String>) {
        let (mut flaws, mut cuts) = (Vec::new(), Vec::new());
        for (number, passage) in (1..).zip(&self.open.passages) {
            let (location, words) =
                (self.locate(passage), self.passage_in_words(passage, usize::MAX));
            match passage.flaw() {
                Some(_) => flaws.push(entry(&format!("{number}  {location}"), &words)),
                None => cuts.push(entry(&location, &words)),
            }
        }
        for arm in Arm::BOTH {
            for file in &self.run(arm).record().withheld {
                let name = format!("{} {}", self.results.arms()[arm], file.path);
                cuts.push(entry(&name, &format!("Withheld as {}", file.reason)));
            }
        }
        (flaws, cuts)
    }

    fn uncounted_entries(&self) -> Vec<String> {
        let mut entries = Vec::new();
        for work in self.results.uncounted().filter(|work| work.pair == self.open.pair.id) {
            let winner = work.winner.as_ref().map(|arm| format!(": {arm}")).unwrap_or_default();
            let heading = format!("{}, by {}{winner}", title_case(work.standing), work.reviewer);
            let flaws = work.flaws.iter().map(|flaw| format!("{}: {}", flaw.arm, flaw.note));
            entries.push(entry(&heading, &flaws.chain([work.comment.clone()]).join("\n")));
        }
        entries
    }

    fn grade_entries(&self) -> Vec<String> {
        let facts = |arm| &self.run(arm).record().facts;
        let grades = Arm::BOTH.into_iter().flat_map(|arm| &facts(arm).grades);
        let describe = |assertion: &String| {
            let of_arm = |arm| {
                let grade = match facts(arm).grade(assertion) {
                    Some(true) => "passed",
                    Some(false) => "FAILED",
                    None => "not graded",
                };
                format!("{} {grade}", self.results.arms()[arm])
            };
            entry(assertion, &Arm::BOTH.map(of_arm).join(", "))
        };
        grades.map(|grade| &grade.text).unique().map(describe).collect()
    }

    fn judge_entries(&self) -> Result<Vec<String>> {
        let mut entries = Vec::new();
        for judge in &self.outcomes.judges {
            for (answer, reply) in self.results.key.replies(judge, &self.open.pair.id)? {
                let order = match answer.shown_first {
                    Some(arm) => format!(", with {} first", self.results.arms()[arm]),
                    None => String::new(),
                };
                let heading = format!("{judge}{order}: {}", self.name_answer(answer.answer));
                entries.push(entry(&heading, &reply));
            }
        }
        Ok(entries)
    }
}

/// A line of a section, with the lines of `body` indented below it.
fn entry(heading: &str, body: &str) -> String {
    let body = body.trim().lines().map(|line| format!("\n      {line}")).join("");
    format!("  {heading}{body}")
}
