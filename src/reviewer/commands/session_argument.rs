//! How a command line names a session or a packet.

use std::path::PathBuf;

use anyhow::Result;

use crate::reviewer::Location;
use crate::terminal::console;

/// The session of a command that can do without being told which.
#[derive(clap::Args)]
pub struct AnySession {
    /// A name under ./sessions, or a path; the newest session if left out
    session: Option<PathBuf>,
}

impl AnySession {
    pub fn find(&self) -> Result<Location> {
        self.session.as_deref().map_or_else(newest_session, Location::find)
    }
}

/// For a command that was told no session. It says which one it takes.
pub fn newest_session() -> Result<Location> {
    let newest = Location::newest()?;
    console::note(format_args!("Using the newest session, {}.", newest.name()));
    Ok(newest)
}

/// The session of a command that must be told which.
#[derive(clap::Args)]
pub struct NamedSession {
    /// A name under ./sessions, or a path
    session: PathBuf,
}

impl NamedSession {
    pub fn find(&self) -> Result<Location> {
        Location::find(&self.session)
    }
}
