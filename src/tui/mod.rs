//! The two screens. Each is a state, an update from an action, and a view that only reads.

mod action;
mod app;
#[rustfmt::skip]
mod bindings;
pub mod findings;
mod keys;
mod pane;
mod picker;
pub mod review;
mod terminal;
#[cfg(test)]
mod testing;
mod text_box;
mod theme;
mod widgets;

pub use terminal::{Ending, is_available, run};
