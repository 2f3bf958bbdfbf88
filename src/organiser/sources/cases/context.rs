//! Which of a case's fields reviewers are shown.
//!
//! People keep remarks, winners and right answers beside a prompt, under any name. So a field
//! is shown only if its name is known to mean context, or if the organiser asks for it.

use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::Value;

use crate::base::input::fold;
use crate::base::words::list;
use crate::organiser::sources::fields;
use crate::organiser::sources::task::labelled;
use crate::organiser::sources::warning::Code;
use crate::organiser::study::Warning;

const ALLOWED: [&str; 16] = [
    "context",
    "background",
    "scenario",
    "situation",
    "input",
    "inputs",
    "input_data",
    "input_text",
    "document",
    "documents",
    "passage",
    "question",
    "choices",
    "history",
    "conversation_history",
    "audience",
];
/// With `_context`, `_background` or `_description`, these name the world that a task is set in.
const SUBJECTS: [&str; 9] = [
    "app",
    "application",
    "project",
    "product",
    "codebase",
    "company",
    "business",
    "user",
    "environment",
];
const MOST_NAMED: usize = 20;

pub struct ContextFields {
    /// Those that the organiser asked for, folded.
    asked: Vec<String>,
}

impl ContextFields {
    pub fn new(asked: &[String]) -> Self {
        Self { asked: asked.iter().map(|name| fold(name)).collect() }
    }

    pub fn shows(&self, name: &str) -> bool {
        let name = fold(name);
        let describes_setting = name.rsplit_once('_').is_some_and(|(subject, kind)| {
            SUBJECTS.contains(&subject) && ["context", "background", "description"].contains(&kind)
        });
        describes_setting || ALLOWED.contains(&&*name) || self.asked.contains(&name)
    }

    /// Each field that is shown, as a paragraph.
    pub fn shown(&self, fields: &[(String, Value)]) -> impl Iterator<Item = String> {
        fields.iter().filter(|(name, _)| self.shows(name)).filter_map(|(name, value)| {
            Some(labelled(&name.replace('_', " "), &fields::prose(value)?))
        })
    }

    /// Names the fields that are not shown, and refuses to show one that no case has.
    /// `withheld` are never shown, because they differ by arm.
    pub fn check(&self, names: &[&str], withheld: &[String]) -> Result<Vec<Warning>> {
        let names = names.iter().copied().unique_by(|name| fold(name)).collect_vec();
        let is_known = |asked: &String| names.iter().any(|name| fold(name) == *asked);
        if let Some(unknown) = self.asked.iter().find(|asked| !is_known(asked)) {
            let others = if names.is_empty() { "none".to_owned() } else { list(&names) };
            bail!(
                "no case has a field {unknown} to add to its task; the other fields are: {others}"
            );
        }
        let mut warnings = Vec::new();
        let unshown = names.into_iter().filter(|name| !self.shows(name)).collect_vec();
        if !unshown.is_empty() {
            let more = (unshown.len() > MOST_NAMED).then_some("more");
            let noun = if unshown.len() == 1 { "field" } else { "fields" };
            let named = list(unshown.into_iter().take(MOST_NAMED).chain(more));
            warnings.push(Code::UnshownFields.warn(format!("the {noun} {named}")));
        }
        if !withheld.is_empty() {
            let detail = format!("the inputs on which the arms differ: {}", list(withheld));
            warnings.push(Code::IgnoredField.warn(detail));
        }
        Ok(warnings)
    }
}
