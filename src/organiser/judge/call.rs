//! One call of the user's command: a prompt in, a reply out, within limits.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::Limits;

/// How often a waiting call looks at the clock and at Ctrl+C.
const TICK: Duration = Duration::from_millis(10);
/// How much of a failed command's own message is shown.
const MESSAGE_BYTES: usize = 1500;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it could not be run: {0}")]
    Io(#[from] io::Error),
    #[error("it ended with {0}")]
    Exit(ExitStatus),
    #[error("it printed no reply")]
    Silent,
    #[error("it had not finished after {0} s (--timeout allows more)")]
    TooSlow(u64),
    #[error("its reply was over {0} bytes (--max-reply allows more)")]
    TooLong(u64),
    #[error("it was stopped")]
    Stopped,
}

/// A failure, with the end of what the command itself had to say.
#[derive(Debug, thiserror::Error)]
#[error("{failure}{}", message.lines().map(|line| format!("\n  | {line}")).collect::<String>())]
pub struct Failed {
    pub failure: Failure,
    message: String,
}

/// The prompt goes to standard input and nowhere else, so the shell never reads it.
pub fn call(
    command: &str,
    prompt: String,
    limits: Limits,
    is_stopped: impl Fn() -> bool,
) -> Result<String, Failed> {
    let mut call = Call::start(command, prompt, limits)
        .map_err(|error| Failed { failure: error.into(), message: String::new() })?;
    match call.finish(is_stopped) {
        Ok(reply) => Ok(reply),
        Err(failure) => Err(call.abandon(failure)),
    }
}

struct Call {
    shell: Child,
    limits: Limits,
    output: Receiver<io::Result<Vec<u8>>>,
    errors: Receiver<Vec<u8>>,
    reply: Option<Vec<u8>>,
}

impl Call {
    fn start(command: &str, prompt: String, limits: Limits) -> io::Result<Self> {
        let (stdin, mut prompt_pipe) = io::pipe()?;
        let (reply_pipe, stdout) = io::pipe()?;
        let (error_pipe, stderr) = io::pipe()?;
        // A command is free not to read its prompt.
        in_background(move || prompt_pipe.write_all(prompt.as_bytes()))?;
        let errors = in_background(move || drain(error_pipe))?;
        let output = in_background(move || {
            let mut reply = Vec::new();
            let mut capped = reply_pipe.take(limits.max_reply.saturating_add(1));
            capped.read_to_end(&mut reply).map(|_| reply)
        })?;
        let mut shell = shell(command);
        shell.stdin(Stdio::from(stdin)).stdout(stdout).stderr(stderr);
        Ok(Self { shell: shell.spawn()?, limits, output, errors, reply: None })
    }

    fn finish(&mut self, is_stopped: impl Fn() -> bool) -> Result<String, Failure> {
        let started = Instant::now();
        loop {
            match &self.reply {
                None => match self.output.recv_timeout(TICK) {
                    Ok(reply) => {
                        self.reply = Some(reply?);
                        continue;
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Err(Failure::Silent),
                },
                Some(reply) if reply.len() as u64 > self.limits.max_reply => {
                    self.reply = None;
                    return Err(Failure::TooLong(self.limits.max_reply));
                }
                Some(reply) => match self.shell.try_wait()? {
                    Some(status) if !status.success() => return Err(Failure::Exit(status)),
                    Some(_) if reply.trim_ascii().is_empty() => return Err(Failure::Silent),
                    Some(_) => return Ok(String::from_utf8_lossy(reply).into_owned()),
                    None => thread::sleep(TICK / 10),
                },
            }
            if is_stopped() {
                return Err(Failure::Stopped);
            }
            if started.elapsed().as_secs() >= self.limits.timeout {
                return Err(Failure::TooSlow(self.limits.timeout));
            }
        }
    }

    fn abandon(mut self, failure: Failure) -> Failed {
        if !matches!(failure, Failure::Exit(_) | Failure::Silent) {
            end_with_descendants(&self.shell);
            let _ = self.shell.kill();
            let _ = self.shell.wait();
        }
        let errors = self.errors.recv_timeout(Duration::from_secs(1)).ok();
        // Some tools print their errors on standard output.
        let said = errors.filter(|errors| !errors.trim_ascii().is_empty());
        let said = said.or(self.reply).unwrap_or_default();
        let message = String::from_utf8_lossy(end_of(&said).trim_ascii()).into_owned();
        Failed { failure, message }
    }
}

/// Never joined: a process that outlives the call may hold its end of a pipe for ever.
fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(sender.send(work())))?;
    Ok(receiver)
}

/// Reads to the end, so that a talkative command never blocks, and keeps the last of it.
fn drain(mut pipe: impl Read) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = pipe.read(&mut chunk) {
        kept = [end_of(&kept), &chunk[..length]].concat();
    }
    kept
}

fn end_of(message: &[u8]) -> &[u8] {
    &message[message.len().saturating_sub(MESSAGE_BYTES)..]
}

#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(command).process_group(0);
    shell
}

#[cfg(unix)]
fn end_with_descendants(shell: &Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let _ = kill_process_group(Pid::from_child(shell), Signal::KILL);
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{command}\""));
    shell
}

#[cfg(windows)]
fn end_with_descendants(shell: &Child) {
    let id = shell.id().to_string();
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id]).output();
}
