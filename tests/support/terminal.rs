//! The binary in a pseudo-terminal, and what its screen shows.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};

use super::{Project, binary};

const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn open(project: &Project, line: &str, (cols, rows): (u16, u16)) -> Self {
        let pty =
            native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(binary());
        command.args(shlex::split(line).unwrap());
        command.cwd(project.path(""));
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                sender.send(chunk[..length].to_vec()).ok()?;
            }
            Some(())
        });
        Self {
            child,
            keys: pty.master.take_writer().unwrap(),
            output,
            parser: vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
            _master: pty.master,
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    #[track_caller]
    pub fn wait_until(
        &mut self,
        what: &str,
        is_there: impl Fn(&vt100::Screen) -> bool,
    ) -> &mut Self {
        while !is_there(self.screen()) {
            assert!(
                self.take_output(TIMEOUT).is_some(),
                "never shown: {what}\n{}",
                self.screen().contents()
            );
        }
        self
    }

    /// Shows the next output and returns it, or `None` if none comes.
    pub fn take_output(&mut self, timeout: Duration) -> Option<Vec<u8>> {
        self.output.recv_timeout(timeout).ok().inspect(|bytes| self.parser.process(bytes))
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    #[cfg(unix)]
    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.process_id().unwrap().cast_signed()).unwrap()
    }

    #[cfg(unix)]
    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(self.pid(), signal).unwrap();
        self
    }

    /// Returns whether it ended well.
    pub fn wait_for_exit(&mut self) -> bool {
        while self.take_output(TIMEOUT).is_some() {}
        self.child.wait().unwrap().success()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            #[cfg(unix)]
            self.signal(Signal::KILL);
            #[cfg(not(unix))]
            self.child.kill().unwrap();
            self.child.wait().unwrap();
        }
    }
}
