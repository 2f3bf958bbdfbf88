//! The findings screen, where flaws become assertions.

mod editor;
mod editor_view;
#[rustfmt::skip]
mod keys;
#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeSet;
use std::convert::identity;
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, ensure};
use editor::Editor;
use itertools::Itertools;
use keys::{Action, EditorAction, ListAction};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::base::db::explain;
use crate::base::words::list;
use crate::organiser::assertions::writeback::Plan;
use crate::organiser::assertions::{Board, Finding, StoredRuns};
use crate::organiser::grading::Assertion;
use crate::organiser::key::Marker;
use crate::organiser::results::{Flaw, Results};
use crate::terminal::bindings::{Dialog, LIST, MOVING, PAGE};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::Move;
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::text::ViewMode;
use crate::terminal::text_box::TextBox;
use crate::terminal::{Flow, Screen};

pub struct Findings<'a> {
    results: &'a Results,
    board: Board,
    /// Read when the first assertion is drafted.
    runs: Option<Rc<StoredRuns>>,
    chosen: usize,
    picked: BTreeSet<usize>,
    similar: Vec<usize>,
    /// The flaw in view, by its place in the chosen finding.
    flaw: usize,
    quote: Option<Quote>,
    mode: Mode<'a>,
    notice: Option<Notice>,
    areas: view::Areas,
}

/// What the screen has to say, until the next key.
#[derive(PartialEq, Eq, strum::Display)]
enum Notice {
    #[strum(to_string = "{0}")]
    Message(String),
    /// The quit key was pressed in the editor. Pressed again, it quits.
    #[strum(to_string = "This assertion is not saved. Enter saves it; quit again to leave it.")]
    UnsavedAssertion,
}

/// A flaw's quote in the file as the run wrote it.
struct Quote {
    pane: Pane,
    path: String,
    range: Range<usize>,
}

enum Mode<'a> {
    List,
    Assertions(Box<Pane>),
    Replacing(Picker, Vec<String>),
    Editing(Box<Editor<'a>>),
    Preview(Box<Pane>, Option<Plan>),
}

impl<'a> Findings<'a> {
    pub fn new(results: &'a Results, advice: Option<String>) -> Result<Self> {
        let board = Board::load(results)?;
        ensure!(
            !board.findings().is_empty(),
            "no verdict of this session cites a flaw, so there are no findings"
        );
        let mut screen = Self {
            results,
            board,
            runs: None,
            chosen: 0,
            picked: BTreeSet::new(),
            similar: Vec::new(),
            flaw: 0,
            quote: None,
            mode: Mode::List,
            notice: advice.map(Notice::Message),
            areas: view::Areas::default(),
        };
        screen.choose(0)?;
        Ok(screen)
    }

    fn finding(&self) -> &Finding {
        &self.board.findings()[self.chosen]
    }

    fn flaw(&self) -> &'a Flaw {
        &self.results.flaws[self.finding().flaws[self.flaw]]
    }

    fn say(&mut self, message: impl ToString) {
        self.notice = Some(Notice::Message(message.to_string()));
    }

    fn list(&self) -> Picker {
        Picker::new(self.chosen, self.board.findings().len())
    }

    fn choose(&mut self, place: usize) -> Result<()> {
        self.chosen = Picker::new(place, self.board.findings().len()).chosen;
        self.similar = self.board.similar(self.results, self.chosen);
        self.show_flaw(0)
    }

    fn show_flaw(&mut self, flaw: usize) -> Result<()> {
        (self.flaw, self.quote) = (flaw, None);
        let quoted = self.results.quoted(self.flaw())?;
        let mut pane =
            Pane::new(&quoted.file.path, quoted.file.readable().into(), ViewMode::Rendered);
        pane.fit(self.areas.quote);
        pane.jump(quoted.range.start);
        self.quote = Some(Quote { pane, path: quoted.file.path, range: quoted.range });
        Ok(())
    }

    /// After a change that moves findings about, so that what was picked is no longer where it was.
    fn rearranged(&mut self, place: usize) -> Result<()> {
        self.picked.clear();
        self.choose(place)
    }

    fn act_on_list(&mut self, action: ListAction) -> Result<()> {
        let (results, chosen) = (self.results, self.chosen);
        match action {
            ListAction::StepFlaw(direction) => {
                self.show_flaw(direction.wrapping_step(self.flaw, self.finding().flaws.len()))?
            }
            ListAction::Move(step) => {
                let mut list = self.list();
                list.go(step);
                self.choose(list.chosen)?;
            }
            ListAction::Pick => {
                self.picked = &self.picked ^ &BTreeSet::from([chosen]);
                self.choose(chosen + 1)?;
            }
            ListAction::PickSimilar => {
                match self.similar.iter().find(|place| !self.picked.contains(place)) {
                    Some(&next) => {
                        self.picked.extend([chosen, next]);
                        self.say(format!(
                            "Press m to merge this with finding {}, or Esc to leave them apart.",
                            chosen + 1
                        ));
                        self.choose(next)?;
                    }
                    None => self.say("No other finding looks like this one."),
                }
            }
            ListAction::Merge => {
                let here = (self.picked.len() < 2).then_some(chosen);
                let places = self.picked.iter().copied().chain(here).collect_vec();
                let place = self.board.merge(results, &places)?;
                self.rearranged(place)?;
            }
            ListAction::Split => {
                self.board.split(results, chosen, self.flaw)?;
                self.rearranged(chosen + 1)?;
            }
            ListAction::Undo => match self.board.undo(results)? {
                Some(place) => self.rearranged(place)?,
                None => self.say("There is nothing to undo."),
            },
            ListAction::Settle(outcome) => {
                // The same key a second time reopens the finding.
                let is_repeat = self.finding().outcome == Some(outcome);
                self.board.settle(results, chosen, if is_repeat { None } else { Some(outcome) })?;
            }
            ListAction::Draft => self.edit(None)?,
            ListAction::Replace => {
                let cases =
                    self.finding().cited(results).map(|flaw| results.pair_of(flaw).case().record());
                let present =
                    cases.flat_map(|case| &case.facts.assertions).unique().cloned().collect_vec();
                ensure!(!present.is_empty(), "these cases have no assertion to replace");
                self.mode = Mode::Replacing(Picker::new(0, present.len()), present);
            }
            ListAction::ShowAssertions => {
                self.mode = Mode::Assertions(Box::new(Pane::page(
                    "assertions",
                    &self.assertion_lines().join("\n"),
                )))
            }
            ListAction::Write => self.preview(),
            ListAction::DropPicked => self.picked.clear(),
        }
        Ok(())
    }

    fn edit(&mut self, replaces: Option<String>) -> Result<()> {
        let runs =
            self.runs.clone().map_or_else(|| StoredRuns::load(self.results).map(Rc::new), Ok)?;
        self.runs = Some(Rc::clone(&runs));
        let (draft, marks) = match self.board.assertion_of(self.chosen) {
            Some(saved) => {
                (saved.assertion.clone(), self.results.key.marks(saved.id, Marker::User)?)
            }
            None => (runs.draft(self.results, self.finding())?, Default::default()),
        };
        let draft = Assertion { replaces: replaces.or(draft.replaces), ..draft };
        let cited = self.finding().runs_at_fault(self.results);
        self.mode = Mode::Editing(Box::new(Editor::new(self.results, runs, cited, draft, marks)));
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let Mode::Editing(editor) = &self.mode else {
            return Ok(());
        };
        let id = self.board.assert(self.results, self.chosen, editor.assertion()?)?;
        self.results.key.save_marks(id, Marker::User, &editor.marks.0)?;
        self.say(format!("Saved as assertion {id}. Press w to write it into the eval cases."));
        self.mode = Mode::List;
        Ok(())
    }

    fn preview(&mut self) {
        let plan = Plan::new(self.results, self.board.assertions(), None, &[]);
        let text = match &plan {
            Ok(plan) => plan.preview(),
            Err(_) if self.board.assertions().is_empty() => {
                "There is no assertion yet. Press a on a finding to draft one.".to_owned()
            }
            Err(error) => format!(
                "{error:#}\n\nQuit, and give those flags to: blindpair assertions write {}",
                self.results.location.argument()
            ),
        };
        let plan = plan.ok().filter(|plan| plan.paths().next().is_some());
        self.mode = Mode::Preview(Box::new(Pane::page("preview", &text)), plan);
    }

    fn replace_chosen(&mut self) -> Result<()> {
        let Mode::Replacing(list, present) = &self.mode else {
            return Ok(());
        };
        self.edit(Some(present[list.chosen].clone()))
    }

    fn apply_preview(&mut self) -> Result<()> {
        let Mode::Preview(_, Some(plan)) = &self.mode else {
            return Ok(());
        };
        plan.apply()?;
        self.say(format!("Wrote {}.", list(plan.paths().map(|path| path.display()))));
        self.mode = Mode::List;
        Ok(())
    }

    fn try_to(&mut self, action: Action) -> Result<()> {
        match action {
            Action::List(action) => self.act_on_list(action)?,
            Action::Move(step) => match &mut self.mode {
                Mode::Assertions(page) | Mode::Preview(page, _) => page.go(step),
                Mode::Replacing(list, _) => list.go(step),
                Mode::List | Mode::Editing(_) => {}
            },
            Action::Editor(action) => {
                if let Mode::Editing(editor) = &mut self.mode {
                    editor.act(action)?;
                }
            }
            Action::Replace(Dialog::Confirm) => self.replace_chosen()?,
            Action::Preview(Dialog::Confirm) => self.apply_preview()?,
            Action::SaveAssertion => self.save()?,
            Action::Close | Action::Replace(Dialog::Cancel) | Action::Preview(Dialog::Cancel) => {
                self.mode = Mode::List;
            }
        }
        Ok(())
    }

    fn pane(&mut self) -> Option<&mut Pane> {
        match &mut self.mode {
            Mode::Assertions(page) | Mode::Preview(page, _) => Some(page),
            Mode::Editing(editor) => Some(&mut editor.pane),
            Mode::List | Mode::Replacing(..) => self.quote.as_mut().map(|quote| &mut quote.pane),
        }
    }
}

impl Screen for Findings<'_> {
    type Action = Action;

    fn help() -> String {
        [keys::FINDINGS.markdown(), keys::EDITOR.markdown()].join("\n")
    }

    fn keys(&self) -> Keymap<Action> {
        let moving = || Keymap::of(&MOVING, Action::Move);
        match &self.mode {
            Mode::List => Keymap::of(&MOVING, ListAction::Move)
                .with(&keys::FINDINGS, identity)
                .map(Action::List),
            Mode::Assertions(_) | Mode::Preview(_, None) => {
                moving().with(&PAGE, |()| Action::Close)
            }
            Mode::Replacing(..) => moving().with(&LIST, Action::Replace),
            Mode::Editing(editor) => editor.keys(),
            Mode::Preview(..) => Keymap::of(&keys::PREVIEW, Action::Preview).chain(moving()),
        }
    }

    fn suggests(&self, action: Action) -> bool {
        match action {
            Action::Editor(EditorAction::Mark { .. }) => {
                matches!(&self.mode, Mode::Editing(editor) if editor.kind.is_none())
            }
            Action::List(ListAction::Merge) => !self.picked.is_empty(),
            Action::List(ListAction::Write) => !self.board.assertions().is_empty(),
            Action::List(ListAction::PickSimilar) => !self.similar.is_empty(),
            Action::List(ListAction::Split | ListAction::StepFlaw(_)) => {
                self.finding().flaws.len() > 1
            }
            _ => true,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        self.notice = None;
        if let Err(error) = self.try_to(action) {
            self.say(format_args!("Not done: {}.", explain(&error)));
        }
        Flow::Stay
    }

    fn quit(&mut self) -> Flow {
        let was_warned = self.notice == Some(Notice::UnsavedAssertion);
        if was_warned || !matches!(self.mode, Mode::Editing(_)) {
            return Flow::Quit;
        }
        self.notice = Some(Notice::UnsavedAssertion);
        Flow::Stay
    }

    fn point(&mut self, pointer: Pointer) {
        let row = match self.mode {
            Mode::List => self.list().row_at(pointer.at, self.areas.rows()),
            _ => None,
        };
        match (row, pointer.gesture) {
            (Some(_), Gesture::Wheel(direction)) => {
                self.act(Action::List(ListAction::Move(Move::Line(direction))));
            }
            (Some(row), Gesture::Press) => {
                self.notice = self.choose(row).err().map(|error| Notice::Message(explain(&error)));
            }
            (None, Gesture::Wheel(_)) => {
                if let Some(pane) = self.pane() {
                    pane.point(pointer);
                }
            }
            (None, Gesture::Press) | (_, Gesture::Drag) => {}
        }
    }

    fn text_box(&mut self) -> Option<&mut TextBox> {
        let Mode::Editing(editor) = &mut self.mode else {
            return None;
        };
        editor.text_box()
    }

    fn typed(&mut self) {
        if let Mode::Editing(editor) = &mut self.mode {
            editor.typed();
        }
    }

    fn fit(&mut self, area: Rect) {
        let (before, areas) = (self.areas.quote, self.areas(area));
        self.areas = areas;
        if before != areas.quote
            && let Some(quote) = &mut self.quote
        {
            quote.pane.fit(areas.quote);
            quote.pane.jump(quote.range.start);
        }
        match &mut self.mode {
            Mode::Assertions(page) | Mode::Preview(page, _) => page.fit(areas.body),
            Mode::Editing(editor) => editor.fit(areas.body),
            Mode::List | Mode::Replacing(..) => {}
        }
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.draw_all(buffer);
    }

    fn tick(&mut self) -> bool {
        self.pane().is_some_and(Pane::catch_up)
    }
}
