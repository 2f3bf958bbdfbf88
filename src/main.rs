//! Blind human review of paired AI outputs. `docs/architecture.md` is the map.

mod assertions;
mod blinding;
mod cli;
mod db;
mod disk;
mod document;
mod findings;
mod input;
mod interrupt;
mod judge;
mod key;
mod report;
mod results;
mod review;
mod session;
mod sources;
mod stats;
mod study;
#[cfg(test)]
mod testing;
mod text;
mod tui;
mod words;
mod writeback;

use std::process::ExitCode;

fn main() -> ExitCode {
    interrupt::survive_size_limits();
    cli::run()
}
