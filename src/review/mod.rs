//! The blind half: pairs, flaws and verdicts, and the file that holds them.
//!
//! No type here has a field for an arm.

mod desk;
mod draft;
mod flaw;
mod pair;
mod roster;
mod side;
mod store;
pub mod submission;
mod verdict;

pub use desk::Desk;
pub use draft::{Draft, Place, Typing};
pub use flaw::{Flaw, Note};
pub use pair::{Pair, PairId, Quote};
pub use roster::{Pass, Phase, Progress, Reviewer, ReviewerName, Role, State};
pub use side::{Against, BySide, Side, Within};
pub use store::{Bundle, Collected, Revision, Seat, Setup, Standing, Store, Writer};
pub use verdict::{Choice, Decision, Guess, Mark, MinFlaws, Remarks, Skip, Verdict};
