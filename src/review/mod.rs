//! The blind half: pairs, flaws and verdicts, and the file that holds them.
//!
//! No type here has a field for an arm.

mod flaw;
mod pair;
mod side;
mod verdict;

pub use flaw::{Flaw, Note, NoteTooShort};
pub use pair::{Pair, PairId, Quote, QuoteError};
pub use side::{Against, BySide, Side, Within};
pub use verdict::{Choice, Decision, Guess, MinFlaws, Remarks, Skip, TooFewFlaws, Verdict};
