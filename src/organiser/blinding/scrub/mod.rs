//! Takes out of a text whatever names an arm or the skill, and leaves no mark.
//!
//! Each rule finds its own kind of leak and proposes the smallest edit that removes it.
//! The rules run until none finds anything, and only on lines that hold a telling word.

mod blocks;
mod draft;
mod excise;
mod labels;
mod names;
mod page;
mod paths;
mod talk;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use anyhow::Result;
use draft::{Draft, Edit};
use names::Names;
use page::Page;

use super::skill::Skill;
use crate::base::check::{self, Checked};
use crate::base::document::{Content, Document};
use crate::organiser::sources::About;
use crate::organiser::study::{Arm, ByArm, Scrubbed};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Leak {
    ArmLabel,
    Hidden,
    HomePath,
    Score,
    SkillFile,
    SkillTalk,
    Telemetry,
    ToolMarkup,
    WorkspacePath,
}

/// From the largest cuts to the smallest, so that none is made inside another.
const RULES: [fn(&Page) -> Vec<Edit>; 8] = [
    blocks::tool_markup,
    blocks::scores,
    blocks::footer,
    paths::workspace,
    talk::mentions,
    labels::arms,
    labels::terms,
    paths::home,
];
/// Every round shortens the text or ends the work, so this only bounds a pathological one.
const MOST_ROUNDS: usize = 60;

#[derive(Clone)]
pub struct Scrubber(Names, check::Names);

/// What a case is about, which decides whether a word is its subject or a leak.
#[derive(Default)]
pub struct Topic<'a> {
    /// In lower case. `None` while the task itself is scrubbed.
    task: Option<String>,
    outputs: ByArm<Vec<&'a Document>>,
}

impl<'a> Topic<'a> {
    pub fn new(task: &[Scrubbed], outputs: ByArm<Vec<&'a Document>>) -> Self {
        let parts =
            task.iter().flat_map(|file| [&file.shown.path, file.shown.text().unwrap_or_default()]);
        Self { task: Some(parts.collect::<Vec<_>>().join("\n").to_ascii_lowercase()), outputs }
    }

    /// In a task, any word is the subject unless it plainly is not.
    fn is_asked_about(&self, words: &str) -> bool {
        self.task.as_ref().is_none_or(|task| task.contains(words))
    }

    fn is_subject(&self, words: &str) -> bool {
        let uses = |file: &&Document| {
            let mut parts = [&*file.path, file.text().unwrap_or_default()].into_iter();
            parts.any(|part| part.to_ascii_lowercase().contains(words))
        };
        self.is_asked_about(words)
            || Arm::BOTH.iter().all(|&arm| self.outputs[arm].iter().any(uses))
    }
}

impl Scrubber {
    pub fn new(about: &About, skill: &Skill, hide: &[String]) -> Result<Self> {
        Ok(Self(Names::new(about, skill, hide)?, check::Names::new(hide)?))
    }

    pub fn hidden(&self) -> &check::Names {
        &self.1
    }

    pub fn rename(&self, file: &mut Scrubbed, path: String) {
        file.shown = Checked::new(Document { path, ..(*file.shown).clone() }, &self.1).0;
    }

    pub fn skill_names(&self) -> &[String] {
        &self.0.skills
    }

    /// A case may name a skill that the study as a whole does not.
    pub fn for_skill(&self, skill: Option<&str>) -> Cow<'_, Self> {
        match skill.and_then(|skill| self.0.with_skill(skill)) {
            Some(names) => Cow::Owned(Self(names, self.1.clone())),
            None => Cow::Borrowed(self),
        }
    }

    pub fn scrub(&self, file: &Document, topic: &Topic) -> Scrubbed {
        let mut draft = Draft::new(file.text().unwrap_or_default());
        for _ in 0..MOST_ROUNDS {
            let page = Page::new(&draft.text, &file.path, &self.0, topic);
            let edits = RULES.iter().map(|rule| rule(&page)).find(|edits| !edits.is_empty());
            if !edits.is_some_and(|edits| draft.apply(edits)) {
                break;
            }
        }
        let content = match &file.content {
            Content::Text(_) => Content::Text(draft.text),
            binary => binary.clone(),
        };
        Scrubbed {
            shown: Checked::new(
                Document { path: paths::file_name(&file.path, &self.0, topic), content },
                &self.1,
            )
            .0,
            original_path: file.path.clone(),
            cuts: draft.cuts,
        }
    }
}
