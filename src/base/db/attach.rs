//! One transaction over two files, and leaving no trace of what was deleted.

use std::path::Path;

use anyhow::{Context, Result};

use super::Database;

impl Database {
    /// Commits `work` to this file and to another, or to neither, even in a crash. Meanwhile a
    /// table that only the other file has is used by its bare name.
    pub fn atomically_with<T>(&self, other: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // A path that starts with `file:` would be read as a URI.
        let other = std::path::absolute(other)?;
        let name =
            other.to_str().with_context(|| format!("{} is not valid Unicode", other.display()))?;
        self.connection.execute("ATTACH ? AS other", [name])?;
        let pragmas = "PRAGMA other.synchronous = EXTRA; PRAGMA main.secure_delete = ON";
        let done = self
            .connection
            .execute_batch(pragmas)
            .map_err(Into::into)
            .and_then(|()| self.atomically(work));
        self.connection.execute_batch("DETACH other")?;
        done
    }

    /// Writes the file afresh. A page can hold a stale copy of a row that was once moved out of it.
    pub fn vacuum(&self) -> Result<()> {
        Ok(self.connection.execute_batch("VACUUM")?)
    }
}
