//! Making the runs that an iteration lacks, several at once, until they are done or must stop.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;

use super::attempt::{Attempt, attempt};
use super::budget::{self, Budget, Stop};
use super::grade::{self, Grader};
use super::iteration::Lock;
use super::plan::{Plan, Run};
use super::record::Spent;
use super::scratch::Scratch;
use crate::base::interrupt::Interrupt;
use crate::base::progress::Progress;

/// The iteration as a command left it. It stays locked until this is dropped.
pub struct Executed<'a> {
    pub(super) plan: &'a Plan,
    pub(super) runs: Vec<Run<'a>>,
    pub(super) stop: Option<Stop>,
    /// In the whole iteration, with failed attempts.
    pub(super) spent: Spent,
    pub(super) lock: Lock,
}

impl Executed<'_> {
    /// To be called once the summary is printed. An error says that runs remain.
    pub fn close(self) -> Result<()> {
        let undone = self.runs.iter().filter(|run| run.done().is_none()).count();
        let is_graded = !self.runs.iter().any(|run| grade::is_pending(self.plan, run));
        if undone > 0 || !is_graded && self.stop == Some(Stop::Interrupted) {
            return Err(anyhow!(budget::unfinished(self.stop, undone)));
        }
        if is_graded && !self.plan.iteration.is_part_of(&self.lock) {
            self.plan.iteration.finish(self.lock)?;
        }
        Ok(())
    }
}

pub fn execute<'a>(plan: &'a Plan, progress: &dyn Progress) -> Result<Executed<'a>> {
    plan.check_agent()?;
    let interrupt = Interrupt::catch()?;
    let lock = plan.iteration.begin(&plan.design)?;
    let scratch = Scratch::create(&plan.scratch_base, &plan.iteration.folder)?;
    let mut runs = plan.runs()?;
    let has_erred = AtomicBool::new(false);
    let is_stopped = || interrupt.is_raised();
    let workers = Workers {
        plan,
        scratch: &scratch,
        grader: Grader::new(plan, &scratch, &is_stopped)?,
        is_stopped: &is_stopped,
        progress,
        budget: Mutex::new(Budget::new(plan.settings.caps, plan.iteration.spent()?)),
    };

    // Runs that failed before go last, so that they cannot keep the others from starting.
    let unfinished =
        runs.iter_mut().filter(|run| run.done().is_none() || grade::is_pending(plan, run));
    let queue = unfinished.sorted_by_key(|run| run.error().is_some());
    progress.begin(queue.len());
    let queue = Mutex::new(queue);
    let work = || {
        while !has_erred.load(SeqCst) && !is_stopped() {
            let Some(run) = lock_anyway(&queue).next() else { break };
            workers.complete(run).inspect_err(|_| has_erred.store(true, SeqCst)).with_context(
                || {
                    format!(
                        "stopped at {}. The same command goes on from here, once this is mended",
                        run.name
                    )
                },
            )?;
        }
        anyhow::Ok(())
    };
    thread::scope(|scope| {
        let threads = (0..plan.settings.jobs).map(|_| scope.spawn(work)).collect_vec();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().map_err(|_| anyhow!("a run crashed"))?)
    })?;
    plan.iteration.clear_staging()?;

    let Budget { spent, stop, .. } = *lock_anyway(&workers.budget);
    let stop = if is_stopped() { Some(Stop::Interrupted) } else { stop };
    Ok(Executed { plan, runs, stop, spent, lock })
}

struct Workers<'a> {
    plan: &'a Plan,
    scratch: &'a Scratch,
    grader: Grader<'a>,
    is_stopped: &'a (dyn Fn() -> bool + Sync),
    progress: &'a dyn Progress,
    budget: Mutex<Budget>,
}

impl Workers<'_> {
    fn complete(&self, run: &mut Run) -> Result<()> {
        if run.done().is_none() {
            if !lock_anyway(&self.budget).allows_a_run() {
                return Ok(());
            }
            let attempt = attempt(self.plan, self.scratch, run, self.is_stopped)?;
            match (attempt, &run.record) {
                (Attempt::Done, Some(record)) => lock_anyway(&self.budget).add_done(record),
                (Attempt::Failed(cause), Some(record)) => {
                    lock_anyway(&self.budget).add_failed(record, cause);
                }
                _ => return Ok(()),
            }
        }
        self.grader.grade(run)?;
        let budget = lock_anyway(&self.budget);
        self.progress.remark(&budget.so_far());
        self.progress.step();
        Ok(())
    }
}

fn lock_anyway<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
