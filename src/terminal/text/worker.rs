//! Threads for work that no key should wait for.

use std::thread;
use std::time::Duration;

use super::styled_text::count_lines;

/// Up to this many bytes, rendering or comparing takes well under a frame.
pub const MAX_FOREGROUND_BYTES: usize = 32 * 1024;

/// Parsing or comparing takes a hundred bytes or more for each line, so a text with more lines
/// than this is shown plain.
const MAX_PARSED_LINES: usize = 200_000;

pub(super) fn is_too_long_to_parse(text: &str) -> bool {
    count_lines(text) > MAX_PARSED_LINES
}

/// Returns whether there was a thread to be had. Work on more than [`MAX_FOREGROUND_BYTES`] lets
/// a frame go first.
pub fn in_background(bytes: usize, work: impl FnOnce() + Send + 'static) -> bool {
    const FRAME: Duration = Duration::from_millis(16);
    let yielding = move || {
        // Only on Linux is the priority a thread's own. Elsewhere it would slow the whole process.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
        if bytes > MAX_FOREGROUND_BYTES {
            thread::sleep(FRAME);
        }
        work();
    };
    thread::Builder::new().spawn(yielding).is_ok()
}
