//! Untrusted text as rows that remember their source bytes.
//!
//! No view rewrites a text. Each only says how its bytes look and where its lines break,
//! so whatever is selected on the screen is a stretch of the source.

mod diff;
mod highlight;
mod ink;
mod json;
mod markdown;
mod prepare;
mod sanitize;
mod search;
mod sheet;
mod table;
#[cfg(test)]
mod tests;
mod worker;
mod wrap;

pub use diff::{Diff, diff};
pub use ink::{Ink, Role};
pub use prepare::{Form, Prepared};
pub use sanitize::visible;
pub use search::Search;
pub use sheet::{LineKind, Sheet};
pub use worker::{SMALL, in_background};
pub use wrap::Row;
