//! One attempt at a run: a fresh folder, the agent in it, and what it left saved in the workspace.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::conversation::{Cause, Conversation, Failure, Setting};
use super::files::{self, digest};
use super::iteration::RunPath;
use super::plan::{Plan, Run};
use super::record::{Done, Outcome, Record, SkillUse};
use super::scratch::{RunFolder, Scratch};
use super::skill_use::Evidence;
use crate::base::generated::is_tool_folder;
use crate::base::input::{Kind, Tree};
use crate::organiser::sources::conversation::render;

pub enum Attempt {
    Done,
    Failed(Cause),
    /// Nothing was saved.
    Interrupted,
}

/// An error is ours, such as a full disk. The agent's own failure is saved as the run's outcome.
pub fn attempt(
    plan: &Plan,
    scratch: &Scratch,
    run: &mut Run,
    is_stopped: &(dyn Fn() -> bool + Sync),
) -> Result<Attempt> {
    let temporary = scratch.fresh_folder()?;
    let folder = RunFolder(temporary.path().to_owned());
    fs::create_dir(folder.work())?;
    run.case.inputs.write_to(&folder.work())?;
    plan.agent.prepare(&folder)?;
    let skill_copy = plan.skill_copy(run.variant, &folder);
    let mut prompt = run.case.prompt.clone();
    if let (Some(skill), Some(copy)) = (&run.variant.skill, &skill_copy) {
        skill.files.write_to(copy)?;
        if plan.settings.inline {
            prompt = skill.inlined(&prompt, copy);
        }
    }

    let skill_copy = skill_copy.as_deref();
    let setting = Setting { plan, case: run.case, folder: &folder, skill_copy, is_stopped };
    let mut conversation = Conversation::default();
    let held = conversation.hold(&setting, &prompt);
    if held.is_err() && is_stopped() {
        return Ok(Attempt::Interrupted);
    }

    let staged = plan.iteration.stage()?;
    let delivered = match held {
        Ok(()) => deliver(&setting, run, &conversation, staged.path())?,
        Err(failure) => Err(failure),
    };
    let (outcome, attempt) = match delivered {
        Ok(done) => (Outcome::Done(done), Attempt::Done),
        Err(Failure { cause, message }) => {
            // Under this name no reader takes it for an answer.
            files::write(&staged.path().join("printed.txt"), &conversation.printed)?;
            (Outcome::Failed { error: message }, Attempt::Failed(cause))
        }
    };
    let earlier = run.record.as_ref();
    let record = Record {
        outcome,
        seconds: conversation.time.as_secs_f64(),
        spent: conversation.spent,
        earlier_failures: earlier.map_or(0, |record| record.earlier_failures + 1),
        spent_earlier: earlier.map(Record::spent_in_all).unwrap_or_default(),
    };
    run.path.save(staged, &record)?;
    run.record = Some(record);
    Ok(attempt)
}

/// Copies the run's answer and files into `staged`.
fn deliver(
    setting: &Setting,
    run: &Run,
    conversation: &Conversation,
    staged: &Path,
) -> Result<Result<Done, Failure>> {
    let work = setting.folder.work();
    let mut changes = match Changes::find(setting) {
        Ok(changes) => changes,
        Err(error) => return Ok(Err(Failure::other(format!("{error:#}")))),
    };
    let has_answer = conversation.answers().any(|answer| !answer.trim().is_empty());
    if !has_answer && changes.written.is_empty() && changes.deleted.is_empty() {
        return Ok(Err(Failure::other("it printed no answer and changed no file")));
    }

    let outputs = staged.join(RunPath::OUTPUTS);
    for name in &changes.written {
        files::copy_file(&work.join(name), &outputs.join(name))?;
    }
    let (stem, text) = match &conversation.turns[..] {
        [answer] => ("answer", answer.text.clone()),
        _ => ("conversation", render(&conversation.turns) + "\n"),
    };
    let answer_file = has_answer.then(|| free_name(&work, stem));
    if let Some(name) = &answer_file {
        files::write(&outputs.join(name), &text)?;
    }
    if conversation.tool_calls.is_some() {
        files::write(&staged.join("transcript.jsonl"), &conversation.printed)?;
    }
    if run.case.checks().next().is_some() {
        let whole = staged.join(RunPath::WHOLE_FOLDER);
        let copied = files::copy_folder(&work, &whole, setting.skill_copy).and_then(|()| {
            // A script that was back-tested on a review's outputs expects the answer among them.
            answer_file.iter().try_for_each(|name| files::write(&whole.join(name), &text))
        });
        if copied.is_err() {
            // The checks stay ungraded, which is better than losing a run that was paid for.
            files::remove(&whole)?;
        }
    }
    changes.digests.push(digest([text.trim()]));
    Ok(Ok(Done {
        digest: digest(changes.digests.iter().chain(&changes.deleted)),
        skill_use: skill_use(setting.plan, run, conversation),
        interview: conversation.interview.clone(),
        answer_file,
        deleted: changes.deleted,
        not_copied: changes.not_copied,
    }))
}

fn skill_use(plan: &Plan, run: &Run, conversation: &Conversation) -> SkillUse {
    if plan.settings.inline && run.variant.skill.is_some() {
        return SkillUse::InPrompt;
    }
    let evidence = Evidence {
        skill: run.variant.skill.as_ref().unwrap_or(&plan.design.skill),
        has_copy: run.variant.skill.is_some(),
        prompt: &run.case.prompt,
        printed: &conversation.printed,
        calls: conversation.tool_calls.as_deref(),
        offered: &conversation.skills_offered,
    };
    evidence.skill_use()
}

/// The agent may have been given an `answer.md`, or have written one of its own.
fn free_name(work: &Path, stem: &str) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}.md"));
    let mut names = [format!("{stem}.md")].into_iter().chain(numbered);
    names.find(|name| work.join(name).symlink_metadata().is_err()).unwrap_or_default()
}

/// How the agent's folder differs from the case's input files.
#[derive(Default)]
struct Changes {
    written: Vec<PathBuf>,
    digests: Vec<String>,
    deleted: Vec<String>,
    not_copied: Vec<String>,
}

impl Changes {
    fn find(setting: &Setting) -> Result<Self> {
        let (work, inputs) = (setting.folder.work(), &setting.case.inputs);
        let mut changes = Self::default();
        for entry in Tree::new(&work)?.files(&work)? {
            let is_skill = setting.skill_copy.is_some_and(|copy| entry.path.starts_with(copy));
            if is_skill || entry.name.split('/').any(is_tool_folder) {
                continue;
            }
            let name = entry.path.strip_prefix(&work)?;
            let bytes = if entry.kind == Kind::File { fs::read(&entry.path).ok() } else { None };
            match bytes {
                None => changes.not_copied.push(entry.name),
                Some(bytes) if inputs.bytes(name) == Some(&bytes) => {}
                Some(bytes) => {
                    changes.digests.push(digest([entry.name.as_bytes(), &bytes]));
                    changes.written.push(name.to_owned());
                }
            }
        }
        let deleted = inputs.paths().filter(|name| !work.join(name).exists());
        changes.deleted = deleted.map(|name| name.display().to_string()).collect();
        Ok(changes)
    }
}
