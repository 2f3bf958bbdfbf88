//! What the reader can be asked to do, and the keys that ask it.

use crossterm::event::KeyCode::{Down, Esc, Left, Right, Tab, Up};

use crate::terminal::bindings::Dialog;
use crate::terminal::keys::Key::{Char, Named, Shift};
use crate::terminal::keys::{Group, bind};
use crate::terminal::movement::Direction::{self, Backward, Forward};
use crate::terminal::movement::Move::{self, Landmark, Line, Page, Word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Move(Move),
    Extend(Move),
    ToggleSelection,
    SwitchSide,
    BackOut,
    GoToTask,
    ListFiles,
    StepFile(Direction),
    StartSearch,
    StepMatch(Direction),
    ToggleDiff,
    ToggleZoom,
    ToggleScrollTogether,
    ToggleRaw,
    OpenInViewer,
    /// Ends the search box or the list of files.
    Answer(Dialog),
}

pub const READING: Group<Action> = Group { title: "Reading", bindings: &[
    bind(&[(Named(Tab), Action::SwitchSide)], "side",
        "Change side, or go from the task to the side beside it"),
    bind(&[(Char('v'), Action::ToggleSelection)], "select",
        "Start or drop a selection; arrows or a mouse drag extend it")
        .also(&[
            (Shift(Up), Action::Extend(Line(Backward))),
            (Shift(Down), Action::Extend(Line(Forward))),
            (Shift(Left), Action::Extend(Word(Backward))),
            (Shift(Right), Action::Extend(Word(Forward))),
        ]),
    bind(&[(Named(Left), Action::Move(Word(Backward))), (Named(Right), Action::Move(Word(Forward)))], "",
        "Move by words, to select part of a line")
        .also(&[(Char('h'), Action::Move(Word(Backward))), (Char('l'), Action::Move(Word(Forward)))]),
    bind(&[(Char(' '), Action::Move(Page(Forward)))], "",
        "Read on by a page"),
    bind(&[(Named(Esc), Action::BackOut)], "",
        "Back out of anything"),
]};

pub const VIEWS: Group<Action> = Group { title: "Views", bindings: &[
    bind(&[(Char('t'), Action::GoToTask)], "task",
        "Open the task and its input files beside this side; from there, close them"),
    bind(&[(Char('o'), Action::ListFiles)], "files",
        "List the files of both sides and the task"),
    bind(&[(Char(','), Action::StepFile(Backward)), (Char('.'), Action::StepFile(Forward))], "",
        "Open the previous or next file, with its counterpart"),
    bind(&[(Char('n'), Action::StepMatch(Forward)), (Char('N'), Action::StepMatch(Backward))], "match",
        "Go to the next or previous match"),
    bind(&[(Char('['), Action::Move(Landmark(Backward))), (Char(']'), Action::Move(Landmark(Forward)))], "jump",
        "Jump to the previous or next heading or, in the diff, difference"),
    bind(&[(Char('/'), Action::StartSearch)], "find",
        "Search both sides and the task"),
    bind(&[(Char('d'), Action::ToggleDiff)], "diff",
        "Show or hide the differences"),
    bind(&[(Char('z'), Action::ToggleZoom)], "zoom",
        "Give one side, or the task, the whole window"),
    bind(&[(Char('='), Action::ToggleScrollTogether)], "",
        "Scroll the sides together or apart"),
    bind(&[(Char('r'), Action::ToggleRaw)], "raw",
        "Show the raw text, or render it again"),
    bind(&[(Char('O'), Action::OpenInViewer)], "",
        "Open a cleaned copy of a document, picture or page in your system's viewer"),
]};
