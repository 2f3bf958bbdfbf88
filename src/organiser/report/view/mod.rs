//! A page laid out for one medium.

mod html;
pub mod markdown;
mod text;

pub use html::html;

use super::page::Page;

impl Page {
    pub fn text(&self) -> String {
        text::text(self)
    }

    pub fn markdown(&self) -> String {
        markdown::markdown(self)
    }
}
