//! A model command as judge or grader: what it is asked, how it is run, how its reply is read.

mod call;
mod fence;
mod grade;
mod import;
mod model_command;
mod pairs;
mod reply;
mod runner;

pub use call::{Failed, Reply, ask_model};
pub use fence::{fence, fence_files};
pub use grade::{Grade, Question, grade};
pub use import::{Imported, import};
pub use model_command::ModelCommand;
pub use pairs::{Judged, judge_pairs};
pub use reply::Verdict;
#[cfg(any(test, fuzzing))]
pub use reply::read as read_reply;
pub use runner::Runner;

/// The name under which the source's own grades stand among the judges.
pub const GRADERS: &str = "graders";
