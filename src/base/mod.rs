//! Plumbing that knows nothing of reviews or arms: SQLite, files, users' text and tables,
//! outside commands.

pub mod cell_format;
pub mod check;
pub mod convert;
pub mod db;
pub mod disk;
pub mod document;
pub mod exit;
pub mod file_kind;
pub mod generated;
pub mod html;
pub mod input;
pub mod interrupt;
pub mod process;
pub mod progress;
pub mod reasoning;
#[cfg(test)]
pub mod testing;
pub mod words;
