//! What a user names as a model: a shell command, or a preset for a known tool.

use std::fmt;
use std::io;
use std::process::Command;
use std::str::FromStr;

use strum::{Display, EnumString};
use tempfile::TempDir;

use crate::base::process;

/// It reads a prompt on standard input and prints a reply.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ModelCommand {
    Shell(String),
    Preset { tool: Tool, model: String },
}

/// Named as its program is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    Claude,
    Llm,
    Ollama,
}

/// Without it, `claude` sends the file that an output names as `@path` to the model.
const NO_FILE_MENTIONS: &str = "CLAUDE_CODE_DISABLE_FILE_MENTIONS";

impl Tool {
    /// The form that has no tools, memory, hooks or file mentions.
    fn command(self, model: &str) -> io::Result<Command> {
        let mut command = process::program(&self.to_string())?;
        match self {
            Self::Claude => command
                .env(NO_FILE_MENTIONS, "1")
                .args(["-p", "Follow the piped instructions.", "--model", model])
                .args(["--tools", "", "--safe-mode", "--no-session-persistence"]),
            Self::Llm => command.args(["prompt", "--model", model, "--no-log"]),
            // Its wrapping rewrites words with escape sequences, even in a pipe.
            Self::Ollama => command.args(["run", model, "--nowordwrap"]),
        };
        Ok(command)
    }

    /// What to check when no call gets through.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Claude => {
                "Check the model's name, and that `claude` is logged in and up to date."
            }
            Self::Llm => "Check that `llm models` lists the model, and `llm keys` its key.",
            Self::Ollama => "Check that Ollama is running, and that `ollama list` has the model.",
        }
    }
}

impl ModelCommand {
    /// A preset starts in an empty folder, which must be kept until the call has ended.
    pub(super) fn prepare(&self) -> io::Result<(Command, Option<TempDir>)> {
        match self {
            Self::Shell(line) => Ok((process::shell(line), None)),
            Self::Preset { tool, model } => {
                let folder = TempDir::new()?;
                let mut command = tool.command(model)?;
                command.current_dir(&folder);
                Ok((command, Some(folder)))
            }
        }
    }

    pub fn tool(&self) -> Option<Tool> {
        match self {
            Self::Shell(_) => None,
            Self::Preset { tool, .. } => Some(*tool),
        }
    }

    /// Why this command is not safe to give untrusted text, where that is known.
    pub fn warning(&self) -> Option<&'static str> {
        let Self::Shell(line) = self else { return None };
        let has_word = |wanted: &str| {
            line.split(|c: char| c.is_whitespace() || "\"'/\\.;|&(=".contains(c))
                .any(|word| word == wanted)
        };
        let asks_claude = has_word("claude") && (has_word("-p") || has_word("--print"));
        let is_safe = has_word(NO_FILE_MENTIONS) && (has_word("--safe-mode") || has_word("--bare"));
        (asks_claude && !is_safe).then_some(
            "run this way, `claude` loads your memory, hooks and MCP tools, and an output that \
             contains @path can have that file sent to the model. Use the preset claude:MODEL.",
        )
    }
}

impl FromStr for ModelCommand {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, model)) = text.trim().split_once(':') else {
            return Ok(Self::Shell(text.to_owned()));
        };
        if name == "codex" {
            return Err("codex:MODEL has tools, so it can only be the agent of `run`; \
                        the presets here are claude:MODEL, llm:MODEL and ollama:MODEL"
                .to_owned());
        }
        let Ok(tool) = name.parse() else { return Ok(Self::Shell(text.to_owned())) };
        let model = model.trim();
        if model.is_empty() || model.starts_with('-') || model.contains(char::is_whitespace) {
            return Err(format!("a preset is {tool}: and then a model's name, with no flags"));
        }
        Ok(Self::Preset { tool, model: model.to_owned() })
    }
}

impl fmt::Display for ModelCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shell(line) => f.write_str(line),
            Self::Preset { tool, model } => write!(f, "{tool}:{model}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> ModelCommand {
        text.parse().unwrap()
    }

    #[test]
    fn a_preset_is_told_from_a_shell_command() {
        let local = ModelCommand::Preset { tool: Tool::Ollama, model: "gemma3:4b".to_owned() };
        assert_eq!(parse("ollama:gemma3:4b"), local);
        assert_eq!(local.to_string(), "ollama:gemma3:4b");
        for line in ["ollama run gemma3:4b", r"C:\tools\judge.exe", "llm"] {
            assert_eq!(parse(line), ModelCommand::Shell(line.to_owned()));
        }
        for wrong in ["claude:", "claude:sonnet --tools Bash", "llm:--help", "codex:gpt-5"] {
            assert!(wrong.parse::<ModelCommand>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn claude_without_its_safeguards_gets_a_warning() {
        let recipe = r#"claude -p "Follow the piped instructions." --model sonnet --tools """#;
        for line in [recipe, "/opt/bin/claude --print --safe-mode", "claude.exe -p"] {
            assert!(parse(line).warning().is_some(), "{line}");
        }
        let safe = format!("{NO_FILE_MENTIONS}=1 {recipe} --safe-mode");
        for line in [&safe, "claude:sonnet", "llm -m claude-sonnet -p x y"] {
            assert_eq!(parse(line).warning(), None, "{line}");
        }
    }
}
