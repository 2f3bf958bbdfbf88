//! The real terminal: taken over, read, and given back whatever happens.

use std::io::{self, BufWriter, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};
use std::{env, mem, panic, thread};

use anyhow::{Result, ensure};
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
    Event,
};
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::style::{Color, Style};

use super::app::{App, Flow, Screen};
use crate::base::interrupt::Interrupt;

const TICK: Duration = Duration::from_millis(25);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Quit,
    /// By a signal, or a terminal that closed.
    Interrupted,
}

pub fn is_available() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Shows a screen until it ends. Its work is then saved, whether or not there is still a terminal.
pub fn run(screen: &mut impl Screen) -> Result<Ending> {
    ensure!(is_available(), "the screen needs a terminal");
    let interrupt = Interrupt::catch()?;
    let guard = Guard::take()?;
    let ending = show(App::new(screen), &interrupt);
    drop(guard);
    screen.close()?;
    Ok(ending.unwrap_or(Ending::Interrupted))
}

fn show(mut app: App<impl Screen>, interrupt: &Interrupt) -> io::Result<Ending> {
    let output = BufWriter::with_capacity(1 << 16, io::stdout());
    // Dropping it would print to a terminal that may be gone, and abort.
    let mut terminal = mem::ManuallyDrop::new(Terminal::new(CrosstermBackend::new(output))?);
    let has_colour = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let input = Input::start()?;
    let (mut is_stale, mut has_mouse) = (true, true);
    while !interrupt.is_raised() && is_available() {
        if mem::take(&mut is_stale) | app.screen.tick() {
            queue!(terminal.backend_mut(), BeginSynchronizedUpdate)?;
            terminal.draw(|frame| {
                let area = frame.area();
                app.draw(area, frame.buffer_mut());
                if !has_colour {
                    frame.buffer_mut().set_style(area, Style::new().fg(Color::Reset));
                }
            })?;
            execute!(terminal.backend_mut(), EndSynchronizedUpdate)?;
        }
        let first = match input.events.recv_timeout(TICK) {
            Err(RecvTimeoutError::Disconnected) => break,
            first => first.ok(),
        };
        // Keys that are already waiting share one frame.
        let started = Instant::now();
        let waiting = std::iter::from_fn(|| {
            (started.elapsed() < TICK).then(|| input.events.try_recv().ok())?
        });
        for event in first.into_iter().chain(waiting) {
            let flow = app.handle(event);
            is_stale |= flow != Flow::Ignored;
            match flow {
                Flow::Quit => return Ok(Ending::Quit),
                Flow::Redraw => terminal.size().and_then(|size| terminal.resize(size.into()))?,
                Flow::ToggleMouse if mem::replace(&mut has_mouse, false) => {
                    execute!(io::stdout(), DisableMouseCapture)?
                }
                Flow::ToggleMouse => has_mouse = execute!(io::stdout(), EnableMouseCapture).is_ok(),
                Flow::Stay | Flow::Ignored => {}
            }
        }
    }
    Ok(Ending::Interrupted)
}

/// Reads on a thread of its own, because a read from a closed terminal never returns.
struct Input {
    events: Receiver<Event>,
    is_wanted: Arc<AtomicBool>,
}

impl Input {
    fn start() -> io::Result<Self> {
        let (sender, events) = mpsc::channel();
        let is_wanted = Arc::new(AtomicBool::new(true));
        let is_still_wanted = Arc::clone(&is_wanted);
        thread::Builder::new().spawn(move || {
            while is_still_wanted.load(SeqCst) {
                if event::poll(TICK).ok()? {
                    sender.send(event::read().ok()?).ok()?;
                }
            }
            Some(())
        })?;
        Ok(Self { events, is_wanted })
    }
}

impl Drop for Input {
    /// Waits for the thread, so that it takes no key from whatever reads next.
    fn drop(&mut self) {
        self.is_wanted.store(false, SeqCst);
        while self.events.recv_timeout(TICK * 4).is_ok() {}
    }
}

struct Guard;

impl Guard {
    fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let (report, screen_thread) = (panic::take_hook(), thread::current().id());
            panic::set_hook(Box::new(move |panic| {
                if thread::current().id() == screen_thread {
                    give_back();
                }
                report(panic);
            }));
        });
        terminal::enable_raw_mode()?;
        IS_TAKEN.store(true, SeqCst);
        let guard = Self;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        // Old Windows consoles lack it, and work without.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(guard)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        give_back();
    }
}

fn give_back() {
    if IS_TAKEN.swap(false, SeqCst) {
        let _ = execute!(io::stdout(), EndSynchronizedUpdate, DisableBracketedPaste);
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
