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
        if self.go_to_match_elsewhere(pair) {
            return None;
        }
        let from = match direction {
            Direction::Backward => self.pane().offset(),
            Direction::Forward => self.pane().offset() + 1,
        };
        self.go_to_match(pair, from, direction)
    }

    /// If the pane in hand has no match and another has, goes there and returns true.
    pub(super) fn go_to_match_elsewhere(&mut self, pair: &Pair) -> bool {
        if self.search.is_none() || self.files(self.focus()).matches > 0 {
            return false;
        }
        // An open task comes before the other side, which it hides.
        let task = (self.task_pane != TaskPane::Closed).then_some(Within::Task);
        let panes: [Option<Within>; 3] =
            [Some(self.side.into()), task, Some(self.side.other().into())];
        let Some(within) = panes.into_iter().flatten().find(|&it| self.files(it).matches > 0)
        else {
            return false;
        };
        self.focus_on(within);
        self.fit(self.area);
        self.go_to_match(pair, self.pane().offset(), Direction::Forward);
        true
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
