//! When to stop starting runs: at a cap, or when failures show that more would fail too.

use itertools::Itertools;

use super::conversation::Cause;
use super::plan::Caps;
use super::record::{Record, Spent};
use super::wording::spending;
use crate::base::words::count;

/// So many failures in a row are the agent's or the machine's, and not one case's.
const MOST_FAILURES: usize = 6;

/// Why no more runs were started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Interrupted,
    RateLimit,
    Login,
    Failures,
    Cap(&'static str),
    /// A run finished without reporting the figure that this flag caps.
    Unmeasured(&'static str),
}

/// What has been spent and has failed, and so whether another run may start.
#[derive(Clone, Copy)]
pub struct Budget {
    caps: Caps,
    pub spent: Spent,
    failures: usize,
    failures_in_a_row: usize,
    pub stop: Option<Stop>,
}

impl Budget {
    pub fn new(caps: Caps, spent: Spent) -> Self {
        Self { caps, spent, failures: 0, failures_in_a_row: 0, stop: None }
    }

    pub fn allows_a_run(&mut self) -> bool {
        if self.caps.usd.is_some_and(|cap| self.spent.usd.unwrap_or(0.0) >= cap) {
            self.stop.get_or_insert(Stop::Cap("--max-usd"));
        }
        if self.caps.tokens.is_some_and(|cap| self.spent.tokens.unwrap_or(0) >= cap) {
            self.stop.get_or_insert(Stop::Cap("--max-tokens"));
        }
        self.stop.is_none()
    }

    pub fn add_done(&mut self, record: &Record) {
        self.spent = self.spent + record.spent;
        self.failures_in_a_row = 0;
        if self.caps.usd.is_some() && record.spent.usd.is_none() {
            self.stop.get_or_insert(Stop::Unmeasured("--max-usd"));
        }
        if self.caps.tokens.is_some() && record.spent.tokens.is_none() {
            self.stop.get_or_insert(Stop::Unmeasured("--max-tokens"));
        }
    }

    pub fn add_failed(&mut self, record: &Record, cause: Cause) {
        self.spent = self.spent + record.spent;
        self.failures += 1;
        self.failures_in_a_row += 1;
        let stop = match cause {
            Cause::RateLimit => Stop::RateLimit,
            Cause::Login => Stop::Login,
            Cause::Other if self.failures_in_a_row >= MOST_FAILURES => Stop::Failures,
            Cause::Other => return,
        };
        self.stop.get_or_insert(stop);
    }

    /// A few words for the progress bar.
    pub fn so_far(&self) -> String {
        let failed = (self.failures > 0).then(|| format!("{} failed", self.failures));
        let spent = spending(self.spent).map(|spent| format!("{spent} so far"));
        spent.into_iter().chain(failed).join(", ")
    }
}

/// Why a command ended with work left, and how to go on.
pub fn unfinished(stop: Option<Stop>, undone: usize) -> String {
    let same = "The same command goes on from here, and repeats no finished run";
    let left = match undone {
        0 => "grades to be made".to_owned(),
        _ => format!("{} not done", count(undone, "run")),
    };
    match stop {
        None => format!("{left}. {same}"),
        Some(Stop::Interrupted) => format!("interrupted, with {left}. {same}"),
        Some(Stop::RateLimit) => {
            format!("stopped at a rate limit, with {left}. Wait, or lower --jobs. {same}")
        }
        Some(Stop::Login) => {
            format!("stopped because the agent's login failed, with {left}. Log in again. {same}")
        }
        Some(Stop::Failures) => {
            format!("stopped after {MOST_FAILURES} failures in a row, with {left}. {same}")
        }
        Some(Stop::Cap(flag)) => {
            format!("stopped at {flag}, with {left}. With a higher cap, the same command goes on")
        }
        Some(Stop::Unmeasured(flag)) => format!(
            "stopped because a run did not report what {flag} caps, with {left}. Without that \
             flag, the same command goes on"
        ),
    }
}
