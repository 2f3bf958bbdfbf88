//! When a search has to give up.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// How long a pattern may search before it is called too slow.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Its clones are one deadline, so another thread can bring it forward.
#[derive(Debug, Clone)]
pub struct Deadline {
    end: Instant,
    is_cancelled: Arc<AtomicBool>,
}

impl Deadline {
    pub fn from_now() -> Self {
        Self { end: Instant::now() + TIMEOUT, is_cancelled: Arc::default() }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub fn has_passed(&self) -> bool {
        self.is_cancelled.load(Relaxed) || Instant::now() > self.end
    }
}
