//! Searching both sides and the task, as the query is typed.

use super::{Message, Prompt, Reader, TaskPane};
use crate::reviewer::{Pair, Within};
use crate::terminal::movement::Direction;
use crate::terminal::panel::Panel;
use crate::terminal::text::Search;
use crate::terminal::text_box::TextBox;

impl Reader {
    pub fn text_box(&mut self) -> Option<&mut TextBox> {
        match &mut self.prompt {
            Some(Prompt::Search { query, .. }) => Some(query),
            Some(Prompt::Files(_)) | None => None,
        }
    }

    /// The search box, while it is open.
    pub fn search_panel(&self) -> Option<Panel<'_>> {
        let Some(Prompt::Search { query, .. }) = &self.prompt else {
            return None;
        };
        let title = match self.task_pane {
            TaskPane::Closed => "Find on both sides",
            TaskPane::Beside | TaskPane::Focused => "Find in the task and on both sides",
        };
        Some(Panel::question(title, Vec::new()).with_text_box(query, 1))
    }

    /// Goes to the first match after the place where the search began.
    pub fn typed(&mut self, pair: &Pair) {
        let Some(Prompt::Search { query, origin }) = &self.prompt else {
            return;
        };
        let origin = *origin;
        self.set_search(Search::new(&query.text()));
        self.jump(pair, origin);
        self.go_to_match(pair, origin.offset, Direction::Forward);
    }

    pub(super) fn set_search(&mut self, search: Option<Search>) {
        for files in self.all_file_sets() {
            files.count_matches(search.as_ref());
        }
        self.search = search;
    }

    pub(super) fn step_match(&mut self, pair: &Pair, direction: Direction) -> Option<Message> {
        let from = match direction {
            Direction::Backward => self.pane().offset(),
            Direction::Forward => self.pane().offset() + 1,
        };
        self.go_to_match(pair, from, direction)
    }

    pub(super) fn go_to_match(
        &mut self,
        pair: &Pair,
        from: usize,
        direction: Direction,
    ) -> Option<Message> {
        let files = self.files(self.focus());
        let found = self.search.as_ref().and_then(|search| files.find(search, from, direction));
        let Some((file, range)) = found else {
            return Some(match self.focus() {
                Within::Task => "No match in the task.",
                Within::Left | Within::Right => "No match on this side.",
            });
        };
        self.open(pair, self.focus(), file);
        self.lead(self.focus(), |pane| pane.jump_onto(range));
        None
    }
}
