//! Whether an agent loaded the skill, by what it printed.

use itertools::Itertools;
use serde_json::Value;

use super::record::SkillUse;
use super::skill::Skill;
use crate::organiser::sources::transcript::ToolCall;

/// The tools of Claude Code, opencode and Gemini CLI. Codex reads the file with its shell.
const SKILL_TOOLS: [&str; 3] = ["Skill", "skill", "activate_skill"];
/// A shorter line could be written twice by chance.
const TELLING_LINE: usize = 40;
/// A shorter line could be in any stream.
const RECOGNISABLE_LINE: usize = 16;

pub struct Evidence<'a> {
    pub skill: &'a Skill,
    /// Whether the run was given a copy of the skill.
    pub has_copy: bool,
    pub prompt: &'a str,
    pub printed: &'a str,
    /// `None` for an agent that keeps no record of them.
    pub calls: Option<&'a [ToolCall]>,
    /// The names of the skills that the agent could choose from.
    pub offered: &'a [String],
}

impl Evidence<'_> {
    pub fn skill_use(&self) -> SkillUse {
        // Half of the skill's longer lines show a read by any route.
        let (printed, missing) = self.count_lines(TELLING_LINE);
        if printed >= missing.max(2) {
            return SkillUse::Loaded;
        }
        if !self.has_copy && self.offered.contains(&self.skill.name) {
            return SkillUse::Namesake;
        }
        let Some(calls) = self.calls else { return SkillUse::Unknown };
        let requests = calls.iter().filter(|call| self.is_request(call)).collect_vec();
        if requests.iter().any(|call| self.was_granted(call)) {
            SkillUse::Loaded
        } else if requests.is_empty() {
            SkillUse::NotLoaded
        } else {
            SkillUse::FailedToLoad
        }
    }

    fn is_request(&self, call: &ToolCall) -> bool {
        let name = &self.skill.name;
        let fields = call.input.as_object().into_iter().flat_map(|fields| fields.values());
        let mut texts = fields.filter_map(Value::as_str);
        if SKILL_TOOLS.contains(&call.name.as_str()) {
            return texts.any(|text| text.trim_start_matches('/') == name);
        }
        texts.any(|text| text.replace('\\', "/").contains(&format!("/{name}/SKILL.md")))
    }

    /// A shell line ends as its last command does: `cat SKILL.md; ls` succeeds with no such file,
    /// and `cat SKILL.md missing.md` fails though it printed the skill.
    fn was_granted(&self, request: &ToolCall) -> bool {
        let succeeded = request.succeeded == Some(true);
        if request.input.get("command").is_none() {
            return succeeded;
        }
        succeeded && self.has_copy || self.count_lines(RECOGNISABLE_LINE).0 > 0
    }

    /// Of the skill's lines that are this long and not in the prompt, how many were printed and
    /// how many were not.
    fn count_lines(&self, shortest: usize) -> (usize, usize) {
        let lines = self.skill.body().lines().map(str::trim);
        let lines = lines.filter(|line| line.len() >= shortest && !self.prompt.contains(line));
        let is_printed = |line: &&str| {
            let in_json = Value::from(*line).to_string();
            self.printed.contains(line) || self.printed.contains(&in_json[1..in_json.len() - 1])
        };
        let (printed, missing): (Vec<_>, Vec<_>) = lines.partition(is_printed);
        (printed.len(), missing.len())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FIRST_LINE: &str = "Put each \"breaking\" change first, under its own heading.";
    const SECOND_LINE: &str = "Give the version and the date on the first line of all.";
    const CAT: &str = "cat .agents/skills/notes/SKILL.md; ls";

    fn skill_use(has_copy: bool, printed: &str, calls: Option<&[ToolCall]>) -> SkillUse {
        let text = format!("{FIRST_LINE}\n{SECOND_LINE}\n");
        let skill = Skill { name: "notes".into(), text, files: Default::default() };
        let prompt = "Write the notes.";
        Evidence { skill: &skill, has_copy, prompt, printed, calls, offered: &[] }.skill_use()
    }

    fn call(name: &str, input: Value, succeeded: bool) -> [ToolCall; 1] {
        [ToolCall { name: name.into(), input, succeeded: Some(succeeded) }]
    }

    #[test]
    fn only_a_request_for_this_skill_that_succeeds_loads_it() {
        for (calls, expected) in [
            (call("Skill", json!({"skill": "notes"}), true), SkillUse::Loaded),
            (call("Skill", json!({"skill": "notes"}), false), SkillUse::FailedToLoad),
            (call("Skill", json!({"skill": "release-notes"}), true), SkillUse::NotLoaded),
            (call("Read", json!({"file_path": "C:\\notes\\SKILL.md"}), true), SkillUse::Loaded),
            (call("Bash", json!({"command": CAT}), true), SkillUse::Loaded),
            (call("Bash", json!({"command": "find -name SKILL.md"}), true), SkillUse::NotLoaded),
        ] {
            assert_eq!(skill_use(true, "", Some(&calls)), expected, "{calls:?}");
        }
    }

    #[test]
    fn a_baselines_shell_has_read_the_skill_only_if_it_printed_some() {
        let after = |printed, succeeded| {
            skill_use(false, printed, Some(&call("Bash", json!({"command": CAT}), succeeded)))
        };
        assert_eq!(after("No such file", true), SkillUse::FailedToLoad);
        assert_eq!(after(SECOND_LINE, false), SkillUse::Loaded);
    }

    #[test]
    fn the_skills_own_lines_show_a_read_that_no_call_names() {
        let stream = json!({"output": [FIRST_LINE, SECOND_LINE]}).to_string();
        assert_eq!(skill_use(false, &stream, Some(&[])), SkillUse::Loaded);
        assert_eq!(skill_use(false, FIRST_LINE, None), SkillUse::Unknown);
    }
}
