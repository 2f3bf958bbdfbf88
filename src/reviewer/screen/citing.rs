//! Citing a flaw, and going back over the flaws cited.

use super::{Mode, Review, Undone};
use crate::reviewer::{Against, FilePosition, Flaw, Note, Quote, UnfinishedFlaw};
use crate::terminal::action::{Action, Move, Way};
use crate::terminal::picker::Picker;
use crate::terminal::text_box::TextBox;

pub fn note_box(note: &str) -> TextBox {
    TextBox::new(note, "What is wrong, and why does it matter?")
}

impl Review {
    pub(super) fn cite(&mut self, how: Action) {
        let (within, side) = (self.reader.focus(), self.reader.side);
        let shelf = self.reader.shelf(within);
        let quote = match self.desk.pair().quote(within, shelf.path(), shelf.pane.citable()) {
            Ok(quote) => quote,
            Err(error) => return self.say(format_args!(
                "Cannot cite this: {error}. Move to a line with text, or press t to quote the task."
            )),
        };
        let against = match how {
            Action::CiteBoth => Against::Both,
            Action::CiteMissing if !self.reader.is_on_task => side.other().into(),
            _ => side.into(),
        };
        self.write(UnfinishedFlaw {
            against,
            quote,
            note: String::new(),
            serious: false,
            replaces: None,
        });
    }

    fn write(&mut self, typing: UnfinishedFlaw) {
        self.desk.draft.typing = Some(typing);
        self.read_on();
    }

    pub(super) fn flaw_list(&self) -> Picker {
        let chosen = if let Mode::Flaws(list) = self.mode { list.chosen } else { usize::MAX };
        Picker { chosen, length: self.desk.flaws().len() }
    }

    pub(super) fn list_flaws(&mut self, chosen: usize) {
        let list = Picker::new(chosen, self.desk.flaws().len());
        let Some(flaw) = self.desk.flaws().get(list.chosen) else {
            self.mode = Mode::Reading;
            return self.say("No flaw is cited on this pair. Press f to cite one.");
        };
        self.reader.jump(self.desk.pair(), self.place_of(&flaw.quote));
        self.mode = Mode::Flaws(list);
    }

    fn place_of(&self, quote: &Quote) -> FilePosition {
        let file = self
            .desk
            .pair()
            .files(quote.within())
            .iter()
            .position(|file| file.path == quote.path());
        FilePosition {
            within: quote.within(),
            file: file.unwrap_or(0),
            offset: quote.range().start,
        }
    }

    pub(super) fn act_on_flaws(&mut self, action: Action) {
        match (&mut self.mode, action, &mut self.desk.draft.typing) {
            (Mode::Note(_), Action::Confirm, _) => self.keep_note(),
            (Mode::Note(_), Action::Back, _) => self.abandon_note(),
            (Mode::Note(_), Action::Serious, Some(typing)) => typing.serious ^= true,
            (Mode::Note(_), Action::Switch, Some(typing)) => {
                typing.against = match typing.against {
                    Against::Left => Against::Right,
                    Against::Right => Against::Both,
                    Against::Both => Against::Left,
                }
            }
            (Mode::Note(note), Action::Move(Move::Line(Way::Back)), _) => {
                if !note.go_up() {
                    let typed = note.text();
                    self.offer_notes(&typed);
                }
            }
            (Mode::EarlierNotes(list, _), Action::Move(step), _) => list.go(step),
            (Mode::EarlierNotes(list, notes), Action::Confirm, Some(typing)) => {
                typing.note = notes.swap_remove(list.chosen);
                self.read_on();
            }
            (&mut Mode::Flaws(list), _, _) => self.act_on_listed(list, action),
            _ => self.read_on(),
        }
    }

    fn act_on_listed(&mut self, mut list: Picker, action: Action) {
        let place = list.chosen;
        // A verdict from another window may have fewer flaws than were listed.
        let Some(flaw) = self.desk.flaws().get(place).cloned() else {
            return self.read_on();
        };
        match action {
            Action::Move(step) => {
                list.go(step);
                self.list_flaws(list.chosen);
            }
            Action::Serious => self.toggle_serious(place),
            Action::Undo => self.undo(),
            Action::Edit => {
                let Flaw { against, quote, note, serious } = flaw;
                self.write(UnfinishedFlaw {
                    against,
                    quote,
                    note: note.as_str().to_owned(),
                    serious,
                    replaces: Some(place),
                });
            }
            Action::Delete => {
                self.desk.flaws_mut().remove(place);
                self.undo.push(Undone::Flaw(place, flaw));
                self.save();
                self.list_flaws(place);
                self.say("Flaw deleted. Press u to bring it back.");
            }
            _ => self.read_on(),
        }
    }

    /// Those that hold every word typed so far.
    fn offer_notes(&mut self, typed: &str) {
        let (mut notes, typed) = (self.desk.earlier_notes(), typed.to_lowercase());
        notes
            .retain(|note| typed.split_whitespace().all(|word| note.to_lowercase().contains(word)));
        match notes.len() {
            0 if typed.trim().is_empty() => self.say("You have no earlier notes yet."),
            0 => self.say("No earlier note of yours has these words."),
            count => self.mode = Mode::EarlierNotes(Picker::new(0, count), notes),
        }
    }

    fn keep_note(&mut self) {
        let Some(UnfinishedFlaw { against, quote, note, serious, replaces }) =
            self.desk.draft.typing.clone()
        else {
            return self.read_on();
        };
        let flaw = match Note::new(&note) {
            Ok(note) => Flaw { against, quote, note, serious },
            Err(too_short) => return self.say(format_args!("Say a little more: {too_short}.")),
        };
        let flaws = self.desk.flaws_mut();
        match replaces.and_then(|place| flaws.get_mut(place)) {
            Some(old) => *old = flaw,
            None => flaws.push(flaw),
        }
        self.desk.draft.typing = None;
        self.reader.pane().release();
        self.reader.is_on_task = false;
        self.save();
        self.read_on();
    }

    fn abandon_note(&mut self) {
        if let Some(typing) =
            self.desk.draft.typing.take().filter(|typing| !typing.note.trim().is_empty())
        {
            self.undo.push(Undone::Note(typing));
            self.say("Note set aside. Press u to bring it back.");
        }
        self.read_on();
    }

    pub(super) fn toggle_serious(&mut self, place: usize) {
        if place < self.desk.flaws().len() {
            self.desk.flaws_mut()[place].serious ^= true;
            self.save();
        }
    }

    pub(super) fn undo(&mut self) {
        match self.undo.pop() {
            Some(Undone::Note(typing)) => self.write(typing),
            Some(Undone::Flaw(place, flaw)) => {
                let flaws = self.desk.flaws_mut();
                flaws.insert(place.min(flaws.len()), flaw);
                self.save();
                self.read_on();
            }
            None => self.say("There is nothing to undo."),
        }
    }
}
