//! An assertion being edited, back-tested on every stored run as it changes.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::identity;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::editor_view::Areas;
use super::keys::{self, Action, EditorAction, Field};
use crate::organiser::assertions::{BackTest, StoredRuns};
use crate::organiser::grading::{Assertion, Cases, Deadline, Hit, Kind, Pattern, PatternError};
use crate::organiser::results::Results;
use crate::organiser::study::{CaseNumber, RunNumber};
use crate::terminal::bindings::{Dialog, MOVING, TYPING};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::{Direction, Move};
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::text::ViewMode;
use crate::terminal::text_box::TextBox;

/// A pattern that takes longer is stopped, so that typing can go on.
const PATIENCE: Duration = Duration::from_millis(500);
pub const MOST_HITS: usize = 99;
const KINDS: [Option<Kind>; 5] =
    [Some(Kind::Contains), Some(Kind::NotContains), Some(Kind::Regex), Some(Kind::NotRegex), None];

pub struct Editor<'a> {
    pub results: &'a Results,
    pub runs: Rc<StoredRuns>,
    /// The runs that the finding was cited against.
    pub cited: BTreeSet<RunNumber>,
    /// Holds the wording, the cases and what it replaces. The pattern may not be valid yet.
    pub draft: Assertion,
    /// `None` is wording alone.
    pub kind: Option<Kind>,
    pub value: String,
    pub files: String,
    pub tested: Option<Result<(Pattern, BackTest), PatternError>>,
    /// The user's own, for wording alone.
    pub marks: BackTest,
    /// The cases to go back to from "all".
    narrow: Cases,
    /// The runs of the chosen cases, the cited ones first.
    pub listed: Vec<RunNumber>,
    pub list: Picker,
    /// In the chosen run: its matches, and the match or else the file in view.
    pub hits: Vec<Hit>,
    step: usize,
    pub file: usize,
    pub pane: Pane,
    pub focus: Focus,
    pub areas: Areas,
}

pub enum Focus {
    Runs,
    /// With the text that Esc goes back to.
    Field(Field, TextBox, String),
    Cases(Picker),
}

impl<'a> Editor<'a> {
    pub fn new(
        results: &'a Results,
        runs: Rc<StoredRuns>,
        cited: BTreeSet<RunNumber>,
        draft: Assertion,
        marks: BTreeMap<RunNumber, bool>,
    ) -> Self {
        let (pattern, index) = (draft.pattern.as_ref(), &results.index);
        let mut editor = Self {
            kind: pattern.map(Pattern::kind),
            value: pattern.map(Pattern::value).unwrap_or_default().to_owned(),
            files: pattern.and_then(Pattern::files).unwrap_or_default().to_owned(),
            narrow: cited.iter().map(|&run| index.run(run).case().id().to_owned()).collect(),
            results,
            runs,
            cited,
            draft,
            tested: None,
            marks: BackTest(marks),
            listed: Vec::new(),
            list: Picker::default(),
            hits: Vec::new(),
            step: 0,
            file: 0,
            pane: Pane::new("", "".into(), ViewMode::Raw),
            focus: Focus::Runs,
            areas: Areas::default(),
        };
        editor.list_runs();
        editor.test();
        editor
    }

    pub fn assertion(&self) -> Result<Assertion> {
        let wording = self.draft.wording.trim().to_owned();
        ensure!(!wording.is_empty(), "the wording is empty");
        let pattern = self.tested.clone().transpose()?.map(|(pattern, _)| pattern);
        Ok(Assertion { wording, pattern, ..self.draft.clone() })
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        self.tested.as_ref()?.as_ref().ok().map(|(pattern, _)| pattern)
    }

    /// By the pattern, or by the user's marks where there is none.
    pub fn outcomes(&self) -> Result<&BackTest, &PatternError> {
        self.tested.as_ref().map_or(Ok(&self.marks), |tested| tested.as_ref().map(|(_, test)| test))
    }

    pub fn case_of(&self, run: RunNumber) -> &'a str {
        self.results.index.run(run).case().id()
    }

    pub fn hits_in(&self, run: RunNumber) -> Vec<Hit> {
        let (files, deadline) = (self.runs.files(run), Deadline::from_now());
        let hits = self.pattern().into_iter().flat_map(|pattern| pattern.hits(files, &deadline));
        hits.map_while(Result::ok).take(MOST_HITS).collect()
    }

    fn test(&mut self) {
        self.tested = self.kind.map(|kind| {
            let pattern = Pattern::new(kind, &self.value, Some(&self.files))?;
            self.runs.test(&pattern, PATIENCE).map(|test| (pattern, test))
        });
        self.show_run(0);
    }

    fn list_runs(&mut self) {
        let runs = self.runs.readable().filter(|&run| self.draft.cases.include(self.case_of(run)));
        self.listed = runs.sorted_by_key(|run| !self.cited.contains(run)).collect();
        self.list = Picker::new(0, self.listed.len());
    }

    fn show_run(&mut self, step: usize) {
        let Some(&run) = self.listed.get(self.list.chosen) else {
            return;
        };
        (self.hits, self.step) = (self.hits_in(run), step);
        self.file = self.hits.get(step).map_or(step, |hit| hit.file);
        if let Some(file) = self.runs.files(run).get(self.file) {
            // A pattern reads the source, so that is what is shown beside one.
            let form = if self.kind.is_some() { ViewMode::Raw } else { ViewMode::Rendered };
            self.pane = Pane::new(&file.path, file.readable().into(), form);
            self.show_hit();
        }
    }

    pub fn show_hit(&mut self) {
        self.pane.fit(self.areas.text);
        self.pane.jump(self.hits.get(self.step).map_or(0, |hit| hit.range.start));
    }

    pub fn is_browsing(&self) -> bool {
        matches!(self.focus, Focus::Runs)
    }

    pub fn keys(&self) -> Keymap<Action> {
        let moving = Keymap::of(&MOVING, EditorAction::Move);
        match self.focus {
            Focus::Runs => Keymap::of(&keys::EDITOR, identity).chain(moving.map(Action::Editor)),
            Focus::Field(..) => Keymap::of(&TYPING, EditorAction::EndField).map(Action::Editor),
            Focus::Cases(_) => moving.with(&keys::CASES, identity).map(Action::Editor),
        }
    }

    fn field(&mut self, field: Field) -> &mut String {
        match field {
            Field::Wording => &mut self.draft.wording,
            Field::Pattern => &mut self.value,
            Field::Files => &mut self.files,
        }
    }

    fn set(&mut self, field: Field, text: String) {
        if std::mem::replace(self.field(field), text) != *self.field(field)
            && field != Field::Wording
        {
            self.test();
        }
    }

    pub fn text_box(&mut self) -> Option<&mut TextBox> {
        let Focus::Field(_, text, _) = &mut self.focus else {
            return None;
        };
        Some(text)
    }

    pub fn typed(&mut self) {
        if let Focus::Field(field, text, _) = &self.focus {
            self.set(*field, text.text());
        }
    }

    pub fn act(&mut self, action: EditorAction) -> Result<()> {
        let run = self.listed.get(self.list.chosen).copied();
        match action {
            EditorAction::EditField(field) => {
                if field != Field::Wording && self.kind.is_none() {
                    self.kind = Some(Kind::NotContains);
                    self.test();
                }
                let text = self.field(field).clone();
                self.focus = Focus::Field(field, TextBox::new(&text, ""), text);
            }
            EditorAction::EndField(answer) => {
                let focus = std::mem::replace(&mut self.focus, Focus::Runs);
                if let (Focus::Field(field, _, before), Dialog::Cancel) = (focus, answer) {
                    self.set(field, before);
                }
            }
            EditorAction::NextKind => {
                let place = KINDS.iter().position(|&kind| kind == self.kind).unwrap_or(0);
                self.kind = KINDS[Direction::Forward.wrapping_step(place, KINDS.len())];
                self.test();
            }
            EditorAction::ToggleCase => {
                if let Focus::Cases(list) = self.focus {
                    self.toggle_case(CaseNumber(list.chosen))?;
                }
            }
            EditorAction::EndCases => self.focus = Focus::Runs,
            EditorAction::ChooseCases => {
                self.focus = Focus::Cases(Picker::new(
                    run.map_or(0, |run| self.results.index.run(run).case.0),
                    self.results.index.cases().len(),
                ))
            }
            EditorAction::Widen if self.draft.cases == Cases::All => {
                self.set_cases(self.narrow.clone())
            }
            EditorAction::Widen => {
                self.narrow = self.draft.cases.clone();
                self.set_cases(Cases::All);
            }
            EditorAction::Mark { passed } => {
                ensure!(
                    self.kind.is_none(),
                    "the pattern decides each run; press t until the kind is wording alone"
                );
                self.marks.0.extend(run.map(|run| (run, passed)));
                self.go(Move::Line(Direction::Forward));
            }
            EditorAction::StepMatch(direction) => {
                let files = run.map_or(0, |run| self.runs.files(run).len());
                self.show_run(direction.wrapping_step(
                    self.step,
                    if self.hits.is_empty() { files } else { self.hits.len() },
                ));
            }
            EditorAction::Move(step) => self.go(step),
        }
        Ok(())
    }

    /// Among the runs, the page keys scroll the text and the others change the run.
    fn go(&mut self, step: Move) {
        if let Focus::Cases(list) = &mut self.focus {
            list.go(step);
        } else if matches!(step, Move::Page(_)) {
            self.pane.go(step);
        } else {
            self.list.go(step);
            self.show_run(0);
        }
    }

    fn toggle_case(&mut self, toggled: CaseNumber) -> Result<()> {
        let kept = self
            .results
            .index
            .cases()
            .filter(|case| self.draft.cases.include(case.id()) != (case.number == toggled))
            .map(|case| case.id().to_owned())
            .collect_vec();
        ensure!(!kept.is_empty(), "an assertion needs at least one case");
        self.set_cases(kept.into_iter().collect());
        Ok(())
    }

    fn set_cases(&mut self, cases: Cases) {
        self.draft.cases = cases;
        self.list_runs();
        self.show_run(0);
    }
}
