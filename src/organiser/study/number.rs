//! The numbers by which a session's key refers to its cases, runs and pairs.
//!
//! Each counts from 0 in the order in which the key was written, and means nothing in another
//! session. They are separate types so that one cannot be used to look up another.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CaseNumber(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunNumber(pub usize);

/// Unlike the random id that reviewers see, it follows the order of the cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PairNumber(pub usize);
