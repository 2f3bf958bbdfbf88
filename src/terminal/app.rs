//! The frame round every screen: dispatch, the help page, the footer and the minimum size.

use crossterm::event::{Event, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect, Size};

use super::bindings::{ALWAYS, GENERAL, General, MOVING, PAGE};
use super::burst::{Burst, as_paste};
use super::footer;
use super::keys::{Key, Keymap};
use super::layouts::latin_key;
use super::movement::Move;
use super::pane::Pane;
use super::pointer::Pointer;
use super::screen::{Flow, Screen};
use super::text_box::TextBox;
use super::theme;
use super::widgets::{draw_lines, wrapped};

const MIN_SIZE: Size = Size::new(60, 16);

/// What the terminal must do after an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response {
    Nothing,
    Draw,
    ClearAndDraw,
    ToggleMouse,
    Quit,
}

impl From<Flow> for Response {
    fn from(flow: Flow) -> Self {
        match flow {
            Flow::Stay => Self::Draw,
            Flow::Quit => Self::Quit,
        }
    }
}

#[derive(Clone, Copy)]
enum Action<A> {
    Screen(A),
    General(General),
    ScrollHelp(Move),
    CloseHelp,
}

pub struct App<'a, S> {
    pub screen: &'a mut S,
    help: Option<Pane>,
    /// The last key, if it was a letter of a layout that no command can be found for.
    foreign_letter: Option<char>,
    area: Rect,
}

impl<'a, S: Screen> App<'a, S> {
    pub fn new(screen: &'a mut S) -> Self {
        Self { screen, help: None, foreign_letter: None, area: Rect::ZERO }
    }

    /// A burst that comes while a text box is open may be one paste, and else is its own events.
    pub fn events_of(&mut self, burst: Burst) -> Vec<Event> {
        if self.text_box().is_some()
            && let Some(text) = as_paste(&burst)
        {
            return vec![Event::Paste(text)];
        }
        burst
    }

    /// Where typed text would go, as of the last drawing.
    pub fn caret(&mut self) -> Option<Position> {
        self.text_box()?.caret()
    }

    pub fn handle(&mut self, event: Event) -> Response {
        match event {
            Event::Key(key) => self.press(key),
            Event::Paste(pasted) => self.edit(|text| text.paste(&pasted)),
            Event::Mouse(mouse) => match Pointer::from_event(mouse) {
                Some(pointer) => self.point(pointer),
                None => Response::Nothing,
            },
            Event::Resize(..) => Response::Draw,
            Event::FocusGained | Event::FocusLost => Response::Nothing,
        }
    }

    fn is_too_small(&self) -> bool {
        self.area.width < MIN_SIZE.width || self.area.height < MIN_SIZE.height
    }

    /// The screen's text box, unless something hides it: nobody should type unseen.
    fn text_box(&mut self) -> Option<&mut TextBox> {
        if self.help.is_some() || self.is_too_small() {
            return None;
        }
        self.screen.text_box()
    }

    fn keys(&mut self) -> Keymap<Action<S::Action>> {
        let mut keys = if self.is_too_small() {
            Keymap::empty()
        } else if self.help.is_some() {
            Keymap::of(&MOVING, Action::ScrollHelp).with(&PAGE, |()| Action::CloseHelp)
        } else {
            self.screen.keys().map(Action::Screen)
        };
        if self.text_box().is_none() {
            keys = keys.with(&GENERAL, Action::General);
        }
        keys.with(&ALWAYS, Action::General)
    }

    fn press(&mut self, event: KeyEvent) -> Response {
        let (key, keys) = (Key::from_event(event), self.keys());
        if self.text_box().is_some() {
            return match keys.action(key) {
                Some(action) => self.act(action),
                None => self.edit(|text| text.press(event)),
            };
        }
        self.foreign_letter = None;
        if let Some(action) = key.readings().into_iter().find_map(|key| keys.action(key)) {
            return self.act(action);
        }
        if let Key::Char(character) = key
            && !character.is_ascii()
            && latin_key(character).is_none()
        {
            self.foreign_letter = Some(character);
        }
        Response::Draw
    }

    fn act(&mut self, action: Action<S::Action>) -> Response {
        self.fit();
        match action {
            Action::Screen(action) => return self.screen.act(action).into(),
            Action::General(General::Redraw) => return Response::ClearAndDraw,
            Action::General(General::ToggleMouse) => return Response::ToggleMouse,
            Action::General(General::Quit) => {
                self.help = None;
                return self.screen.quit().into();
            }
            Action::General(General::Help) => {
                self.help = Some(Pane::page("keys.md", &self.screen.current_help()))
            }
            Action::ScrollHelp(step) => {
                if let Some(help) = &mut self.help {
                    help.go(step);
                }
            }
            Action::CloseHelp => self.help = None,
        }
        Response::Draw
    }

    fn edit(&mut self, change: impl FnOnce(&mut TextBox)) -> Response {
        self.fit();
        let Some(text) = self.text_box() else {
            return Response::Nothing;
        };
        change(text);
        self.screen.typed();
        Response::Draw
    }

    fn point(&mut self, pointer: Pointer) -> Response {
        if self.is_too_small() {
            return Response::Nothing;
        }
        self.fit();
        match &mut self.help {
            Some(help) => help.point(pointer),
            None => self.screen.point(pointer),
        }
        Response::Draw
    }

    fn body_and_footer(&self) -> [Rect; 2] {
        self.area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]))
    }

    fn fit(&mut self) {
        if self.is_too_small() {
            return;
        }
        let [body, _] = self.body_and_footer();
        match &mut self.help {
            Some(help) => help.fit(body),
            None => self.screen.fit(body),
        }
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        self.area = area;
        if self.is_too_small() {
            let Size { width, height } = MIN_SIZE;
            let advice = format!(
                "This window is too small. Make it at least {width} by {height}, or press q to \
                 quit."
            );
            return draw_lines(wrapped(advice, theme::PLAIN, area.width), area, buffer);
        }
        self.fit();
        match &self.help {
            Some(help) => help.draw_page("Keys", buffer),
            None => self.screen.draw(buffer),
        }
        self.draw_footer(buffer);
    }

    fn draw_footer(&mut self, buffer: &mut Buffer) {
        let [_, area] = self.body_and_footer();
        if let Some(letter) = self.foreign_letter {
            return footer::draw_layout_hint(letter, area, buffer);
        }
        let keys = self.keys();
        let own = keys.hints(|action| match action {
            Action::Screen(action) => self.screen.suggests(action),
            Action::ScrollHelp(_) | Action::CloseHelp => true,
            Action::General(_) => false,
        });
        let general = keys.hints(|action| matches!(action, Action::General(_)));
        footer::draw(&own, &general, area, buffer);
    }
}
