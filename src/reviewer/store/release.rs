//! Which releases can open a file, for teams whose members upgrade at different times.

use anyhow::Result;
use strum::Display;

use super::Store;
use crate::base::db::Database;

/// The releases that brought in a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display)]
pub enum Release {
    #[strum(to_string = "blindpair 0.1")]
    First,
    #[strum(to_string = "blindpair 0.2")]
    Second,
}

impl Store {
    /// The oldest release that can open the file as it now is.
    pub fn oldest_release(&self) -> Result<Release> {
        self.reading(|| oldest_release(&self.db))
    }
}

pub(super) fn oldest_release(db: &Database) -> Result<Release> {
    Ok(if db.is_older()? { Release::First } else { Release::Second })
}
