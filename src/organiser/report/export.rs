//! The unblinded rows, for a spreadsheet or a script.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::organiser::key::{PairRef, RunRef};
use crate::organiser::results::{Flaw, Outcome, Results, Review, SetAside, SetAsideFlaw, Verdict};
use crate::organiser::stats::Vote;
use crate::organiser::study::{Arm, PairNumber};

pub struct Rows<'a> {
    header: Vec<&'static str>,
    rows: Box<dyn Iterator<Item = Vec<Value>> + 'a>,
}

/// A column's name, and how to get its cell from a row. Scripts may count columns, so a new one
/// goes last.
type Column<Row> = (&'static str, fn(&Row) -> Value);

struct VerdictRow<'a> {
    results: &'a Results,
    pair: PairRef<'a>,
    review: &'a Review,
    /// `None` for a skip.
    verdict: Option<&'a Verdict>,
}

/// A row for each independent verdict or skip.
pub fn verdicts(results: &Results) -> Rows<'_> {
    decisions(results, Results::reviews)
}

/// A row for each answer in a discussion.
pub fn discussion(results: &Results) -> Rows<'_> {
    decisions(results, Results::discussion)
}

fn decisions(results: &Results, on_pair: fn(&Results, PairNumber) -> &[Review]) -> Rows<'_> {
    let columns: &[Column<VerdictRow>] = &[
        ("case", |row| json!(row.pair.case().id())),
        ("run", |row| json!(row.pair.run(Arm::Treatment).facts.label)),
        ("baseline_run", |row| json!(row.pair.run(Arm::Baseline).facts.label)),
        ("pair", |row| json!(row.pair.id)),
        ("reviewer", |row| json!(row.results.name(row.review.reviewer))),
        ("role", |row| json!(row.results.reviewers[row.review.reviewer].role)),
        ("left", |row| json!(row.results.arms()[row.review.left])),
        ("winner", |row| json!(row.verdict.map(|verdict| row.results.name_vote(verdict.vote)))),
        ("skip", |row| match &row.review.outcome {
            Outcome::Skip(skip) => json!(skip.reason()),
            Outcome::Verdict(_) => Value::Null,
        }),
        ("guess", |row| match row.verdict.and_then(|verdict| verdict.guess) {
            Some(Vote::For(arm)) => json!(row.results.arms()[arm]),
            Some(Vote::Tie) => json!("unsure"),
            None => Value::Null,
        }),
        ("flaws", |row| json!(row.verdict.map(|verdict| verdict.flaws.len()))),
        ("treatment_unacceptable", |row| json!(row.verdict.map(|it| it.unacceptable.treatment))),
        ("baseline_unacceptable", |row| json!(row.verdict.map(|it| it.unacceptable.baseline))),
        ("comment", |row| json!(row.verdict.map(|verdict| &verdict.comment))),
    ];
    let rows = results.index.pairs().flat_map(move |pair| {
        let reviews = on_pair(results, pair.number).iter();
        reviews.map(move |review| VerdictRow { results, pair, review, verdict: review.verdict() })
    });
    Rows::new(columns, rows)
}

struct FlawRow<'a> {
    results: &'a Results,
    pair: PairRef<'a>,
    flaw: &'a Flaw,
    arm: Arm,
}

/// A row for each flaw and arm at fault.
pub fn flaws(results: &Results) -> Rows<'_> {
    let columns: &[Column<FlawRow>] = &[
        ("case", |row| json!(row.pair.case().id())),
        ("run", |row| json!(row.pair.run(row.arm).facts.label)),
        ("reviewer", |row| json!(row.results.name(row.flaw.reviewer))),
        ("arm", |row| json!(row.results.arms()[row.arm])),
        ("path", |row| json!(row.flaw.quote.path())),
        ("quote", |row| json!(row.flaw.quote.text())),
        ("note", |row| json!(row.flaw.note.as_str())),
        ("serious", |row| json!(row.flaw.serious)),
        ("both", |row| json!(row.flaw.against[row.arm.other()])),
        ("quoted_from", |row| json!(row.flaw.within.map_or("task", |it| &row.results.arms()[it]))),
        ("start", |row| json!(row.flaw.quote.range().start)),
        ("touches_cut", |row| json!(row.flaw.touches_cut)),
        ("pair", |row| json!(row.pair.id)),
    ];
    let rows = results.flaws.iter().sorted_by_key(|flaw| flaw.pair).flat_map(move |flaw| {
        flaw.arms().map(move |arm| FlawRow { results, pair: results.pair_of(flaw), flaw, arm })
    });
    Rows::new(columns, rows)
}

/// A row for each flaw of the work that enters no figure, or one for a piece that has none.
pub fn uncounted(results: &Results) -> Rows<'_> {
    let columns: &[Column<(&SetAside, Option<&SetAsideFlaw>)>] = &[
        ("case", |(work, _)| json!(work.case)),
        ("pair", |(work, _)| json!(work.pair)),
        ("reviewer", |(work, _)| json!(work.reviewer)),
        ("standing", |(work, _)| json!(work.standing)),
        ("pass", |(work, _)| json!(work.pass)),
        ("winner", |(work, _)| json!(work.winner)),
        ("comment", |(work, _)| json!(work.comment)),
        ("arm", |(_, flaw)| json!(flaw.map(|flaw| &flaw.arm))),
        ("path", |(_, flaw)| json!(flaw.map(|flaw| &flaw.path))),
        ("quote", |(_, flaw)| json!(flaw.map(|flaw| &flaw.quote))),
        ("note", |(_, flaw)| json!(flaw.map(|flaw| &flaw.note))),
        ("serious", |(_, flaw)| json!(flaw.map(|flaw| flaw.serious))),
    ];
    let rows = results.uncounted().flat_map(|work| {
        let flaws = work.flaws.iter().map(Some).pad_using(1, |_| None);
        flaws.map(move |flaw| (work, flaw))
    });
    Rows::new(columns, rows)
}

/// A row for each graded run.
pub fn lift(results: &Results) -> Rows<'_> {
    let columns: &[Column<(RunRef, bool)>] = &[
        ("task_id", |(run, _)| json!(run.case().id())),
        ("condition", |(run, _)| match run.arm() {
            Arm::Treatment => json!("with"),
            Arm::Baseline => json!("without"),
        }),
        ("success", |&(_, succeeded)| json!(if succeeded { "pass" } else { "fail" })),
    ];
    Rows::new(columns, results.index.runs().filter_map(|run| Some((run, run.facts.succeeded()?))))
}

impl<'a> Rows<'a> {
    fn new<Row: 'a>(columns: &[Column<Row>], rows: impl Iterator<Item = Row> + 'a) -> Self {
        let (header, cells): (Vec<_>, Vec<_>) = columns.iter().copied().unzip();
        let rows = rows.map(move |row| cells.iter().map(|cell| cell(&row)).collect());
        Self { header, rows: Box::new(rows) }
    }

    pub fn json_lines(self) -> String {
        let line = |cells: Vec<Value>| {
            let fields = self.header.iter().map(|name| name.to_string()).zip(cells);
            format!("{}\n", Value::Object(fields.collect()))
        };
        self.rows.map(line).collect()
    }

    /// Without the byte-order mark, Excel reads the file in the system's old code page.
    pub fn csv_for_excel(self) -> Result<String> {
        Ok(format!("\u{feff}{}", self.csv()?))
    }

    pub fn csv(self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&self.header)?;
        for cells in self.rows {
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
