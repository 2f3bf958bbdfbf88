//! Citing a flaw: choosing its place, and writing its note.

use super::action::{FlawKind, NoteAction};
use super::{Mode, Review, Undoable};
use crate::reviewer::{Against, Flaw, Note, UnfinishedFlaw, Within};
use crate::terminal::picker::Picker;
use crate::terminal::text_box::TextBox;

pub fn note_box(note: &str) -> TextBox {
    TextBox::new(note, "What is wrong, and why does it matter?")
}

impl Review {
    pub(super) fn cite(&mut self, kind: FlawKind) {
        let (within, side) = (self.reader.focus(), self.reader.side());
        let range = self.reader.pane().citable();
        let quote = match self.state.pair().quote(within, self.reader.path(), range) {
            Ok(quote) => quote,
            Err(error) => {
                return self.say(format_args!(
                    "Cannot cite this: {error}. Move to a line with text, or press t to quote the \
                     task."
                ));
            }
        };
        let against = match kind {
            FlawKind::Shared => Against::Both,
            // What one side has, the other lacks. What the task asks for, the side in hand lacks.
            FlawKind::Missing if within != Within::Task => side.other().into(),
            FlawKind::Missing | FlawKind::Wrong => side.into(),
        };
        let note = String::new();
        self.write_note(UnfinishedFlaw { against, quote, note, serious: false, replaces: None });
    }

    pub(super) fn write_note(&mut self, typing: UnfinishedFlaw) {
        self.state.draft.typing = Some(typing);
        self.return_to_pair();
    }

    pub(super) fn act_on_note(&mut self, action: NoteAction) {
        let (Mode::Note(note), Some(typing)) = (&mut self.mode, &mut self.state.draft.typing)
        else {
            return self.return_to_pair();
        };
        match action {
            NoteAction::Save => {
                let typing = typing.clone();
                self.save_note(typing);
            }
            NoteAction::SetAside => self.set_note_aside(),
            NoteAction::ToggleSerious => typing.serious = !typing.serious,
            NoteAction::ChangeSide => {
                typing.against = match typing.against {
                    Against::Left => Against::Right,
                    Against::Right => Against::Both,
                    Against::Both => Against::Left,
                }
            }
            NoteAction::Up => {
                let has_moved = note.go_up();
                if !has_moved {
                    let typed = note.text();
                    self.offer_earlier_notes(&typed);
                }
            }
        }
    }

    /// Lists the reviewer's earlier notes that hold every word typed so far.
    fn offer_earlier_notes(&mut self, typed: &str) {
        let typed = typed.to_lowercase();
        let mut notes = self.state.earlier_notes();
        notes
            .retain(|note| typed.split_whitespace().all(|word| note.to_lowercase().contains(word)));
        if !notes.is_empty() {
            self.mode = Mode::EarlierNotes(Picker::new(0, notes.len()), notes);
        } else if typed.trim().is_empty() {
            self.say("You have no earlier notes yet.");
        } else {
            self.say("No earlier note of yours has these words.");
        }
    }

    pub(super) fn reuse_chosen_note(&mut self) {
        if let Mode::EarlierNotes(list, notes) = &self.mode
            && let Some(typing) = &mut self.state.draft.typing
        {
            typing.note = notes[list.chosen].clone();
        }
        self.return_to_pair();
    }

    fn save_note(
        &mut self,
        UnfinishedFlaw { against, quote, note, serious, replaces }: UnfinishedFlaw,
    ) {
        let flaw = match Note::new(&note) {
            Ok(note) => Flaw { against, quote, note, serious },
            Err(too_short) => return self.say(format_args!("Say a little more: {too_short}.")),
        };
        let flaws = self.state.flaws_mut();
        match replaces.and_then(|index| flaws.get_mut(index)) {
            Some(old) => *old = flaw,
            None => flaws.push(flaw),
        }
        self.state.draft.typing = None;
        self.reader.finish_citing();
        self.save();
        self.return_to_pair();
    }

    fn set_note_aside(&mut self) {
        if let Some(typing) = self.state.draft.typing.take()
            && !typing.note.trim().is_empty()
        {
            self.undo.push(Undoable::AbandonedNote(typing));
            self.say("Note set aside. Press u to bring it back.");
        }
        self.return_to_pair();
    }
}
