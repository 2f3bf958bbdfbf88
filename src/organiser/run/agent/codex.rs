//! `codex:MODEL`: Codex in a home of its own, with a link to the user's login.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml::{Table, Value};

use super::{Agent, Invocation, Measure, Session, Start, config_folder};
use crate::base::input::read_text;
use crate::organiser::run::files;
use crate::organiser::run::scratch::RunFolder;
use crate::organiser::run::skill::Skill;

const LOGIN_FILE: &str = "auth.json";

/// All that is taken from the user's settings: how to reach the model, and what not to report.
const KEPT_SETTINGS: [&str; 9] = [
    "analytics",
    "chatgpt_base_url",
    "check_for_update_on_startup",
    "feedback",
    "forced_chatgpt_workspace_id",
    "forced_login_method",
    "model_provider",
    "model_providers",
    "openai_base_url",
];

/// They would lead back into the user's home.
const HOME_VARIABLES: [&str; 4] =
    ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

struct Codex {
    model: String,
    settings: Table,
    login: Option<PathBuf>,
}

pub fn preset(model: &str) -> Result<Box<dyn Agent>> {
    let folder = config_folder("CODEX_HOME", ".codex");
    let users_file = |name| folder.as_ref().map(|it| it.join(name)).filter(|path| path.is_file());
    let mut settings = Table::new();
    if let Some(path) = users_file("config.toml") {
        settings = read_text(&path)?.parse().with_context(|| path.display().to_string())?;
        settings.retain(|name, _| KEPT_SETTINGS.contains(&name));
    }
    Ok(Box::new(Codex { model: model.to_owned(), settings, login: users_file(LOGIN_FILE) }))
}

/// A profile, since `--sandbox` cannot hide anything. Passing both switches the profile off.
fn permissions(start: &Start) -> Value {
    let rule = |path: &Path, access: &str| (path.display().to_string(), Value::from(access));
    let mut rules: Table = start.secrets.iter().map(|path| rule(path, "deny")).collect();
    rules.extend([rule(start.folder.all_runs(), "deny"), rule(&start.folder.0, "write")]);
    // Otherwise one run could leave files there for the next.
    rules.insert(":slash_tmp".to_owned(), "read".into());
    let profile = [("extends", Value::from(":workspace")), ("filesystem", Value::Table(rules))];
    Value::Table(profile.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

impl Agent for Codex {
    fn skills_folder(&self, folder: &RunFolder) -> PathBuf {
        folder.work().join(".agents").join("skills")
    }

    fn prepare(&self, folder: &RunFolder) -> Result<()> {
        fs::create_dir(folder.beside_work("home"))?;
        fs::create_dir(folder.beside_work("tmp"))?;
        let config = folder.beside_work("codex");
        files::write(&config.join("config.toml"), self.settings.to_string())?;
        let Some(login) = &self.login else { return Ok(()) };
        // A refresh token works once, so a refresh in a copy would log the user out.
        #[cfg(unix)]
        let linked = std::os::unix::fs::symlink(login, config.join(LOGIN_FILE));
        #[cfg(not(unix))]
        let linked = fs::hard_link(login, config.join(LOGIN_FILE));
        linked.with_context(|| format!("cannot link to {}", login.display()))
    }

    fn invocation(&self, start: &Start) -> Invocation {
        let mut codex = Invocation::of_program("codex");
        for name in HOME_VARIABLES {
            codex.unset(name);
        }
        codex
            .set("HOME", start.folder.beside_work("home"))
            .set("TMPDIR", start.folder.beside_work("tmp"))
            .set("CODEX_HOME", start.folder.beside_work("codex"))
            .args(["exec", "--json", "--skip-git-repo-check", "--model", &self.model])
            .args(["-c", "approval_policy=never", "-c", "default_permissions=run"])
            .args(["-c", &format!("permissions.run={}", permissions(start))]);
        if let Session::Resumes(id) = start.session {
            codex.args(["resume", id]);
        }
        codex.args(["-"]);
        codex
    }

    fn has_sessions(&self) -> bool {
        true
    }

    fn reports(&self, measure: Measure) -> bool {
        measure == Measure::Tokens
    }

    /// Inside a repository it reads every `AGENTS.md` and folder of skills up to the root.
    fn loads_from(&self, ancestor: &Path) -> bool {
        ancestor.join(".git").exists()
    }

    fn why_not_offered(&self, skill: &Skill) -> Option<&'static str> {
        skill.declares("description").is_none().then_some("its front matter has no description")
    }

    fn confinement(&self) -> &'static str {
        "Codex's own sandbox confines its commands: they have no network, write only in the \
         run's folder, and cannot read the skill's folder, the cases, the workspace or other \
         runs. They can read your other files, and your environment with any keys in it."
    }

    fn in_harbor(&self) -> Option<(&'static str, String)> {
        Some(("codex", self.model.clone()))
    }
}
