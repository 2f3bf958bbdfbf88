//! Running a screen on the real terminal: draw, wait for events, handle them, and draw again.

use std::env;
use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::time::Duration;

use anyhow::{Result, ensure};
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{execute, queue};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::style::{Color, Style};

use super::app::{App, Response};
use super::guard::Guard;
use super::input::Input;
use super::picture;
use super::screen::Screen;
use crate::base::interrupt::Interrupt;

/// How often a screen may do its own work while no key comes.
const TICK: Duration = Duration::from_millis(25);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Quit,
    /// A signal came, or the terminal closed.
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
    let mut output = Output::new()?;
    let mut input = Input::start()?;
    let mut needs_drawing = true;
    while !interrupt.is_raised() && is_available() {
        if picture::needs_query() {
            input = input.pause_for(picture::query_terminal)?;
            // A terminal that does not know a question may have printed it.
            output.clear()?;
            needs_drawing = true;
        }
        needs_drawing |= app.screen.tick();
        if needs_drawing {
            output.draw(&mut app)?;
            needs_drawing = false;
        }
        let Some(bursts) = input.next_batch(TICK) else {
            break;
        };
        for burst in bursts {
            for event in app.events_of(burst) {
                match app.handle(event) {
                    Response::Nothing => continue,
                    Response::Draw => {}
                    Response::ClearAndDraw => output.clear()?,
                    Response::ToggleMouse => output.toggle_mouse()?,
                    Response::Quit => return Ok(Ending::Quit),
                }
                needs_drawing = true;
            }
        }
    }
    Ok(Ending::Interrupted)
}

struct Output {
    /// Dropping it would print to a terminal that may be gone, and abort.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_colour: bool,
    has_mouse: bool,
    /// How many cells pictures covered in the last frame.
    covered: usize,
}

impl Output {
    fn new() -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        Ok(Self {
            terminal: ManuallyDrop::new(Terminal::new(backend)?),
            has_colour: env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            has_mouse: true,
            covered: 0,
        })
    }

    fn draw(&mut self, app: &mut App<impl Screen>) -> io::Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        let covered = self.draw_frame(app)?;
        if self.covered > 0 && covered > self.covered {
            // A list has closed over a picture, which the terminal does not paint again.
            self.clear()?;
            self.draw_frame(app)?;
        }
        self.covered = covered;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Returns how many cells pictures cover.
    fn draw_frame(&mut self, app: &mut App<impl Screen>) -> io::Result<usize> {
        let frame = self.terminal.draw(|frame| {
            let area = frame.area();
            app.draw(area, frame.buffer_mut());
            // An input method draws what is being composed at the terminal's own cursor.
            if let Some(caret) = app.caret() {
                frame.set_cursor_position(caret);
            }
            if !self.has_colour {
                frame.buffer_mut().set_style(area, Style::new().fg(Color::Reset));
            }
        })?;
        Ok(picture::covered_cells(frame.buffer))
    }

    /// A resize clears the screen without asking the terminal where its cursor is.
    fn clear(&mut self) -> io::Result<()> {
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    fn toggle_mouse(&mut self) -> io::Result<()> {
        self.has_mouse = !self.has_mouse;
        if self.has_mouse {
            execute!(io::stdout(), EnableMouseCapture)
        } else {
            execute!(io::stdout(), DisableMouseCapture)
        }
    }
}
