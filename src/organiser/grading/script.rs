//! A shell command that decides an assertion by its exit code.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use super::ruling::Ruling;
use crate::base::process::{self, Ending};

/// Only the end of what a script prints is used, so this is a guard against an endless loop.
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// How a shell says that it could not start the command, which is no fault of the run's.
const NOT_STARTED: &[i32] = if cfg!(windows) { &[9009] } else { &[126, 127] };

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Script(String);

impl Script {
    pub fn new(command: impl Into<String>) -> Self {
        Self(command.into())
    }

    pub fn command(&self) -> &str {
        &self.0
    }

    /// The script may change `folder`, so that must be a copy.
    pub fn run_in(
        &self,
        folder: &Path,
        time_limit: Duration,
        is_stopped: impl Fn() -> bool,
    ) -> Ruling {
        let mut command = process::shell(&self.0);
        command.current_dir(folder);
        let limits = process::Limits { time: time_limit, output: MAX_OUTPUT_BYTES };
        let finished = match process::run(command, Vec::new(), limits, is_stopped) {
            Ok(finished) => finished,
            Err(error) => return Ruling::undecided(format!("It could not be started: {error}")),
        };
        let (passed, ending) = match finished.ending {
            Ending::Exited(status) => match status.code() {
                Some(code) if NOT_STARTED.contains(&code) => {
                    (None, "It could not be started".to_owned())
                }
                Some(code) => (Some(code == 0), format!("It exited with {code}")),
                None => (Some(false), format!("It ended with {status}")),
            },
            Ending::TooSlow => (None, format!("It was stopped after {} s", time_limit.as_secs())),
            Ending::TooLong => (None, "It was stopped for printing too much".to_owned()),
            Ending::Stopped => (None, "It was interrupted".to_owned()),
        };
        let evidence = match finished.last_words().as_str() {
            "" => ending,
            last_words => format!("{ending}: {last_words}"),
        };
        Ruling { passed, evidence }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "script `{}`", self.0)
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn only_a_script_that_ran_to_its_end_gives_a_verdict() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.txt"), "").unwrap();
        let run = |line: &str, seconds| {
            Script::new(line).run_in(folder.path(), Duration::from_secs(seconds), || false)
        };
        assert_eq!(run("test -f a.txt", 600).passed, Some(true));
        let failed = run("echo 2 tests failed; exit 1", 600);
        assert_eq!(failed.passed, Some(false));
        assert_eq!(failed.evidence, "It exited with 1: 2 tests failed");
        assert_eq!(run("no-such-program-anywhere", 600).passed, None);
        assert_eq!(run("sleep 600", 0).passed, None);
    }
}
