//! The `vet` screen: one suspect at a time, with no case, side or arm.

#[rustfmt::skip]
mod keys;
mod layout;
mod queue;
#[cfg(test)]
mod tests;
mod view;

use std::ops::Range;

use keys::{Action, DECIDING, MOVING_ON, SELECTING};
use layout::Layout;
use queue::Queue;
use rand::Rng;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Rulings;
use crate::organiser::blinding::Choice;
use crate::organiser::study::{Suspect, Unit};
use crate::terminal::bindings::{ALWAYS, GENERAL};
use crate::terminal::keys::Keymap;
use crate::terminal::movement::Direction;
use crate::terminal::pointer::{Gesture, Pointer};
use crate::terminal::{Flow, Screen};

pub struct Vet {
    queue: Queue,
    selection: Option<Selection>,
    /// The first row shown. With none, the selection or the first term is kept in view.
    scroll: Option<usize>,
    layout: Layout,
    areas: view::Areas,
    /// Why the changes could not be made when the screen was last closed.
    failure: Option<String>,
}

/// Two words of the layout, either of which may be the earlier.
#[derive(Debug, Clone, Copy)]
struct Selection {
    fixed: usize,
    moving: usize,
}

impl Vet {
    pub fn new(suspects: Vec<Suspect>, random: &mut impl Rng) -> Self {
        let (selection, scroll, layout, areas, failure) = Default::default();
        Self { queue: Queue::new(suspects, random), selection, scroll, layout, areas, failure }
    }

    pub fn rulings(&self) -> Rulings {
        self.queue.rulings()
    }

    pub fn show_failure(&mut self, cause: String) {
        self.failure = Some(cause);
    }

    /// Nothing is ever cut from the middle of a line of code or of a path.
    fn can_select(&self) -> bool {
        self.queue.current().is_some_and(|item| item.suspect.unit == Unit::Sentence)
    }

    /// The selected bytes of the suspect.
    fn selected(&self) -> Option<Range<usize>> {
        let Selection { fixed, moving } = self.selection?;
        let (first, last) =
            (self.layout.words.get(fixed.min(moving))?, self.layout.words.get(fixed.max(moving))?);
        Some(first.range.start..last.range.end)
    }

    fn first_term(&self) -> Option<Selection> {
        let item = self.queue.current()?;
        let term = item.terms_left().next().or(item.suspect.terms.first())?;
        let [moving, fixed] =
            [term.start, term.end.saturating_sub(1)].map(|offset| self.layout.word_at(offset));
        Some(Selection { fixed, moving })
    }

    fn top_row(&self) -> usize {
        let height = usize::from(self.areas.text.height);
        let focus = self
            .selection
            .or_else(|| self.first_term())
            .and_then(|it| self.layout.words.get(it.moving));
        let following = focus.map_or(0, |word| word.row.saturating_sub(height / 2));
        self.scroll.unwrap_or(following).min(self.layout.rows().saturating_sub(height))
    }

    fn scroll_by_a_row(&mut self, direction: Direction) {
        self.scroll = Some(step(self.top_row(), direction, usize::MAX));
    }
}

impl Screen for Vet {
    type Action = Action;

    fn help() -> String {
        [
            DECIDING.markdown(),
            MOVING_ON.markdown(),
            SELECTING.markdown(),
            GENERAL.markdown(),
            ALWAYS.markdown(),
        ]
        .join("\n")
    }

    fn keys(&self) -> Keymap<Action> {
        let own = |action| action;
        match (self.selection, self.queue.current()) {
            (Some(_), _) => Keymap::of(&SELECTING, own),
            (None, Some(_)) => Keymap::of(&DECIDING, own).with(&MOVING_ON, own),
            (None, None) => Keymap::of(&MOVING_ON, own),
        }
    }

    fn suggests(&self, action: Action) -> bool {
        match action {
            Action::Select => self.can_select(),
            Action::Undo => self.queue.can_undo(),
            Action::KeepAll => self.queue.others_alike().next().is_some(),
            _ => true,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        let last_word = self.layout.words.len().saturating_sub(1);
        let (selected, selection) = (self.selected(), self.selection.take());
        match action {
            Action::Cut => self.queue.choose(Choice::Cut),
            Action::Keep => self.queue.choose(Choice::Keep),
            Action::LeaveOut => self.queue.choose(Choice::LeaveOutPair),
            Action::KeepAll => self.queue.keep_alike(),
            Action::Undo => self.queue.undo(),
            Action::Go(direction) => self.queue.go(direction),
            Action::Scroll(direction) => {
                self.scroll_by_a_row(direction);
                return Flow::Stay;
            }
            Action::Select if self.can_select() => self.selection = self.first_term(),
            Action::MoveEnd(direction) => {
                self.selection = selection
                    .map(|it| Selection { moving: step(it.moving, direction, last_word), ..it });
            }
            Action::SwapEnds => {
                self.selection =
                    selection.map(|it| Selection { fixed: it.moving, moving: it.fixed })
            }
            Action::CutSelection => selected.iter().for_each(|part| self.queue.cut_part(part)),
            Action::Select | Action::Cancel => {}
        }
        self.scroll = None;
        Flow::Stay
    }

    fn point(&mut self, Pointer { gesture, at }: Pointer) {
        let (area, top) = (self.areas.text, self.top_row());
        let word = self.layout.word_in(
            top + usize::from(at.y.saturating_sub(area.y)),
            at.x.saturating_sub(area.x).into(),
        );
        match gesture {
            Gesture::Wheel(direction) => self.scroll_by_a_row(direction),
            Gesture::Press if self.can_select() && area.contains(at) => {
                self.scroll = Some(top);
                self.selection = Some(Selection { fixed: word, moving: word });
            }
            Gesture::Press => self.selection = None,
            Gesture::Drag => {
                self.selection = self.selection.map(|it| Selection { moving: word, ..it })
            }
        }
    }

    fn fit(&mut self, area: Rect) {
        self.areas = view::Areas::within(area);
        let layout =
            self.queue.current().map(|item| Layout::new(&item.suspect, self.areas.text.width));
        self.layout = layout.unwrap_or_default();
    }

    fn draw(&self, buffer: &mut Buffer) {
        view::draw(self, buffer);
    }

    fn tick(&mut self) -> bool {
        false
    }
}

fn step(from: usize, direction: Direction, last: usize) -> usize {
    match direction {
        Direction::Backward => from.saturating_sub(1),
        Direction::Forward => from.saturating_add(1).min(last),
    }
}
