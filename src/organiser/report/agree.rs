//! The agreement and judge figures for labels that were collected elsewhere.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::judges::JudgeReport;
use crate::base::input::{Column, Row, Table, fold, parse_flag};
use crate::organiser::stats::{Agreement, Answer, Confusion, Item, Matching, Threshold, Vote};

/// Which columns of a table are what.
#[derive(Debug)]
pub struct Columns {
    pub humans: Vec<String>,
    pub judges: Vec<String>,
    /// Rows with the same value here are of one case. Without it, each row is a case.
    pub case: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Labels {
    pub items: usize,
    pub cases: usize,
    #[serde(skip)]
    pub has_case_column: bool,
    pub threshold: Threshold,
    pub agreement: Agreement,
    pub judges: Vec<JudgeReport>,
}

impl Labels {
    pub fn read(path: &Path, columns: &Columns, threshold: Threshold) -> Result<Self> {
        let names = columns.humans.iter().chain(&columns.judges).chain(&columns.case);
        let table = Table::read(path, &names.map(String::as_str).collect_vec())?;
        Self::new(&table, columns, threshold)
    }

    fn new(table: &Table, columns: &Columns, threshold: Threshold) -> Result<Self> {
        let find = |names: &[String]| {
            names.iter().map(|name| table.require(name)).collect::<Result<Vec<_>>>()
        };
        let (humans, judges) = (find(&columns.humans)?, find(&columns.judges)?);
        ensure!(humans.iter().chain(&judges).all_unique(), "a column is named twice");
        let case = columns.case.as_deref().map(|name| table.require(name)).transpose()?;
        for &column in &humans {
            let has_labels = table.rows().any(|row| row.text(column).is_some());
            ensure!(has_labels, "{} has no labels under {}", table.name, table.header(column));
        }
        let words = Vocabulary::of(table, &humans);
        let mut cases = HashMap::new();
        let mut items = Vec::new();
        for (number, row) in table.rows().enumerate() {
            let name = case.map_or(Ok(number.to_string()), |column| row.required(column))?;
            let next = cases.len();
            let votes = humans
                .iter()
                .enumerate()
                .filter_map(|(rater, &column)| Some((rater, words.vote(&label(row, column)?)?)));
            items.push(Item::new(*cases.entry(fold(&name)).or_insert(next), votes.collect()));
        }
        let graded = words.grades.as_ref().map(|grades| as_grades(&items, grades));
        let judges = judges.iter().map(|&column| {
            let said = || table.rows().map(|row| label(row, column));
            let answers = said().map(|label| Some(words.answer(&label?)));
            let confusion = graded.as_ref().map(|items| {
                Confusion::of(items, said().map(|label| Some(grade(&label?))), threshold)
            });
            let matching = Matching::of(&items, answers, threshold);
            JudgeReport::new(table.header(column), matching, confusion)
        });
        Ok(Self {
            items: items.len(),
            cases: cases.len(),
            has_case_column: case.is_some(),
            threshold,
            agreement: Agreement::of(&items, &columns.humans),
            judges: judges.collect(),
        })
    }
}

/// The labels that people used, other than "tie". A vote is for an index into them.
struct Vocabulary {
    labels: Vec<String>,
    /// Whether each label is a pass, where all of them are passes or fails.
    grades: Option<Vec<bool>>,
}

impl Vocabulary {
    fn of(table: &Table, humans: &[Column]) -> Self {
        let used = table.rows().flat_map(|row| humans.iter().filter_map(move |&it| label(row, it)));
        let labels = used.filter(|label| label != "tie").unique().collect_vec();
        let grades: Option<Vec<_>> = labels.iter().map(|label| passed(label)).collect();
        Self { labels, grades: grades.filter(|grades| !grades.is_empty()) }
    }

    fn vote(&self, label: &str) -> Option<Vote<usize>> {
        match label {
            "tie" => Some(Vote::Tie),
            _ => self.labels.iter().position(|known| known == label).map(Vote::For),
        }
    }

    /// A word that no person used is an answer that could not be read. The exception is the other
    /// grade, such as "fail" where people passed everything, which is readable and wrong.
    fn answer(&self, label: &str) -> Answer<usize> {
        match self.vote(label) {
            Some(vote) => Answer::Vote(vote),
            None if self.grades.is_some() && passed(label).is_some() => {
                Answer::Vote(Vote::For(self.labels.len()))
            }
            None => Answer::Unreadable,
        }
    }
}

fn grade(label: &str) -> Answer<bool> {
    passed(label).map_or(Answer::Unreadable, |passed| Answer::Vote(Vote::For(passed)))
}

/// The same label however it was typed: in any case, `1.0` for `1`, `yes` for `pass`.
fn label(row: Row, column: Column) -> Option<String> {
    let text = row.text(column)?;
    let label = match row.number(column) {
        Ok(number) => number?.to_string(),
        Err(_) => fold(&text),
    };
    Some(match passed(&label) {
        Some(true) => "pass".to_owned(),
        Some(false) => "fail".to_owned(),
        None => label,
    })
}

/// Numbers and single letters may as well name outputs, so only words are grades.
fn passed(label: &str) -> Option<bool> {
    if label.len() > 1 { parse_flag(label) } else { None }
}

fn as_grades(items: &[Item<usize>], flags: &[bool]) -> Vec<Item<bool>> {
    let graded = |item: &Item<usize>| {
        let votes = item.votes.iter();
        let votes = votes.map(|&(rater, vote)| (rater, vote.winner().map(|it| flags[it]).into()));
        Item::new(item.case, votes.collect())
    };
    items.iter().map(graded).collect()
}
