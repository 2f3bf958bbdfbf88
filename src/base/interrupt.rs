//! Signals to stop, caught so that there is time to end a judge's calls, or to save a
//! reviewer's work and restore the terminal.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, PoisonError};

use signal_hook::consts::signal;
use signal_hook::flag;

const SIGNALS: &[i32] = &[
    signal::SIGINT,
    signal::SIGTERM,
    #[cfg(unix)]
    signal::SIGHUP,
];

/// While it lives, a signal to stop is noted instead of ending the process.
pub struct Interrupt(Flags);

#[derive(Clone, Default)]
struct Flags {
    raised: Arc<AtomicBool>,
    fatal: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        // A handler cannot be taken away again, so they are set once and switched by a flag.
        static HANDLERS: Mutex<Option<Flags>> = Mutex::new(None);
        let mut handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
        let flags = handlers.clone().map_or_else(Flags::register, Ok)?;
        flags.fatal.store(false, SeqCst);
        Ok(Self(handlers.insert(flags).clone()))
    }

    pub fn is_raised(&self) -> bool {
        self.0.raised.load(SeqCst)
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        self.0.fatal.store(true, SeqCst);
    }
}

impl Flags {
    fn register() -> io::Result<Self> {
        let flags = Self::default();
        for &signal in SIGNALS {
            flag::register_conditional_default(signal, Arc::clone(&flags.fatal))?;
            flag::register(signal, Arc::clone(&flags.raised))?;
        }
        Ok(flags)
    }
}

/// A write past a limit on file size then fails as on a full disk, instead of ending the process.
pub fn survive_size_limits() {
    #[cfg(unix)]
    let _ = flag::register(signal::SIGXFSZ, Arc::default());
}
