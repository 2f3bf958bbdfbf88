//! A small skill with cases and a scripted agent, for trying `run` with no model.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::wording::path_to_type;
use crate::base::words::shell_word;

static EXAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/run");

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
