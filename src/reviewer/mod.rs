//! The blind half: pairs, flaws and verdicts, and the file that holds them.
//!
//! No type here has a field for an arm.

pub mod commands;

mod draft;
mod flaw;
mod folding;
mod location;
mod pair;
mod review_state;
mod roster;
pub mod screen;
mod side;
mod store;
pub mod submission;
mod verdict;
mod viewer;

pub use draft::{Draft, FilePosition, UnfinishedFlaw};
pub use flaw::{Flaw, Note};
pub use folding::Fold;
pub use location::{Location, REVIEW_FILE, SESSIONS_FOLDER};
pub use pair::{Pair, PairId, Quote};
pub use review_state::ReviewState;
pub use roster::{Pass, Phase, Progress, Reviewer, ReviewerName, Role, State};
pub use side::{Against, BySide, Side, Within};
pub use store::{Assignment, Bundle, Collected, Revision, Setup, Standing, Store, Writer};
pub use verdict::{Choice, Decision, Guess, Mark, MinFlaws, Remarks, Skip, Verdict};
