//! Why a run or a file is kept from reviewers.
//!
//! The key stores a code. People and the JSON get a sentence, which is also what format 1 stored.

use serde::{Deserialize, Serialize};

/// Why a run is in no pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    #[strum(to_string = "the run ended in an error")]
    #[serde(alias = "the run ended in an error")]
    Failed,
    #[strum(to_string = "nothing to read")]
    #[serde(alias = "nothing to read")]
    NothingToRead,
    #[strum(to_string = "no partner in the other arm")]
    #[serde(alias = "no partner in the other arm")]
    NoPartner,
    #[strum(to_string = "identical to its partner")]
    #[serde(alias = "identical to its partner")]
    Identical,
    #[strum(to_string = "not drawn in the sample")]
    #[serde(alias = "not drawn in the sample")]
    NotSampled,
    #[strum(to_string = "not named by --case")]
    NotChosen,
    #[strum(to_string = "beyond --max-runs")]
    OverMaxRuns,
    #[strum(to_string = "left out in vetting")]
    Vetted,
}

/// Why a file is withheld.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aside {
    /// It may hold the answer itself, so it is shown when the run left nothing else.
    #[strum(to_string = "the run's account of itself")]
    #[serde(alias = "the run's account of itself")]
    Account,
    #[strum(to_string = "telemetry")]
    Telemetry,
    #[strum(to_string = "a copy of the skill")]
    #[serde(alias = "a copy of the skill")]
    Skill,
}
