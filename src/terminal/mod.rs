//! What every screen and command shares to use a terminal: text layout, the reader pane, key
//! tables, printing, and the guard that gives the terminal back.

mod app;
#[rustfmt::skip]
pub mod bindings;
mod burst;
pub mod console;
mod event_loop;
mod footer;
mod guard;
mod input;
mod key;
pub mod keys;
mod layouts;
pub mod movement;
pub mod pane;
pub mod panel;
pub mod picker;
pub mod picture;
pub mod pointer;
mod releases;
mod screen;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod text;
pub mod text_box;
pub mod theme;
pub mod widgets;

pub use event_loop::{Ending, is_available, run};
pub use screen::{Flow, Screen};
