//! Statements that a run passes or fails, and how the stored runs do on them.

mod assertion;
mod pattern;

pub use assertion::{Assertion, AssertionId, Cases, Saved};
pub use pattern::{Hit, Kind, Pattern, PatternError};
