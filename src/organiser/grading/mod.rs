//! Assertions, the rules that decide them, and what the arms' scores on one tell.

mod assertion;
mod deadline;
mod dialect;
mod engine;
mod file_filter;
mod grades;
mod pattern;
mod ruling;
mod score;
mod script;

pub use assertion::{Assertion, AssertionId, Cases, Rule, Saved};
pub use deadline::Deadline;
pub use dialect::{Boundary, spell_out};
pub use file_filter::FileFilter;
pub use grades::source_grade;
pub use pattern::{Hit, Kind, Pattern, PatternError};
pub use ruling::Ruling;
pub use score::{FITTED, Reading, Score, Tally};
pub use script::Script;
