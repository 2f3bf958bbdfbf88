//! What the `browse` screen can be asked to do, and the keys that ask it.

use crossterm::event::KeyCode::{Enter, Esc};

use crate::reviewer::screen::reader;
use crate::terminal::bindings::Dialog;
use crate::terminal::keys::Key::{Char, Named};
use crate::terminal::keys::{Group, bind};
use crate::terminal::movement::Direction::{self, Backward, Forward};
use crate::terminal::movement::Move;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Read(reader::Action),
    StepPair(Direction),
    ListPairs,
    ListPassages,
    ShowDetails,
    ListCases,
    NextWinner,
    ToggleSplits,
    NextDissenter,
    ClearFilter,
    /// Moves in the list or the page that is open.
    Move(Move),
    /// Ends the list of pairs or of cases.
    Pick(Dialog),
    /// Goes back to reading.
    Close,
}

pub const BROWSING: Group<Action> = Group { title: "Browsing", bindings: &[
    bind(&[(Char('<'), Action::StepPair(Backward)), (Char('>'), Action::StepPair(Forward))], "pair",
        "Open the previous or next pair"),
    bind(&[(Char('e'), Action::ListPassages)], "flaws",
        "Step through the flaws and the cuts, each in its place"),
    bind(&[(Char('i'), Action::ShowDetails)], "details",
        "Show all that is known of the pair: comments, grades, judges' replies and cuts"),
    bind(&[(Char('p'), Action::ListPairs)], "list",
        "List the pairs"),
]};

pub const FILTERS: Group<Action> = Group { title: "Filters", bindings: &[
    bind(&[(Char('x'), Action::ClearFilter)], "all pairs",
        "Drop every filter"),
    bind(&[(Char('s'), Action::ToggleSplits)], "splits",
        "Keep only the splits"),
    bind(&[(Char('w'), Action::NextWinner)], "winner",
        "Keep only the pairs where the treatment is ahead; again, the baseline; again, neither"),
    bind(&[(Char('c'), Action::ListCases)], "case",
        "Keep only one case"),
    bind(&[(Char('J'), Action::NextDissenter)], "judge",
        "Keep only the pairs where a judge disagrees with the reviewers; again, the next judge"),
]};

pub const PASSAGES: Group<Action> = Group { title: "In the flaws and cuts", bindings: &[
    bind(&[(Named(Enter), Action::Close)], "read on",
        "Read on from its place")
        .also(&[(Named(Esc), Action::Close), (Char('e'), Action::Close)]),
]};
