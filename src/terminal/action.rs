//! What a key or the mouse asks for.

use ratatui::layout::Position;

use crate::reviewer::{Choice, Guess, Side};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Back,
    On,
}

impl Way {
    pub fn times(self, steps: usize) -> isize {
        let steps = isize::try_from(steps).unwrap_or(isize::MAX);
        if self == Self::On { steps } else { -steps }
    }

    /// The neighbour of `place` among `length` places, going round the ends.
    pub fn around(self, place: usize, length: usize) -> usize {
        let length = length.max(1);
        (place + if self == Self::On { 1 } else { length - 1 }) % length
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Line(Way),
    Word(Way),
    Page(Way),
    End(Way),
    /// To a heading or, in a diff, a difference.
    Landmark(Way),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Help,
    Quit,
    Redraw,
    ToggleMouse,
    Confirm,
    Back,
    Move(Move),
    Extend(Move),
    Select,
    Switch,
    Undo,
    // Reading a pair
    Find,
    Match(Way),
    Zoom,
    Together,
    Raw,
    Diff,
    Files,
    File(Way),
    Task,
    // Reviewing
    Cite,
    CiteMissing,
    CiteBoth,
    Flaws,
    Serious,
    Edit,
    Delete,
    Choose(Choice),
    Comment,
    Unacceptable(Side),
    Guess(Guess),
    Skip,
    Mark(Option<bool>),
    Item(Way),
    Pairs,
    Pair(Way),
    SaveFiles,
    Opening,
    Retry,
    // Findings
    Merge,
    Split,
    Similar,
    Draft,
    Replace,
    Settle(Settlement),
    Write,
    Field(Field),
    Kind,
    Cases,
    Widen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Settlement {
    Covered,
    GraderWrong,
    Dismissed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Wording,
    Pattern,
    Files,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pointer {
    pub gesture: Gesture,
    pub at: Position,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gesture {
    Press,
    Drag,
    Wheel(Way),
}
