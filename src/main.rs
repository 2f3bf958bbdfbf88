//! Blind human review of paired AI outputs. `docs/architecture.md` is the map.

mod assertions;
mod blinding;
mod cli;
mod document;
mod input;
mod judge;
mod report;
mod review;
mod sources;
mod stats;
mod study;
mod text;
mod tui;
mod words;
mod writeback;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run()
}
