//! Runs of the real binary. They are one test program, which links once.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed step should fail its test")]

mod assertions;
mod blind;
mod discussion;
mod documents;
#[cfg(unix)]
mod faults;
mod feedback;
#[cfg(unix)]
mod judges;
#[cfg(unix)]
mod kills;
mod main_job;
mod migration;
#[cfg(unix)]
mod migration_faults;
mod organiser;
mod packets;
mod release;
mod report;
mod rounds;
#[cfg(unix)]
mod running;
mod saved_files;
#[cfg(unix)]
mod screen;
mod scrubbing;
mod several_sessions;
mod shared_data;
#[path = "../support/mod.rs"]
mod support;
mod team;
#[cfg(unix)]
mod team_faults;
mod vet;

/// A path in the checkout.
fn checkout(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
