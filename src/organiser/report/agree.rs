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
        let labels = table
            .rows()
            .flat_map(|row| humans.iter().filter_map(move |&column| label(row, column)));
        let winners = labels.filter(|label| label != "tie").unique().collect_vec();
        for &column in &humans {
            let has_labels = table.rows().any(|row| row.text(column).is_some());
            ensure!(has_labels, "{} has no labels under {}", table.name, table.header(column));
        }
        let vote = |label: &str| match label {
            "tie" => Some(Vote::Tie),
            _ => winners.iter().position(|winner| winner == label).map(Vote::For),
        };
        let mut cases = HashMap::new();
        let mut items = Vec::new();
        for (number, row) in table.rows().enumerate() {
            let name = case.map_or(Ok(number.to_string()), |column| row.required(column))?;
            let next = cases.len();
            let votes = humans
                .iter()
                .enumerate()
                .filter_map(|(rater, &column)| Some((rater, vote(&label(row, column)?)?)));
            items.push(Item::new(*cases.entry(fold(&name)).or_insert(next), votes.collect()));
        }
        let flags: Option<Vec<_>> = winners.iter().map(|winner| passed(winner)).collect();
        let graded = flags.filter(|flags| !flags.is_empty()).map(|flags| as_grades(&items, &flags));
        let judges = judges.iter().map(|&column| {
            let said = || table.rows().map(|row| label(row, column));
            // A word that no person used is an answer that could not be read, unless it is a grade.
            let answer = |label: String| {
                let is_grade = graded.is_some() && passed(&label).is_some();
                let other_grade = is_grade.then_some(Vote::For(winners.len()));
                vote(&label).or(other_grade).map_or(Answer::Unreadable, Answer::Vote)
            };
            let grade = |label: String| {
                passed(&label).map_or(Answer::Unreadable, |it| Answer::Vote(Vote::For(it)))
            };
            let matching = Matching::of(&items, said().map(|label| label.map(answer)), threshold);
            let confusion = graded
                .as_ref()
                .map(|items| Confusion::of(items, said().map(|it| it.map(grade)), threshold));
            JudgeReport::new(table.header(column), matching, confusion)
        });
        Ok(Self {
            items: items.len(),
            cases: cases.len(),
            threshold,
            agreement: Agreement::of(&items, &columns.humans),
            judges: judges.collect(),
        })
    }
}

/// The same label however it was typed: in any case, `1.0` for `1`, `yes` for `pass`.
fn label(row: Row, column: Column) -> Option<String> {
    let text = row.text(column)?;
    let label = row
        .number(column)
        .map_or_else(|_| Some(fold(&text)), |number| Some(number?.to_string()))?;
    Some(passed(&label).map_or(label, |passed| if passed { "pass" } else { "fail" }.to_owned()))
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
