//! The blind half: pairs, flaws and verdicts, and the file that holds them.
//!
//! No type here has a field for an arm.

pub mod commands;
mod discussion;
mod draft;
mod flaw;
mod folding;
mod history;
mod location;
mod name;
mod pair;
mod review_state;
mod revision;
mod roster;
pub mod screen;
mod side;
mod store;
pub mod submission;
#[cfg(test)]
mod tests;
mod verdict;
mod viewer;

pub use discussion::OtherVerdict;
pub use draft::{Confirmed, Draft, FilePosition, UnfinishedFlaw};
pub use flaw::{Flaw, Note};
pub use folding::Fold;
pub use history::History;
pub use location::{Location, REVIEW_FILE, SESSIONS_FOLDER, packets_at};
pub use name::ReviewerName;
pub use pair::{Pair, PairId, Quote};
pub use review_state::{Decided, ReviewState};
pub use revision::{Revision, RevisionId, Standing};
pub use roster::{Pass, Phase, Progress, Reviewer, Role, State};
pub use side::{Against, BySide, Side, Within};
pub use store::{
    Assignment, Bundle, Collected, Copies, Release, Setup, Store, Uncounted, WhyUncounted, Writer,
};
pub use verdict::{Choice, Decision, Guess, Mark, MinFlaws, Remarks, Skip, Verdict};
