//! The flags that let something other than a pattern decide an assertion.

use crate::base::progress::Progress;
use crate::organiser::assertions::Graders;
use crate::organiser::commands::call_limits::CallLimits;
use crate::organiser::judge::ModelCommand;

#[derive(clap::Args)]
pub struct GraderArgs {
    /// The grader for wording alone: claude:MODEL, llm:MODEL, ollama:MODEL, or a shell command
    /// that reads a prompt and prints a reply
    #[arg(long, value_name = "CMD")]
    command: Option<ModelCommand>,
    /// Run the session's scripts, which `assertions list` shows. They are not confined
    #[arg(long)]
    run_scripts: bool,
    #[command(flatten)]
    limits: CallLimits,
}

impl GraderArgs {
    pub fn graders(self, progress: &dyn Progress) -> Graders<'_> {
        Graders {
            model: self.command.map(|command| self.limits.runner(command)),
            scripts: self.run_scripts.then(|| self.limits.for_scripts()),
            progress,
        }
    }
}
