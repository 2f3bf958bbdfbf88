//! The acts that are safe whatever the text says: cutting a whole unit, and renaming throughout.

mod forms;
pub mod markup;
pub mod names;
pub mod neutral;
pub mod paths;
pub mod scores;
pub mod units;
