//! A screen driven by a script of keys, with no terminal.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use itertools::Itertools;
use proptest::prelude::*;
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Position, Rect};

use super::app::App;
use super::screen::Screen;

pub const SIZES: [(u16, u16); 2] = [(80, 24), (160, 45)];

pub struct Script<'a, S> {
    pub app: App<'a, S>,
    area: Rect,
    /// Waits for the screen's slow work.
    finish: fn(&mut S),
}

impl<'a, S: Screen> Script<'a, S> {
    pub fn new(screen: &'a mut S, size: (u16, u16), finish: fn(&mut S)) -> Self {
        let mut script = Self { app: App::new(screen), area: Rect::ZERO, finish };
        script.resize(size);
        script
    }

    pub fn resize(&mut self, (width, height): (u16, u16)) -> &mut Self {
        self.area = Rect::new(0, 0, width, height);
        self.frame();
        self
    }

    /// Arrows stand for themselves, `⇞` and `⇟` for the page keys, and `⎋` for Esc.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.app.handle(key_event(key));
            (self.finish)(self.app.screen);
        }
        self
    }

    /// The same keys all at once, as a paste arrives where the terminal does not bracket it.
    pub fn burst(&mut self, keys: &str) -> &mut Self {
        for event in self.app.events_of(keys.chars().map(key_event).collect()) {
            self.app.handle(event);
        }
        self
    }

    pub fn caret(&mut self) -> Option<Position> {
        self.frame();
        self.app.caret()
    }

    /// Does each of these things, and draws a frame after it, which must hold no control character.
    pub fn endure(&mut self, events: &[RandomEvent]) {
        for event in events {
            match event {
                RandomEvent::Keys(keys) => self.press(keys),
                RandomEvent::Resize(size) => self.resize(*size),
                RandomEvent::Drag(from, to) => self.drag(*from, *to),
            };
            for cell in self.frame().content {
                assert!(!cell.symbol().contains(char::is_control), "{cell:?}");
            }
        }
    }

    pub fn drag(&mut self, from: (u16, u16), to: (u16, u16)) -> &mut Self {
        for (kind, (column, row)) in [
            (MouseEventKind::Down(MouseButton::Left), from),
            (MouseEventKind::Drag(MouseButton::Left), to),
        ] {
            self.app.handle(Event::Mouse(MouseEvent {
                kind,
                column,
                row,
                modifiers: KeyModifiers::NONE,
            }));
        }
        self
    }

    pub fn frame(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(self.area);
        (self.finish)(self.app.screen);
        self.app.draw(self.area, &mut buffer);
        buffer
    }

    pub fn text(&mut self) -> String {
        let buffer = self.frame();
        let row = |y| {
            let (mut text, mut x) = (String::new(), 0);
            while let Some(cell) = buffer.cell((x, y)) {
                text += cell.symbol();
                x += cell.symbol().cell_width().max(1);
            }
            text.trim_end().to_owned()
        };
        (0..self.area.height).map(row).join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, wanted: &str) -> &mut Self {
        let text = self.text();
        assert!(text.contains(wanted), "{wanted:?} is not on the screen:\n{text}");
        self
    }
}

fn key_event(key: char) -> Event {
    Event::Key(KeyEvent::from(match key {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '⎋' => KeyCode::Esc,
        '⌫' => KeyCode::Backspace,
        '↑' => KeyCode::Up,
        '↓' => KeyCode::Down,
        '←' => KeyCode::Left,
        '→' => KeyCode::Right,
        '⇞' => KeyCode::PageUp,
        '⇟' => KeyCode::PageDown,
        other => KeyCode::Char(other),
    }))
}

#[derive(Debug, Clone)]
pub enum RandomEvent {
    Keys(String),
    Resize((u16, u16)),
    Drag((u16, u16), (u16, u16)),
}

/// Keys that match the regex `keys`, among the moving keys, drags, and resizes down to nothing.
pub fn random_events(keys: &'static str) -> impl Strategy<Value = Vec<RandomEvent>> {
    let cell = || (0u16..170, 0u16..50);
    let event = prop_oneof![
        24 => keys.prop_map(RandomEvent::Keys),
        12 => "[↑↓←→⇞⇟⎋⌫\n\t字]".prop_map(RandomEvent::Keys),
        2 => (cell(), cell()).prop_map(|(from, to)| RandomEvent::Drag(from, to)),
        4 => (60u16..170, 16u16..50).prop_map(RandomEvent::Resize),
        1 => cell().prop_map(RandomEvent::Resize),
    ];
    prop::collection::vec(event, 0..100)
}

/// Checks that a page of the docs ends with a screen's help. With `UPDATE_DOCS=1`, makes it so.
pub fn check_key_table(page: &str, help: &str) {
    const MARK: &str = "<!-- From the key table: UPDATE_DOCS=1 cargo test key_table -->\n\n";
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let text = std::fs::read_to_string(&path).unwrap();
    let wanted = format!("{}{MARK}{help}", text.split_once(MARK).unwrap().0);
    match std::env::var_os("UPDATE_DOCS") {
        Some(_) => std::fs::write(path, wanted).unwrap(),
        None => assert_eq!(text, wanted),
    }
}
