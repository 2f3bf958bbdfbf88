//! Standard output and standard error. Everything printed passes through here,
//! so users' text cannot drive the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::base::progress::Progress;
use crate::terminal::text::visible;

/// A result, on standard output.
pub fn print(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", visible(&text.to_string()))?)
}

/// Words that run on, wrapped at 80 columns under `lead`.
pub fn wrapped(lead: &str, text: impl Display) -> String {
    let indent = " ".repeat(lead.len());
    let options = textwrap::Options::new(80)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(&text.to_string(), options)
}

/// A result for a program: unchanged in a pipe or a file, made visible on a terminal.
pub fn data(text: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    let text = if output.is_terminal() { visible(text) } else { text.into() };
    Ok(output.write_all(text.as_bytes())?)
}

/// One line of JSON.
pub fn json(value: &impl Serialize) -> Result<()> {
    data(&(serde_json::to_string(value)? + "\n"))
}

/// A remark, on standard error. With nowhere to say it, the work still goes on.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", visible(&text.to_string()));
}

/// A bar on standard error, drawn only on a terminal and gone when dropped.
pub fn progress(label: &'static str) -> impl Progress {
    let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length()
        .with_style(style)
        .with_prefix(label)
        .with_finish(ProgressFinish::AndClear)
}

/// For work that takes so long that even a log should show it: without a terminal, a line a step.
pub fn logged_progress(label: &'static str) -> Box<dyn Progress> {
    if io::stderr().is_terminal() {
        return Box::new(progress(label));
    }
    Box::new(LoggedProgress { label, bar: ProgressBar::hidden() })
}

struct LoggedProgress {
    label: &'static str,
    /// It only keeps the count and the remark.
    bar: ProgressBar,
}

impl Progress for LoggedProgress {
    fn begin(&self, steps: usize) {
        self.bar.begin(steps);
    }

    fn step(&self) {
        let Self { label, bar } = self;
        bar.step();
        let line =
            format!("{label} {}/{} {}", bar.position(), bar.length().unwrap_or(0), bar.message());
        note(line.trim_end());
    }

    fn remark(&self, text: &str) {
        self.bar.remark(text);
    }
}

impl Progress for ProgressBar {
    fn begin(&self, steps: usize) {
        self.reset();
        self.set_length(steps as u64);
    }

    fn step(&self) {
        self.inc(1);
    }

    fn remark(&self, text: &str) {
        self.set_message(visible(text).into_owned());
    }
}

/// Shows that work of unknown length goes on, as [`progress`] does.
pub fn while_busy<T>(label: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner =
        ProgressBar::new_spinner().with_message(label).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(120));
    work()
}

/// Whether someone is there to answer a question.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for a line. `None` without a terminal or at the end of input.
pub fn ask(question: &str) -> Result<Option<String>> {
    if !is_interactive() {
        return Ok(None);
    }
    write!(io::stderr(), "{} ", visible(question))?;
    let mut answer = String::new();
    let read = io::stdin().read_line(&mut answer)?;
    Ok((read > 0).then(|| answer.trim().to_owned()))
}
