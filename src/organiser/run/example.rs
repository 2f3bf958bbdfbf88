//! A small skill with cases and a scripted agent, for trying `run` with no model.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::wording::path_to_type;
use crate::base::words::shell_word;

static EXAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/run");

pub const WHAT_TO_EDIT: &str = "The script obeys only two phrases of SKILL.md. One, \"breaking \
    changes first\", is there. For a second round, add the other: \"Leave out internal changes.\"";

/// Writes the example into `folder`, and gives the command that runs it.
pub fn write(folder: &Path) -> Result<String> {
    let written = fs::create_dir_all(folder).and_then(|()| EXAMPLE.extract(folder));
    written.with_context(|| format!("cannot write {}", folder.display()))?;
    // The agent starts in a folder of its own, so its path must be a full one.
    let folder = dunce::canonicalize(folder)?;
    let agent = if cfg!(windows) {
        format!(r#""call \"{}\"""#, folder.join("agent.cmd").display())
    } else {
        shell_word(format!("sh {}", shell_word(folder.join("agent.sh").display())))
    };
    Ok(format!("blindpair run {} --agent {agent}", path_to_type(&folder.join("release-notes"))))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_suggested_edit_mends_a_fault() {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path()).unwrap();
        let skill = folder.path().join("release-notes");
        let notes = || {
            let mut agent = Command::new("sh");
            agent.arg(folder.path().join("agent.sh")).env("BLINDPAIR_SKILL", &skill);
            let output = agent.current_dir(skill.join("evals/files")).output().unwrap();
            String::from_utf8(output.stdout).unwrap()
        };
        assert!(notes().contains("Refactor"));
        let edit = WHAT_TO_EDIT.rsplit('"').nth(1).unwrap();
        fs::write(skill.join("SKILL.md"), edit).unwrap();
        assert!(!notes().contains("Refactor") && notes().contains("twice as fast"));
    }
}
