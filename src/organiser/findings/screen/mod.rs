//! The findings screen, where flaws become assertions.

mod editor;
mod editor_view;
#[cfg(test)]
mod tests;
mod view;

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, ensure};
use editor::Editor;
use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::base::db::explain;
use crate::base::words::list;
use crate::organiser::assertions::Assertion;
use crate::organiser::findings::{Board, Finding, Outcome, StoredRuns};
use crate::organiser::key::Marker;
use crate::organiser::results::{Flaw, Results};
use crate::organiser::writeback::Plan;
use crate::terminal::action::{Action, Gesture, Move, Pointer, Settlement};
use crate::terminal::app::{Flow, Screen};
use crate::terminal::bindings as keys;
use crate::terminal::keys::Group;
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::text::Form;
use crate::terminal::text_box::TextBox;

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
    message: Option<String>,
    areas: view::Areas,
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
            message: advice,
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
        let mut pane = Pane::new(&quoted.file.path, quoted.file.readable().into(), Form::Rendered);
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

    fn act_on_list(&mut self, action: Action) -> Result<()> {
        let (results, chosen) = (self.results, self.chosen);
        match action {
            Action::Move(Move::Word(way)) => {
                self.show_flaw(way.around(self.flaw, self.finding().flaws.len()))?
            }
            Action::Move(step) => {
                let mut list = self.list();
                list.go(step);
                self.choose(list.chosen)?;
            }
            Action::Select => {
                self.picked = &self.picked ^ &BTreeSet::from([chosen]);
                self.choose(chosen + 1)?;
            }
            Action::Similar => match self.similar.iter().find(|place| !self.picked.contains(place))
            {
                Some(&next) => {
                    self.picked.extend([chosen, next]);
                    self.message = Some(format!(
                        "Press m to merge this with finding {}, or Esc to leave them apart.",
                        chosen + 1
                    ));
                    self.choose(next)?;
                }
                None => self.message = Some("No other finding looks like this one.".to_owned()),
            },
            Action::Merge => {
                let here = (self.picked.len() < 2).then_some(chosen);
                let places = self.picked.iter().copied().chain(here).collect_vec();
                let place = self.board.merge(results, &places)?;
                self.rearranged(place)?;
            }
            Action::Split => {
                self.board.split(results, chosen, self.flaw)?;
                self.rearranged(chosen + 1)?;
            }
            Action::Undo => match self.board.undo(results)? {
                Some(place) => self.rearranged(place)?,
                None => self.message = Some("There is nothing to undo.".to_owned()),
            },
            Action::Settle(settlement) => {
                let outcome = Some(match settlement {
                    Settlement::Covered => Outcome::Covered,
                    Settlement::GraderWrong => Outcome::GraderWrong,
                    Settlement::Dismissed => Outcome::Dismissed,
                });
                self.board.settle(
                    results,
                    chosen,
                    outcome.filter(|_| outcome != self.finding().outcome),
                )?;
            }
            Action::Draft => self.edit(None)?,
            Action::Replace => {
                let cases =
                    self.finding().cited(results).map(|flaw| results.pair_of(flaw).case().record());
                let present =
                    cases.flat_map(|case| &case.facts.assertions).unique().cloned().collect_vec();
                ensure!(!present.is_empty(), "these cases have no assertion to replace");
                self.mode = Mode::Replacing(Picker::new(0, present.len()), present);
            }
            Action::Switch => {
                self.mode = Mode::Assertions(Box::new(Pane::page(
                    "assertions",
                    &self.assertion_lines().join("\n"),
                )))
            }
            Action::Write => self.preview(),
            Action::Back => self.picked.clear(),
            _ => {}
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
        self.message =
            Some(format!("Saved as assertion {id}. Press w to write it into the eval cases."));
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

    fn try_to(&mut self, action: Action) -> Result<()> {
        match (&mut self.mode, action) {
            (Mode::List, _) => self.act_on_list(action)?,
            (Mode::Editing(editor), Action::Confirm) if editor.is_browsing() => self.save()?,
            (Mode::Editing(editor), _) if action != Action::Back || !editor.is_browsing() => {
                editor.act(action)?
            }
            (Mode::Assertions(page) | Mode::Preview(page, _), Action::Move(step)) => page.go(step),
            (Mode::Replacing(list, _), Action::Move(step)) => list.go(step),
            (Mode::Replacing(list, present), Action::Confirm) => {
                let old = present[list.chosen].clone();
                self.edit(Some(old))?;
            }
            (Mode::Preview(_, Some(plan)), Action::Confirm) => {
                plan.apply()?;
                self.message =
                    Some(format!("Wrote {}.", list(plan.paths().map(|path| path.display()))));
                self.mode = Mode::List;
            }
            _ => self.mode = Mode::List,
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
    const HELP: &'static [&'static Group] = keys::FINDINGS_HELP;

    fn keys(&self) -> Vec<&'static Group> {
        match &self.mode {
            Mode::List => vec![&keys::MOVING, &keys::FINDINGS],
            Mode::Assertions(_) | Mode::Preview(_, None) => vec![&keys::MOVING, &keys::PAGE],
            Mode::Replacing(..) => vec![&keys::MOVING, &keys::LIST],
            Mode::Editing(editor) => editor.keys(),
            Mode::Preview(..) => vec![&keys::PREVIEW, &keys::MOVING],
        }
    }

    fn suggests(&self, action: Action) -> bool {
        match (action, &self.mode) {
            (Action::Mark(_), Mode::Editing(editor)) => editor.kind.is_none(),
            (Action::Merge, _) => !self.picked.is_empty(),
            (Action::Write, _) => !self.board.assertions().is_empty(),
            (Action::Similar, _) => !self.similar.is_empty(),
            (Action::Split | Action::Move(Move::Word(_)), Mode::List) => {
                self.finding().flaws.len() > 1
            }
            _ => true,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        const UNSAVED: &str =
            "This assertion is not saved. Enter saves it; quit again to leave it.";
        let was_warned = self.message.take().is_some_and(|message| message == UNSAVED);
        if action == Action::Quit {
            self.message =
                (matches!(self.mode, Mode::Editing(_)) && !was_warned).then(|| UNSAVED.to_owned());
            return if self.message.is_some() { Flow::Stay } else { Flow::Quit };
        }
        if let Err(error) = self.try_to(action) {
            self.message = Some(format!("Not done: {}.", explain(&error)));
        }
        Flow::Stay
    }

    fn point(&mut self, pointer: Pointer) {
        let row = self
            .list()
            .row_at(pointer.at, self.areas.rows())
            .filter(|_| matches!(self.mode, Mode::List));
        match (row, pointer.gesture) {
            (Some(_), Gesture::Wheel(way)) => _ = self.act(Action::Move(Move::Line(way))),
            (Some(row), Gesture::Press) => {
                self.message = self.choose(row).err().as_ref().map(explain)
            }
            (_, Gesture::Wheel(_)) => self.pane().into_iter().for_each(|pane| pane.point(pointer)),
            _ => {}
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
        if let Some(quote) = self.quote.as_mut().filter(|_| before != areas.quote) {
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
