//! `claude:MODEL`: Claude Code with the user's login, and none of their skills, memory or servers.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Agent, Invocation, Measure, Session, Start, config_folder};
use crate::base::input::{cell_text, json};
use crate::organiser::run::scratch::RunFolder;
use crate::organiser::run::skill::Skill;

/// All that is taken from the user's settings: what it takes to reach the model.
const LOGIN_SETTINGS: [&str; 3] = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport"];
const LOGIN_VARIABLE_PREFIXES: [&str; 9] = [
    "ANTHROPIC_",
    "AWS_",
    "CLAUDE_CODE_SKIP_",
    "CLAUDE_CODE_USE_",
    "CLOUD_ML_",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "NO_PROXY",
];

/// What it reads in every folder above the one that it works in.
const READ_FROM_ANCESTORS: [&str; 8] = [
    ".claude/CLAUDE.md",
    ".claude/agents",
    ".claude/commands",
    ".claude/rules",
    ".claude/skills",
    "AGENTS.md",
    "CLAUDE.local.md",
    "CLAUDE.md",
];

struct Claude {
    model: String,
    user_settings: Value,
}

pub fn preset(model: &str) -> Result<Box<dyn Agent>> {
    let path = config_folder("CLAUDE_CONFIG_DIR", ".claude").map(|it| it.join("settings.json"));
    let settings = path.filter(|path| path.is_file()).map(|path| json::read(&path)).transpose()?;
    Ok(Box::new(Claude { model: model.to_owned(), user_settings: settings.unwrap_or_default() }))
}

impl Claude {
    fn settings(&self, start: &Start) -> Value {
        let hidden = start.secrets.iter().map(PathBuf::as_path).chain([start.folder.all_runs()]);
        let mut settings = json!({
            "sandbox": {
                "enabled": true,
                "failIfUnavailable": true,
                "allowUnsandboxedCommands": false,
                "filesystem": {
                    "denyRead": hidden.map(Path::to_string_lossy).collect_vec(),
                    "allowRead": [start.folder.0.to_string_lossy()],
                },
            },
        });
        for name in LOGIN_SETTINGS {
            if let Some(value) = self.user_settings.get(name) {
                settings[name] = value.clone();
            }
        }
        settings
    }
}

impl Agent for Claude {
    fn skills_folder(&self, folder: &RunFolder) -> PathBuf {
        folder.work().join(".claude").join("skills")
    }

    fn prepare(&self, folder: &RunFolder) -> Result<()> {
        Ok(fs::create_dir(folder.beside_work("tmp"))?)
    }

    fn invocation(&self, start: &Start) -> Invocation {
        let mut claude = Invocation::of_program("claude");
        for (name, value) in self.user_settings["env"].as_object().into_iter().flatten() {
            if LOGIN_VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
                claude.set_secret(name, &cell_text(value).unwrap_or_default());
            }
        }
        claude
            .set("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
            // Otherwise its commands share one temporary folder with every other run's.
            .set("CLAUDE_CODE_TMPDIR", start.folder.beside_work("tmp"))
            .args(["-p", "--output-format", "stream-json", "--verbose", "--model", &self.model])
            .args(["--setting-sources", "project", "--strict-mcp-config"])
            // A skill that lists `allowed-tools` fails to load, in silence, unless Skill is allowed.
            .args(["--permission-mode", "acceptEdits", "--allowedTools", "Skill,Bash"])
            .args(["--settings", &self.settings(start).to_string()]);
        match start.session {
            Session::OneTurn => claude.args(["--no-session-persistence"]),
            Session::Starts => &mut claude,
            Session::Resumes(id) => claude.args(["--resume", id]),
        };
        claude
    }

    fn has_sessions(&self) -> bool {
        true
    }

    fn reports(&self, _measure: Measure) -> bool {
        true
    }

    fn loads_from(&self, ancestor: &Path) -> bool {
        READ_FROM_ANCESTORS.iter().any(|name| ancestor.join(name).exists())
    }

    fn why_not_offered(&self, skill: &Skill) -> Option<&'static str> {
        let is_disabled = skill.declares("disable-model-invocation").as_deref() == Some("true");
        is_disabled.then_some("its front matter has disable-model-invocation")
    }

    fn confinement(&self) -> &'static str {
        "Claude Code's own sandbox confines its commands: they have no network, write only in \
         the run's folder, and cannot read the skill's folder, the cases, the workspace or other \
         runs. They can read your other files, and your environment with any keys in it."
    }

    fn in_harbor(&self) -> Option<(&'static str, String)> {
        Some(("claude-code", self.model.clone()))
    }
}
