//! Events from the terminal. A thread reads them, because a read from a closed terminal never
//! returns and the screen must still save its work.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossterm::event;

use super::burst::{Burst, pasted_character};
use super::releases::HeldKeys;

/// How often the thread looks whether it is still wanted.
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// Characters that follow each other within this were not typed one by one.
const BURST_GAP: Duration = Duration::from_millis(12);

pub struct Input {
    bursts: Receiver<Burst>,
    is_wanted: Arc<AtomicBool>,
}

impl Input {
    pub fn start() -> io::Result<Self> {
        Self::start_after(Vec::new())
    }

    /// Stops reading while `ask` reads the terminal's answer to a question. No earlier key is lost.
    pub fn pause_for(self, ask: impl FnOnce()) -> io::Result<Self> {
        let pending = self.stop();
        ask();
        Self::start_after(pending)
    }

    /// Waits for the thread, and returns the bursts that nobody has taken.
    fn stop(&self) -> Vec<Burst> {
        self.is_wanted.store(false, SeqCst);
        std::iter::from_fn(|| self.bursts.recv_timeout(POLL_INTERVAL * 4).ok()).collect()
    }

    fn start_after(pending: Vec<Burst>) -> io::Result<Self> {
        let (sender, bursts) = mpsc::channel();
        pending.into_iter().try_for_each(|burst| sender.send(burst)).map_err(io::Error::other)?;
        let is_wanted = Arc::new(AtomicBool::new(true));
        let is_still_wanted = Arc::clone(&is_wanted);
        thread::Builder::new().spawn(move || forward_bursts(&sender, &is_still_wanted))?;
        Ok(Self { bursts, is_wanted })
    }

    /// Waits for a burst, and returns it with those behind it, so that they share one frame.
    /// The batch is empty after `timeout`, and `None` once the terminal cannot be read.
    pub fn next_batch(&self, timeout: Duration) -> Option<Vec<Burst>> {
        match self.bursts.recv_timeout(timeout) {
            Ok(first) => Some([first].into_iter().chain(self.bursts.try_iter()).collect()),
            Err(RecvTimeoutError::Timeout) => Some(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => None,
        }
    }
}

/// A lone key is sent on at once. Only after two characters in quick succession is there a wait,
/// for the rest of what may be a paste.
fn forward_bursts(sender: &Sender<Burst>, is_wanted: &AtomicBool) -> anyhow::Result<()> {
    let mut held_keys = HeldKeys::default();
    let mut last_character: Option<Instant> = None;
    while is_wanted.load(SeqCst) {
        if !event::poll(POLL_INTERVAL)? {
            continue;
        }
        let mut burst = Burst::new();
        let mut wait_until = Instant::now();
        while event::poll(wait_until.saturating_duration_since(Instant::now()))? {
            let Some(event) = held_keys.translate(event::read()?) else {
                continue;
            };
            if event.as_key_event().and_then(pasted_character).is_some() || event.is_paste() {
                if last_character.is_some_and(|last| last.elapsed() < BURST_GAP) {
                    wait_until = Instant::now() + BURST_GAP;
                }
                last_character = Some(Instant::now());
            }
            burst.push(event);
        }
        sender.send(burst)?;
    }
    Ok(())
}

impl Drop for Input {
    /// Waits for the thread, so that it takes no key from whatever reads next.
    fn drop(&mut self) {
        self.stop();
    }
}
