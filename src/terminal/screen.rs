//! What a screen is: a state, an update from its own actions, and a view that only reads.

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::keys::Keymap;
use super::pointer::Pointer;
use super::text_box::TextBox;

pub trait Screen {
    /// Everything that a key can ask of this screen.
    type Action: Copy;

    /// The help page: the Markdown tables of the screen's groups of keys.
    fn help() -> String;

    /// The help page for what is on the screen now, if that needs another.
    fn current_help(&self) -> String {
        Self::help()
    }

    /// The keys that work now, in the footer's order.
    fn keys(&self) -> Keymap<Self::Action>;

    /// Whether the footer should spend room on this action.
    fn suggests(&self, _action: Self::Action) -> bool {
        true
    }

    fn act(&mut self, action: Self::Action) -> Flow;

    /// Answers the quit key. A screen with unsaved work may stay, to say so.
    fn quit(&mut self) -> Flow {
        Flow::Quit
    }

    fn point(&mut self, pointer: Pointer);

    /// The box that is being typed in, which takes every key that has no action.
    fn text_box(&mut self) -> Option<&mut TextBox> {
        None
    }

    /// Is called after every change to the text box.
    fn typed(&mut self) {}

    /// Lays the screen out. It is called before every action and every drawing.
    fn fit(&mut self, area: Rect);

    fn draw(&self, buffer: &mut Buffer);

    /// Does work between keys, and returns whether the screen has changed.
    fn tick(&mut self) -> bool;

    /// Saves what is left to save, after the terminal has been given back.
    fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Whether a screen goes on after an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Stay,
    Quit,
}
