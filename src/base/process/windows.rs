//! A command and its descendants as one job object.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use win32job::{ExtendedLimitInfo, Job};

/// A line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{line}\""));
    shell
}

/// Every member is killed when the job closes: when this is dropped, or however blindpair ends.
pub struct Family {
    _job: Job,
}

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        let mut limits = ExtendedLimitInfo::new();
        limits.limit_kill_on_job_close();
        let job = Job::create_with_limit_info(&limits)?;
        let mut child = command.spawn()?;
        if let Err(error) = job.assign_process(child.as_raw_handle() as isize) {
            // A command that has already exited cannot join a job, and needs none.
            if child.try_wait()?.is_none() {
                child.kill()?;
                return Err(error.into());
            }
        }
        Ok((Self { _job: job }, child))
    }

    /// Windows has no request to end that a console program must hear.
    pub fn ask_to_end(&self) {}
}
