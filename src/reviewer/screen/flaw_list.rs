//! Going back over the flaws cited on a pair, to edit, delete or restore one.

use super::action::FlawsAction;
use super::{Mode, Review, Undoable};
use crate::reviewer::{Flaw, UnfinishedFlaw};
use crate::terminal::picker::Picker;

impl Review {
    /// The reviewer's own flaws and then, in a discussion, those of the others.
    pub(super) fn listed_flaws(&self) -> impl Iterator<Item = &Flaw> {
        self.state.flaws().iter().chain(self.others_flaws())
    }

    pub(super) fn chosen_flaw(&self) -> Option<&Flaw> {
        self.listed_flaws().nth(self.flaw_list().chosen)
    }

    /// Outside the list no row is chosen, and the latest flaws are the ones in view.
    pub(super) fn flaw_list(&self) -> Picker {
        let length = self.listed_flaws().count();
        match self.mode {
            Mode::Flaws(list) => Picker { chosen: list.chosen, length },
            _ => Picker { chosen: length, length },
        }
    }

    /// Chooses a flaw in the list, and shows its place.
    pub(super) fn list_flaws(&mut self, chosen: usize) {
        if !matches!(self.mode, Mode::Flaws(_)) {
            self.before_flaw_list = Some(self.reader.bookmark());
        }
        let list = Picker::new(chosen, self.listed_flaws().count());
        let Some(Flaw { quote, .. }) = self.listed_flaws().nth(list.chosen).cloned() else {
            self.go_back_from_flaws();
            return self.say("No flaw is cited on this pair. Press f to cite one.");
        };
        self.reader.jump_to(self.state.pair(), quote.within(), quote.path(), quote.range().start);
        self.mode = Mode::Flaws(list);
    }

    pub(super) fn act_on_flaws(&mut self, action: FlawsAction) {
        let mut list = self.flaw_list();
        let index = list.chosen;
        // A verdict from another window may have fewer flaws than were listed.
        let Some(flaw) = self.chosen_flaw().cloned() else {
            return self.return_to_pair();
        };
        match action {
            FlawsAction::Move(step) => {
                list.go(step);
                self.list_flaws(list.chosen);
            }
            FlawsAction::Edit => {
                self.write_note(UnfinishedFlaw { replaces: Some(index), ..flaw.into() });
            }
            FlawsAction::Delete => {
                self.state.flaws_mut().remove(index);
                self.undo.push(Undoable::DeletedFlaw { index, flaw });
                self.save();
                self.list_flaws(index);
                self.say("Flaw deleted. Press u to bring it back.");
            }
            FlawsAction::ToggleSerious => self.toggle_serious(index),
            FlawsAction::Undo => self.undo(),
            FlawsAction::GoThere => self.return_to_pair(),
            FlawsAction::GoBack => self.go_back_from_flaws(),
        }
    }

    fn go_back_from_flaws(&mut self) {
        if let Some(bookmark) = self.before_flaw_list.take() {
            self.reader.return_to(self.state.pair(), bookmark);
        }
        self.return_to_pair();
    }

    pub(super) fn toggle_serious(&mut self, index: usize) {
        if index < self.state.flaws().len() {
            let flaw = &mut self.state.flaws_mut()[index];
            flaw.serious = !flaw.serious;
            self.save();
        }
    }

    pub(super) fn undo(&mut self) {
        match self.undo.pop() {
            Some(Undoable::AbandonedNote(typing)) => self.write_note(typing),
            Some(Undoable::DeletedFlaw { index, flaw }) => {
                let flaws = self.state.flaws_mut();
                flaws.insert(index.min(flaws.len()), flaw);
                self.save();
                self.return_to_pair();
            }
            None => {
                let has_resumed = self.state.resume_waiting_note();
                if has_resumed {
                    self.return_to_pair();
                } else {
                    self.say("There is nothing to undo.");
                }
            }
        }
    }
}
