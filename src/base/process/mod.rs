//! Running an outside command: its input, its limits, and the end of all that it started.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use system::Family;
pub use system::shell;

/// How often a wait looks at the clock and at Ctrl+C.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long a command has to tidy up when asked to end, and its pipes have to close afterwards.
const GRACE: Duration = Duration::from_secs(1);
/// How much of the end of standard error is kept.
const ERROR_BYTES: usize = 1500;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// Bytes on standard output.
    pub output: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TooSlow,
    TooLong,
    Stopped,
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    /// Standard output, as far as it got.
    pub output: Vec<u8>,
    /// The end of standard error.
    pub errors: String,
}

impl Finished {
    /// What a failed command had to say. Some tools print their errors on standard output.
    pub fn last_words(&self) -> String {
        if self.errors.is_empty() { text_of_end(&self.output) } else { self.errors.clone() }
    }
}

/// A program on the `PATH`. On Windows it may be a script, such as `claude.cmd`.
pub fn program(name: &str) -> io::Result<Command> {
    which::which(name).map(Command::new).map_err(|_| {
        let message = format!("`{name}` is not installed, or is not on your PATH");
        io::Error::new(io::ErrorKind::NotFound, message)
    })
}

/// Runs `command` with `input` on its standard input, until it exits, passes a limit or
/// `is_stopped`. Whatever it started ends with it, and ends too if this process is killed.
pub fn run(
    mut command: Command,
    input: Vec<u8>,
    limits: Limits,
    is_stopped: impl Fn() -> bool,
) -> io::Result<Finished> {
    let mut printed = Printed::connect(&mut command, input, limits.output)?;
    let (family, mut child) = Family::spawn(&mut command)?;
    // The command holds the child's ends of the pipes, which would keep them open.
    drop(command);

    let started = Instant::now();
    let ending = loop {
        printed.take_next(POLL_INTERVAL);
        if printed.is_too_long() {
            break Ending::TooLong;
        }
        if let Some(status) = child.try_wait()? {
            break Ending::Exited(status);
        }
        if is_stopped() {
            break Ending::Stopped;
        }
        if started.elapsed() >= limits.time {
            break Ending::TooSlow;
        }
    };
    if !matches!(ending, Ending::Exited(_)) {
        family.ask_to_end();
        wait_for_exit(&mut child, &mut printed)?;
    }
    drop(family);
    // It may have left the family. If it has ended, this does nothing.
    let _ = child.kill();
    child.wait()?;

    printed.take_rest();
    let ending = if printed.is_too_long() { Ending::TooLong } else { ending };
    Ok(Finished { ending, errors: text_of_end(&printed.errors), output: printed.output })
}

fn wait_for_exit(child: &mut Child, printed: &mut Printed) -> io::Result<()> {
    let started = Instant::now();
    while child.try_wait()?.is_none() && started.elapsed() < GRACE {
        printed.take_next(POLL_INTERVAL);
    }
    Ok(())
}

enum Chunk {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

/// What a command has printed so far.
struct Printed {
    chunks: Receiver<Chunk>,
    are_pipes_open: bool,
    output_limit: u64,
    output: Vec<u8>,
    errors: Vec<u8>,
}

impl Printed {
    /// The threads are never joined: a daemon may hold its end of a pipe for ever.
    fn connect(command: &mut Command, input: Vec<u8>, output_limit: u64) -> io::Result<Self> {
        let (stdin, mut input_pipe) = io::pipe()?;
        let (output_pipe, stdout) = io::pipe()?;
        let (error_pipe, stderr) = io::pipe()?;
        command.stdin(stdin).stdout(stdout).stderr(stderr);

        let (output_sender, chunks) = mpsc::sync_channel(16);
        let error_sender = output_sender.clone();
        // A command is free not to read its input, so a failed write is no error.
        thread::Builder::new().spawn(move || input_pipe.write_all(&input))?;
        thread::Builder::new().spawn(move || forward(output_pipe, Chunk::Output, output_sender))?;
        thread::Builder::new().spawn(move || forward(error_pipe, Chunk::Errors, error_sender))?;
        let (output, errors) = (Vec::new(), Vec::new());
        Ok(Self { chunks, are_pipes_open: true, output_limit, output, errors })
    }

    fn is_too_long(&self) -> bool {
        self.output.len() as u64 > self.output_limit
    }

    fn take_next(&mut self, timeout: Duration) {
        match self.chunks.recv_timeout(timeout) {
            Ok(Chunk::Output(_)) if self.is_too_long() => {}
            Ok(Chunk::Output(bytes)) => self.output.extend(bytes),
            Ok(Chunk::Errors(bytes)) => self.errors = [end_of(&self.errors), &bytes].concat(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                self.are_pipes_open = false;
                // A command usually exits just after it closes its pipes.
                thread::sleep(timeout / 10);
            }
        }
    }

    fn take_rest(&mut self) {
        let mut last_output = Instant::now();
        let latest = last_output + 10 * GRACE;
        while self.are_pipes_open && last_output.elapsed() < GRACE && Instant::now() < latest {
            let length = self.output.len();
            self.take_next(POLL_INTERVAL);
            if self.output.len() > length {
                last_output = Instant::now();
            }
        }
    }
}

fn forward(mut pipe: impl Read, chunk: fn(Vec<u8>) -> Chunk, sender: SyncSender<Chunk>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let length = match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(length) => length,
        };
        if sender.send(chunk(buffer[..length].to_vec())).is_err() {
            return;
        }
    }
}

fn end_of(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(ERROR_BYTES)..]
}

fn text_of_end(bytes: &[u8]) -> String {
    String::from_utf8_lossy(end_of(bytes)).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits { time: Duration::from_secs(600), output: 1_000_000 };

    fn run_line(line: &str, limits: Limits) -> Finished {
        run(shell(line), Vec::new(), limits, || false).unwrap()
    }

    #[test]
    fn output_errors_and_exit_code_come_back() {
        let finished = run_line("echo out&& echo wrong>&2&& exit 7", LIMITS);
        assert!(matches!(finished.ending, Ending::Exited(status) if status.code() == Some(7)));
        assert_eq!(finished.output.trim_ascii(), b"out");
        assert_eq!(finished.last_words(), "wrong");
    }

    #[cfg(unix)]
    #[test]
    fn a_child_left_behind_is_ended_and_the_output_counts() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = shell("mkfifo pipe; exec 3<>pipe; sleep 600 & echo answer");
        command.current_dir(folder.path());
        let finished = run(command, Vec::new(), LIMITS, || false).unwrap();
        assert!(matches!(finished.ending, Ending::Exited(status) if status.success()));
        assert_eq!(finished.output, b"answer\n");

        // Opening a named pipe to write, without waiting, fails once nobody reads it.
        use rustix::fs::{Mode, OFlags, open};
        let flags = OFlags::WRONLY | OFlags::NONBLOCK;
        assert!(open(folder.path().join("pipe"), flags, Mode::empty()).is_err());
    }

    #[cfg(unix)]
    #[test]
    fn each_limit_ends_the_command_and_keeps_what_it_printed() {
        assert_eq!(run_line("yes", LIMITS).ending, Ending::TooLong);

        let brief = Limits { time: Duration::from_secs(1), ..LIMITS };
        let deaf = run_line("trap '' TERM; echo so far; sleep 600", brief);
        assert_eq!((deaf.ending, deaf.last_words()), (Ending::TooSlow, "so far".to_owned()));

        let stopped = run(shell("sleep 600"), Vec::new(), LIMITS, || true).unwrap();
        assert_eq!(stopped.ending, Ending::Stopped);
    }
}
