//! The key table. Within a group, the footer drops words from the end when it is short of room.

use crossterm::event::KeyCode as Code;

use super::action::Action::{self, Extend, Move as Go};
use super::action::Move::{End, Landmark, Line, Page, Word};
use super::action::Way::{Back, On};
use super::action::{Field, Settlement};
use super::keys::Key::{self, Char, Ctrl, Named, Shift};
use super::keys::{Binding, Group};
use crate::reviewer::{Choice, Guess, Side};

const UP: Action = Go(Line(Back));
const DOWN: Action = Go(Line(On));

const fn bind(keys: &'static [(Key, Action)], word: &'static str, help: &'static str) -> Binding {
    Binding { keys, also: &[], word, help }
}

impl Binding {
    const fn also(self, also: &'static [(Key, Action)]) -> Self {
        Self { also, ..self }
    }
}

pub const ALWAYS: Group = Group { title: "Anywhere", bindings: &[
    bind(&[(Ctrl('c'), Action::Quit)], "",
        "Save and quit, even while typing"),
    bind(&[(Ctrl('l'), Action::Redraw)], "",
        "Draw the screen again"),
]};

pub const GENERAL: Group = Group { title: "General", bindings: &[
    bind(&[(Char('?'), Action::Help)], "help",
        "Show the keys"),
    bind(&[(Char('q'), Action::Quit)], "quit",
        "Save and quit"),
    bind(&[(Char('M'), Action::ToggleMouse)], "",
        "Give the mouse back to the terminal, to copy text; or take it again"),
]};

pub const MOVING: Group = Group { title: "Moving", bindings: &[
    bind(&[(Named(Code::Up), UP), (Named(Code::Down), DOWN)], "move",
        "Move a line")
        .also(&[(Char('k'), UP), (Char('j'), DOWN)]),
    bind(&[(Named(Code::PageUp), Go(Page(Back))), (Named(Code::PageDown), Go(Page(On)))], "",
        "Move a page; the mouse wheel scrolls too")
        .also(&[(Ctrl('u'), Go(Page(Back))), (Ctrl('d'), Go(Page(On)))]),
    bind(&[(Named(Code::Home), Go(End(Back))), (Named(Code::End), Go(End(On)))], "",
        "Go to the start or the end")
        .also(&[(Char('g'), Go(End(Back))), (Char('G'), Go(End(On)))]),
]};

pub const READING: Group = Group { title: "Reading", bindings: &[
    bind(&[(Named(Code::Tab), Action::Switch)], "side",
        "Change side"),
    bind(&[(Char('v'), Action::Select)], "select",
        "Start or drop a selection; arrows or a mouse drag extend it")
        .also(&[(Shift(Code::Up), Extend(Line(Back))), (Shift(Code::Down), Extend(Line(On))), (Shift(Code::Left), Extend(Word(Back))), (Shift(Code::Right), Extend(Word(On)))]),
    bind(&[(Named(Code::Left), Go(Word(Back))), (Named(Code::Right), Go(Word(On)))], "",
        "Move by words, to select part of a line")
        .also(&[(Char('h'), Go(Word(Back))), (Char('l'), Go(Word(On)))]),
    bind(&[(Char(' '), Go(Page(On)))], "",
        "Read on by a page"),
    bind(&[(Named(Code::Esc), Action::Back)], "",
        "Back out of anything"),
]};

pub const VIEWS: Group = Group { title: "Views", bindings: &[
    bind(&[(Char('t'), Action::Task)], "task",
        "Read the whole task and its files"),
    bind(&[(Char('o'), Action::Files)], "files",
        "List both sides' files"),
    bind(&[(Char(','), Action::File(Back)), (Char('.'), Action::File(On))], "",
        "Open the previous or next file, with its counterpart"),
    bind(&[(Char('n'), Action::Match(On)), (Char('N'), Action::Match(Back))], "match",
        "Go to the next or previous match"),
    bind(&[(Char('['), Go(Landmark(Back))), (Char(']'), Go(Landmark(On)))], "jump",
        "Jump to the previous or next heading or, in the diff, difference"),
    bind(&[(Char('/'), Action::Find)], "find",
        "Search both sides"),
    bind(&[(Char('d'), Action::Diff)], "diff",
        "Show or hide the differences"),
    bind(&[(Char('z'), Action::Zoom)], "zoom",
        "Give one side the full width"),
    bind(&[(Char('='), Action::Together)], "",
        "Scroll the sides together or apart"),
    bind(&[(Char('r'), Action::Raw)], "raw",
        "Show the raw text, or render it again"),
]};

pub const JUDGING: Group = Group { title: "Judging", bindings: &[
    bind(&[(Char('f'), Action::Cite)], "flaw",
        "Cite a flaw in the selection, or else the cursor's line"),
    bind(&[(Char('m'), Action::CiteMissing)], "missing",
        "Cite something missing: quote the task, or the side that has it"),
    bind(&[(Char('1'), Action::Choose(Choice::Left)), (Char('2'), Action::Choose(Choice::Right)), (Char('0'), Action::Choose(Choice::Tie))], "verdict",
        "Give the verdict: left is better, right is better, or a tie"),
    bind(&[(Char('b'), Action::CiteBoth)], "",
        "Cite a flaw that both sides share"),
    bind(&[(Char('!'), Action::Serious)], "",
        "Mark the last flaw as serious, or not"),
    bind(&[(Char('e'), Action::Flaws)], "",
        "Go to your flaws, to edit or delete one"),
    bind(&[(Char('u'), Action::Undo)], "undo",
        "Bring back a deleted flaw or an abandoned note"),
    bind(&[(Char('s'), Action::Skip)], "skip",
        "Skip the pair, with a reason"),
]};

pub const CHECKING: Group = Group { title: "Checklist", bindings: &[
    bind(&[(Char('y'), Action::Mark(Some(true)))], "pass",
        "This side meets the assertion"),
    bind(&[(Char('x'), Action::Mark(Some(false)))], "fail",
        "It does not"),
    bind(&[(Char('u'), Action::Mark(None))], "unsure",
        "You cannot tell"),
    bind(&[(Char('-'), Action::Item(Back)), (Char('+'), Action::Item(On))], "assertion",
        "Go to the previous or next assertion"),
]};

pub const PAIRS: Group = Group { title: "Pairs", bindings: &[
    bind(&[(Char('p'), Action::Pairs)], "pairs",
        "List your pairs, to go back and revise"),
    bind(&[(Char('<'), Action::Pair(Back)), (Char('>'), Action::Pair(On))], "",
        "Open the previous or next pair"),
    bind(&[(Char('w'), Action::SaveFiles)], "",
        "Save this pair as plain files, to compile or run them"),
    bind(&[(Char('i'), Action::Opening)], "",
        "Show the opening page and the organiser's brief"),
]};

pub const UNSAVED: Group = Group { title: "When saving fails", bindings: &[
    bind(&[(Ctrl('r'), Action::Retry)], "save again",
        "Try to save again"),
]};

pub const LEAVING: Group = Group { title: "Leaving", bindings: &[
    bind(&[(Named(Code::Enter), Action::Retry)], "try again",
        "Save and quit"),
    bind(&[(Named(Code::Esc), Action::Back)], "stay",
        "Go back"),
    bind(&[(Char('Q'), Action::Confirm)], "quit and print the notes",
        "Quit without saving"),
]};

pub const OPENING: Group = Group { title: "The opening page", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "go on",
        "Go on")
        .also(&[(Named(Code::Esc), Action::Back)]),
]};

pub const CLOSING: Group = Group { title: "The last page", bindings: &[
    bind(&[(Char('p'), Action::Pairs)], "revise a pair",
        "List your pairs"),
    bind(&[(Named(Code::Esc), Action::Back)], "back",
        "Go back to the last pair"),
]};

pub const PAGE: Group = Group { title: "A page", bindings: &[
    bind(&[(Named(Code::Esc), Action::Back)], "close",
        "Close the page")
        .also(&[(Named(Code::Enter), Action::Back), (Char('?'), Action::Back), (Named(Code::Tab), Action::Back)]),
]};

pub const TYPING: Group = Group { title: "Typing", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "done",
        "Keep the text"),
    bind(&[(Named(Code::Esc), Action::Back)], "back",
        "Go back"),
]};

pub const LIST: Group = Group { title: "A list", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "choose",
        "Choose this one"),
    bind(&[(Named(Code::Esc), Action::Back)], "back",
        "Go back"),
]};

pub const NOTE: Group = Group { title: "Writing a note", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "save",
        "Save the flaw"),
    bind(&[(Named(Code::Esc), Action::Back)], "cancel",
        "Set the note aside"),
    bind(&[(Named(Code::Tab), Action::Switch)], "side at fault",
        "Change the side at fault: left, right or both"),
    bind(&[(Named(Code::Up), UP)], "earlier notes",
        "Reuse one of your earlier notes"),
    bind(&[(Ctrl('s'), Action::Serious)], "serious",
        "Mark the flaw as serious, or not"),
]};

pub const FLAWS: Group = Group { title: "In your flaws", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "go there",
        "Read on from its place"),
    bind(&[(Char('e'), Action::Edit)], "edit",
        "Edit it"),
    bind(&[(Char('x'), Action::Delete)], "delete",
        "Delete it")
        .also(&[(Named(Code::Delete), Action::Delete)]),
    bind(&[(Char('!'), Action::Serious)], "serious",
        "Mark it as serious, or not"),
    bind(&[(Char('u'), Action::Undo)], "undo",
        "Undo a deletion"),
    bind(&[(Named(Code::Esc), Action::Back)], "back",
        "Go back"),
]};

pub const VERDICT: Group = Group { title: "Giving a verdict", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "confirm",
        "Confirm it"),
    bind(&[(Named(Code::Esc), Action::Back)], "back",
        "Go back"),
    bind(&[(Char('c'), Action::Comment)], "comment",
        "Add a comment"),
    bind(&[(Char('l'), Action::Unacceptable(Side::Left)), (Char('r'), Action::Unacceptable(Side::Right))], "unacceptable",
        "Mark left or right as unacceptable"),
    bind(&[(Char('1'), Action::Choose(Choice::Left)), (Char('2'), Action::Choose(Choice::Right)), (Char('0'), Action::Choose(Choice::Tie))], "change",
        "Change it"),
]};

pub const GUESS: Group = Group { title: "Guessing", bindings: &[
    bind(&[(Char('1'), Action::Guess(Guess::Left))], "left",
        "Left was under test"),
    bind(&[(Char('2'), Action::Guess(Guess::Right))], "right",
        "Right was under test"),
    bind(&[(Char('0'), Action::Guess(Guess::Unsure))], "unsure",
        "You cannot tell"),
    bind(&[(Named(Code::Enter), Action::Back)], "pass",
        "Give no answer")
        .also(&[(Named(Code::Esc), Action::Back)]),
]};

pub const SKIP: Group = Group { title: "Skipping", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "skip",
        "Skip the pair"),
    bind(&[(Named(Code::Esc), Action::Back)], "back",
        "Go back"),
    bind(&[(Named(Code::Tab), Action::Switch)], "no flaws found",
        "Give \"No flaws found\" as the reason"),
]};

pub const FINDINGS: Group = Group { title: "Findings", bindings: &[
    bind(&[(Char('a'), Action::Draft)], "assertion",
        "Draft an assertion, or edit the one that it has")
        .also(&[(Named(Code::Enter), Action::Draft)]),
    bind(&[(Char(' '), Action::Select)], "pick",
        "Pick it, to merge"),
    bind(&[(Char('m'), Action::Merge)], "merge",
        "Merge the picked findings; if only one is picked, merge it with this one"),
    bind(&[(Char('w'), Action::Write)], "write",
        "Preview the edit of the eval cases, and make it"),
    bind(&[(Char('u'), Action::Undo)], "undo",
        "Undo the last change"),
    bind(&[(Named(Code::Left), Go(Word(Back))), (Named(Code::Right), Go(Word(On)))], "quotes",
        "Step through its flaws, each quote in its place")
        .also(&[(Char('h'), Go(Word(Back))), (Char('l'), Go(Word(On)))]),
    bind(&[(Char('r'), Action::Replace)], "replace",
        "Draft an assertion in place of a wrong one"),
    bind(&[(Char('c'), Action::Settle(Settlement::Covered))], "covered",
        "End it as already covered; again, reopen it"),
    bind(&[(Char('g'), Action::Settle(Settlement::GraderWrong))], "grader wrong",
        "End it as something that the grader got wrong"),
    bind(&[(Char('x'), Action::Settle(Settlement::Dismissed))], "dismiss",
        "Dismiss it"),
    bind(&[(Char('s'), Action::Split)], "split",
        "Make the flaw in view a finding of its own"),
    bind(&[(Char('n'), Action::Similar)], "similar",
        "Pick this one and the next that is similar"),
    bind(&[(Named(Code::Tab), Action::Switch)], "",
        "Show the case's assertions in full, or the quote again"),
    bind(&[(Named(Code::Esc), Action::Back)], "",
        "Drop what is picked"),
]};

pub const EDITOR: Group = Group { title: "Editing an assertion", bindings: &[
    bind(&[(Named(Code::Enter), Action::Confirm)], "save",
        "Save it"),
    bind(&[(Named(Code::Esc), Action::Back)], "cancel",
        "Leave it as it was"),
    bind(&[(Char('w'), Action::Field(Field::Wording))], "wording",
        "Edit the wording"),
    bind(&[(Char('p'), Action::Field(Field::Pattern))], "pattern",
        "Edit the pattern, and see the back-test as you type"),
    bind(&[(Char('y'), Action::Mark(Some(true))), (Char('x'), Action::Mark(Some(false)))], "pass, fail",
        "For wording alone: mark this run as a pass or a fail"),
    bind(&[(Char('a'), Action::Widen)], "all cases",
        "Widen it to all cases, or narrow it again"),
    bind(&[(Char('t'), Action::Kind)], "kind",
        "Change the kind"),
    bind(&[(Char('f'), Action::Field(Field::Files))], "files",
        "Edit the file filter"),
    bind(&[(Char('c'), Action::Cases)], "cases",
        "Choose the cases"),
    bind(&[(Named(Code::Left), Go(Word(Back))), (Named(Code::Right), Go(Word(On)))], "match",
        "Step through this run's matches, or else its files")
        .also(&[(Char('h'), Go(Word(Back))), (Char('l'), Go(Word(On)))]),
]};

pub const CASES: Group = Group { title: "Choosing cases", bindings: &[
    bind(&[(Char(' '), Action::Select)], "in or out",
        "Take the case in or out"),
    bind(&[(Named(Code::Enter), Action::Back)], "done",
        "Go back")
        .also(&[(Named(Code::Esc), Action::Back)]),
]};

pub const PREVIEW: Group = Group { title: "The preview", bindings: &[
    bind(&[(Char('y'), Action::Confirm)], "make this edit",
        "Make the edit")
        .also(&[(Named(Code::Enter), Action::Confirm)]),
    bind(&[(Named(Code::Esc), Action::Back)], "back",
        "Write nothing"),
]};

pub const REVIEW_HELP: &[&Group] =
    &[&JUDGING, &MOVING, &READING, &VIEWS, &PAIRS, &NOTE, &FLAWS, &VERDICT, &CHECKING, &GENERAL, &ALWAYS];
pub const FINDINGS_HELP: &[&Group] = &[&FINDINGS, &EDITOR];
