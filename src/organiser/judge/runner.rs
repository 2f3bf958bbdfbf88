//! Many calls of one command, a few at a time, each reply handed back as it comes.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, bail};
use clap::value_parser;
use indicatif::ProgressBar;
use rand::seq::SliceRandom;

use super::call::{Failed, Failure, call};
use crate::base::interrupt::Interrupt;
use crate::base::words::count;

/// After this many failures in a row the fault is the command's, not a prompt's.
const PATIENCE: usize = 5;

/// The flags of every command that takes `--command`.
#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Limits {
    /// How many calls of the command run at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=64))]
    pub jobs: u8,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(1..))]
    pub timeout: u64,
    /// How long one reply may be
    #[arg(long, value_name = "BYTES", default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1..))]
    pub max_reply: u64,
}

/// A shell command that reads a prompt on standard input and prints a reply.
pub struct Runner {
    command: String,
    limits: Limits,
}

impl Runner {
    pub fn new(command: impl Into<String>, limits: Limits) -> Self {
        let command = command.into();
        Self { command, limits }
    }

    pub fn command(&self) -> &str {
        &self.command
    }

    /// Asks every question once, and is an error unless every one was answered.
    ///
    /// `prompt` and `save` run on the caller's thread, so they may use a store. `save` gets
    /// each reply at once; a question that it never gets is the caller's to ask another time.
    pub fn run<Question: Send>(
        &self,
        mut questions: Vec<Question>,
        progress: &ProgressBar,
        mut prompt: impl FnMut(&Question) -> Result<String>,
        mut save: impl FnMut(Question, String) -> Result<()>,
    ) -> Result<()> {
        // The order then tells nothing, and questions that always fail cannot bar the others.
        questions.shuffle(&mut rand::rng());
        let mut tally = Tally::of(questions.len());
        let interrupt = Interrupt::catch()?;
        let given_up = AtomicBool::new(false);
        let is_stopped = || interrupt.is_raised() || given_up.load(SeqCst);
        let (sender, finished) = mpsc::channel();
        progress.tick();
        thread::scope(|scope| {
            let mut running = 0;
            let mut ask_all = || loop {
                if running < self.limits.jobs
                    && tally.in_a_row < PATIENCE
                    && !is_stopped()
                    && let Some(question) = questions.pop()
                {
                    let (prompt, sender) = (prompt(&question)?, sender.clone());
                    thread::Builder::new().spawn_scoped(scope, move || {
                        let reply = call(&self.command, prompt, self.limits, is_stopped);
                        let _ = sender.send((question, reply));
                    })?;
                    running += 1;
                } else if running > 0 {
                    running -= 1;
                    match finished.recv()? {
                        (question, Ok(reply)) => {
                            save(question, reply)?;
                            tally.answered();
                        }
                        (_, Err(failed)) => tally.failed(failed, progress),
                    }
                    progress.inc(1);
                } else {
                    return anyhow::Ok(());
                }
            };
            ask_all().inspect_err(|_| given_up.store(true, SeqCst))
        })?;
        progress.finish_and_clear();
        tally.conclude(interrupt.is_raised())
    }
}

#[derive(Default)]
struct Tally {
    unanswered: usize,
    failures: usize,
    in_a_row: usize,
    last: Option<Failed>,
}

impl Tally {
    fn of(questions: usize) -> Self {
        Self { unanswered: questions, ..Self::default() }
    }

    fn answered(&mut self) {
        self.unanswered -= 1;
        self.in_a_row = 0;
    }

    fn failed(&mut self, failed: Failed, progress: &ProgressBar) {
        if !matches!(failed.failure, Failure::Stopped) {
            self.failures += 1;
            self.in_a_row += 1;
            self.last = Some(failed);
            progress.set_message(format!("{} failed", self.failures));
        }
    }

    fn conclude(self, interrupted: bool) -> Result<()> {
        if self.unanswered == 0 {
            return Ok(());
        }
        let left = count(self.unanswered, "call");
        let next = format!("Every reply so far is saved. Run this again to make the {left} left.");
        match self.last {
            Some(last) if !interrupted => {
                let early = match self.unanswered > self.failures {
                    true => ", so the run stopped early",
                    false => "",
                };
                let times = count(self.failures, "time");
                bail!("the command failed {times}{early}. The last time, {last}\n{next}")
            }
            _ => bail!("interrupted. {next}"),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits { jobs: 3, timeout: 60, max_reply: 1_000_000 };

    /// The replies in order, and the run's error.
    fn run(command: &str, limits: Limits, prompts: &[&str]) -> (Vec<String>, String) {
        let mut replies = Vec::new();
        let result = Runner::new(command, limits).run(
            prompts.to_vec(),
            &ProgressBar::hidden(),
            |prompt| Ok(prompt.to_string()),
            |_, reply| {
                replies.push(reply);
                Ok(())
            },
        );
        replies.sort();
        (replies, result.err().map(|error| error.to_string()).unwrap_or_default())
    }

    #[test]
    fn a_prompt_arrives_whole_and_is_never_run() {
        let long = "x".repeat(300_000);
        let prompts = ["$(exit 1) `exit 1`", "'; exit 1; '", &long];
        assert_eq!(
            run("tee /dev/stderr", LIMITS, &prompts),
            (prompts.map(String::from).to_vec(), String::new())
        );
        assert_eq!(run("echo unread", LIMITS, &[&long]).0, ["unread\n"]);
    }

    #[test]
    fn one_failure_does_not_stop_the_others() {
        let (replies, error) = run("grep good", LIMITS, &["good 1", "bad", "good 2"]);
        assert_eq!(replies, ["good 1\n", "good 2\n"]);
        assert!(error.contains("failed 1 time.") && error.contains("the 1 call left"), "{error}");
    }

    #[test]
    fn a_command_that_keeps_failing_stops_the_run_with_its_own_words() {
        let limits = Limits { jobs: 1, ..LIMITS };
        for command in ["echo No API key >&2; exit 7", "echo No API key; exit 7"] {
            assert_eq!(
                run(command, limits, &["prompt"; 40]).1,
                "the command failed 5 times, so the run stopped early. \
                 The last time, it ended with exit status: 7\n  | No API key\n\
                 Every reply so far is saved. Run this again to make the 40 calls left."
            );
        }
    }

    #[test]
    fn an_endless_or_empty_reply_is_a_failure() {
        assert!(run("yes", LIMITS, &[""]).1.contains("over 1000000 bytes"));
        assert!(run("echo", LIMITS, &[""]).1.contains("printed no reply"));
    }

    #[test]
    fn the_time_limit_ends_what_the_command_started() {
        let limits = Limits { timeout: 1, ..LIMITS };
        // The message is read to its end only once nothing holds the pipe open.
        let (_, error) = run("echo Thinking >&2; sleep 60 & sleep 60", limits, &[""]);
        assert!(error.contains("after 1 s") && error.contains("| Thinking"), "{error}");
    }

    #[test]
    fn a_reply_that_cannot_be_saved_ends_the_calls_in_flight() {
        let result = Runner::new("grep quick || sleep 600", Limits { timeout: 600, ..LIMITS }).run(
            vec!["quick", "slow"],
            &ProgressBar::hidden(),
            |prompt| Ok(prompt.to_string()),
            |_, _| bail!("the disk is full"),
        );
        assert_eq!(result.unwrap_err().to_string(), "the disk is full");
    }
}
