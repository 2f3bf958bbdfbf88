//! The strip under the panes: the flaws so far, or the question in hand.

use itertools::Itertools;
use ratatui::text::Line;

use super::reader::Comparison;
use super::{Mode, Review};
use crate::base::words::{clip, list};
use crate::reviewer::{Against, Choice, Decision, Flaw, Pass, Quote, Side, UnfinishedFlaw, Within};
use crate::terminal::text_box::TextBox;
use crate::terminal::theme::{ACCENT, ALERT, FAINT, PLAIN, STRONG};
use crate::terminal::widgets::{clipped, line, span, wrapped};

#[derive(Default)]
pub struct Tray<'a> {
    /// Only a question has a title, and a frame.
    pub title: Option<String>,
    pub lines: Vec<Line<'static>>,
    /// With its height.
    pub text_box: Option<(&'a TextBox, u16)>,
    pub has_flaws: bool,
}

pub fn title_case(word: impl ToString) -> String {
    let mut word = word.to_string();
    word.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    word
}

impl Review {
    pub(super) fn tray(&self, width: u16) -> Tray<'_> {
        let inside = width.saturating_sub(4);
        let question = |title: &str, lines, text_box| Tray {
            title: Some(title.to_owned()),
            lines,
            text_box,
            has_flaws: false,
        };
        let mut tray = match (&self.mode, &self.desk.draft.typing) {
            (Mode::Searching(query, _), _) => {
                question("Find on both sides", Vec::new(), Some((query, 1)))
            }
            (Mode::Note(note), Some(typing)) => {
                question(&note_title(typing), self.quoted(typing, inside), Some((note, 3)))
            }
            (Mode::Verdict(choice), _) => {
                question(&verdict_title(*choice), self.verdict_lines(*choice, inside), None)
            }
            (Mode::Comment(_, comment), _) => question("Comment", Vec::new(), Some((comment, 3))),
            (Mode::Guess, _) => {
                let ask = "One side was made with the skill, prompt or model under test. Which do \
                    you believe it was? \
                           Your guess only measures how well the blind holds.";
                question("Your verdict is saved. One more key", wrapped(ask, PLAIN, inside), None)
            }
            (Mode::Skip(reason), _) => {
                let replaced = self
                    .desk
                    .verdict()
                    .map(|_| line("This takes the place of your verdict.", STRONG));
                question("Skip this pair", replaced.into_iter().collect(), Some((reason, 2)))
            }
            (Mode::Leaving, _) => question("Quit with unsaved work?", Vec::new(), None),
            _ if self.desk.pass() == Pass::Checklist => self.checklist_tray(inside),
            _ => Tray { lines: vec![self.status()], has_flaws: true, ..Tray::default() },
        };
        let trouble = self.trouble.iter().flat_map(|cause| {
            clipped(format_args!("NOT SAVED: {cause}. Your work is still here."), ALERT, inside, 3)
        });
        let message = self.message.as_deref().or(self.comparison_note());
        let notices =
            trouble.chain(message.iter().flat_map(|message| clipped(message, ACCENT, inside, 3)));
        tray.lines.splice(..0, notices);
        tray
    }

    fn comparison_note(&self) -> Option<&'static str> {
        match self.reader.comparison {
            Comparison::Same => Some("These two files are the same."),
            Comparison::LittleShared => {
                Some("These two files share little, so no differences are marked.")
            }
            _ => None,
        }
    }

    fn status(&self) -> Line<'static> {
        let cited = Flaw::count(self.desk.flaws());
        let state = match (self.desk.decision(), self.flaws_needed()) {
            (Some(Decision::Verdict(verdict)), _) if !self.desk.has_unconfirmed_work() => {
                format!(". {}", verdict_title(verdict.choice()))
            }
            (Some(Decision::Verdict(_)), 0) => {
                ". Your edits count once you confirm the verdict again".to_owned()
            }
            (Some(Decision::Skip(skip)), _) => format!(". Skipped: {}", clip(skip.reason(), 60)),
            (_, 0) => ". Better side: 1 left, 2 right, 0 tie".to_owned(),
            (_, needed) => format!(", {needed} more needed"),
        };
        let edit = if cited > 0 { "   e edit" } else { "" };
        Line::from(vec![
            span(format_args!("Flaws: {cited} cited{state}"), STRONG),
            span(edit, FAINT),
        ])
    }

    fn source_of(&self, quote: &Quote) -> String {
        let text = self.desk.pair().text(quote.within(), quote.path()).unwrap_or_default();
        let before = text.as_bytes().get(..quote.range().start).unwrap_or_default();
        let name = quote.path().rsplit('/').next().unwrap_or_default();
        format!("{}:{}", clip(name, 28), memchr::memchr_iter(b'\n', before).count() + 1)
    }

    pub(super) fn flaw_line(&self, place: usize) -> Line<'static> {
        let flaws = self.desk.flaws();
        let flaw = &flaws[place];
        let repeat = flaw
            .repeats(&flaws[..place])
            .map(|earlier| format!("(same place or note as {}, so it counts once) ", earlier + 1));
        Line::from(vec![
            span(format_args!("{}  {:<5}  ", place + 1, title_case(flaw.against)), STRONG),
            span(
                format_args!(
                    "{}{}  ",
                    if is_missing(flaw.against, &flaw.quote) { "lacks " } else { "" },
                    self.source_of(&flaw.quote)
                ),
                FAINT,
            ),
            span(if flaw.serious { "serious  " } else { "" }, ALERT),
            span(repeat.unwrap_or_default(), ALERT),
            span(clip(flaw.note.as_str(), 300), PLAIN),
        ])
    }

    fn quoted(
        &self,
        UnfinishedFlaw { quote, .. }: &UnfinishedFlaw,
        width: u16,
    ) -> Vec<Line<'static>> {
        let place = format!("{} {}", title_case(quote.within()), self.source_of(quote));
        clipped(format_args!("{place}  “{}”", clip(quote.text(), 400)), FAINT, width, 2)
    }

    fn verdict_lines(&self, choice: Choice, width: u16) -> Vec<Line<'static>> {
        let (remarks, flaws, pair) = (self.desk.remarks(), self.desk.flaws(), self.desk.pair());
        let against = |side| flaws.iter().filter(|flaw| flaw.against.includes(side)).count();
        let unacceptable =
            Side::BOTH.into_iter().filter(|&side| remarks.unacceptable[side]).collect_vec();
        let mut lines = vec![Line::from(vec![
            span(
                format_args!(
                    "Flaws: {} against left, {} against right.",
                    against(Side::Left),
                    against(Side::Right)
                ),
                PLAIN,
            ),
            span(
                if unacceptable.is_empty() {
                    String::new()
                } else {
                    format!(" Unacceptable: {}.", list(unacceptable))
                },
                STRONG,
            ),
        ])];
        if !remarks.comment.trim().is_empty() {
            lines.extend(clipped(
                format_args!("Comment: {}", clip(&remarks.comment, 400)),
                PLAIN,
                width,
                2,
            ));
        }
        if let Some(winner) =
            choice.winner().filter(|&side| flaws.iter().all(|flaw| flaw.against == side.into()))
        {
            let doubt = format!(
                "Every flaw is against {winner}, the side that you chose as better. Is that right?"
            );
            lines.extend(wrapped(doubt, ALERT, width));
        }
        let unseen = self
            .files()
            .into_iter()
            .filter(|file| file.0 != Within::Task && !self.desk.draft.seen.contains(file));
        let unseen = unseen
            .map(|(within, file)| format!("{within} {}", pair.files(within)[file].path))
            .join(", ");
        if !unseen.is_empty() {
            lines.extend(clipped(format_args!("Never opened: {unseen}"), ALERT, width, 2));
        }
        lines
    }

    fn checklist_tray(&self, width: u16) -> Tray<'_> {
        let assertions = &self.desk.pair().assertions;
        let mut lines =
            clipped(assertions.get(self.item).map_or("", String::as_str), STRONG, width, 5);
        let answer = |side: Side| {
            let mark =
                self.desk.marks().iter().find(|mark| mark.subject() == (self.item + 1, side));
            let word = mark.map_or("?", |mark| {
                mark.passed.map_or("unsure", |passed| if passed { "pass" } else { "fail" })
            });
            let (pointer, style) =
                if side == self.reader.side { ("> ", ACCENT) } else { ("  ", PLAIN) };
            span(format_args!("{pointer}{}: {word:<10}", title_case(side)), style)
        };
        lines.push(Side::BOTH.map(answer).into_iter().collect());
        let title = format!(
            "Does {} meet assertion {} of {}?",
            self.reader.side,
            self.item + 1,
            assertions.len()
        );
        Tray { title: Some(title), lines, ..Tray::default() }
    }
}

fn is_missing(against: Against, quote: &Quote) -> bool {
    quote.within().side().is_none_or(|side| !against.includes(side))
}

fn note_title(UnfinishedFlaw { against, quote, serious, .. }: &UnfinishedFlaw) -> String {
    let kind = if is_missing(*against, quote) { "Missing from" } else { "Flaw in" };
    let side =
        if *against == Against::Both { "both sides".to_owned() } else { title_case(against) };
    format!("{kind} {side}{}", if *serious { " · serious" } else { "" })
}

fn verdict_title(choice: Choice) -> String {
    choice.winner().map_or("Verdict: a tie".to_owned(), |side| {
        format!("Verdict: {} is better", title_case(side))
    })
}
