//! What both screens share: dispatch, the footer, help and the minimum size.

use anyhow::Result;
use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect, Size};
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::action::{Action, Gesture, Pointer, Way};
use super::bindings::{ALWAYS, GENERAL, MOVING, PAGE};
use super::keys::{self, Binding, Group, Key};
use super::pane::Pane;
use super::text_box::TextBox;
use super::theme;
use super::widgets::{draw_lines, span, wrapped};

const SMALLEST: Size = Size::new(60, 16);

pub trait Screen {
    const HELP: &[&Group];

    /// The keys that work now, in the footer's order.
    fn keys(&self) -> Vec<&'static Group>;
    /// Whether the footer should spend room on this.
    fn suggests(&self, action: Action) -> bool;
    fn act(&mut self, action: Action) -> Flow;
    fn point(&mut self, pointer: Pointer);
    fn text_box(&mut self) -> Option<&mut TextBox>;
    /// Follows every change to the text box.
    fn typed(&mut self);
    /// Lays the screen out. Comes before every action and every drawing.
    fn fit(&mut self, area: Rect);
    fn draw(&self, buffer: &mut Buffer);

    /// Work between keys. Returns whether the screen has changed.
    fn tick(&mut self) -> bool;

    fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Ignored,
    Stay,
    Redraw,
    ToggleMouse,
    Quit,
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

    fn keys(&mut self) -> Vec<&'static Group> {
        let is_typing = self.text_box().is_some();
        let own = match self.help {
            _ if self.is_too_small() => Vec::new(),
            Some(_) => vec![&MOVING, &PAGE],
            None => self.screen.keys(),
        };
        own.into_iter().chain((!is_typing).then_some(&GENERAL)).chain([&ALWAYS]).collect()
    }

    /// One that can be seen.
    fn text_box(&mut self) -> Option<&mut TextBox> {
        (self.help.is_none() && !self.is_too_small()).then(|| self.screen.text_box())?
    }

    fn is_too_small(&self) -> bool {
        self.area.width < SMALLEST.width || self.area.height < SMALLEST.height
    }

    pub fn handle(&mut self, event: Event) -> Flow {
        // The mouse reports every movement, and none of those needs a layout.
        if matches!(event, Event::Mouse(mouse) if pointer(mouse).is_none()) {
            return Flow::Ignored;
        }
        self.fit();
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                match keys::action_for(Key::of(key), &self.keys()) {
                    Some(action) => self.act(action),
                    None => self.edit(|text| text.press(key)),
                }
            }
            Event::Paste(pasted) => self.edit(|text| text.paste(&pasted)),
            Event::Mouse(mouse)
                if let Some(pointer) = pointer(mouse)
                    && !self.is_too_small() =>
            {
                match &mut self.help {
                    Some(help) => help.point(pointer),
                    None => self.screen.point(pointer),
                }
                Flow::Stay
            }
            Event::Resize(..) => Flow::Stay,
            _ => Flow::Ignored,
        }
    }

    fn act(&mut self, action: Action) -> Flow {
        match (action, &mut self.help) {
            (Action::Redraw, _) => return Flow::Redraw,
            (Action::ToggleMouse, _) => return Flow::ToggleMouse,
            (Action::Help, _) => self.help = Some(Pane::page("keys.md", &keys::markdown(S::HELP))),
            (Action::Move(step), Some(help)) => help.go(step),
            (Action::Back, Some(_)) => self.help = None,
            _ => {
                self.help = None;
                return self.screen.act(action);
            }
        }
        Flow::Stay
    }

    fn edit(&mut self, change: impl FnOnce(&mut TextBox)) -> Flow {
        let Some(text) = self.text_box() else {
            return Flow::Ignored;
        };
        change(text);
        self.screen.typed();
        Flow::Stay
    }

    /// Returns the footer's place.
    fn fit(&mut self) -> Rect {
        let [body, footer] =
            self.area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]));
        match (self.is_too_small(), &mut self.help) {
            (true, _) => {}
            (false, Some(help)) => help.fit(body),
            (false, None) => self.screen.fit(body),
        }
        footer
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer) {
        self.area = area;
        let footer = self.fit();
        if self.is_too_small() {
            let Size { width, height } = SMALLEST;
            let advice = format!(
                "This window is too small. Make it at least {width} by {height}, or press q to \
                 quit."
            );
            return draw_lines(wrapped(advice, theme::PLAIN, area.width), area, buffer);
        }
        match &self.help {
            Some(help) => help.draw_page("Keys", buffer),
            None => self.screen.draw(buffer),
        }
        self.draw_footer(footer, buffer);
    }

    fn draw_footer(&mut self, area: Rect, buffer: &mut Buffer) {
        let groups = self.keys();
        let is_shown = |binding: &&Binding| {
            let works = |&(key, action): &(Key, Action)| {
                keys::action_for(key, &groups) == Some(action) && self.screen.suggests(action)
            };
            !binding.word.is_empty() && binding.keys.iter().any(works)
        };
        let hint = |binding: &Binding| {
            Line::from(vec![
                span(format_args!(" {}", binding.label()), theme::ACCENT),
                span(format_args!(" {} ", binding.word), theme::PLAIN),
            ])
        };
        let hints = |is_general: bool| {
            let groups =
                groups.iter().filter(move |group| (group.title == GENERAL.title) == is_general);
            groups.flat_map(|group| group.bindings).filter(is_shown).map(hint)
        };
        let general: Line = hints(true).flatten().collect();
        let mut room = usize::from(area.width).saturating_sub(general.width());
        let fitting = hints(false)
            .filter(|hint| room.checked_sub(hint.width()).map(|left| room = left).is_some());
        let own: Line = fitting.flatten().collect();
        general.right_aligned().render(area, buffer);
        own.render(area, buffer);
    }
}

fn pointer(mouse: MouseEvent) -> Option<Pointer> {
    let gesture = match mouse.kind {
        MouseEventKind::Down(MouseButton::Left) => Gesture::Press,
        MouseEventKind::Drag(MouseButton::Left) => Gesture::Drag,
        MouseEventKind::ScrollUp => Gesture::Wheel(Way::Back),
        MouseEventKind::ScrollDown => Gesture::Wheel(Way::On),
        _ => return None,
    };
    Some(Pointer { gesture, at: Position::new(mouse.column, mouse.row) })
}
