//! The frame round every screen: dispatch, the help page, the footer and the minimum size.

use crossterm::event::{Event, KeyEvent, KeyEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect, Size};

use super::bindings::{ALWAYS, GENERAL, General, MOVING, PAGE};
use super::footer;
use super::keys::{Key, Keymap};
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
    area: Rect,
}

impl<'a, S: Screen> App<'a, S> {
    pub fn new(screen: &'a mut S) -> Self {
        Self { screen, help: None, area: Rect::ZERO }
    }

    pub fn handle(&mut self, event: Event) -> Response {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => Response::Nothing,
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
        match self.keys().action(Key::from_event(event)) {
            Some(action) => self.act(action),
            None => self.edit(|text| text.press(event)),
        }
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
            Action::General(General::Help) => self.help = Some(Pane::page("keys.md", &S::help())),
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
        let keys = self.keys();
        let own = keys.hints(|action| match action {
            Action::Screen(action) => self.screen.suggests(action),
            Action::ScrollHelp(_) | Action::CloseHelp => true,
            Action::General(_) => false,
        });
        let general = keys.hints(|action| matches!(action, Action::General(_)));
        let [_, area] = self.body_and_footer();
        footer::draw(&own, &general, area, buffer);
    }
}
