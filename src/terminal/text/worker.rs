//! Threads for work that no key should wait for.

use std::thread;
use std::time::Duration;

/// Up to this many bytes, rendering or comparing takes well under a frame.
pub const SMALL: usize = 32 * 1024;

/// Returns whether there was a thread to be had. Work on more than [`SMALL`] bytes lets a frame go first.
pub fn in_background(bytes: usize, work: impl FnOnce() + Send + 'static) -> bool {
    const FRAME: Duration = Duration::from_millis(16);
    let yielding = move || {
        // The lowest priority. Elsewhere this would slow the whole process, and not just the thread.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
        if bytes > SMALL {
            thread::sleep(FRAME);
        }
        work();
    };
    thread::Builder::new().spawn(yielding).is_ok()
}
