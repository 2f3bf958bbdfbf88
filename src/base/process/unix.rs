//! A command and its descendants as one process group.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// Waits for its input to close, which happens however blindpair ends, then ends its own group.
const WATCHDOG: &str = "trap '' HUP INT TERM; read _; kill -TERM 0; sleep 1; kill -KILL 0";

/// A line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(line);
    shell
}

/// Every member is killed when this is dropped.
pub struct Family {
    /// It leads the group, so the group's number cannot pass to a stranger while we hold it.
    watchdog: Child,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG]).current_dir("/").process_group(0);
        watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let family = Self { watchdog: watchdog.spawn()? };
        let child = command.process_group(family.group().as_raw_nonzero().get()).spawn()?;
        Ok((family, child))
    }

    /// Lets an agent end the programs that it has put in groups of their own.
    pub fn ask_to_end(&self) {
        let _ = kill_process_group(self.group(), Signal::TERM);
    }

    fn group(&self) -> Pid {
        Pid::from_child(&self.watchdog)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = kill_process_group(self.group(), Signal::KILL);
        let _ = self.watchdog.wait();
    }
}
