//! The eval cases files, which tell a case's task where the results do not.

mod catalogue;
mod context;
mod entry;
mod file;
mod find;

pub use catalogue::{Catalogue, Probe};
pub use context::ContextFields;
pub use entry::{ASSERTION_KEYS, ID_KEYS, NAME_KEYS, task_of};
pub use file::{CasesFile, LIST_KEYS, ListedCase};
pub use find::{file_of_skill, files_in};
