//! Our own form: a row a run, or a row a pair.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value;
use strum::VariantNames;

use super::rows::object;
use crate::base::convert::with_extracted;
use crate::base::document::Document;
use crate::base::input::{Column, Row, Table, cell_text, fold, json};
use crate::base::words::list;
use crate::organiser::sources::arms::is_baseline;
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::conversation::{self, Role, Turn};
use crate::organiser::sources::fields::{self, entries, first_alike, items};
use crate::organiser::sources::listing::{CaseKey, Listing, UNNAMED};
use crate::organiser::sources::model::Output;
use crate::organiser::sources::request::{Field, Request};
use crate::organiser::sources::suggest::{self, Unclear};
use crate::organiser::sources::task::Task;
use crate::organiser::sources::transcript::chat;
use crate::organiser::study::{Cost, Grade};

/// The fields that describe one run, which a row of a pair cannot have.
const OF_ONE_RUN: [Field; 6] =
    [Field::Grades, Field::Score, Field::Tokens, Field::Seconds, Field::Usd, Field::Error];

/// Which column of a table holds what.
struct Layout<'a> {
    table: &'a Table,
    columns: Vec<(Field, Column)>,
    /// The two output columns, where a row holds a pair.
    pair: Vec<Column>,
}

impl<'a> Layout<'a> {
    fn find(table: &'a Table, request: &Request) -> Result<Self> {
        let mut columns = Vec::new();
        for renaming in &request.columns {
            let field = renaming.field;
            let is_repeated = columns.iter().any(|(known, _)| *known == field);
            ensure!(field == Field::Prompt || !is_repeated, "--column {field} is given twice");
            columns.push((field, table.require(&renaming.column)?));
        }
        for name in Field::VARIANTS {
            let field = name.parse()?;
            if request.columns.iter().all(|renaming| renaming.field != field) {
                columns.extend(table.column(name)?.map(|column| (field, column)));
            }
        }
        let mut layout = Self { table, columns, pair: Vec::new() };
        if !layout.has(Field::Output) && !layout.has(Field::Arm) {
            layout.pair = layout.find_pair(request)?;
        }
        if !layout.pair.is_empty() {
            layout.columns.retain(|(field, _)| !OF_ONE_RUN.contains(field));
        }
        Ok(layout)
    }

    fn find_pair(&self, request: &Request) -> Result<Vec<Column>> {
        if let (Some(treatment), Some(baseline)) = (&request.treatment, &request.baseline) {
            // With a file for each arm, the flags name the files.
            if request.paths.len() > 1 && self.table.column(treatment)?.is_none() {
                return Ok(Vec::new());
            }
            return Ok(vec![self.table.require(treatment)?, self.table.require(baseline)?]);
        }
        let others = self.unread().into_iter().filter(|(_, name)| fold(name) != "id").collect_vec();
        Ok(match others[..] {
            [one, other] if is_baseline(one.1) || is_baseline(other.1) => vec![one.0, other.0],
            _ => Vec::new(),
        })
    }

    fn all(&self, field: Field) -> impl Iterator<Item = Column> {
        self.columns.iter().filter(move |(own, _)| *own == field).map(|(_, column)| *column)
    }

    fn get(&self, field: Field) -> Option<Column> {
        self.all(field).next()
    }

    fn has(&self, field: Field) -> bool {
        self.get(field).is_some()
    }

    fn outputs(&self) -> impl Iterator<Item = Column> {
        self.all(Field::Output).chain(self.pair.iter().copied())
    }

    /// The columns that hold no field, and into which no field's path leads.
    fn unread(&self) -> Vec<(Column, &'a str)> {
        let read = self.columns.iter().map(|(_, column)| column).chain(&self.pair).collect_vec();
        let is_read = |column: Column, name: &str| {
            let start = format!("{name}.");
            read.iter().any(|&&it| it == column || self.table.header(it).starts_with(&start))
        };
        self.table.columns().filter(|&(column, name)| !is_read(column, name)).collect()
    }

    fn holds_conversations(&self) -> bool {
        let mut cells = self.outputs().cartesian_product(self.table.rows().take(5).collect_vec());
        cells.any(|(column, row)| chat::turns(&row.nested(column)).is_some())
    }

    /// The fields without which the table cannot be read.
    fn lacking(&self, request: &Request) -> Vec<Field> {
        let mut lacking = Vec::new();
        if !self.has(Field::Case) && !self.has(Field::Prompt) && !self.holds_conversations() {
            lacking.push(Field::Prompt);
        }
        let has_output = self.outputs().next().is_some();
        let is_like_arm = |name: &str| ["variant", "condition", "model"].contains(&&*fold(name));
        let may_hold_arms = !has_output || self.table.columns().any(|(_, name)| is_like_arm(name));
        if !self.has(Field::Arm)
            && self.pair.is_empty()
            && request.paths.len() == 1
            && may_hold_arms
        {
            lacking.push(Field::Arm);
        }
        if !has_output {
            lacking.push(Field::Output);
        }
        lacking
    }

    fn unclear(&self, lacking: &[Field], request: &Request) -> Unclear {
        let message = format!(
            "{} has no column for {}. Its columns are {}. Name them with --column FIELD=NAME or, \
             if a row holds a pair, with --treatment and --baseline.",
            self.table.name,
            list(lacking),
            list(self.table.columns().map(|(_, name)| name).take(40)),
        );
        let has = |field| self.has(field) || field == Field::Output && !self.pair.is_empty();
        Unclear { message, guesses: suggest::guesses(self.table, request, has) }
    }

    /// Whether the outputs are objects of path to text. An answer in JSON may look like one
    /// by chance, so it is decided once, by most of the objects.
    fn holds_files(&self) -> bool {
        let is_path = |key: &str| {
            key.contains(['.', '/']) || key.ends_with("file") && key.starts_with(char::is_uppercase)
        };
        let (mut objects, mut with_paths) = (0, 0);
        for (column, row) in self.outputs().cartesian_product(self.table.rows().collect_vec()) {
            let value = row.nested(column);
            if entries(&value).next().is_some() {
                objects += 1;
                let has_path = entries(&value).any(|(key, _)| is_path(key));
                with_paths += usize::from(has_path && as_files(&value).is_some());
            }
        }
        with_paths * 2 > objects
    }

    fn task(&self, row: Row, unread: &[(Column, &str)]) -> Task {
        let parts = self.all(Field::Prompt).filter(|&column| row.text(column).is_some());
        let asked = match parts.map(|column| Task::of_input(&row.nested(column))).exactly_one() {
            Ok(only) => only,
            Err(several) => {
                let texts = several.filter_map(Task::into_text);
                Task::of_prompt(texts.reduce(|all, next| format!("{all}\n\n{next}")))
            }
        };
        let others = object(row, unread);
        Task {
            source_id: row.text(self.get(Field::Case)),
            expected: fields::prose(row.value(self.get(Field::Expected))),
            skill: row.text(self.get(Field::Skill)),
            fields: entries(&others)
                .map(|(name, value)| (name.to_owned(), value.clone()))
                .collect(),
            ..asked
        }
    }

    fn attempt(&self, row: Row, column: Column, holds_files: bool) -> Result<Attempt> {
        let value = row.nested(column);
        let is_replies = self.table.header(column).ends_with("turns") && value[0].is_string();
        let mut attempt = match as_files(&value) {
            Some(files) if holds_files => {
                Attempt::new(row.origin(), Output::Files(with_extracted(files)))
            }
            _ if is_replies => of_replies(row, items(&value)),
            _ => Attempt::of_output(row.origin(), &value),
        };
        let stop = self.table.column("finish_reason")?.or(self.table.column("stop_reason")?);
        attempt.trace.cut_off |= fields::is_early_stop(row.value(stop));
        attempt.label = row.ordinal(self.get(Field::Run));
        if let Some(column) = self.get(Field::Grades).filter(|&it| row.text(it).is_some()) {
            attempt.grades = read_grades(&json::parse_embedded(row.value(column)))
                .map_err(|cause| row.error(column, cause))?;
        }
        attempt.score = row.number(self.get(Field::Score))?;
        let cost = Cost {
            tokens: row.count(self.get(Field::Tokens))?,
            seconds: row.number(self.get(Field::Seconds))?,
            usd: row.number(self.get(Field::Usd))?,
        };
        attempt.cost = cost.or(attempt.cost);
        let error = row.value(self.get(Field::Error));
        let says_no_error = fields::flag(error) == Some(false);
        Ok(if says_no_error { attempt } else { attempt.or_failed(cell_text(error)) })
    }
}

pub fn has_runs(table: &Table, request: &Request) -> bool {
    Layout::find(table, request).is_ok_and(|layout| {
        layout.outputs().next().is_some() && (layout.has(Field::Case) || layout.has(Field::Prompt))
    })
}

pub fn read(table: &Table, request: &Request) -> Result<Listing> {
    let layout = Layout::find(table, request)?;
    let lacking = layout.lacking(request);
    if !lacking.is_empty() {
        bail!(layout.unclear(&lacking, request));
    }
    let (holds_files, unread) = (layout.holds_files(), layout.unread());
    let (mut listing, mut spellings) = (Listing::default(), HashMap::new());
    listing.scorers.overall_name = layout.get(Field::Score).map(|it| table.header(it).to_owned());
    for row in table.rows() {
        let task = layout.task(row, &unread);
        listing.skills.extend(task.skill.clone().filter(|skill| !listing.skills.contains(skill)));
        let mut runs = Vec::new();
        for column in layout.outputs() {
            let arm = match layout.get(Field::Arm) {
                Some(arm) => row.required(arm)?,
                None if layout.pair.is_empty() => UNNAMED.to_owned(),
                None => table.header(column).to_owned(),
            };
            runs.push((arm, layout.attempt(row, column, holds_files)?));
        }
        // Ids that differ only in case are one, unless their prompts say otherwise.
        let id = task.source_id.clone().map(|id| {
            spellings.entry((id.to_lowercase(), task.prompt.clone())).or_insert(id).clone()
        });
        let is_named = id.is_some() || task.prompt.is_some() || !task.turns.is_empty();
        let by_turns = if is_named { None } else { Some(case_of_conversations(row, &runs)?) };
        for (arm, attempt) in runs {
            match &by_turns {
                Some(case) => listing.push_to(case.clone(), &arm, task.clone(), attempt),
                None => listing.push(&arm, id.clone(), task.clone(), attempt),
            }
        }
    }
    Ok(listing)
}

/// A pair is named by the turns that it shares, and a lone run by what it was asked first.
fn case_of_conversations(row: Row, runs: &[(String, Attempt)]) -> Result<CaseKey> {
    let shared = match runs {
        [(_, one), (_, other)] => {
            let both = conversation::spoken(&one.turns).zip(conversation::spoken(&other.turns));
            both.take_while(|(one, other)| one == other).map(|(turn, _)| &turn.text).join("\n")
        }
        _ => String::new(),
    };
    let opening = runs.iter().find_map(|(_, attempt)| conversation::opening(&attempt.turns));
    match opening {
        Some(opening) if shared.is_empty() => Ok(CaseKey::Asked(opening.trim().to_owned())),
        Some(_) => Ok(CaseKey::Asked(shared)),
        None => bail!(
            "{}: the row has neither a case nor a prompt; fill one in or delete the row",
            row.origin()
        ),
    }
}

fn as_files(value: &Value) -> Option<Vec<Document>> {
    let files = value.as_object()?.iter();
    files.map(|(path, text)| Some(Document::new(path, text.as_str()?))).collect()
}

/// From the assistant's replies alone, turn by turn.
fn of_replies(row: Row, replies: &[Value]) -> Attempt {
    let mut replies = replies.iter().filter_map(Value::as_str);
    let answer = Output::of_text(replies.next_back().unwrap_or_default());
    let turns = replies.map(|text| Turn::new(Role::Assistant, text)).collect();
    Attempt { turns, ..Attempt::new(row.origin(), answer) }
}

/// Stricter than a harness's own grades file: here a grade that cannot be read is a typing slip.
fn read_grades(cell: &Value) -> Result<Vec<Grade>, String> {
    const SHAPE: &str =
        r#"grades are a list such as [{"text": "Names the deadline", "passed": true}]"#;
    let grade = |item: &Value| {
        let folded = entries(item).map(|(key, value)| (fold(key), value.clone())).collect();
        let text = fields::wording(&Value::Object(folded)).ok_or(SHAPE)?;
        let verdict = first_alike(item, &["passed", "pass"]);
        match fields::flag(verdict) {
            None if cell_text(verdict).is_some() => {
                Err(format!("{verdict} is not true, false or null"))
            }
            passed => Ok(Grade { text, passed }),
        }
    };
    cell.as_array().ok_or(SHAPE)?.iter().map(grade).collect()
}
