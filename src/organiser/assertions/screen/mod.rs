//! The findings screen, where flaws become assertions.

mod editor;
mod editor_view;
#[rustfmt::skip]
mod keys;
mod live_test;
#[cfg(test)]
mod tests;
mod update;
mod view;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use editor::{Editor, Opening, RuleKind};
use itertools::Itertools;
use keys::ListAction;

use super::backtest::BackTest;
use super::board::Board;
use super::draft::draft;
use super::finding::Finding;
use super::stored_runs::{self, StoredRun};
use super::writeback::Plan;
use crate::base::words::list;
use crate::organiser::browse::Browse;
use crate::organiser::grading::{Assertion, Rule};
use crate::organiser::key::Marker;
use crate::organiser::results::{Flaw, Results};
use crate::terminal::pane::Pane;
use crate::terminal::picker::Picker;
use crate::terminal::text::ViewMode;

pub struct Findings<'a> {
    results: &'a Results,
    board: Board,
    /// They are read when the editor is first opened.
    runs: Option<Arc<[StoredRun]>>,
    chosen: usize,
    picked: BTreeSet<usize>,
    /// The findings that are like the chosen one.
    similar: Vec<usize>,
    walk: Option<Walk>,
    /// The flaw in view, by its index in the chosen finding.
    flaw: usize,
    quote: Option<Quote>,
    mode: Mode<'a>,
    notice: Option<Notice>,
    areas: view::Areas,
}

/// A walk through the findings that are like one of them.
struct Walk {
    from: usize,
    /// The one in view comes first.
    similar: Vec<usize>,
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
    /// That screen takes the whole window, and every key, until it is quit.
    Browsing(Box<Browse<'a>>),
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
            walk: None,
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

    fn choose(&mut self, index: usize) -> Result<()> {
        self.chosen = Picker::new(index, self.board.findings().len()).chosen;
        self.similar = self.board.similar(self.results, self.chosen);
        self.walk = None;
        self.show_flaw(0)
    }

    fn show_flaw(&mut self, flaw: usize) -> Result<()> {
        (self.flaw, self.quote) = (flaw, None);
        let quoted = self.results.quoted(self.flaw())?;
        let mut pane =
            Pane::new(&quoted.file.path, quoted.file.readable().into(), ViewMode::Rendered);
        pane.fit(self.areas.quote);
        pane.centre_on(quoted.range.start);
        self.quote = Some(Quote { pane, path: quoted.file.path, range: quoted.range });
        Ok(())
    }

    /// After a change that moves findings about, so that what was picked is no longer where it was.
    fn rearranged(&mut self, index: usize) -> Result<()> {
        self.picked.clear();
        self.choose(index)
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
                if self.picked.contains(&chosen) {
                    self.picked.remove(&chosen);
                } else {
                    self.picked.insert(chosen);
                }
                self.choose(chosen + 1)?;
            }
            ListAction::PickSimilar => self.pick_next_similar()?,
            ListAction::Merge => {
                let mut merged = Vec::from_iter(self.picked.iter().copied());
                if merged.len() < 2 {
                    merged.push(chosen);
                }
                let index = self.board.merge(results, &merged)?;
                self.rearranged(index)?;
            }
            ListAction::Split => {
                self.board.split(results, chosen, self.flaw)?;
                self.rearranged(chosen + 1)?;
            }
            ListAction::Undo => match self.board.undo(results)? {
                Some(index) => self.rearranged(index)?,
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
                    &self.assertion_lines().iter().map(|(text, _)| text).join("\n"),
                )))
            }
            ListAction::OpenPair => {
                let mut browse = Browse::at_flaw(results, self.flaw())?;
                browse.say("Press q to go back to the findings.");
                self.mode = Mode::Browsing(Box::new(browse));
            }
            ListAction::Write => self.preview(),
            ListAction::DropPicked => {
                self.picked.clear();
                self.walk = None;
            }
        }
        Ok(())
    }

    /// Each press offers the next of the findings that are like the one where the walk began.
    fn pick_next_similar(&mut self) -> Result<()> {
        let walk = match self.walk.take() {
            Some(mut walk) => {
                self.picked.remove(&self.chosen);
                walk.similar.rotate_left(1);
                walk
            }
            None => Walk { from: self.chosen, similar: self.similar.clone() },
        };
        let Some(&next) = walk.similar.first() else {
            self.say("No other finding looks like this one.");
            return Ok(());
        };
        self.picked.extend([walk.from, next]);
        self.choose(next)?;
        let onward = if walk.similar.len() > 1 { ", n for another like it" } else { "" };
        self.say(format_args!(
            "Press m to merge this with finding {}{onward}, or Esc to leave them apart.",
            walk.from + 1
        ));
        self.walk = Some(walk);
        Ok(())
    }

    fn edit(&mut self, replaces: Option<String>) -> Result<()> {
        let results = self.results;
        let runs = match &self.runs {
            Some(runs) => Arc::clone(runs),
            None => stored_runs::load(results, results.index.runs())?.into(),
        };
        self.runs = Some(Arc::clone(&runs));
        let (assertion, marks) = match self.board.assertion_of(self.chosen) {
            Some(saved) => {
                let marker = match saved.assertion.rule {
                    Rule::Script(_) => Marker::Grader,
                    Rule::Grader(_) | Rule::Pattern(_) => Marker::User,
                };
                (saved.assertion.clone(), BackTest(results.key.marks(saved.id, marker)?))
            }
            None => (draft(results, self.finding())?, BackTest::default()),
        };
        let quote = self.flaw().quote.text().trim().lines().next().unwrap_or_default();
        let opening = Opening {
            draft: Assertion { replaces: replaces.or(assertion.replaces), ..assertion },
            marks,
            cited: self.finding().runs_at_fault(results),
            quote: quote.to_owned(),
        };
        self.mode = Mode::Editing(Box::new(Editor::new(results, runs, opening)));
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let Mode::Editing(editor) = &self.mode else {
            return Ok(());
        };
        let id = self.board.assert(self.results, self.chosen, editor.assertion()?)?;
        if editor.kind != RuleKind::Script {
            self.results.key.save_marks(id, Marker::User, &editor.marks.0)?;
        }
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
}
