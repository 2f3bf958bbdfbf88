use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, console};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to print them for
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "blindpair", &mut script);
    console::data(&String::from_utf8(script)?)
}
