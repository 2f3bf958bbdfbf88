//! From a source's cases to blind pairs: withhold, pair, scrub and check.

pub mod assign;
mod pairing;
mod pattern;
mod preflight;
mod scrub;
mod skill;
mod withhold;

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
pub use preflight::{Preflight, Signals};
use scrub::{Scrubber, Topic};
pub use skill::Skill;
use withhold::Delivery;
pub use withhold::delivered;

use crate::base::check::{Checked, Searchable};
use crate::base::document::Document;
use crate::organiser::sources::{About, Case, Output, Run, Trace};
use crate::organiser::study::{
    Arm, BlindCase, BlindRun, ByArm, CaseFacts, LeftOut, RunFacts, Scrubbed, Withheld,
};

/// What the organiser says that reviewers are and are not to see.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub skill: Option<PathBuf>,
    pub hide: Vec<String>,
    pub show_expected: bool,
}

pub struct Blinder {
    scrubber: Scrubber,
    skill: Skill,
    arms: ByArm<String>,
    show_expected: bool,
}

/// A run whose files are sorted but not yet scrubbed.
struct Sorted {
    facts: RunFacts,
    delivery: Delivery,
    trace: Trace,
    error: Option<String>,
    /// Whether it, or its partner, left nothing to read but an account of itself.
    shows_account: bool,
}

impl Blinder {
    pub fn new(about: &About, options: &Options) -> Result<Self> {
        let skill = options.skill.as_deref().map(Skill::read);
        let skill = skill.transpose()?.unwrap_or_default();
        Ok(Self {
            scrubber: Scrubber::new(about, &skill, &options.hide)?,
            skill,
            arms: about.arms.clone(),
            show_expected: options.show_expected,
        })
    }

    pub fn skill_names(&self) -> Vec<String> {
        self.scrubber.skill_names().to_vec()
    }

    /// Scrubs files that belong to no one case, such as the reviewers' brief.
    pub fn scrub_shared(&self, files: &[Document]) -> Vec<Scrubbed> {
        scrub_task(&self.scrubber, files)
    }

    /// A text that is the same for both arms, such as the reviewers' brief.
    pub fn shared_text(&self, text: &str) -> Checked<String> {
        let file = self.scrubber.scrub(&Document::new("shared.md", text), &Topic::default());
        self.check(file.shown.text().unwrap_or_default().to_owned())
    }

    pub fn check<T: Searchable>(&self, value: T) -> Checked<T> {
        Checked::new(value, self.scrubber.hidden()).0
    }

    /// Whether the name of a file or a session would give something away.
    pub fn is_telling_name(&self, name: &str) -> bool {
        self.scrubber.scrub(&Document::new(name, ""), &Topic::default()).is_changed()
    }

    /// Whether an assertion speaks of the skill or an arm, so that no reviewer may see it.
    pub fn tells(&self, case: &CaseFacts, assertion: &str) -> bool {
        let scrubber = self.scrubber.for_skill(case.skill.as_deref());
        let task = scrub_task(&scrubber, &[Document::new("task.md", &case.prompt)]);
        let assertion_file = Document::new("assertion.md", assertion);
        let names_skill =
            |text: &str| pattern::words(text).any(|word| word.eq_ignore_ascii_case("skill"));
        names_skill(assertion) && !task.iter().filter_map(|file| file.shown.text()).any(names_skill)
            || scrubber.scrub(&assertion_file, &Topic::new(&task, ByArm::default())).is_changed()
    }

    pub fn blind(&self, mut case: Case) -> (BlindCase, Signals) {
        let task = self.task_files(&mut case);
        let runs = case.runs.into_iter();
        let mut sorted = runs.map(|run| Sorted::new(&case.facts.prompt, run)).collect_vec();
        let pairs = pair(&mut sorted);

        let outputs = ByArm::from_fn(|arm| {
            let runs = sorted.iter().filter(|run| run.facts.arm == arm);
            runs.flat_map(|run| &run.delivery.shown).collect()
        });
        let scrubber = self.scrubber.for_skill(case.facts.skill.as_deref());
        let task = scrub_task(&scrubber, &task);
        let topic = Topic::new(&task, outputs);
        let runs = sorted.iter().map(|run| run.blind(&scrubber, &topic));
        let mut blind =
            BlindCase { facts: case.facts, task, runs: runs.collect(), pairs: Vec::new() };
        for pair in pairs {
            admit(&mut blind, pair, &scrubber);
        }
        let signals = Signals::new(&blind, &sorted, &self.skill, &self.arms);
        (blind, signals)
    }

    /// One run's files as a grader may see them, with no partner to compare them with.
    pub fn blind_alone(&self, prompt: &str, files: Vec<Document>) -> Vec<Document> {
        let task = scrub_task(&self.scrubber, &[Document::new("task.md", prompt)]);
        let topic = Topic::new(&task, ByArm::default());
        let files = delivered(prompt, files);
        files.iter().map(|file| self.scrubber.scrub(file, &topic).shown.into_inner()).collect()
    }

    fn task_files(&self, case: &mut Case) -> Vec<Document> {
        let parts = [Some(case.facts.prompt.as_str()), case.context.as_deref()];
        let mut parts = parts.into_iter().flatten().filter(|part| !part.is_empty());
        let mut files = vec![Document::new("task.md", parts.join("\n\n"))];
        files.append(&mut case.inputs);
        let expected = case.expected.take().filter(|_| self.show_expected);
        files.extend(expected.map(|text| Document::new("expected-output.md", text)));
        files
    }
}

fn scrub_task(scrubber: &Scrubber, files: &[Document]) -> Vec<Scrubbed> {
    let mut task = files.iter().map(|file| scrubber.scrub(file, &Topic::default())).collect_vec();
    number_repeated_names(&mut task, scrubber);
    task
}

impl Sorted {
    fn new(prompt: &str, run: Run) -> Self {
        let (delivery, error) = match run.output {
            Output::Files(files) => (Delivery::new(prompt, files), None),
            Output::Failed(error) => (Delivery::default(), Some(error)),
        };
        Self { facts: run.facts, delivery, trace: run.trace, error, shows_account: false }
    }

    /// The run as it stands until [`admit`] gives it a partner.
    fn blind(&self, scrubber: &Scrubber, topic: &Topic) -> BlindRun {
        let shown = self.delivery.shown.iter();
        let mut files = shown.map(|file| scrubber.scrub(file, topic)).collect_vec();
        number_repeated_names(&mut files, scrubber);
        files.sort_by(|one, other| one.shown.path.cmp(&other.shown.path));
        let withheld = self
            .delivery
            .withheld
            .iter()
            .map(|(file, aside)| Withheld { path: file.path.clone(), reason: *aside });
        let left_out = match self.error {
            Some(_) => LeftOut::Failed,
            None if self.delivery.has_text() => LeftOut::NoPartner,
            None => LeftOut::NothingToRead,
        };
        BlindRun {
            facts: self.facts.clone(),
            files,
            withheld: withheld.collect(),
            left_out: Some(left_out),
        }
    }
}

/// Pairs the runs that have something to read. An account that one side needs is shown on both.
fn pair(runs: &mut [Sorted]) -> Vec<ByArm<usize>> {
    let readable = runs.iter().enumerate();
    let readable = readable.filter(|(_, run)| run.delivery.has_text());
    let pairs = pairing::pair(readable.map(|(place, run)| (place, &run.facts)));
    for pair in &pairs {
        let places = Arm::BOTH.map(|arm| pair[arm]);
        let needed = places.map(|place| runs[place].delivery.stand_ins()).concat();
        for place in places {
            runs[place].delivery.show(&needed);
            runs[place].shows_account = !needed.is_empty();
        }
    }
    pairs
}

/// Makes two runs a pair, unless scrubbing has left nothing to compare.
fn admit(case: &mut BlindCase, pair: ByArm<usize>, scrubber: &Scrubber) {
    let Ok([one, other]) = case.runs.get_disjoint_mut([pair.treatment, pair.baseline]) else {
        return;
    };
    // The name of a lone piece of prose says nothing about the work, and may about the arm.
    if let ([one], [other]) = (&mut one.files[..], &mut other.files[..])
        && one.shown.path != other.shown.path
        && [&one, &other].iter().all(|file| file.shown.path.ends_with(".md"))
    {
        scrubber.rename(one, "answer.md".to_owned());
        scrubber.rename(other, "answer.md".to_owned());
    }
    one.left_out = pairing::fault(one, other);
    other.left_out = pairing::fault(other, one);
    if one.left_out.is_none() {
        case.pairs.push(pair);
    }
}

/// Keeps names unique where scrubbing has made two alike.
fn number_repeated_names(files: &mut [Scrubbed], scrubber: &Scrubber) {
    if files.len() < 2 {
        return;
    }
    let mut taken = std::collections::HashSet::new();
    let untouched_first =
        files.iter_mut().sorted_by_key(|file| file.shown.path != file.original_path);
    for file in untouched_first {
        let wanted = file.shown.path.clone();
        let dot = wanted.rfind('.').filter(|dot| !wanted[*dot..].contains('/'));
        let (stem, extension) = wanted.split_at(dot.unwrap_or(wanted.len()));
        let mut number = 1;
        while !taken.insert(file.shown.path.clone()) {
            number += 1;
            scrubber.rename(file, format!("{stem}-{number}{extension}"));
        }
    }
}
