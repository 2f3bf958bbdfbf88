//! The real terminal: taken over, and given back whatever happens.

use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::{io, panic, thread};

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{
    self, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Holds the terminal in raw mode on the alternate screen, until it is dropped.
pub struct Guard;

impl Guard {
    pub fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(give_back_on_panic);
        terminal::enable_raw_mode()?;
        IS_TAKEN.store(true, SeqCst);
        let guard = Self;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        // Old Windows consoles lack bracketed paste, and work without it.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(guard)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        give_back();
    }
}

/// A panic's message is printed before anything is dropped, and would vanish with the alternate
/// screen. A panic on a worker thread leaves the screen running, so it gives nothing back.
fn give_back_on_panic() {
    let report = panic::take_hook();
    let screen_thread = thread::current().id();
    panic::set_hook(Box::new(move |panic| {
        if thread::current().id() == screen_thread {
            give_back();
        }
        report(panic);
    }));
}

/// Errors are ignored, because the terminal may be gone and each step is still worth trying.
fn give_back() {
    if IS_TAKEN.swap(false, SeqCst) {
        let _ = execute!(io::stdout(), EndSynchronizedUpdate, DisableBracketedPaste);
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
