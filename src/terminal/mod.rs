//! What every screen and command shares to use a terminal: text layout, the reader pane, key
//! tables, printing, and the guard that gives the terminal back.

pub mod action;
pub mod app;
#[rustfmt::skip]
pub mod bindings;
pub mod console;
mod guard;
pub mod keys;
pub mod pane;
pub mod picker;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod text_box;
pub mod theme;
pub mod widgets;

pub use guard::{Ending, is_available, run};
