//! What has become of an earlier review's finding in newer results.

use serde::{Deserialize, Serialize};

use super::Arm;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FollowedFinding {
    /// The commonest note or, for an assertion that came from no finding, its wording.
    pub note: String,
    pub state: FindingState,
    /// The arm in which it was followed.
    pub arm: Arm,
    pub serious: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum FindingState {
    #[strum(to_string = "gone")]
    Gone,
    #[strum(to_string = "still there")]
    StillThere,
    #[strum(to_string = "unknown")]
    Unknown,
}
