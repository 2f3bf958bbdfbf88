//! The keys of the review screen.

use crossterm::event::KeyCode::{Delete, Enter, Esc, Tab, Up};

use super::action::{
    Action, Check, Discuss, FlawKind, FlawsAction, Judge, LeaveAction, Navigate, NoteAction,
    SkipAction, UnconfirmedAction, VerdictAction,
};
use crate::reviewer::{Choice, Guess, Side};
use crate::terminal::keys::Key::{Char, Ctrl, Named};
use crate::terminal::keys::{Group, bind};
use crate::terminal::movement::Direction::{Backward, Forward};

pub const JUDGING: Group<Judge> = Group { title: "Judging", bindings: &[
    bind(&[(Char('f'), Judge::Cite(FlawKind::Wrong))], "flaw",
        "Cite a flaw in the selection, or else the cursor's line"),
    bind(&[(Char('m'), Judge::Cite(FlawKind::Missing))], "missing",
        "Cite something missing: quote the task, or the side that has it"),
    bind(&[(Char('1'), Judge::Choose(Choice::Left)), (Char('2'), Judge::Choose(Choice::Right)), (Char('0'), Judge::Choose(Choice::Tie))], "verdict",
        "Give the verdict: left is better, right is better, or a tie"),
    bind(&[(Char('b'), Judge::Cite(FlawKind::Shared))], "",
        "Cite a flaw that both sides share"),
    bind(&[(Char('!'), Judge::ToggleLastSerious)], "",
        "Mark the last flaw as serious, or not"),
    bind(&[(Char('e'), Judge::ListFlaws)], "",
        "Go to your flaws, to edit or delete one"),
    bind(&[(Char('u'), Judge::Undo)], "undo",
        "Bring back a deleted flaw, an abandoned note, or one from another window"),
    bind(&[(Char('s'), Judge::Skip)], "skip",
        "Skip the pair, with a reason"),
    bind(&[(Char('a'), Judge::ToggleLeak)], "gives it away",
        "Mark the pair as giving away how a side was made, or take the mark off"),
]};

/// These come before [`JUDGING`], and so take its key for skipping.
pub const DISCUSSING: Group<Discuss> = Group { title: "In a discussion", bindings: &[
    bind(&[(Char('e'), Discuss::ListOthersFlaws)], "flaws",
        "Step through their flaws and yours, each in its place"),
    bind(&[(Char('s'), Discuss::Stand)], "stand",
        "Stand by your verdict; a discussion has no skip"),
    bind(&[(Char('1'), Discuss::Change(Choice::Left)), (Char('2'), Discuss::Change(Choice::Right)), (Char('0'), Discuss::Change(Choice::Tie))], "change",
        "Change your mind: left is better, right is better, or a tie"),
    bind(&[(Char('c'), Discuss::ShowOthers)], "their words",
        "Read their comment and notes in full"),
]};

pub const CHECKING: Group<Check> = Group { title: "Checklist", bindings: &[
    bind(&[(Char('y'), Check::Mark(Some(true)))], "pass",
        "This side meets the assertion"),
    bind(&[(Char('x'), Check::Mark(Some(false)))], "fail",
        "It does not"),
    bind(&[(Char('u'), Check::Mark(None))], "unsure",
        "You cannot tell"),
    bind(&[(Char('-'), Check::StepAssertion(Backward)), (Char('+'), Check::StepAssertion(Forward))], "assertion",
        "Go to the previous or next assertion"),
]};

pub const PAIRS: Group<Navigate> = Group { title: "Pairs", bindings: &[
    bind(&[(Char('p'), Navigate::ListPairs)], "pairs",
        "List your pairs, to go back and revise"),
    bind(&[(Char('<'), Navigate::StepPair(Backward)), (Char('>'), Navigate::StepPair(Forward))], "",
        "Open the previous or next pair"),
    bind(&[(Char('w'), Navigate::SaveFiles)], "",
        "Save this pair as plain files, to compile or run them"),
    bind(&[(Char('i'), Navigate::ShowOpening)], "",
        "Show the opening page and the organiser's brief"),
]};

pub const UNSAVED: Group<Action> = Group { title: "When saving fails", bindings: &[
    bind(&[(Ctrl('r'), Action::SaveAgain)], "save again",
        "Try to save again"),
]};

pub const LEAVING: Group<LeaveAction> = Group { title: "Leaving", bindings: &[
    bind(&[(Named(Enter), LeaveAction::SaveAndQuit)], "try again",
        "Save and quit"),
    bind(&[(Named(Esc), LeaveAction::Stay)], "stay",
        "Go back"),
    bind(&[(Char('Q'), LeaveAction::QuitUnsaved)], "quit and print the notes",
        "Quit without saving"),
]};

pub const UNCONFIRMED: Group<UnconfirmedAction> = Group { title: "Leaving a finished pair that you changed", bindings: &[
    bind(&[(Named(Enter), UnconfirmedAction::Confirm)], "confirm them",
        "Confirm the changes, so that they count"),
    bind(&[(Char('x'), UnconfirmedAction::Drop)], "drop them",
        "Drop the changes"),
    bind(&[(Named(Tab), UnconfirmedAction::Postpone)], "decide later",
        "Keep them, and decide later"),
    bind(&[(Named(Esc), UnconfirmedAction::Stay)], "back",
        "Go back to the pair"),
]};

pub const PAGE: Group<Action> = Group { title: "A page", bindings: &[
    bind(&[(Named(Enter), Action::Close)], "go on",
        "Go on")
        .also(&[(Named(Esc), Action::Close)]),
]};

pub const CLOSING: Group<Action> = Group { title: "The last page", bindings: &[
    bind(&[(Char('p'), Action::Navigate(Navigate::ListPairs))], "revise a pair",
        "List your pairs"),
    bind(&[(Named(Esc), Action::Close)], "back",
        "Go back to the last pair"),
]};

pub const NOTE: Group<NoteAction> = Group { title: "Writing a note", bindings: &[
    bind(&[(Named(Enter), NoteAction::Save)], "save",
        "Save the flaw"),
    bind(&[(Named(Esc), NoteAction::SetAside)], "set aside",
        "Set the note aside"),
    bind(&[(Named(Tab), NoteAction::ChangeSide)], "side at fault",
        "Change the side at fault: left, right or both"),
    bind(&[(Named(Up), NoteAction::Up)], "earlier notes",
        "Reuse one of your earlier notes"),
    bind(&[(Ctrl('s'), NoteAction::ToggleSerious)], "serious",
        "Mark the flaw as serious, or not"),
]};

pub const FLAWS: Group<FlawsAction> = Group { title: "In your flaws", bindings: &[
    bind(&[(Named(Enter), FlawsAction::GoThere)], "go there",
        "Read on from its place"),
    bind(&[(Char('e'), FlawsAction::Edit)], "edit",
        "Edit it"),
    bind(&[(Char('x'), FlawsAction::Delete)], "delete",
        "Delete it")
        .also(&[(Named(Delete), FlawsAction::Delete)]),
    bind(&[(Char('!'), FlawsAction::ToggleSerious)], "serious",
        "Mark it as serious, or not"),
    bind(&[(Char('u'), FlawsAction::Undo)], "undo",
        "Undo a deletion"),
    bind(&[(Named(Esc), FlawsAction::GoBack)], "back",
        "Go back to where you were reading"),
]};

pub const OTHERS_FLAWS: Group<FlawsAction> = Group { title: "In another's flaws", bindings: &[
    bind(&[(Named(Enter), FlawsAction::GoThere)], "go there",
        "Read on from its place"),
    bind(&[(Named(Esc), FlawsAction::GoBack)], "back",
        "Go back to where you were reading"),
]};

pub const VERDICT: Group<VerdictAction> = Group { title: "Giving a verdict", bindings: &[
    bind(&[(Named(Enter), VerdictAction::Confirm)], "confirm",
        "Confirm it"),
    bind(&[(Named(Esc), VerdictAction::Cancel)], "back",
        "Go back"),
    bind(&[(Char('c'), VerdictAction::Comment)], "comment",
        "Add a comment"),
    bind(&[(Char('l'), VerdictAction::ToggleUnacceptable(Side::Left)), (Char('r'), VerdictAction::ToggleUnacceptable(Side::Right))], "unacceptable",
        "Mark left or right as unacceptable"),
    bind(&[(Char('1'), VerdictAction::Change(Choice::Left)), (Char('2'), VerdictAction::Change(Choice::Right)), (Char('0'), VerdictAction::Change(Choice::Tie))], "change",
        "Change it"),
    bind(&[(Char('a'), VerdictAction::ToggleLeak)], "gives it away",
        "Mark the pair as giving away how a side was made, or take the mark off"),
]};

pub const GUESS: Group<Option<Guess>> = Group { title: "Guessing", bindings: &[
    bind(&[(Char('1'), Some(Guess::Left))], "left",
        "Left was under test"),
    bind(&[(Char('2'), Some(Guess::Right))], "right",
        "Right was under test"),
    bind(&[(Char('0'), Some(Guess::Unsure))], "unsure",
        "You cannot tell"),
    bind(&[(Named(Enter), None)], "no answer",
        "Give no answer")
        .also(&[(Named(Esc), None)]),
]};

pub const SKIP: Group<SkipAction> = Group { title: "Skipping", bindings: &[
    bind(&[(Named(Enter), SkipAction::Confirm)], "skip",
        "Skip the pair"),
    bind(&[(Named(Esc), SkipAction::Cancel)], "back",
        "Go back"),
    bind(&[(Named(Tab), SkipAction::NoFlawsFound)], "no flaws found",
        "Give \"No flaws found\" as the reason"),
]};
