//! Any shell command as the agent.

use std::path::PathBuf;

use super::{Agent, Invocation, Measure, Start};
use crate::organiser::run::scratch::RunFolder;

const SKILL_VARIABLE: &str = "BLINDPAIR_SKILL";

pub struct Shell {
    pub line: String,
}

impl Agent for Shell {
    fn skills_folder(&self, folder: &RunFolder) -> PathBuf {
        folder.beside_work("skills")
    }

    fn invocation(&self, start: &Start) -> Invocation {
        let mut invocation = Invocation::of_shell_line(&self.line);
        if let Some(skill) = start.skill {
            invocation.set(SKILL_VARIABLE, skill);
        } else {
            invocation.unset(SKILL_VARIABLE);
        }
        invocation
    }

    fn has_sessions(&self) -> bool {
        false
    }

    fn reports(&self, _measure: Measure) -> bool {
        false
    }

    fn confinement(&self) -> &'static str {
        "A shell agent starts in a fresh folder and is not confined. It has your home folder and \
         environment, and can read or change whatever you can, the cases included."
    }
}
