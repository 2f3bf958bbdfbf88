//! Grading a saved run, hardest evidence first: patterns, then checks, then a grader.
//!
//! It works from the workspace alone, so it can go on after a kill without the agent.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use itertools::Itertools;

use super::cases::{Check, Decider};
use super::files;
use super::iteration::RunPath;
use super::plan::{Plan, Run};
use super::record::{Done, Graded};
use super::scratch::Scratch;
use crate::base::document::Document;
use crate::base::input::read_documents;
use crate::organiser::blinding::{self, Blinder};
use crate::organiser::grading::{Deadline, Pattern, Ruling};
use crate::organiser::judge::{Grade, ModelCommand, Question, ask_model};
use crate::organiser::sources::About;
use crate::organiser::study::ByArm;

/// After so many failed calls in a row, the grader is not asked again by this command.
const MOST_FAILURES: usize = 3;

pub struct Grader<'a> {
    plan: &'a Plan,
    scratch: &'a Scratch,
    is_stopped: &'a (dyn Fn() -> bool + Sync),
    model: Option<Model<'a>>,
}

struct Model<'a> {
    command: &'a ModelCommand,
    blinder: Blinder,
    /// The errors of the latest calls, since the last one that worked.
    failures: Mutex<Vec<String>>,
}

impl<'a> Grader<'a> {
    pub fn new(
        plan: &'a Plan,
        scratch: &'a Scratch,
        is_stopped: &'a (dyn Fn() -> bool + Sync),
    ) -> Result<Self> {
        let model = |command| {
            anyhow::Ok(Model { command, blinder: blinder(plan)?, failures: Mutex::default() })
        };
        let model = plan.settings.grader.as_ref().map(model).transpose()?;
        Ok(Self { plan, scratch, is_stopped, model })
    }

    /// Grades whatever of a finished run is not graded yet, and saves each grade that cost something.
    pub fn grade(&self, run: &mut Run) -> Result<()> {
        let Some(done) = run.done().cloned() else { return Ok(()) };
        let mut saved = run.grading.clone();
        let output = read_documents(&run.path.0.join(RunPath::OUTPUTS));
        let mut blind = None;
        for assertion in &run.case.assertions {
            let (text, decider) = (&assertion.text, &assertion.decider);
            let graded_by = graded_by(self.plan, decider);
            if !needs_grading(run, text, graded_by.as_deref()) {
                continue;
            }
            let decided = match (decider, &self.model, &output) {
                (Decider::Check(check), ..) => Ok(self.run_check(run, check)?),
                (Decider::Grader, None, _) => Err("Only a --grader can decide this.".to_owned()),
                (_, _, Err(unreadable)) => Ok(Ruling::undecided(format!("{unreadable:#}"))),
                (Decider::Pattern(pattern), _, Ok(files)) => {
                    Ok(search(pattern, &agents_own(run, &done, files)))
                }
                (Decider::Grader, Some(model), Ok(files)) => {
                    let files = blind.get_or_insert_with(|| model.blind(run, files));
                    let task = &run.case.prompt;
                    self.ask(model, &Question { assertion: text, task, files })
                }
            };
            // A check or a call that was cut short has decided nothing.
            if (self.is_stopped)() && !matches!(decided, Ok(Ruling { passed: Some(_), .. })) {
                break;
            }
            let text = text.clone();
            run.grading.set(match decided {
                Ok(Ruling { passed, evidence }) => Graded { text, passed, evidence, graded_by },
                Err(evidence) => Graded { text, passed: None, evidence, graded_by: None },
            });
            if !matches!(decider, Decider::Pattern(_)) && run.grading != saved {
                run.path.save_grading(&run.grading)?;
                saved = run.grading.clone();
            }
        }
        if run.grading != saved {
            run.path.save_grading(&run.grading)?;
        }
        if run.case.checks().all(|(text, _)| run.grading.get(text).is_some()) {
            files::remove(&run.path.0.join(RunPath::WHOLE_FOLDER))?;
        }
        Ok(())
    }

    fn run_check(&self, run: &Run, check: &Check) -> Result<Ruling> {
        let original = run.path.0.join(RunPath::WHOLE_FOLDER);
        if !original.is_dir() {
            return Ok(Ruling::undecided("There is no copy of the agent's folder to run it in."));
        }
        let copy = self.scratch.fresh_folder()?;
        files::copy_folder(&original, copy.path(), None)?;
        check.hidden.write_to(copy.path())?;
        Ok(check.script.run_in(copy.path(), self.plan.settings.timeout, self.is_stopped))
    }

    /// An error is a call that failed, and may work another time.
    fn ask(&self, model: &Model, question: &Question) -> Result<Ruling, String> {
        let failures = || model.failures.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(last) = failures().get(MOST_FAILURES - 1) {
            return Err(last.clone());
        }
        let prompt = question.prompt();
        match ask_model::<Grade>(model.command, &prompt, self.plan.limits(), self.is_stopped) {
            Ok(reply) => {
                failures().clear();
                let text = reply.text.trim();
                Ok(match reply.verdict {
                    Some(grade) => Ruling { passed: Some(grade.passed), evidence: text.to_owned() },
                    None => Ruling::undecided(format!("The grader's reply has no verdict: {text}")),
                })
            }
            Err(failed) => {
                let error = format!("The grader failed: {failed}");
                failures().push(error.clone());
                Err(error)
            }
        }
    }
}

impl Model<'_> {
    fn blind(&self, run: &Run, files: &[Document]) -> Vec<Document> {
        self.blinder.blind_alone(&run.case.prompt, files.to_vec())
    }
}

/// Whether a finished run has an assertion that the same command could still grade.
pub fn is_pending(plan: &Plan, run: &Run) -> bool {
    run.done().is_some()
        && run.case.assertions.iter().any(|assertion| {
            needs_grading(run, &assertion.text, graded_by(plan, &assertion.decider).as_deref())
        })
}

fn graded_by(plan: &Plan, decider: &Decider) -> Option<String> {
    match decider {
        Decider::Pattern(_) => Some("pattern".to_owned()),
        Decider::Check(_) => Some("check".to_owned()),
        Decider::Grader => plan.settings.grader.as_ref().map(ToString::to_string),
    }
}

/// Another grader grades all again, so that the arms never have different ones.
fn needs_grading(run: &Run, assertion: &str, graded_by: Option<&str>) -> bool {
    run.grading
        .get(assertion)
        .is_none_or(|earlier| graded_by.is_some() && earlier.graded_by.as_deref() != graded_by)
}

/// What the run delivered, less the simulated user's words, which would pass a pattern for it.
fn agents_own(run: &Run, done: &Done, files: &[Document]) -> Vec<Document> {
    let own = |file: &Document| match &done.interview {
        Some(interview) if done.answer_file.as_ref() == Some(&file.path) => {
            Document::new(&file.path, interview.said.join("\n\n"))
        }
        _ => file.clone(),
    };
    blinding::delivered(&run.case.prompt, files.iter().map(own).collect())
}

fn search(pattern: &Pattern, files: &[Document]) -> Ruling {
    let first_hit = match pattern.hits(files, &Deadline::from_now()).next().transpose() {
        Ok(hit) => hit,
        Err(error) => return Ruling::undecided(error),
    };
    let found = first_hit
        .as_ref()
        .map_or("no match".to_owned(), |hit| format!("a match in {}", files[hit.file].path));
    Ruling {
        passed: Some(pattern.kind().passes(first_hit.is_some())),
        evidence: format!("{pattern}: {found}"),
    }
}

fn blinder(plan: &Plan) -> Result<Blinder> {
    let design = &plan.design;
    let mut baselines = design.baselines.iter().map(|variant| variant.name.clone());
    let about = About {
        arms: ByArm {
            treatment: super::design::WITH_SKILL.to_owned(),
            baseline: baselines.next().unwrap_or_default(),
        },
        aliases: baselines.collect_vec(),
        skills: vec![design.skill.name.clone()],
        ..About::default()
    };
    let options =
        blinding::Options { skill: Some(design.skill_folder.clone()), ..Default::default() };
    Blinder::new(&about, &options)
}
