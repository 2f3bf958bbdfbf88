//! The strip under the panes: the flaws so far, or the question in hand.

use itertools::Itertools;
use ratatui::text::Line;

use super::discussion::name_choice;
use super::reader::{Citation, all_files, file_and_line, short_name};
use super::{Mode, Review};
use crate::base::words::{clip, list};
use crate::reviewer::{Against, Choice, Decision, Flaw, Pass, Quote, Side, UnfinishedFlaw, Within};
use crate::terminal::panel::Panel;
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{clipped, line, span, title_case, wrapped};

const GUESS_QUESTION: &str = "One side was made with the skill, prompt or model under test. Which \
    do you believe it was? Your guess only measures how well the blind holds.";

const LEAK_NOTICE: &str = "Marked: this pair gives away how a side was made.";

const WAITING_NOTICE: &str = "Press u for a note that you half typed in another window.";

impl Review {
    pub(super) fn panel(&self, screen_width: u16) -> Panel<'_> {
        let width = screen_width.saturating_sub(Panel::FRAME_WIDTH);
        let panel =
            self.question(width).unwrap_or_else(|| Panel::plain(self.standing_lines(width)));
        panel.with_notices(self.notices(width))
    }

    /// What the screen is asking now. While it asks nothing, the flaws are listed instead.
    pub(super) fn question(&self, width: u16) -> Option<Panel<'_>> {
        Some(match &self.mode {
            Mode::Note(note) if let Some(typing) = &self.state.draft.typing => {
                let quoted = self.quoted(&typing.quote, width);
                Panel::question(note_title(typing), quoted).with_text_box(note, 3)
            }
            Mode::Verdict(choice) => {
                Panel::question(self.choice_title(*choice), self.verdict_lines(*choice, width))
            }
            Mode::Comment(_, comment) => {
                Panel::question("Comment", Vec::new()).with_text_box(comment, 3)
            }
            Mode::Guess => {
                let lines = wrapped(GUESS_QUESTION, PLAIN, width);
                Panel::question("Your verdict is saved. One more key", lines)
            }
            Mode::Skip(reason) => {
                let mut lines = Vec::new();
                if self.state.verdict().is_some() {
                    lines.push(line("This takes the place of your verdict.", STRONG));
                }
                Panel::question("Skip this pair", lines).with_text_box(reason, 2)
            }
            Mode::Unconfirmed(_) => self.unconfirmed_panel(width),
            Mode::Leaving => Panel::question("Quit with unsaved work?", Vec::new()),
            _ if let Some(search) = self.reader.search_panel() => search,
            _ if self.state.pass() == Pass::Checklist => self.checklist_panel(width),
            _ => return None,
        })
    }

    fn notices(&self, width: u16) -> Vec<Line<'static>> {
        let mut lines = Vec::new();
        if let Some(cause) = &self.save_error {
            let warning = format!("NOT SAVED: {cause}. Your work is still here.");
            lines.extend(clipped(warning, ALERT, width, 3));
        }
        if self.state.pass() != Pass::Checklist && self.state.remarks().leak {
            lines.extend(clipped(LEAK_NOTICE, STRONG, width, 1));
        }
        let rivals = self.state.conflict();
        if !rivals.is_empty() {
            let notice = format!(
                "Copies of your work on this pair differ, so none counts. They chose {}. All their \
                 flaws are here: check them, and decide again.",
                list(rivals.into_iter().map(name_choice))
            );
            lines.extend(clipped(notice, ALERT, width, 3));
        }
        if self.state.waiting_notes() > 0 && matches!(self.mode, Mode::Reading) {
            lines.extend(clipped(WAITING_NOTICE, STRONG, width, 1));
        }
        if let Some(message) = self.message.as_deref().or(self.reader.comparison_note()) {
            lines.extend(clipped(message, ACCENT, width, 3));
        }
        lines
    }

    fn standing_lines(&self, width: u16) -> Vec<Line<'static>> {
        if self.state.pass() != Pass::Discussion {
            return vec![self.status()];
        }
        let mut lines = self.discussion_lines(width);
        if self.has_changes_to_confirm() {
            lines.push(self.status());
        }
        lines
    }

    fn choice_title(&self, choice: Choice) -> String {
        let title = verdict_title(choice);
        match self.state.verdict() {
            Some(verdict) if self.state.pass() == Pass::Discussion => {
                format!(
                    "{title} ({})",
                    if verdict.choice() == choice { "you stand" } else { "a change" }
                )
            }
            Some(_) | None => title,
        }
    }

    fn status(&self) -> Line<'static> {
        let cited = Flaw::count(self.state.flaws());
        let standing = match (self.state.decision(), self.flaws_needed()) {
            (Some(Decision::Verdict(verdict)), _) if !self.state.has_unconfirmed_work() => {
                format!(". {}", verdict_title(verdict.choice()))
            }
            (Some(Decision::Verdict(_)), 0) => {
                ". To make your edits count, confirm the verdict again".to_owned()
            }
            (Some(Decision::Skip(skip)), _) => format!(". Skipped: {}", clip(skip.reason(), 60)),
            (_, 0) => ". Better side: 1 left, 2 right, 0 tie".to_owned(),
            (_, needed) => format!(", {needed} more needed"),
        };
        let edit = if cited > 0 { "   e edit" } else { "" };
        Line::from(vec![
            span(format_args!("Flaws: {cited} cited{standing}"), STRONG),
            span(edit, FAINT),
        ])
    }

    /// Where a quote starts, such as `answer.md:12`.
    pub(super) fn locate(&self, quote: &Quote) -> String {
        match quote.page() {
            Some(page) => format!("{}, page {page}", short_name(quote.path())),
            None => {
                file_and_line(self.state.pair(), quote.within(), quote.path(), quote.range().start)
            }
        }
    }

    pub(super) fn flaw_line(&self, index: usize) -> Line<'static> {
        let (flaws, Some(flaw)) = (self.state.flaws(), self.listed_flaws().nth(index)) else {
            return Line::default();
        };
        let (label, earlier) = match index.checked_sub(flaws.len()) {
            Some(index) => (format!("{}  Theirs", Citation::letter(index)), &[][..]),
            None if self.state.others().is_empty() => ((index + 1).to_string(), &flaws[..index]),
            None => (format!("{}  Yours ", index + 1), &flaws[..index]),
        };
        let lacks = if is_missing(flaw.against, &flaw.quote) { "lacks " } else { "" };
        let repeat = match flaw.repeats(earlier) {
            Some(first) if flaw.quote.same_place(&earlier[first].quote) => format!(
                "(same place as {}: counts once; select words with v to cite another) ",
                first + 1
            ),
            Some(first) => format!("(same note as {}: counts once) ", first + 1),
            None => String::new(),
        };
        Line::from(vec![
            span(format_args!("{label}  {:<5}  ", title_case(flaw.against)), STRONG),
            span(format_args!("{lacks}{}  ", self.locate(&flaw.quote)), FAINT),
            span(if flaw.serious { "serious  " } else { "" }, ALERT),
            span(repeat, ALERT),
            span(clip(flaw.note.as_str(), 300), PLAIN),
        ])
    }

    fn quoted(&self, quote: &Quote, width: u16) -> Vec<Line<'static>> {
        let source = format!("{} {}", title_case(quote.within()), self.locate(quote));
        clipped(format_args!("{source}  “{}”", clip(quote.text(), 400)), FAINT, width, 2)
    }

    fn verdict_lines(&self, choice: Choice, width: u16) -> Vec<Line<'static>> {
        let mut lines = vec![self.verdict_summary()];
        let comment = self.state.remarks().comment;
        if !comment.trim().is_empty() {
            lines.extend(clipped(format!("Comment: {}", clip(&comment, 400)), PLAIN, width, 2));
        }
        if let Some(winner) = choice.winner()
            && self.listed_flaws().all(|flaw| flaw.against == winner.into())
        {
            let doubt = format!(
                "Every flaw is against {winner}, the side that you chose as better. Is that right?"
            );
            lines.extend(wrapped(doubt, ALERT, width));
        }
        let unseen = self.unseen_files();
        if !unseen.is_empty() {
            lines.extend(clipped(format!("Never opened: {}", unseen.join(", ")), ALERT, width, 2));
        }
        lines
    }

    fn verdict_summary(&self) -> Line<'static> {
        let (flaws, remarks) = (self.state.flaws(), self.state.remarks());
        let [left, right] =
            Side::BOTH.map(|side| flaws.iter().filter(|flaw| flaw.against.includes(side)).count());
        let label = if self.state.others().is_empty() { "Flaws" } else { "Your flaws" };
        let mut summary =
            line(format!("{label}: {left} against left, {right} against right."), PLAIN);
        let unacceptable =
            Side::BOTH.into_iter().filter(|&side| remarks.unacceptable[side]).collect_vec();
        if !unacceptable.is_empty() {
            summary.push_span(span(format!(" Unacceptable: {}.", list(unacceptable)), STRONG));
        }
        summary
    }

    /// The files of the two outputs that have never been on the screen.
    fn unseen_files(&self) -> Vec<String> {
        let (pair, seen) = (self.state.pair(), &self.state.draft.seen);
        all_files(pair)
            .into_iter()
            .filter(|&(within, index)| within != Within::Task && !seen.contains(&(within, index)))
            .filter(|&(within, index)| self.reader.fold(within, index).is_none())
            .map(|(within, index)| format!("{within} {}", pair.files(within)[index].path))
            .collect()
    }
}

/// A flaw that quotes anything but the side at fault shows what that side lacks.
fn is_missing(against: Against, quote: &Quote) -> bool {
    quote.within().side().is_none_or(|side| !against.includes(side))
}

fn note_title(UnfinishedFlaw { against, quote, serious, .. }: &UnfinishedFlaw) -> String {
    let kind = if is_missing(*against, quote) { "Missing from" } else { "Flaw in" };
    let side = against.side().map_or("both sides".to_owned(), title_case);
    format!("{kind} {side}{}", if *serious { " · serious" } else { "" })
}

fn verdict_title(choice: Choice) -> String {
    match choice.winner() {
        Some(side) => format!("Verdict: {} is better", title_case(side)),
        None => "Verdict: a tie".to_owned(),
    }
}
