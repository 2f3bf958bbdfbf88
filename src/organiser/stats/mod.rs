//! Pure functions on numbers. `docs/statistics.md` gives each method and its reason.
//!
//! Everything is exact or closed-form, and the case is the unit throughout:
//! runs of one case are alike, so they sharpen its score and never add cases.

mod agreement;
mod blind;
mod difference;
mod gate;
mod item;
mod judge;
mod lean;
mod pairs;
mod rate;
mod settling;
#[cfg(test)]
mod vectors;

pub use agreement::Agreement;
pub use blind::{Blind, BlindState};
pub use difference::{Difference, mean};
pub use gate::{Gate, Threshold};
pub use item::{Answer, Item, Vote};
pub use judge::{Comparison, Confusion, Matching};
pub use lean::Lean;
pub use pairs::{Discussion, Judgement, LengthEffect, Pair, Position, Review, Sample};
pub use rate::{Interval, Rate, Scores};
pub use settling::Settlement;
