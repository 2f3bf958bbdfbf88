//! The errors that choose an exit code. Any other error exits with 1.

/// A command line that clap accepts and that still cannot be right: exit code 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// A command that ran, and whose gate or check was not met: exit code 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotMet(pub String);
