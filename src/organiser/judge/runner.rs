//! Many questions to one command, a few at a time, each reply handed back as it comes.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, bail};
use rand::seq::SliceRandom;

use super::call::{Failed, Failure, Reply, ask_model};
use super::model_command::ModelCommand;
use super::reply::Verdict;
use crate::base::interrupt::Interrupt;
use crate::base::process;
use crate::base::progress::Progress;
use crate::base::words::{clip, count};

/// After this many questions in a row with no verdict, the fault is the command's.
const MAX_FAILURES_IN_A_ROW: usize = 5;

pub struct Runner {
    pub command: ModelCommand,
    /// How many calls run at once.
    pub jobs: u8,
    pub limits: process::Limits,
}

impl Runner {
    /// Asks every question, and is an error unless every one got a reply.
    ///
    /// `prompt` and `save` run on the caller's thread, so they may use a store. `save` gets each
    /// verdict at once, and a reply with none when the command has proved to work. A question that
    /// it never gets is the caller's to ask another time.
    pub fn run<Question: Send, V: Verdict + Send>(
        &self,
        mut questions: Vec<Question>,
        progress: &dyn Progress,
        mut prompt: impl FnMut(&Question) -> Result<String>,
        mut save: impl FnMut(Question, Reply<V>) -> Result<()>,
    ) -> Result<()> {
        if questions.is_empty() {
            return Ok(());
        }
        // A tool that is not installed is one error, before any call.
        self.command.prepare()?;
        // The order then tells nothing, and questions that always fail cannot bar the others.
        questions.shuffle(&mut rand::rng());
        progress.begin(questions.len());
        let mut tally = Tally::of(questions.len());
        let interrupt = Interrupt::catch()?;
        let has_given_up = AtomicBool::new(false);
        let is_stopped = || interrupt.is_raised() || has_given_up.load(SeqCst);
        let (sender, finished) = mpsc::channel();
        thread::scope(|scope| {
            let mut running = 0;
            let mut ask_all = || loop {
                let may_start = running < self.jobs_after(&tally) && !tally.is_broken();
                if may_start
                    && !is_stopped()
                    && let Some(question) = questions.pop()
                {
                    let (prompt, sender) = (prompt(&question)?, sender.clone());
                    thread::Builder::new().spawn_scoped(scope, move || {
                        let reply = ask_model(&self.command, &prompt, self.limits, is_stopped);
                        let _ = sender.send((question, reply));
                    })?;
                    running += 1;
                } else if running > 0 {
                    running -= 1;
                    match finished.recv()? {
                        (question, Ok(reply)) => tally.replied(question, reply, &mut save)?,
                        (_, Err(failed)) => tally.failed(failed, progress),
                    }
                    progress.step();
                } else {
                    return anyhow::Ok(());
                }
            };
            ask_all().inspect_err(|_| has_given_up.store(true, SeqCst))
        })?;
        if interrupt.is_raised() && tally.unsaved > 0 {
            bail!("interrupted. {}", tally.what_next());
        }
        if !tally.is_broken() {
            tally.save_held(&mut save)?;
        }
        tally.conclude(&self.command)
    }

    /// A preset's calls go alone until one works: a fresh `llm` locks its own database otherwise.
    fn jobs_after<Question, V>(&self, tally: &Tally<Question, V>) -> u8 {
        if self.command.tool().is_some() && !tally.has_replied { 1 } else { self.jobs }
    }
}

struct Tally<Question, V> {
    unsaved: usize,
    failures: usize,
    failures_in_a_row: usize,
    has_replied: bool,
    last_failure: Option<Failed>,
    /// Replies with no verdict, which may yet prove to be a tool's "Not logged in".
    held: Vec<(Question, Reply<V>)>,
}

impl<Question, V> Tally<Question, V> {
    fn of(questions: usize) -> Self {
        Self {
            unsaved: questions,
            failures: 0,
            failures_in_a_row: 0,
            has_replied: false,
            last_failure: None,
            held: Vec::new(),
        }
    }

    fn is_broken(&self) -> bool {
        self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW
    }

    fn replied(
        &mut self,
        question: Question,
        reply: Reply<V>,
        save: &mut impl FnMut(Question, Reply<V>) -> Result<()>,
    ) -> Result<()> {
        self.has_replied = true;
        if reply.verdict.is_none() {
            self.failures_in_a_row += 1;
            self.held.push((question, reply));
            return Ok(());
        }
        self.failures_in_a_row = 0;
        save(question, reply)?;
        self.unsaved -= 1;
        self.save_held(save)
    }

    fn save_held(&mut self, save: &mut impl FnMut(Question, Reply<V>) -> Result<()>) -> Result<()> {
        for (question, reply) in self.held.drain(..) {
            save(question, reply)?;
            self.unsaved -= 1;
        }
        Ok(())
    }

    fn failed(&mut self, failed: Failed, progress: &dyn Progress) {
        if !matches!(failed.failure, Failure::Stopped) {
            self.failures += 1;
            self.failures_in_a_row += 1;
            self.last_failure = Some(failed);
            progress.remark(&format!("{} failed", self.failures));
        }
    }

    fn what_next(&self) -> String {
        let left = count(self.unsaved, "call");
        format!("Every verdict so far is saved. Run this again to make the {left} left.")
    }

    fn conclude(mut self, command: &ModelCommand) -> Result<()> {
        let failures = self.failures + self.held.len();
        let no_verdict = self.held.last().map(|(_, reply)| Failed {
            failure: Failure::NoVerdict,
            message: clip(&reply.text, 300),
        });
        let Some(last) = self.last_failure.take().or(no_verdict) else { return Ok(()) };
        let early = if self.unsaved > failures { ", so the run stopped early" } else { "" };
        let advice = match command.tool() {
            Some(tool) if self.is_broken() || !self.has_replied => format!("{}\n", tool.advice()),
            _ => String::new(),
        };
        let (times, next) = (count(failures, "time"), self.what_next());
        bail!("the command failed {times}{early}. The last time, {last}\n{advice}{next}")
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::base::progress::Unwatched;
    use crate::reviewer::Choice;

    const LEFT: &str = r#"{"choice": "left"}"#;

    fn runner(line: &str) -> Runner {
        let limits = process::Limits { time: Duration::from_secs(600), output: 1_000_000 };
        Runner { command: line.parse().unwrap(), jobs: 3, limits }
    }

    /// The replies that were saved, in order, and the run's error.
    fn run(runner: Runner, prompts: &[&str]) -> (Vec<String>, String) {
        let mut replies = Vec::new();
        let result = runner.run(
            prompts.to_vec(),
            &Unwatched,
            |prompt| Ok(prompt.to_string()),
            |_, reply: Reply<Choice>| {
                replies.push(reply.text);
                Ok(())
            },
        );
        replies.sort();
        (replies, result.err().map(|error| error.to_string()).unwrap_or_default())
    }

    #[test]
    fn a_prompt_arrives_whole_and_is_never_run() {
        let long = "x".repeat(300_000);
        let prompts =
            ["$(exit 1) `exit 1`", "'; exit 1; '", &long].map(|text| text.to_owned() + LEFT);
        let replies = run(runner("tee /dev/stderr"), &prompts.each_ref().map(String::as_str));
        assert_eq!(replies, (prompts.to_vec(), String::new()));
        assert_eq!(run(runner("echo unread"), &[&long]).0, ["unread\n"]);
    }

    #[test]
    fn one_failure_does_not_stop_the_others() {
        let (replies, error) = run(runner("grep good"), &["good 1\n", "bad\n", "good 2\n"]);
        assert_eq!(replies, ["good 1\n", "good 2\n"]);
        assert!(error.contains("failed 1 time.") && error.contains("the 1 call left"), "{error}");
    }

    #[test]
    fn a_command_that_keeps_failing_stops_the_run_with_its_own_words() {
        for (line, failure) in [
            ("echo No API key >&2; exit 7", "it ended with exit status: 7"),
            ("echo No API key; exit 7", "it ended with exit status: 7"),
            ("echo No API key", "its reply held no verdict"),
        ] {
            let error = format!(
                "the command failed 5 times, so the run stopped early. \
                 The last time, {failure}\n  | No API key\n\
                 Every verdict so far is saved. Run this again to make the 40 calls left."
            );
            assert_eq!(run(Runner { jobs: 1, ..runner(line) }, &["prompt"; 40]), (vec![], error));
        }
    }

    #[test]
    fn a_reply_with_no_verdict_is_asked_for_again() {
        let line = format!("grep -q required && echo '{LEFT}' || echo '[[B]]'");
        assert_eq!(run(runner(&line), &["prompt"]).0, [format!("{LEFT}\n")]);
    }

    #[test]
    fn an_endless_or_empty_reply_is_a_failure() {
        assert!(run(runner("yes"), &[""]).1.contains("over 1000000 bytes"));
        assert!(run(runner("echo"), &[""]).1.contains("printed no reply"));
    }

    #[test]
    fn the_time_limit_ends_what_the_command_started() {
        let mut runner = runner("echo Thinking >&2; sleep 60 & sleep 60");
        runner.limits.time = Duration::from_secs(1);
        let (_, error) = run(runner, &[""]);
        assert!(error.contains("after 1 s") && error.contains("| Thinking"), "{error}");
    }

    #[test]
    fn a_reply_that_cannot_be_saved_ends_the_calls_in_flight() {
        let result = runner("grep choice || sleep 600").run(
            vec![LEFT, "slow"],
            &Unwatched,
            |prompt| Ok(prompt.to_string()),
            |_, _: Reply<Choice>| bail!("the disk is full"),
        );
        assert_eq!(result.unwrap_err().to_string(), "the disk is full");
    }
}
