//! The words of the sealed half: arms, cases, runs, cuts and warnings.
//!
//! Nothing that a reviewer sees may import this module.

mod arm;
mod blinded;
mod case;
mod cut;
mod followed;
mod number;
mod reason;
mod suspect;
mod warning;

pub use arm::{Arm, ByArm};
pub use blinded::{BlindCase, BlindRun, Scrubbed, Withheld};
pub use case::{CaseFacts, Cost, Grade, RunFacts};
pub use cut::{CutKind, Cuts, Edit};
pub use followed::{FindingState, FollowedFinding};
pub use number::{CaseNumber, PairNumber, RunNumber};
pub use reason::{Aside, LeftOut};
pub use suspect::{Suspect, Unit};
pub use warning::Warning;
