//! The `--out` flag of the commands that print a result.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::base::disk;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct OutFile {
    /// Write it to a file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl OutFile {
    /// The format that the ending of the file's name asks for, if there is one.
    pub fn format<Format: ValueEnum>(&self) -> Option<Format> {
        let ending = self.out.as_ref()?.extension()?.to_str()?;
        let ignore_case = true;
        Format::from_str(ending, ignore_case).ok()
    }

    /// Without the flag, the text goes to standard output.
    pub fn write(&self, text: &str) -> Result<()> {
        let Some(path) = &self.out else {
            return console::data(text);
        };
        disk::replace(path, text.as_bytes())?;
        console::note(format_args!("Wrote {}.", path.display()));
        Ok(())
    }
}
