//! What the findings screen can be asked to do, and the keys that ask it.

use crossterm::event::KeyCode::{Enter, Esc, Left, Right, Tab};

use self::Action::Editor;
use crate::organiser::assertions::finding::Outcome;
use crate::organiser::browse;
use crate::terminal::bindings::Dialog;
use crate::terminal::keys::Key::{Char, Named};
use crate::terminal::keys::{Group, bind};
use crate::terminal::movement::Direction::{self, Backward, Forward};
use crate::terminal::movement::Move;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    List(ListAction),
    /// Moves in the page or the floating list that is open.
    Move(Move),
    /// Goes back to the list, from a page or the editor.
    Close,
    /// Ends the choice of the assertion to replace.
    Replace(Dialog),
    /// Makes the previewed edit, or does not.
    Preview(Dialog),
    Editor(EditorAction),
    SaveAssertion,
    Browse(browse::Action),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListAction {
    Move(Move),
    StepFlaw(Direction),
    Pick,
    PickSimilar,
    DropPicked,
    Merge,
    Split,
    Undo,
    Settle(Outcome),
    Draft,
    Replace,
    ShowAssertions,
    OpenPair,
    Write,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditorAction {
    Move(Move),
    StepMatch(Direction),
    EditField(Field),
    EndField(Dialog),
    NextKind,
    Mark { passed: bool },
    Widen,
    ChooseCases,
    ToggleCase,
    EndCases,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Wording,
    Pattern,
    Files,
}

pub const FINDINGS: Group<ListAction> = Group { title: "Findings", bindings: &[
    bind(&[(Char('a'), ListAction::Draft)], "assertion",
        "Draft an assertion, or edit the one that it has")
        .also(&[(Named(Enter), ListAction::Draft)]),
    bind(&[(Char(' '), ListAction::Pick)], "pick",
        "Pick it, to merge"),
    bind(&[(Char('m'), ListAction::Merge)], "merge",
        "Merge the picked findings; if only one is picked, merge it with this one"),
    bind(&[(Char('w'), ListAction::Write)], "write",
        "Preview the edit of the eval cases, and make it"),
    bind(&[(Char('u'), ListAction::Undo)], "undo",
        "Undo the last change"),
    bind(&[(Named(Left), ListAction::StepFlaw(Backward)), (Named(Right), ListAction::StepFlaw(Forward))], "quotes",
        "Step through its flaws, each quote in its place")
        .also(&[(Char('h'), ListAction::StepFlaw(Backward)), (Char('l'), ListAction::StepFlaw(Forward))]),
    bind(&[(Char('b'), ListAction::OpenPair)], "pair",
        "Browse the pair of the flaw in view; `q` comes back"),
    bind(&[(Char('r'), ListAction::Replace)], "replace",
        "Draft an assertion in place of a wrong one"),
    bind(&[(Char('c'), ListAction::Settle(Outcome::Covered))], "covered",
        "End it as already covered; again, reopen it"),
    bind(&[(Char('g'), ListAction::Settle(Outcome::GraderWrong))], "grader wrong",
        "End it as something that the grader got wrong"),
    bind(&[(Char('x'), ListAction::Settle(Outcome::Dismissed))], "dismiss",
        "Dismiss it"),
    bind(&[(Char('s'), ListAction::Split)], "split",
        "Make the flaw in view a finding of its own"),
    bind(&[(Char('n'), ListAction::PickSimilar)], "similar",
        "Pick this one and one that is similar; again, the next that is"),
    bind(&[(Named(Tab), ListAction::ShowAssertions)], "",
        "Show the case's assertions in full, or the quote again"),
    bind(&[(Named(Esc), ListAction::DropPicked)], "",
        "Drop what is picked"),
]};

pub const EDITOR: Group<Action> = Group { title: "Editing an assertion", bindings: &[
    bind(&[(Named(Enter), Action::SaveAssertion)], "save",
        "Save it"),
    bind(&[(Named(Esc), Action::Close)], "cancel",
        "Leave it as it was"),
    bind(&[(Char('w'), Editor(EditorAction::EditField(Field::Wording)))], "wording",
        "Edit the wording"),
    bind(&[(Char('p'), Editor(EditorAction::EditField(Field::Pattern)))], "pattern",
        "Edit the pattern, and see the back-test as you type"),
    bind(&[(Char('y'), Editor(EditorAction::Mark { passed: true })), (Char('x'), Editor(EditorAction::Mark { passed: false }))], "pass, fail",
        "For wording alone: mark this run as a pass or a fail"),
    bind(&[(Char('a'), Editor(EditorAction::Widen))], "all cases",
        "Widen it to all cases, or narrow it again"),
    bind(&[(Char('t'), Editor(EditorAction::NextKind))], "kind",
        "Change the kind"),
    bind(&[(Char('f'), Editor(EditorAction::EditField(Field::Files)))], "files",
        "Edit the file filter"),
    bind(&[(Char('c'), Editor(EditorAction::ChooseCases))], "cases",
        "Choose the cases"),
    bind(&[(Named(Left), Editor(EditorAction::StepMatch(Backward))), (Named(Right), Editor(EditorAction::StepMatch(Forward)))], "match",
        "Step through this run's matches, or else its files")
        .also(&[(Char('h'), Editor(EditorAction::StepMatch(Backward))), (Char('l'), Editor(EditorAction::StepMatch(Forward)))]),
]};

pub const CASES: Group<EditorAction> = Group { title: "Choosing cases", bindings: &[
    bind(&[(Char(' '), EditorAction::ToggleCase)], "in or out",
        "Take the case in or out"),
    bind(&[(Named(Enter), EditorAction::EndCases)], "done",
        "Go back")
        .also(&[(Named(Esc), EditorAction::EndCases)]),
]};

pub const PREVIEW: Group<Dialog> = Group { title: "The preview", bindings: &[
    bind(&[(Char('y'), Dialog::Confirm)], "make this edit",
        "Make the edit")
        .also(&[(Named(Enter), Dialog::Confirm)]),
    bind(&[(Named(Esc), Dialog::Cancel)], "back",
        "Write nothing"),
]};
