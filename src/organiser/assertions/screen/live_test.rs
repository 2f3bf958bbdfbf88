//! A pattern's back-test on a thread of its own, so that no pattern can keep a key waiting.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::organiser::assertions::backtest::BackTest;
use crate::organiser::assertions::stored_runs::StoredRun;
use crate::organiser::grading::{Deadline, Hit, Pattern, PatternError};
use crate::organiser::study::RunNumber;

/// How many matches are kept for one run.
pub const MOST_HITS: usize = 99;

/// Most searches end within this time, and waiting for them saves a flicker.
const FIRST_WAIT: Duration = Duration::from_millis(8);

pub enum LiveTest {
    Running(Search),
    Done(Box<Searched>),
    Failed(PatternError),
}

/// Dropping it stops the thread.
pub struct Search {
    result: Receiver<Result<Searched, PatternError>>,
    deadline: Deadline,
}

pub struct Searched {
    pub pattern: Pattern,
    pub test: BackTest,
    pub hits: BTreeMap<RunNumber, Vec<Hit>>,
}

impl LiveTest {
    pub fn start(pattern: Pattern, runs: Arc<[StoredRun]>) -> Self {
        let (sender, result) = mpsc::channel();
        let deadline = Deadline::from_now();
        let its_deadline = deadline.clone();
        let work = move || _ = sender.send(search(pattern, &runs, &its_deadline));
        // Threads run out only when earlier searches cannot be brought to an end.
        if thread::Builder::new().spawn(work).is_err() {
            return Self::Failed(PatternError::TooSlow);
        }
        let mut test = Self::Running(Search { result, deadline });
        test.wait(FIRST_WAIT);
        test
    }

    /// Returns whether the search ended during this call.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        let Self::Running(search) = self else {
            return false;
        };
        *self = match search.result.recv_timeout(timeout) {
            Ok(Ok(searched)) => Self::Done(Box::new(searched)),
            Ok(Err(error)) => Self::Failed(error),
            // One attempt at a match cannot be interrupted, and may outlast the deadline.
            Err(_) if search.deadline.has_passed() => Self::Failed(PatternError::TooSlow),
            Err(_) => return false,
        };
        true
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.deadline.cancel();
    }
}

fn search(
    pattern: Pattern,
    runs: &[StoredRun],
    deadline: &Deadline,
) -> Result<Searched, PatternError> {
    let (mut test, mut hits) = (BackTest::default(), BTreeMap::new());
    for run in runs {
        if deadline.has_passed() {
            return Err(PatternError::TooSlow);
        }
        let first_hit = pattern.hits(&run.files, deadline).next().transpose()?;
        test.0.insert(run.number, pattern.kind().passes(first_hit.is_some()));
        hits.extend(first_hit.map(|hit| (run.number, vec![hit])));
    }
    // The first match has decided each run, so the others are only worth the time that is left.
    for run in runs {
        if let Some(own_hits) = hits.get_mut(&run.number) {
            let later = pattern.hits(&run.files, deadline).map_while(Result::ok).skip(1);
            own_hits.extend(later.take(MOST_HITS - 1));
        }
    }
    Ok(Searched { pattern, test, hits })
}
