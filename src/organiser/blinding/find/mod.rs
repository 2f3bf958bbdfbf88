//! Knowing a study's own names, and finding them generously and without grammar.

mod guidance;
mod hints;
mod makers;
mod neighbours;
mod own_account;
mod subject;
mod tells;
mod terms;
mod vocabulary;

pub use hints::hints;
pub use subject::Subject;
pub use tells::{Finder, Tell, Usage};
pub use terms::{Kind, Known, Terms};
