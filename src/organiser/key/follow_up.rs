//! What is made of the verdicts afterwards: the checklist, findings and assertions.

use std::collections::BTreeMap;

use anyhow::Result;

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use strum::{Display, EnumString};

use super::{Event, Key};
use crate::base::db::{self, Json};
use crate::organiser::grading::{Assertion, AssertionId, FileFilter, Pattern, Rule, Saved, Script};
use crate::organiser::study::{CaseNumber, RunNumber};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checklist {
    /// Whether the items are the organiser's own list rather than the cases' assertions.
    pub planted: bool,
    pub left_out: usize,
    /// By case number, in the order that gives their ids, worded as in the source.
    pub items: BTreeMap<CaseNumber, Vec<String>>,
}

/// Who decided an assertion that has no pattern. A script counts as a grader.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Marker {
    User,
    Grader,
}

impl Key {
    pub fn checklist(&self) -> Result<Option<Checklist>> {
        let sql = "SELECT planted, left_out, items FROM checklist";
        let mut lists = self.db.rows(sql, [], |row| {
            Ok(Checklist { planted: row.get(0)?, left_out: row.get(1)?, items: db::json(row, 2)? })
        })?;
        Ok(lists.pop())
    }

    pub fn save_checklist(&self, list: &Checklist) -> Result<()> {
        self.atomically(|| {
            self.db.run("DELETE FROM checklist", [])?;
            let sql = "INSERT INTO checklist (planted, left_out, items) VALUES (?, ?, ?)";
            self.db.run(sql, params![list.planted, list.left_out, Json(&list.items)])?;
            self.log(Event::Checklist)
        })
    }

    /// The findings that someone has shaped or settled: their flaws, and any outcome.
    pub fn findings<Flaw: DeserializeOwned, Outcome: DeserializeOwned>(
        &self,
    ) -> Result<Vec<(Vec<Flaw>, Option<Outcome>)>> {
        let sql = "SELECT flaws, coalesce(outcome, 'null') FROM finding ORDER BY rowid DESC";
        self.db.rows(sql, [], |row| Ok((db::json(row, 0)?, db::json(row, 1)?)))
    }

    pub fn save_finding(
        &self,
        flaws: &[impl Serialize],
        outcome: Option<impl Serialize>,
    ) -> Result<()> {
        self.db.run(
            "INSERT OR REPLACE INTO finding (first_flaw, flaws, outcome) VALUES (?, ?, ?)",
            params![Json(flaws.first()), Json(flaws), outcome.map(Json)],
        )?;
        Ok(())
    }

    pub fn forget_finding(&self, flaws: &[impl Serialize]) -> Result<()> {
        let sql = "DELETE FROM finding WHERE first_flaw = ?";
        self.db.run(sql, [Json(flaws.first())]).map(drop)
    }

    pub fn assertions(&self) -> Result<Vec<Saved>> {
        let sql = "SELECT id, wording, kind, pattern, files, script, cases, replaces, origin
                   FROM assertion ORDER BY id";
        self.db.rows(sql, [], |row| {
            let files = row.get_ref(4)?.as_str_or_null()?;
            let script: Option<String> = row.get(5)?;
            let rule = match (row.get(2)?, script) {
                (Some(kind), _) => {
                    Rule::Pattern(Pattern::new(kind, row.get_ref(3)?.as_str()?, files)?)
                }
                (None, Some(command)) => Rule::Script(Script::new(command)),
                (None, None) => Rule::Grader(FileFilter::new(files)?),
            };
            let assertion = Assertion {
                wording: row.get(1)?,
                rule,
                cases: db::json::<Option<Vec<_>>>(row, 6)?.into_iter().flatten().collect(),
                replaces: row.get(7)?,
                origin: row.get(8)?,
            };
            Ok(Saved { id: AssertionId(row.get(0)?), assertion })
        })
    }

    /// Saves it under a new id, or in place of the assertion that has this one. What a grader
    /// decided of that one is forgotten if the question is no longer the same.
    pub fn save_assertion(
        &self,
        id: Option<AssertionId>,
        assertion: &Assertion,
    ) -> Result<AssertionId> {
        let Assertion { wording, rule, cases, replaces, origin } = assertion;
        let (id, script) = (id.map(|id| id.0), rule.script().map(Script::command));
        self.atomically(|| {
            self.db.run(
                "DELETE FROM assertion_mark WHERE marker = 'grader' AND assertion IN (
                     SELECT id FROM assertion
                     WHERE id = ? AND (wording, files, script) IS NOT (?, ?, ?))",
                params![id, wording, rule.files(), script],
            )?;
            let saved = self.db.value(
                "INSERT OR REPLACE INTO assertion
                     (id, wording, kind, pattern, files, script, cases, replaces, origin)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                params![
                    id,
                    wording,
                    rule.pattern().map(Pattern::kind),
                    rule.pattern().map(Pattern::value),
                    rule.files(),
                    script,
                    Json(cases),
                    replaces,
                    origin
                ],
            );
            saved.map(AssertionId)
        })
    }

    /// Returns whether there was one. Its marks stay, so that it can be put back whole.
    pub fn remove_assertion(&self, id: AssertionId) -> Result<bool> {
        Ok(self.db.run("DELETE FROM assertion WHERE id = ?", [id.0])? > 0)
    }

    /// Whether `marker` passed or failed each run that it decided.
    pub fn marks(&self, id: AssertionId, marker: Marker) -> Result<BTreeMap<RunNumber, bool>> {
        let sql = "SELECT run, passed FROM assertion_mark WHERE assertion = ? AND marker = ?";
        let marks = self.db.tuples(sql, params![id.0, marker])?;
        Ok(marks.into_iter().map(|(run, passed)| (RunNumber(run), passed)).collect())
    }

    pub fn save_marks(
        &self,
        id: AssertionId,
        marker: Marker,
        marks: &BTreeMap<RunNumber, bool>,
    ) -> Result<()> {
        self.atomically(|| {
            let sql = "DELETE FROM assertion_mark WHERE assertion = ? AND marker = ?";
            self.db.run(sql, params![id.0, marker])?;
            let sql = "INSERT INTO assertion_mark (assertion, marker, run, passed)
                       VALUES (?, ?, ?, ?)";
            for (run, passed) in marks {
                self.db.run(sql, params![id.0, marker, run.0, passed])?;
            }
            Ok(())
        })
    }
}
