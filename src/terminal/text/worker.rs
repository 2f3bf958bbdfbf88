//! Threads for work that no key should wait for.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use super::styled_text::count_lines;

/// Up to this many bytes, rendering or comparing takes well under a frame.
pub const MAX_FOREGROUND_BYTES: usize = 32 * 1024;

/// Longer than a held key takes to repeat, so that work does not pile up for files that flash by.
const WAIT_BEFORE_LONG_WORK: Duration = Duration::from_millis(60);

/// Parsing or comparing takes a hundred bytes or more for each line, so a text with more lines
/// than this is shown plain.
const MAX_PARSED_LINES: usize = 200_000;

pub(super) fn is_too_long_to_parse(text: &str) -> bool {
    count_lines(text) > MAX_PARSED_LINES
}

/// Work on a thread of low priority. If this is dropped before the work begins, it never does.
pub struct Job<T> {
    pub results: Receiver<T>,
    _is_wanted: Arc<()>,
}

impl<T: Send + 'static> Job<T> {
    /// `None` if there is no thread to be had.
    pub fn start(bytes: usize, work: impl FnOnce(&Sender<T>) + Send + 'static) -> Option<Self> {
        let (sender, results) = mpsc::channel();
        let is_wanted = Arc::new(());
        let wanted = Arc::downgrade(&is_wanted);
        let yielding = move || {
            // Only on Linux is the priority a thread's own. Elsewhere it would slow the whole process.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(19);
            if bytes > MAX_FOREGROUND_BYTES {
                thread::sleep(WAIT_BEFORE_LONG_WORK);
            }
            if wanted.strong_count() > 0 {
                work(&sender);
            }
        };
        thread::Builder::new().spawn(yielding).ok()?;
        Some(Self { results, _is_wanted: is_wanted })
    }
}
