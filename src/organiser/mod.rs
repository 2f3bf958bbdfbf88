//! The sealed half: everything that knows which output came from which arm.
//!
//! Only the commands are public, so no other part of the program can name an arm or open the key.

mod assertions;
mod blinding;
mod browse;
pub mod commands;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod grading;
mod judge;
mod key;
mod report;
mod results;
mod run;
mod session;
mod sources;
mod stats;
mod study;
mod vetting;
