//! What was said in a conversation, without its tool calls and reasoning.

use itertools::Itertools;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    pub role: Role,
    pub text: String,
}

impl Turn {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into() }
    }
}

/// The turns as Markdown. A role has a paragraph of its own, so that a turn may open with a list.
pub fn render<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> String {
    let section = |turn: &Turn| format!("**{}:**\n\n{}", turn.role, turn.text.trim_end());
    turns.into_iter().map(section).join("\n\n")
}

/// The turns as a task: a lone question as it is, and anything longer with its roles.
pub fn as_task(turns: &[Turn]) -> Option<String> {
    match spoken(turns).collect_vec()[..] {
        [] => None,
        [only] => Some(only.text.clone()),
        ref several => Some(render(several.iter().copied())),
    }
}

/// The turns of the user and the assistant.
pub fn spoken(turns: &[Turn]) -> impl Iterator<Item = &Turn> {
    turns.iter().filter(|turn| turn.role != Role::System)
}

/// What the user said first.
pub fn opening(turns: &[Turn]) -> Option<&str> {
    turns.iter().find(|turn| turn.role == Role::User).map(|turn| turn.text.as_str())
}

/// Gathers turns from a record in which they are mixed with tool calls.
#[derive(Debug, Default)]
pub(super) struct Dialogue {
    turns: Vec<Turn>,
}

impl Dialogue {
    /// Messages in a row from one role are one turn.
    pub fn say(&mut self, role: Role, text: &str) {
        if text.trim().is_empty() || role == Role::User && is_injected(text) {
            return;
        }
        match self.turns.last_mut() {
            Some(last) if last.role == role => last.text.extend(["\n\n", text]),
            _ => self.turns.push(Turn::new(role, text)),
        }
    }

    /// What the assistant says before it calls a tool is about the call, and is withheld with it.
    pub fn call_tool(&mut self) {
        self.take_answer();
    }

    /// The last turn, if it is the assistant's.
    pub fn take_answer(&mut self) -> Option<String> {
        self.turns.pop_if(|turn| turn.role == Role::Assistant).map(|turn| turn.text)
    }

    pub fn into_turns(self) -> Vec<Turn> {
        self.turns
    }
}

/// Agents put their own context, and the text of a skill, in messages from the user.
fn is_injected(text: &str) -> bool {
    const OPENINGS: [&str; 11] = [
        "<command-",
        "<local-command-",
        "<system-reminder",
        "[Request interrupted",
        "Base directory for this skill",
        "<skill>",
        "<skills_instructions>",
        "<environment_context>",
        "<user_instructions>",
        "<session_context>",
        "# AGENTS.md instructions",
    ];
    OPENINGS.iter().any(|opening| text.trim_start().starts_with(opening))
}
