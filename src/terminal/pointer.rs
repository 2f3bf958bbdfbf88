//! The few things that the mouse can do on a screen.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::movement::Direction;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pointer {
    pub gesture: Gesture,
    pub at: Position,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gesture {
    Press,
    Drag,
    Wheel(Direction),
}

impl Pointer {
    /// Returns `None` for what no screen uses, such as a movement with no button held.
    pub fn from_event(mouse: MouseEvent) -> Option<Self> {
        let gesture = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => Gesture::Press,
            MouseEventKind::Drag(MouseButton::Left) => Gesture::Drag,
            MouseEventKind::ScrollUp => Gesture::Wheel(Direction::Backward),
            MouseEventKind::ScrollDown => Gesture::Wheel(Direction::Forward),
            _ => return None,
        };
        Some(Self { gesture, at: Position::new(mouse.column, mouse.row) })
    }
}
