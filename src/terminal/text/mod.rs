//! Untrusted text as rows that remember their source bytes.
//!
//! No view rewrites a text. Each only says how its bytes look and where its lines break,
//! so whatever is selected on the screen is a stretch of the source.

mod diff;
mod extracted;
mod glyph;
mod highlight;
mod json;
mod markdown;
mod rendering;
mod rows;
mod sanitize;
mod search;
mod signs;
mod style;
mod styled_text;
mod table;
#[cfg(test)]
mod tests;
mod worker;
mod wrap;

pub use diff::{Diff, diff};
pub use glyph::Row;
pub use rendering::{Rendering, ViewMode};
pub use sanitize::{is_direction_mark, visible};
pub use search::Search;
pub use style::{Role, TextStyle};
pub use styled_text::{LineKind, StyledText};
pub use worker::{Job, MAX_FOREGROUND_BYTES};
