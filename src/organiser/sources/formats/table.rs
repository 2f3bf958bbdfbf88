//! Our own form: a row a run, or a row a pair.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value;

use crate::base::document::Document;
use crate::base::input::{Column, Row, Table, fold};
use crate::base::words::list;
use crate::organiser::sources::arms::{UNNAMED, is_baseline};
use crate::organiser::sources::fields::{self, entries};
use crate::organiser::sources::listing::{Attempt, Listing, Task};
use crate::organiser::sources::model::Field;
use crate::organiser::sources::{Output, Request, transcript};
use crate::organiser::study::{Cost, Grade};

struct Columns<'a> {
    table: &'a Table,
    request: &'a Request,
}

impl Columns<'_> {
    fn all(&self, field: Field) -> Result<Vec<Column>> {
        let renamed = self.request.columns.iter().filter(|renaming| renaming.field == field);
        let renamed: Vec<_> = renamed.map(|it| self.table.require(&it.column)).try_collect()?;
        match renamed.is_empty() {
            true => Ok(Vec::from_iter(self.table.column(field.into())?)),
            false => Ok(renamed),
        }
    }

    fn one(&self, field: Field) -> Result<Option<Column>> {
        let all = self.all(field)?;
        ensure!(all.len() < 2, "--column {} is given twice", <&str>::from(field));
        Ok(all.first().copied())
    }

    /// The two output columns of a table with a row a pair.
    fn of_pair(&self) -> Result<Vec<Column>> {
        let flags = [&self.request.treatment, &self.request.baseline];
        if let [Some(treatment), Some(baseline)] = flags {
            return Ok(vec![self.table.require(treatment)?, self.table.require(baseline)?]);
        }
        let others = self
            .table
            .columns()
            .filter(|(_, name)| fold(name).parse::<Field>().is_err() && fold(name) != "id");
        let renamed =
            |name: &str| self.request.columns.iter().any(|it| fold(&it.column) == fold(name));
        let others = others.filter(|(_, name)| !renamed(name)).collect_vec();
        let is_clear = others.len() == 2 && others.iter().any(|(_, name)| is_baseline(name));
        Ok(others.into_iter().filter(|_| is_clear).map(|(column, _)| column).collect())
    }

    /// Lists the columns, and the command that would settle it if the likely ones are right.
    fn unclear(&self, lacking: &[Field]) -> anyhow::Error {
        let names = self.table.columns().map(|(_, name)| name).collect_vec();
        let like = |words: &[&str]| {
            let is_like = |name: &&str| words.iter().any(|word| fold(name).contains(word));
            names.iter().copied().filter(is_like).collect_vec()
        };
        let outputs = like(&["output", "response", "answer", "completion", "reply"]);
        let mut flags = Vec::new();
        for &field in lacking {
            let likely = match (field, &outputs[..]) {
                (Field::Output, [one, other, ..]) => {
                    flags.extend([
                        ("--treatment", one.to_string()),
                        ("--baseline", other.to_string()),
                    ]);
                    continue;
                }
                (Field::Arm, [_, _, ..]) => continue,
                (Field::Output, _) => outputs.clone(),
                (Field::Arm, _) => {
                    like(&["variant", "model", "condition", "config", "version", "experiment"])
                }
                _ => like(&["question", "instruction", "input", "query", "task"]),
            };
            flags.push((
                "--column",
                format!("{}={}", <&str>::from(field), likely.first().unwrap_or(&"NAME")),
            ));
        }
        let flags = flags.iter().map(|(flag, value)| (*flag, value.as_str())).collect_vec();
        anyhow::anyhow!(
            "{} has no column for {}. Its columns are {}. Name them with --column or, \
             if a row holds a pair, with --treatment and --baseline. Perhaps:\n  {}",
            self.table.name,
            list(lacking.iter().map(<&str>::from)),
            list(names.iter().take(40)),
            self.request.with_flags(&flags)
        )
    }
}

pub fn has_runs(table: &Table, request: &Request) -> bool {
    let columns = Columns { table, request };
    let has = |field| columns.all(field).is_ok_and(|found| !found.is_empty());
    let has_output = has(Field::Output) || columns.of_pair().is_ok_and(|found| !found.is_empty());
    has_output && (has(Field::Case) || has(Field::Prompt))
}

pub fn read(table: &Table, request: &Request) -> Result<Listing> {
    let columns = Columns { table, request };
    let [case, run, arm, output, expected, skill] =
        [Field::Case, Field::Run, Field::Arm, Field::Output, Field::Expected, Field::Skill]
            .map(|it| columns.one(it));
    let (case, run, arm, output, expected, skill) = (case?, run?, arm?, output?, expected?, skill?);
    let prompts = columns.all(Field::Prompt)?;
    let pair = if output.is_none() && arm.is_none() { columns.of_pair()? } else { Vec::new() };
    let has_variants =
        table.columns().any(|(_, name)| ["variant", "condition", "model"].contains(&&*fold(name)));
    let lacking = [
        (Field::Prompt, case.is_none() && prompts.is_empty()),
        (
            Field::Arm,
            arm.is_none()
                && pair.is_empty()
                && request.paths.len() == 1
                && (output.is_none() || has_variants),
        ),
        (Field::Output, output.is_none() && pair.is_empty()),
    ];
    let lacking =
        lacking.into_iter().filter_map(|(field, lacks)| lacks.then_some(field)).collect_vec();
    if !lacking.is_empty() {
        return Err(columns.unclear(&lacking));
    }
    let figures = Figures::find(&columns)?;
    let (mut listing, mut spellings) = (Listing::default(), HashMap::new());
    for row in table.rows() {
        let prompt = prompts.iter().filter_map(|&column| fields::prompt(&row.nested(column)));
        let mut task = Task {
            source_id: row.text(case),
            prompt: prompt.reduce(|all, next| format!("{all}\n\n{next}")),
            expected: fields::prose(row.value(expected)),
            skill: row.text(skill),
            ..Task::default()
        };
        if task.source_id.is_none() && task.prompt.is_none() {
            bail!(
                "{}: the row has neither a case nor a prompt; fill one in or delete the row",
                row.origin()
            );
        }
        listing.skills.extend(task.skill.clone().filter(|skill| !listing.skills.contains(skill)));
        let mut attempt =
            |column| Attempt { label: row.ordinal(run), ..attempt(row, column, &mut task) };
        let mut runs = pair
            .iter()
            .map(|&column| (table.header(column).to_owned(), attempt(column)))
            .collect_vec();
        if let Some(output) = output {
            let arm = arm.map_or(Ok(UNNAMED.to_owned()), |arm| row.required(arm))?;
            runs.push((arm, figures.add_to(attempt(output), row)?));
        }
        // Ids that differ only in case are one, unless their prompts say otherwise.
        let id = task.source_id.clone().map(|id| {
            spellings.entry((id.to_lowercase(), task.prompt.clone())).or_insert(id).clone()
        });
        for (arm, attempt) in runs {
            listing.push(&arm, id.clone(), task.clone(), attempt);
        }
    }
    Ok(listing)
}

fn attempt(row: Row, column: Column, task: &mut Task) -> Attempt {
    let value = row.nested(column);
    let mut attempt = Attempt::new(row.origin(), Output::Files(Vec::new()));
    let is_files = entries(&value)
        .any(|(path, _)| path.contains(['.', '/']) || path.ends_with("file"))
        && entries(&value).all(|(_, text)| text.is_string());
    if let Some(told) = transcript::of_value(&value) {
        task.fill(Task::of_prompt(told.prompt.clone()));
        told.complete(&mut attempt);
    } else if is_files {
        let files = entries(&value)
            .map(|(path, text)| Document::new(path, text.as_str().unwrap_or_default()));
        attempt.output = Output::Files(files.collect());
    } else {
        attempt.output = fields::output(&value);
    }
    attempt
}

/// The columns that describe one run, which a row of a pair cannot have.
struct Figures([Option<Column>; 6]);

impl Figures {
    fn find(columns: &Columns) -> Result<Self> {
        let [grades, score, tokens, seconds, usd, error] =
            [Field::Grades, Field::Score, Field::Tokens, Field::Seconds, Field::Usd, Field::Error]
                .map(|it| columns.one(it));
        Ok(Self([grades?, score?, tokens?, seconds?, usd?, error?]))
    }

    fn add_to(&self, mut attempt: Attempt, row: Row) -> Result<Attempt> {
        let [grades, score, tokens, seconds, usd, error] = self.0;
        if let Some(column) = grades.filter(|&column| row.text(column).is_some()) {
            attempt.grades =
                read_grades(&crate::base::input::json::parse_embedded(row.value(column)))
                    .map_err(|cause| row.error(column, cause))?;
        }
        attempt.score = row.number(score)?;
        let cost = Cost {
            tokens: row.count(tokens)?,
            seconds: row.number(seconds)?,
            usd: row.number(usd)?,
        };
        attempt.cost = cost.or(attempt.cost);
        if let Some(error) =
            row.text(error).filter(|_| fields::flag(row.value(error)) != Some(false))
        {
            attempt.output = Output::Failed(error);
        }
        Ok(attempt)
    }
}

/// Stricter than a harness's own grades file: here a grade that cannot be read is a typing slip.
fn read_grades(cell: &Value) -> Result<Vec<Grade>, String> {
    const SHAPE: &str =
        r#"grades are a list such as [{"text": "Names the deadline", "passed": true}]"#;
    let grade = |item: &Value| {
        let item =
            Value::Object(entries(item).map(|(key, value)| (fold(key), value.clone())).collect());
        let passed = fields::first(&item, &["passed", "pass"]);
        let grade =
            Grade { text: fields::wording(&item).ok_or(SHAPE)?, passed: fields::flag(passed) };
        match grade.passed.is_some() || crate::base::input::cell_text(passed).is_none() {
            true => Ok(grade),
            false => Err(format!("{passed} is not true, false or null")),
        }
    };
    cell.as_array().ok_or(SHAPE)?.iter().map(grade).collect()
}
