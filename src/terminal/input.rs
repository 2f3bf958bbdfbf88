//! Events from the terminal. A thread reads them, because a read from a closed terminal never
//! returns and the screen must still save its work.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event};

/// How often the thread looks whether it is still wanted.
const POLL_INTERVAL: Duration = Duration::from_millis(25);

pub struct Input {
    events: Receiver<Event>,
    is_wanted: Arc<AtomicBool>,
}

impl Input {
    pub fn start() -> io::Result<Self> {
        let (sender, events) = mpsc::channel();
        let is_wanted = Arc::new(AtomicBool::new(true));
        let is_still_wanted = Arc::clone(&is_wanted);
        thread::Builder::new().spawn(move || forward_events(&sender, &is_still_wanted))?;
        Ok(Self { events, is_wanted })
    }

    /// Waits for an event, and returns it with those behind it, so that they share one frame.
    /// The batch is empty after `timeout`, and `None` once the terminal cannot be read.
    pub fn next_batch(&self, timeout: Duration) -> Option<Vec<Event>> {
        match self.events.recv_timeout(timeout) {
            Ok(first) => Some([first].into_iter().chain(self.events.try_iter()).collect()),
            Err(RecvTimeoutError::Timeout) => Some(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => None,
        }
    }
}

fn forward_events(sender: &Sender<Event>, is_wanted: &AtomicBool) -> anyhow::Result<()> {
    while is_wanted.load(SeqCst) {
        if event::poll(POLL_INTERVAL)? {
            sender.send(event::read()?)?;
        }
    }
    Ok(())
}

impl Drop for Input {
    /// Waits for the thread, so that it takes no key from whatever reads next.
    fn drop(&mut self) {
        self.is_wanted.store(false, SeqCst);
        while self.events.recv_timeout(POLL_INTERVAL * 4).is_ok() {}
    }
}
