//! From flaws to assertions: findings, drafts, back-tests, write-back, and checks on newer runs.

mod add;
mod backtest;
mod board;
mod case_map;
mod comparison;
mod dismissed;
mod draft;
mod finding;
mod follow;
mod graders;
mod group;
mod newer_runs;
mod recheck;
pub mod screen;
mod stored_runs;
pub mod writeback;

pub use add::{NewAssertion, add};
pub use backtest::{Tested, test_all, test_without_patterns};
pub use board::Board;
pub use case_map::Mapping;
pub use dismissed::dismissed_notes;
pub use draft::draft;
pub use finding::{Digest, Finding, Outcome};
pub use follow::follow_findings;
pub use graders::{Graders, ScriptLimits};
pub use recheck::{Rechecks, recheck};
