//! From a source's cases to blind pairs: know the names, find them, settle what is safe, and
//! list the rest as suspects. `docs/blinding.md` has the design.

pub mod assign;
mod coinages;
mod copies;
mod delivery;
mod find;
mod outputs;
mod page;
mod pairing;
mod pattern;
mod preflight;
mod settle;
mod skill;
mod suspects;
#[cfg(test)]
mod tests;
mod vetted;
mod withhold;
mod working_file;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use delivery::SortedRun;
use find::{Finder, Known, Subject, Terms};
use itertools::Itertools;
use outputs::{Blinded, Scrubber};
pub use preflight::{Preflight, Signals};
pub use skill::Skill;
pub use vetted::{Choice, Ruling, Vetter};
pub use withhold::delivered;
use working_file::WorkingFile;

use crate::base::check::{Checked, Hit, Searchable};
use crate::base::document::Document;
use crate::organiser::sources::{About, Case};
use crate::organiser::study::{BlindCase, ByArm, CaseFacts, Scrubbed};

const TASK_FILE: &str = "task.md";
/// Each takes a few megabytes.
const MOST_CACHED_SKILLS: usize = 16;

/// What the organiser says that reviewers are and are not to see.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub skill: Option<PathBuf>,
    pub hide: Vec<String>,
    pub show_expected: bool,
}

pub struct Blinder {
    terms: Arc<Terms>,
    /// The terms for cases that name a skill of their own, which the study as a whole does not.
    terms_by_skill: Mutex<HashMap<String, Arc<Terms>>>,
    skill: Skill,
    show_expected: bool,
}

impl Blinder {
    pub fn new(about: &About, options: &Options) -> Result<Self> {
        let mut skill = options.skill.as_deref().map(Skill::read).transpose()?.unwrap_or_default();
        skill.add_found(&about.skill_folders);
        Ok(Self {
            terms: Arc::new(Terms::new(Known::new(about, &skill, &options.hide)?)?),
            terms_by_skill: Mutex::default(),
            skill,
            show_expected: options.show_expected,
        })
    }

    pub fn skill_names(&self) -> Vec<String> {
        self.terms.known.skills.clone()
    }

    pub fn blind(&self, mut case: Case) -> Result<(BlindCase, Signals)> {
        let terms = self.terms_for(&case.facts)?;
        let task = self.task_files(&mut case);
        let nothing = Subject::default();
        let unaided = Scrubber { terms: &terms, subject: &nothing };
        let task = if case.prompts_differ {
            unaided.alone(task, None).files
        } else {
            unaided.shared(task)
        };
        // A prompt that only one arm was given may name the skill, so it excuses nothing.
        let subject = Subject::of(if case.prompts_differ { &[] } else { &task }, &terms);
        let scrubber = Scrubber { terms: &terms, subject: &subject };

        let runs = case.runs.into_iter().map(|run| SortedRun::new(&case.facts.prompt, run, &terms));
        let mut sorted = runs.collect_vec();
        let mut pairs = delivery::pair(&mut sorted);
        let outputs = scrub_outputs(&scrubber, &sorted, &pairs);
        let notes = outputs.iter().map(|output| output.notes.clone()).collect_vec();
        let runs =
            sorted.iter().zip(outputs).map(|(run, output)| run.with_files(finished(output.files)));
        let mut runs = runs.collect_vec();
        pairs.retain(|pair| pairing::admit(&mut runs, pair));

        let blind = BlindCase { facts: case.facts, task: finished(task), runs, pairs };
        let signals = Signals::new(&blind, &sorted, &notes, &self.skill, &terms.known.arms);
        Ok((blind, signals))
    }

    /// One output for a grader, who has no use for a suspect: every one is cut.
    pub fn blind_alone(&self, prompt: &str, files: Vec<Document>) -> Vec<Document> {
        let task = [WorkingFile::new(Document::new(TASK_FILE, prompt), &self.terms.names)];
        let subject = Subject::of(&task, &self.terms);
        let scrubber = Scrubber { terms: &self.terms, subject: &subject };
        let output = finished(scrubber.alone(delivered(prompt, files), None).files);
        let cut = Ruling { choice: Some(Choice::Cut), parts: Vec::new() };
        let output = self.vetter().apply(output, |_| Some(&cut));
        output.into_iter().map(|file| file.shown.into_inner()).collect()
    }

    pub fn vetter(&self) -> Vetter<'_> {
        Vetter::new(&self.terms)
    }

    /// Files that go with every task, and so cannot tell the arms apart.
    pub fn scrub_shared(&self, files: &[Document]) -> Vec<Scrubbed> {
        finished(
            Scrubber { terms: &self.terms, subject: &Subject::default() }.shared(files.to_vec()),
        )
    }

    /// A text that is the same for both arms, such as the reviewers' brief.
    pub fn shared_text(&self, text: &str) -> Checked<String> {
        let files = self.scrub_shared(&[Document::new("shared.md", text)]);
        self.check(files.iter().filter_map(|file| file.shown.text()).collect())
    }

    /// For a text whose hits have been dealt with already.
    pub fn check<T: Searchable>(&self, value: T) -> Checked<T> {
        Checked::new(value, &self.terms.names).0
    }

    /// Whether the name of a session would give something away.
    pub fn is_telling_name(&self, name: &str) -> bool {
        let is_label =
            |hit: &Hit| self.terms[hit.name].kind.is_label() && hit.starts_word && hit.ends_word;
        let (subject, hits) = (Subject::default(), self.terms.names.find(name));
        hits.iter().any(is_label)
            || !Finder::new(&self.terms, &subject).tells(name, &hits).is_empty()
    }

    /// Whether an assertion speaks of the skill or an arm, so that no reviewer may see it.
    pub fn tells(&self, case: &CaseFacts, assertion: &str) -> bool {
        let terms = self.terms_for(case).unwrap_or_else(|_| self.terms.clone());
        let task = [WorkingFile::new(Document::new(TASK_FILE, &case.prompt), &terms.names)];
        let subject = Subject::of(&task, &terms);
        let finder = Finder::new(&terms, &subject);
        !finder.tells(assertion, &terms.names.find(assertion)).is_empty()
    }

    fn terms_for(&self, case: &CaseFacts) -> Result<Arc<Terms>> {
        let Some(skill) =
            case.skill.as_ref().filter(|skill| !self.terms.known.skills.contains(skill))
        else {
            return Ok(self.terms.clone());
        };
        let mut by_skill = self.terms_by_skill.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(terms) = by_skill.get(skill) {
            return Ok(terms.clone());
        }
        if by_skill.len() == MOST_CACHED_SKILLS {
            by_skill.clear();
        }
        let mut known = self.terms.known.clone();
        known.skills.push(skill.clone());
        let terms = Arc::new(Terms::new(known)?);
        by_skill.insert(skill.clone(), terms.clone());
        Ok(terms)
    }

    fn task_files(&self, case: &mut Case) -> Vec<Document> {
        let parts = [Some(case.facts.prompt.as_str()), case.context.as_deref()];
        let mut parts = parts.into_iter().flatten().filter(|part| !part.is_empty());
        let mut files = vec![Document::new(TASK_FILE, parts.join("\n\n"))];
        files.append(&mut case.inputs);
        if self.show_expected {
            files
                .extend(case.expected.take().map(|text| Document::new("expected-output.md", text)));
        }
        files
    }
}

/// Every run's output, in the order of the runs.
fn scrub_outputs(scrubber: &Scrubber, runs: &[SortedRun], pairs: &[ByArm<usize>]) -> Vec<Blinded> {
    let mut paired = HashMap::new();
    for pair in pairs {
        let outputs = scrubber.pair(pair.map(|run| runs[run].delivery.shown.clone()));
        paired.extend([(pair.treatment, outputs.treatment), (pair.baseline, outputs.baseline)]);
    }
    let outputs = runs.iter().enumerate().map(|(number, run)| {
        let alone = || scrubber.alone(run.delivery.shown.clone(), Some(run.facts.arm));
        paired.remove(&number).unwrap_or_else(alone)
    });
    outputs.collect()
}

fn finished(files: Vec<WorkingFile>) -> Vec<Scrubbed> {
    files.into_iter().map(|working| working.file).collect()
}
