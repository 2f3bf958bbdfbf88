//! From a skill's folder to a workspace: running the arms, grading them and adding them up.
//!
//! A [`Design`] says what is compared, and a [`Plan`] how and where. [`execute`] makes the runs
//! that the plan's iteration lacks, and [`summarise`] tells what they show.

mod agent;
mod attempt;
mod budget;
mod cases;
mod conversation;
mod design;
pub mod example;
mod execute;
mod files;
mod grade;
pub mod harbor;
mod iteration;
mod lint;
mod plan;
mod preview;
mod record;
mod scratch;
mod sections;
mod skill;
mod skill_use;
mod summary;
mod user;
mod wording;

pub use design::{Comparison, Design};
pub use execute::execute;
pub use plan::{Caps, Plan, Settings};
pub use preview::Preview;
pub use summary::summarise;
pub use user::SimulatedUser;
