//! One conversion in a process of its own. A parser that loops, overflows its stack or asks for
//! all the memory cannot be stopped in any other way.

use std::env;
use std::io::{self, Read, Write};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Format, MAX_FILE_BYTES, MIB};
use crate::base::document::{Converted, Failure};
use crate::base::process::{self, Ending, Limits};

/// The first argument of a process that is to convert its standard input. It is no public command.
const FLAG: &str = "--convert-standard-input";
const LIMITS: Limits = Limits { time: Duration::from_secs(20), output: 2 * MAX_FILE_BYTES };
#[cfg_attr(not(unix), expect(dead_code))]
const MAX_MEMORY_BYTES: u64 = 1024 * MIB;

pub fn convert(format: &Format, bytes: Vec<u8>) -> Result<Converted, Failure> {
    if cfg!(test) {
        // The running program is the test harness, which does not know the flag.
        return Ok(format.convert_here(&bytes));
    }
    let mut command = Command::new(env::current_exe().map_err(|_| Failure::Crashed)?);
    // Files are converted in parallel already, and each thread's stack counts as memory.
    command.args([FLAG, format.media_type]).env("RAYON_NUM_THREADS", "1");
    let finished = process::run(command, bytes, LIMITS, || false).map_err(|_| Failure::Crashed)?;
    match finished.ending {
        Ending::Exited(status) if status.success() => {
            read_reply(&finished.output).ok_or(Failure::Crashed)
        }
        Ending::Exited(_) | Ending::Stopped => Err(Failure::Crashed),
        Ending::TooSlow => Err(Failure::TooSlow),
        Ending::TooLong => Err(Failure::TooLarge),
    }
}

/// Does the child's part, if this process was started for it.
pub fn serve_if_asked() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    if arguments.next()? != FLAG {
        return None;
    }
    let format = Format::of_media_type(arguments.next()?.to_str()?)?;
    Some(if serve(format).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The reply is a line of JSON, and then the bytes of the copy.
fn serve(format: &Format) -> Result<()> {
    #[cfg(unix)]
    limit_memory();
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let converted = format.convert_here(&bytes);
    let mut reply = serde_json::to_vec(&converted)?;
    reply.push(b'\n');
    reply.extend_from_slice(converted.copy.as_deref().unwrap_or_default());
    let mut output = io::stdout().lock();
    output.write_all(&reply).and_then(|()| output.flush()).context("the parent has gone")
}

fn read_reply(reply: &[u8]) -> Option<Converted> {
    let end = memchr::memchr(b'\n', reply)?;
    let (line, copy) = (&reply[..end], &reply[end + 1..]);
    let converted = serde_json::from_slice(line).ok()?;
    Some(Converted { copy: (!copy.is_empty()).then(|| copy.into()), ..converted })
}

#[cfg(unix)]
fn limit_memory() {
    use rustix::process::{Resource, Rlimit, setrlimit};
    for (resource, bytes) in [(Resource::Data, MAX_MEMORY_BYTES), (Resource::Core, 0)] {
        // This fails only where a lower limit is in force already, or the system has none.
        let _ = setrlimit(resource, Rlimit { current: Some(bytes), maximum: Some(bytes) });
    }
}
