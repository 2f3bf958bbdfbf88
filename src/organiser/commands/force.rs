//! The flag of the commands that freeze a pass.

use crate::organiser::session::Unfinished;

#[derive(clap::Args)]
pub struct Force {
    /// Go on although reviews remain
    #[arg(long)]
    force: bool,
}

impl From<Force> for Unfinished {
    fn from(Force { force }: Force) -> Self {
        if force { Self::Freeze } else { Self::Refuse }
    }
}
