//! One question to a model command: a prompt in, a verdict out, within limits.

use std::io;
use std::process::ExitStatus;

use super::model_command::ModelCommand;
use super::reply::{self, Verdict};
use crate::base::process::{self, Ending, Limits};

/// Added to the prompt when it is asked again, since a model may well repeat itself otherwise.
const REMINDER: &str = "That JSON object is required, and must be the last thing in your reply.\n";

#[derive(Debug)]
pub struct Reply<V> {
    pub text: String,
    /// `None` if it could not be read, though the model was asked twice.
    pub verdict: Option<V>,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it ended with {0}")]
    Exit(ExitStatus),
    #[error("it printed no reply")]
    Silent,
    #[error("its reply held no verdict")]
    NoVerdict,
    #[error("it was still running after {0} s; --timeout sets the limit")]
    TooSlow(u64),
    #[error("its reply was over {0} bytes; --max-reply sets the limit")]
    TooLong(u64),
    #[error("it was interrupted")]
    Stopped,
    #[error("it could not be run: {0}")]
    Io(#[from] io::Error),
}

/// A failure, with the last thing that the command said.
#[derive(Debug, thiserror::Error)]
#[error("{failure}{}", .message.lines().map(|line| format!("\n  | {line}")).collect::<String>())]
pub struct Failed {
    pub failure: Failure,
    pub message: String,
}

impl From<io::Error> for Failed {
    fn from(error: io::Error) -> Self {
        Self { failure: error.into(), message: String::new() }
    }
}

/// Asks, and asks once more if the reply holds no verdict.
pub fn ask_model<V: Verdict>(
    command: &ModelCommand,
    prompt: &str,
    limits: Limits,
    is_stopped: impl Fn() -> bool,
) -> Result<Reply<V>, Failed> {
    let ask = |prompt: &str| {
        let text = call(command, prompt, limits, &is_stopped)?;
        Ok::<_, Failed>(Reply { verdict: reply::read(&text, prompt), text })
    };
    let first = ask(prompt)?;
    if first.verdict.is_some() {
        return Ok(first);
    }
    ask(&format!("{prompt}{REMINDER}"))
}

/// The prompt goes on standard input, and nothing of it into the command line.
fn call(
    command: &ModelCommand,
    prompt: &str,
    limits: Limits,
    is_stopped: impl Fn() -> bool,
) -> Result<String, Failed> {
    let (command, _folder) = command.prepare()?;
    let finished = process::run(command, prompt.into(), limits, is_stopped)?;
    let failure = match finished.ending {
        Ending::Exited(status) if !status.success() => Failure::Exit(status),
        Ending::Exited(_) if finished.output.trim_ascii().is_empty() => Failure::Silent,
        Ending::Exited(_) => return Ok(String::from_utf8_lossy(&finished.output).into_owned()),
        Ending::TooSlow => Failure::TooSlow(limits.time.as_secs()),
        Ending::Stopped => Failure::Stopped,
        Ending::TooLong => {
            let failure = Failure::TooLong(limits.output);
            return Err(Failed { failure, message: finished.errors });
        }
    };
    Err(Failed { failure, message: finished.last_words() })
}
