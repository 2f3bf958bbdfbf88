//! Statements that a run passes or fails, and how the stored runs do on them.

mod assertion;
mod backtest;
mod dialect;
mod pattern;

pub use assertion::{Assertion, AssertionId, Cases, Saved};
pub use backtest::{FITTED, Reading, Score, Tally, decide};
pub use dialect::{Boundary, spell_out};
pub use pattern::{Hit, Kind, Pattern, PatternError};
