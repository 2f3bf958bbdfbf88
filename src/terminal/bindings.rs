//! The groups of keys that mean the same on every screen.

use crossterm::event::KeyCode::{Down, End, Enter, Esc, Home, PageDown, PageUp, Tab, Up};

use super::keys::Key::{Char, Ctrl, Named};
use super::keys::{Binding, Group, Key, bind};
use super::movement::Direction::{Backward, Forward};
use super::movement::Move;

/// What the frame round a screen does by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum General {
    Help,
    Quit,
    Redraw,
    ToggleMouse,
}

/// The two ways out of a list, a text box or a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialog {
    Confirm,
    Cancel,
}

pub const ALWAYS: Group<General> = Group { title: "Anywhere", bindings: &[
    bind(&[(Ctrl('c'), General::Quit)], "",
        "Save and quit, even while typing"),
    bind(&[(Ctrl('l'), General::Redraw)], "",
        "Draw the screen again"),
]};

const HELP: Binding<General> = bind(&[(Char('?'), General::Help)], "help",
    "Show the keys");

const MOUSE: Binding<General> = bind(&[(Char('M'), General::ToggleMouse)], "",
    "Give the mouse back to the terminal, to copy text; or take it again");

const QUIT_KEYS: &[(Key, General)] = &[(Char('q'), General::Quit)];

pub const GENERAL: Group<General> = Group { title: "General", bindings: &[
    HELP, bind(QUIT_KEYS, "quit", "Save and quit"), MOUSE,
]};

/// The same keys, for the help of a screen that has nothing to save.
pub const GENERAL_READ_ONLY: Group<General> = Group { title: "General", bindings: &[
    HELP, bind(QUIT_KEYS, "quit", "Quit"), MOUSE,
]};

pub const MOVING: Group<Move> = Group { title: "Moving", bindings: &[
    bind(&[(Named(Up), Move::Line(Backward)), (Named(Down), Move::Line(Forward))], "move",
        "Move a line")
        .also(&[(Char('k'), Move::Line(Backward)), (Char('j'), Move::Line(Forward))]),
    bind(&[(Named(PageUp), Move::Page(Backward)), (Named(PageDown), Move::Page(Forward))], "",
        "Move a page; the mouse wheel scrolls too")
        .also(&[(Ctrl('u'), Move::Page(Backward)), (Ctrl('d'), Move::Page(Forward))]),
    bind(&[(Named(Home), Move::End(Backward)), (Named(End), Move::End(Forward))], "",
        "Go to the start or the end")
        .also(&[(Char('g'), Move::End(Backward)), (Char('G'), Move::End(Forward))]),
]};

/// A page can only be closed, so its keys carry no action.
pub const PAGE: Group<()> = Group { title: "A page", bindings: &[
    bind(&[(Named(Esc), ())], "close",
        "Close the page")
        .also(&[(Named(Enter), ()), (Char('?'), ()), (Named(Tab), ())]),
]};

pub const TYPING: Group<Dialog> = Group { title: "Typing", bindings: &[
    bind(&[(Named(Enter), Dialog::Confirm)], "done",
        "Keep the text"),
    bind(&[(Named(Esc), Dialog::Cancel)], "back",
        "Go back"),
]};

pub const LIST: Group<Dialog> = Group { title: "A list", bindings: &[
    bind(&[(Named(Enter), Dialog::Confirm)], "choose",
        "Choose this one"),
    bind(&[(Named(Esc), Dialog::Cancel)], "back",
        "Go back"),
]};
