//! The opening and closing pages.

use super::{Mode, Review};
use crate::base::words::count;
use crate::reviewer::{Pass, Progress};
use crate::terminal::pane::Pane;

impl Review {
    pub(super) fn show_opening(&mut self) {
        let (setup, name) = (self.state.store().setup(), self.state.reviewer());
        // A pair that was carried over from an earlier session is done before the reviewer starts.
        let carried = self.state.store().carried().unwrap_or_default();
        let unread = self.state.queue().iter().filter(|(pair, _)| !carried.contains(pair));
        let (pairs, flaws) = (count(unread.count(), "pair"), setup.min_flaws.get());
        let job = match self.state.pass() {
            Pass::Verdicts => format!(
                "# Welcome, {name}\n\n\
                 You have {pairs} to review. Each is one task and two AI outputs for it, in \
                 random order. For each pair:\n\n\
                 1. **Read** the task and both sides. Arrows move, and `Tab` changes side.\n\
                 2. **Cite at least {flaws} flaws**, on either side: move to a line, press `f` \
                 and say what is wrong. \
                 For something missing, press `m` where the task asks for it or the other side \
                 has it.\n\
                 3. **Choose the better side**: `1` for left, `2` for right, `0` for a tie. \
                 If you cannot judge a pair or find no flaws, `s` skips it."
            ),
            Pass::Discussion => format!(
                "# The discussion, {name}\n\n\
                 On {pairs}, another reviewer chose differently. Your first verdicts stay on \
                 record as they are. For each of these pairs:\n\n\
                 1. **Read their flaws.** `e` steps through them, each in its place. Theirs have \
                 letters, and yours have numbers.\n\
                 2. **Answer.** Press `s` to stand by your verdict, or `1`, `2` or `0` to change \
                 it. You may cite more flaws first. You do not have to agree."
            ),
            Pass::Checklist => format!(
                "# The checklist, {name}\n\n\
                 The verdicts are in. You now see {pairs} again, each with a list of statements. \
                 For each statement and each side, press `y` if the output meets it, `x` if it \
                 does not, \
                 or `u` if you cannot tell."
            ),
        };
        let brief = match setup.brief.trim() {
            "" => String::new(),
            brief => format!("\n\n## From the organiser\n\n{brief}"),
        };
        let page = format!(
            "{job}\n\nYour work is saved as you go, so quit whenever you like. Press `Enter` to \
             begin.{brief}"
        );
        self.mode = Mode::Page(Box::new(Pane::page("opening.md", &page)));
    }

    pub(super) fn show_closing(&mut self) {
        let Progress { done, skipped, .. } = self.state.progress();
        let tally = match self.state.pass() {
            Pass::Discussion => format!("You answered {}", count(done, "split")),
            Pass::Verdicts | Pass::Checklist => {
                format!("You finished {} and skipped {skipped}", count(done, "pair"))
            }
        };
        let page = format!(
            "# All done. Thank you, {}\n\n{tally}. It is all saved.\n\n{}\n\nTo change anything \
             first, press `p`.",
            self.state.reviewer(),
            self.next_step
        );
        self.mode = Mode::Closing(Box::new(Pane::page("closing.md", &page)));
    }
}
