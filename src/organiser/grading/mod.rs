//! Statements that a run passes or fails, and how the stored runs do on them.

mod assertion;
#[allow(dead_code)]
mod deadline;
mod dialect;
mod engine;
mod file_filter;
mod pattern;
#[allow(dead_code)]
mod ruling;
mod score;
#[allow(dead_code)]
mod script;

pub use assertion::{Assertion, AssertionId, Cases, Saved};
pub use deadline::Deadline;
pub use dialect::{Boundary, spell_out};
pub use pattern::{Hit, Kind, Pattern, PatternError};
pub use ruling::Ruling;
pub use score::{FITTED, Reading, Score, Tally, decide};
pub use script::Script;
