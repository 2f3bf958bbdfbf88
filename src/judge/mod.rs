//! An outside command as judge or grader: what it is asked, how it is run, how its reply is read.

mod call;
mod fence;
mod interrupt;
mod reply;
mod runner;

pub use fence::{fence, fence_files};
pub use reply::last_json_object;
pub use runner::{Limits, Runner};
