//! The unblinded rows, for a spreadsheet or a script.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::organiser::results::{Outcome, Results};
use crate::organiser::stats::Vote;
use crate::organiser::study::Arm;

pub struct Rows {
    header: &'static [&'static str],
    /// Each is an array with a cell for every name in the header.
    rows: Vec<Value>,
}

/// A row for each verdict or skip.
pub fn verdicts(results: &Results) -> Rows {
    let reviews = results
        .index
        .pairs()
        .flat_map(|pair| results.reviews(pair.number).iter().map(move |review| (pair, review)));
    let rows = reviews.map(|(pair, review)| {
        let verdict = review.verdict();
        let skip = match &review.outcome {
            Outcome::Skip(skip) => Some(skip.reason()),
            Outcome::Verdict(_) => None,
        };
        let guess = verdict.and_then(|verdict| verdict.guess).map(|guess| match guess {
            Vote::For(arm) => &results.arms()[arm],
            Vote::Tie => "unsure",
        });
        json!([
            pair.case().id(),
            pair.run(Arm::Treatment).facts.label,
            pair.run(Arm::Baseline).facts.label,
            pair.id,
            results.name(review.reviewer),
            results.reviewers[review.reviewer].role,
            results.arms()[review.left],
            verdict.map(|verdict| results.name_vote(verdict.vote)),
            skip,
            guess,
            verdict.map(|verdict| verdict.flaws.len()),
            verdict.map(|verdict| verdict.unacceptable.treatment),
            verdict.map(|verdict| verdict.unacceptable.baseline),
            verdict.map(|verdict| &verdict.comment),
        ])
    });
    Rows {
        header: &[
            "case",
            "run",
            "baseline_run",
            "pair",
            "reviewer",
            "role",
            "left",
            "winner",
            "skip",
            "guess",
            "flaws",
            "treatment_unacceptable",
            "baseline_unacceptable",
            "comment",
        ],
        rows: rows.collect(),
    }
}

/// A row for each flaw and arm at fault.
pub fn flaws(results: &Results) -> Rows {
    let faults = results
        .flaws
        .iter()
        .sorted_by_key(|flaw| flaw.pair)
        .flat_map(|flaw| flaw.arms().map(move |arm| (flaw, arm)));
    let rows = faults.map(|(flaw, arm)| {
        let pair = results.pair_of(flaw);
        json!([
            pair.case().id(),
            pair.run(arm).facts.label,
            results.name(flaw.reviewer),
            results.arms()[arm],
            flaw.quote.path(),
            flaw.quote.text(),
            flaw.note.as_str(),
            flaw.serious,
            flaw.against[arm.other()],
            flaw.within.map_or("task", |arm| &results.arms()[arm]),
            flaw.quote.range().start,
            flaw.touches_cut,
            pair.id,
        ])
    });
    Rows {
        header: &[
            "case",
            "run",
            "reviewer",
            "arm",
            "path",
            "quote",
            "note",
            "serious",
            "both",
            "quoted_from",
            "start",
            "touches_cut",
            "pair",
        ],
        rows: rows.collect(),
    }
}

/// A row for each graded run.
pub fn lift(results: &Results) -> Rows {
    let rows = results.index.runs().filter_map(|run| {
        let condition = if run.facts.arm == Arm::Treatment { "with" } else { "without" };
        let success = if run.facts.succeeded()? { "pass" } else { "fail" };
        Some(json!([run.case().id(), condition, success]))
    });
    Rows { header: &["task_id", "condition", "success"], rows: rows.collect() }
}

impl Rows {
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    fn cells(&self) -> impl Iterator<Item = &Vec<Value>> {
        self.rows.iter().filter_map(Value::as_array)
    }

    pub fn json_lines(&self) -> String {
        let line = |cells: &Vec<Value>| {
            let fields = self.header.iter().map(|name| name.to_string()).zip(cells.iter().cloned());
            format!("{}\n", Value::Object(fields.collect()))
        };
        self.cells().map(line).collect()
    }

    /// Without the byte-order mark, Excel reads the file in the system's old code page.
    pub fn csv_for_excel(&self) -> Result<String> {
        Ok(format!("\u{feff}{}", self.csv()?))
    }

    pub fn csv(&self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.header)?;
        for cells in self.cells() {
            writer.write_record(cells.iter().map(inert))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

/// A spreadsheet takes a cell that starts with an apostrophe as text.
fn inert(cell: &Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text)
            if text.starts_with(['\t', '\r'])
                || text.trim_start().starts_with(['=', '+', '-', '@']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
