//! Everything that a key can ask of the review screen, by the mode in which it is asked.

use super::reader;
use crate::reviewer::{Choice, Guess, Side};
use crate::terminal::bindings::Dialog;
use crate::terminal::movement::{Direction, Move};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Read(reader::Action),
    Judge(Judge),
    Discuss(Discuss),
    Check(Check),
    Navigate(Navigate),
    /// Moves in the page or the list that is open.
    Move(Move),
    /// Closes the page or the list that is open, and goes back to the pair.
    Close,
    PickPair(Dialog),
    Note(NoteAction),
    PickEarlierNote(Dialog),
    Flaws(FlawsAction),
    Verdict(VerdictAction),
    EndComment,
    /// `None` gives no answer.
    Guess(Option<Guess>),
    Skip(SkipAction),
    Unconfirmed(UnconfirmedAction),
    SaveAgain,
    Leave(LeaveAction),
}

/// Work on a pair in the pass of verdicts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Judge {
    Cite(FlawKind),
    Choose(Choice),
    ToggleLastSerious,
    ListFlaws,
    Undo,
    Skip,
    ToggleLeak,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlawKind {
    /// The quoted text is at fault.
    Wrong,
    /// The quoted text shows what an output lacks.
    Missing,
    /// Both sides are at fault.
    Shared,
}

/// What a discussion adds to the work on a pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Discuss {
    Stand,
    Change(Choice),
    ListOthersFlaws,
    ShowOthers,
}

/// Work on a pair in the checklist pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check {
    /// `None` is unsure.
    Mark(Option<bool>),
    StepAssertion(Direction),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Navigate {
    ListPairs,
    StepPair(Direction),
    SaveFiles,
    ShowOpening,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoteAction {
    Save,
    SetAside,
    ChangeSide,
    /// Moves up in the note or, from its first row, offers earlier notes.
    Up,
    ToggleSerious,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlawsAction {
    Move(Move),
    Edit,
    Delete,
    ToggleSerious,
    Undo,
    /// Leaves the list, and reads on from the chosen flaw.
    GoThere,
    /// Leaves the list, and reads on from where it was opened.
    GoBack,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VerdictAction {
    Confirm,
    Cancel,
    Comment,
    ToggleUnacceptable(Side),
    ToggleLeak,
    Change(Choice),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkipAction {
    Confirm,
    Cancel,
    NoFlawsFound,
}

/// The answers to "You changed this finished pair".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnconfirmedAction {
    Confirm,
    Drop,
    Postpone,
    Stay,
}

/// The answers to "Quit with unsaved work?"
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LeaveAction {
    SaveAndQuit,
    Stay,
    QuitUnsaved,
}
