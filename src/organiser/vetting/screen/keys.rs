//! The keys of the `vet` screen.

use crossterm::event::KeyCode::{Backspace, Down, Enter, Esc, Left, Right, Tab, Up};

use crate::terminal::keys::Key::{Char, Named};
use crate::terminal::keys::{Group, bind};
use crate::terminal::movement::Direction::{self, Backward, Forward};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Cut,
    Keep,
    KeepAll,
    Select,
    LeaveOut,
    Undo,
    Go(Direction),
    Scroll(Direction),
    MoveEnd(Direction),
    SwapEnds,
    CutSelection,
    Cancel,
}

pub const DECIDING: Group<Action> = Group { title: "A suspect", bindings: &[
    bind(&[(Char('x'), Action::Cut)], "cut",
        "Cut the sentence or the comment; in code or a file name, rename the marked words"),
    bind(&[(Named(Enter), Action::Keep)], "keep",
        "Keep it: it gives nothing away")
        .also(&[(Char('k'), Action::Keep)]),
    bind(&[(Char('a'), Action::KeepAll)], "keep all",
        "Keep it, and every other that has only the same marked words"),
    bind(&[(Char('s'), Action::Select)], "select",
        "Select a part of the sentence to cut; dragging with the mouse does too"),
    bind(&[(Char('L'), Action::LeaveOut)], "leave pair out",
        "Leave its pair out of the review, as for a run that failed"),
    bind(&[(Named(Up), Action::Scroll(Backward)), (Named(Down), Action::Scroll(Forward))], "",
        "Scroll a long one"),
]};

pub const MOVING_ON: Group<Action> = Group { title: "Between suspects", bindings: &[
    bind(&[(Char('u'), Action::Undo)], "undo",
        "Undo the last decision; nothing changes until you quit")
        .also(&[(Named(Backspace), Action::Undo)]),
    bind(&[(Named(Left), Action::Go(Backward)), (Named(Right), Action::Go(Forward))], "",
        "Go to the previous or the next, deciding nothing"),
]};

pub const SELECTING: Group<Action> = Group { title: "Selecting", bindings: &[
    bind(&[(Named(Left), Action::MoveEnd(Backward)), (Named(Right), Action::MoveEnd(Forward))], "move",
        "Move this end of the selection by a word"),
    bind(&[(Named(Tab), Action::SwapEnds)], "other end",
        "Move the other end instead"),
    bind(&[(Char('x'), Action::CutSelection)], "cut",
        "Cut the selection")
        .also(&[(Named(Enter), Action::CutSelection)]),
    bind(&[(Named(Esc), Action::Cancel)], "back",
        "Select nothing"),
]};
