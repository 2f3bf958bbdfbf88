//! The flags of every command that takes `--command`.

use std::time::Duration;

use clap::value_parser;

use crate::base::process;
use crate::organiser::assertions::ScriptLimits;
use crate::organiser::judge::{ModelCommand, Runner};
use crate::terminal::console;

#[derive(Clone, Copy, clap::Args)]
pub struct CallLimits {
    /// How many calls of the command run at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(1..))]
    timeout: u64,
    /// How long one reply may be
    #[arg(long, value_name = "BYTES", default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1..))]
    max_reply: u64,
}

impl CallLimits {
    pub fn for_scripts(self) -> ScriptLimits {
        ScriptLimits { jobs: self.jobs, time: Duration::from_secs(self.timeout) }
    }

    /// Warns first, if the command is known to be unsafe.
    pub fn runner(self, command: ModelCommand) -> Runner {
        warn_if_unsafe(&command);
        let time = Duration::from_secs(self.timeout);
        Runner {
            command,
            jobs: self.jobs,
            limits: process::Limits { time, output: self.max_reply },
        }
    }
}

pub fn warn_if_unsafe(command: &ModelCommand) {
    if let Some(warning) = command.warning() {
        console::note(console::wrapped("warning: ", warning));
    }
}
