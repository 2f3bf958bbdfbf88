//! An assertion being edited, back-tested on every stored run as it changes.

use std::collections::BTreeSet;
use std::convert::identity;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use ratatui::layout::Rect;

use super::keys::{self, Action, EditorAction, Field};
use super::live_test::LiveTest;
use crate::base::document::Document;
use crate::organiser::assertions::backtest::BackTest;
use crate::organiser::assertions::stored_runs::StoredRun;
use crate::organiser::grading::{Assertion, Cases, FileFilter, Hit, Kind, Pattern, Rule};
use crate::organiser::results::Results;
use crate::organiser::study::{CaseNumber, RunNumber};
use crate::terminal::bindings::{Dialog, MOVING, TYPING};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::{Direction, Move};
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::text::ViewMode;
use crate::terminal::text_box::TextBox;

pub struct Editor<'a> {
    pub results: &'a Results,
    /// Every run that delivered something, in the order of their numbers.
    runs: Arc<[StoredRun]>,
    /// The runs that the finding was cited against.
    pub cited: BTreeSet<RunNumber>,
    /// Its rule is the one that the editor opened with, since the fields may not make one yet.
    pub draft: Assertion,
    pub kind: RuleKind,
    pub pattern: String,
    pub files: String,
    /// Present while the kind is a pattern's.
    pub live_test: Option<LiveTest>,
    /// The user's own passes and fails for wording alone, or what a script last decided.
    pub marks: BackTest,
    /// The cases to go back to from "all".
    narrow_cases: Cases,
    /// The runs of the chosen cases, the cited ones first.
    pub listed: Vec<RunNumber>,
    pub list: Picker,
    /// Which of the chosen run's matches is in view or, if it has none, which of its files.
    step: usize,
    pub pane: Pane,
    pub focus: Focus,
    pub areas: Areas,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RuleKind {
    Wording,
    Pattern(Kind),
    /// A script is made by `assertions add`. Here it is only kept, and never run.
    Script,
}

pub enum Focus {
    Runs,
    Field { field: Field, text_box: Box<TextBox>, text_before: String, kind_before: RuleKind },
    Cases(Picker),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Areas {
    pub form: Rect,
    pub summary: Rect,
    pub runs: Rect,
    pub text: Rect,
}

/// What the editor is opened with.
pub struct Opening {
    pub draft: Assertion,
    pub marks: BackTest,
    pub cited: BTreeSet<RunNumber>,
    /// The text that a pattern starts from, should the user ask for one.
    pub quote: String,
}

impl<'a> Editor<'a> {
    pub fn new(results: &'a Results, runs: Arc<[StoredRun]>, opening: Opening) -> Self {
        let Opening { draft, marks, cited, quote } = opening;
        let (kind, pattern) = match &draft.rule {
            Rule::Pattern(pattern) => (RuleKind::Pattern(pattern.kind()), pattern.value().into()),
            Rule::Grader(_) => (RuleKind::Wording, quote),
            Rule::Script(_) => (RuleKind::Script, quote),
        };
        let case_id = |&run: &RunNumber| results.index.run(run).case().id().to_owned();
        let mut editor = Self {
            files: draft.rule.files().unwrap_or_default().to_owned(),
            narrow_cases: cited.iter().map(case_id).collect(),
            results,
            runs,
            cited,
            draft,
            kind,
            pattern,
            live_test: None,
            marks,
            listed: Vec::new(),
            list: Picker::default(),
            step: 0,
            pane: Pane::new("", "".into(), ViewMode::Raw),
            focus: Focus::Runs,
            areas: Areas::default(),
        };
        editor.list_runs();
        editor.test();
        editor
    }

    /// A pattern is saved only once it has been through every stored run.
    pub fn assertion(&self) -> Result<Assertion> {
        let wording = self.draft.wording.trim().to_owned();
        ensure!(!wording.is_empty(), "the wording is empty");
        let rule = match &self.live_test {
            Some(LiveTest::Done(searched)) => Rule::Pattern(searched.pattern.clone()),
            Some(LiveTest::Running(_)) => bail!("the back-test is still running"),
            Some(LiveTest::Failed(error)) => return Err(error.clone().into()),
            None if self.kind == RuleKind::Script => self.draft.rule.clone(),
            None => Rule::Grader(FileFilter::new(Some(&self.files))?),
        };
        Ok(Assertion { wording, rule, ..self.draft.clone() })
    }

    /// `None` while a pattern has no back-test.
    pub fn back_test(&self) -> Option<&BackTest> {
        match &self.live_test {
            Some(LiveTest::Done(searched)) => Some(&searched.test),
            Some(LiveTest::Running(_) | LiveTest::Failed(_)) => None,
            None => Some(&self.marks),
        }
    }

    /// Returns whether a back-test ended within `timeout`.
    pub fn wait_for_test(&mut self, timeout: Duration) -> bool {
        let has_ended = self.live_test.as_mut().is_some_and(|test| test.wait(timeout));
        if has_ended {
            self.show_step(0);
        }
        has_ended
    }

    pub fn chosen_run(&self) -> Option<RunNumber> {
        self.listed.get(self.list.chosen).copied()
    }

    pub fn hits_in(&self, run: Option<RunNumber>) -> &[Hit] {
        match (&self.live_test, run) {
            (Some(LiveTest::Done(searched)), Some(run)) => {
                searched.hits.get(&run).map_or(&[], Vec::as_slice)
            }
            _ => &[],
        }
    }

    pub fn chosen_files(&self) -> &[Document] {
        let find = |number| self.runs.binary_search_by_key(&number, |run| run.number).ok();
        self.chosen_run().and_then(find).map_or(&[], |index| &self.runs[index].files)
    }

    fn hit_in_view(&self) -> Option<&Hit> {
        self.hits_in(self.chosen_run()).get(self.step)
    }

    /// An index into [`Self::chosen_files`].
    pub fn file_in_view(&self) -> usize {
        self.hit_in_view().map_or(self.step, |hit| hit.file)
    }

    fn test(&mut self) {
        // The old search is stopped before the new one starts.
        self.live_test = None;
        if let RuleKind::Pattern(kind) = self.kind {
            self.live_test = Some(match Pattern::new(kind, &self.pattern, Some(&self.files)) {
                Ok(pattern) => LiveTest::start(pattern, Arc::clone(&self.runs)),
                Err(error) => LiveTest::Failed(error),
            });
        }
        self.show_step(0);
    }

    fn list_runs(&mut self) {
        let runs = self.runs.iter().map(|run| self.results.index.run(run.number));
        let own =
            runs.filter(|run| self.draft.cases.include(run.case().id())).map(|run| run.number);
        self.listed = own.sorted_by_key(|run| !self.cited.contains(run)).collect();
        self.list = Picker::new(0, self.listed.len());
    }

    fn show_step(&mut self, step: usize) {
        self.step = step;
        if let Some(file) = self.chosen_files().get(self.file_in_view()) {
            // A pattern reads the source, so that is what is shown beside one.
            let view = if self.live_test.is_some() { ViewMode::Raw } else { ViewMode::Rendered };
            self.pane = Pane::new(&file.path, file.readable().into(), view);
            self.show_hit();
        }
    }

    pub fn show_hit(&mut self) {
        self.pane.fit(self.areas.text);
        self.pane.centre_on(self.hit_in_view().map_or(0, |hit| hit.range.start));
    }

    pub fn is_browsing(&self) -> bool {
        matches!(self.focus, Focus::Runs)
    }

    pub fn keys(&self) -> Keymap<Action> {
        let moving = Keymap::of(&MOVING, EditorAction::Move);
        match self.focus {
            Focus::Runs => Keymap::of(&keys::EDITOR, identity).chain(moving.map(Action::Editor)),
            Focus::Field { .. } => Keymap::of(&TYPING, EditorAction::EndField).map(Action::Editor),
            Focus::Cases(_) => moving.with(&keys::CASES, identity).map(Action::Editor),
        }
    }

    fn text_of(&mut self, field: Field) -> &mut String {
        match field {
            Field::Wording => &mut self.draft.wording,
            Field::Pattern => &mut self.pattern,
            Field::Files => &mut self.files,
        }
    }

    fn set_text(&mut self, field: Field, text: String) {
        if *self.text_of(field) == text {
            return;
        }
        *self.text_of(field) = text;
        if field != Field::Wording {
            self.test();
        }
    }

    fn set_kind(&mut self, kind: RuleKind) {
        if self.kind != kind {
            self.kind = kind;
            self.test();
        }
    }

    pub fn text_box(&mut self) -> Option<&mut TextBox> {
        match &mut self.focus {
            Focus::Field { text_box, .. } => Some(text_box),
            Focus::Runs | Focus::Cases(_) => None,
        }
    }

    pub fn typed(&mut self) {
        if let Focus::Field { field, text_box, .. } = &self.focus {
            self.set_text(*field, text_box.text());
        }
    }

    pub fn act(&mut self, action: EditorAction) -> Result<()> {
        match action {
            EditorAction::EditField(field) => self.edit_field(field)?,
            EditorAction::EndField(answer) => self.end_field(answer),
            EditorAction::NextKind => self.set_kind(self.next_kind()?),
            EditorAction::ChooseCases => {
                let index = &self.results.index;
                let case = self.chosen_run().map_or(0, |run| index.run(run).case.0);
                self.focus = Focus::Cases(Picker::new(case, index.cases().len()));
            }
            EditorAction::ToggleCase => {
                if let Focus::Cases(list) = self.focus {
                    self.toggle_case(CaseNumber(list.chosen))?;
                }
            }
            EditorAction::EndCases => self.focus = Focus::Runs,
            EditorAction::Widen if self.draft.cases == Cases::All => {
                self.set_cases(self.narrow_cases.clone());
            }
            EditorAction::Widen => {
                self.narrow_cases = self.draft.cases.clone();
                self.set_cases(Cases::All);
            }
            EditorAction::Mark { passed } => {
                ensure!(self.kind == RuleKind::Wording, "only wording alone is marked by hand");
                self.marks.0.extend(self.chosen_run().map(|run| (run, passed)));
                self.go(Move::Line(Direction::Forward));
            }
            EditorAction::StepMatch(direction) => {
                let steps = match self.hits_in(self.chosen_run()) {
                    [] => self.chosen_files().len(),
                    hits => hits.len(),
                };
                self.show_step(direction.wrapping_step(self.step, steps));
            }
            EditorAction::Move(step) => self.go(step),
        }
        Ok(())
    }

    fn edit_field(&mut self, field: Field) -> Result<()> {
        let kind_before = self.kind;
        match (field, kind_before) {
            (Field::Pattern | Field::Files, RuleKind::Script) => bail!(DECIDED_BY_SCRIPT),
            (Field::Pattern, RuleKind::Wording) => {
                self.set_kind(RuleKind::Pattern(Kind::NotContains))
            }
            _ => {}
        }
        let text_before = self.text_of(field).clone();
        let text_box = Box::new(TextBox::new(&text_before, ""));
        self.focus = Focus::Field { field, text_box, text_before, kind_before };
        Ok(())
    }

    fn end_field(&mut self, answer: Dialog) {
        let focus = std::mem::replace(&mut self.focus, Focus::Runs);
        if let (Focus::Field { field, text_before, kind_before, .. }, Dialog::Cancel) =
            (focus, answer)
        {
            self.set_kind(kind_before);
            self.set_text(field, text_before);
        }
    }

    fn next_kind(&self) -> Result<RuleKind> {
        Ok(match self.kind {
            RuleKind::Wording => RuleKind::Pattern(Kind::Contains),
            RuleKind::Pattern(Kind::Contains) => RuleKind::Pattern(Kind::NotContains),
            RuleKind::Pattern(Kind::NotContains) => RuleKind::Pattern(Kind::Regex),
            RuleKind::Pattern(Kind::Regex) => RuleKind::Pattern(Kind::NotRegex),
            RuleKind::Pattern(Kind::NotRegex) => RuleKind::Wording,
            RuleKind::Script => bail!(DECIDED_BY_SCRIPT),
        })
    }

    /// Among the runs, the page keys scroll the text and the others change the run.
    fn go(&mut self, step: Move) {
        if let Focus::Cases(list) = &mut self.focus {
            list.go(step);
        } else if matches!(step, Move::Page(_)) {
            self.pane.go(step);
        } else {
            self.list.go(step);
            self.show_step(0);
        }
    }

    fn toggle_case(&mut self, case: CaseNumber) -> Result<()> {
        let index = &self.results.index;
        let mut ids = match &self.draft.cases {
            Cases::All => index.cases().map(|case| case.id().to_owned()).collect(),
            Cases::Only(ids) => ids.clone(),
        };
        let id = index.case(case).id();
        if ids.contains(id) {
            ensure!(ids.len() > 1, "an assertion needs at least one case");
            ids.remove(id);
        } else {
            ids.insert(id.to_owned());
        }
        self.set_cases(Cases::Only(ids));
        Ok(())
    }

    fn set_cases(&mut self, cases: Cases) {
        self.draft.cases = cases;
        self.list_runs();
        self.show_step(0);
    }
}

const DECIDED_BY_SCRIPT: &str =
    "a script decides this assertion; `blindpair assertions add --finding` changes that";
