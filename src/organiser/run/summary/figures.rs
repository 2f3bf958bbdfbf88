//! An iteration's runs, added up. This is the value that `run --json` prints.

use std::collections::BTreeSet;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use crate::organiser::grading::Tally;
use crate::organiser::run::cases::Case;
use crate::organiser::run::design::Variant;
use crate::organiser::run::plan::{Plan, Run};
use crate::organiser::run::record::{Done, Record, SkillUse, Spent};
use crate::organiser::stats::{Difference, Lean, Rate, mean};
use crate::organiser::study::ByArm;

/// A case whose baseline passes more than this leaves the skill too little to add.
pub const TOO_EASY: f64 = 0.8;

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(skip)]
    pub(super) plan: &'a Plan,
    #[serde(skip)]
    pub(super) all: Runs<'a>,
    workspace: PathBuf,
    pub(super) runs: Counts,
    pub(super) pass_rate: ByArm<Option<f64>>,
    pub(super) cost: Spent,
    pub(super) sections: Option<Vec<SectionResult<'a>>>,
    pub(super) lift: Option<Rate>,
    pub(super) cases: Vec<CaseResult<'a>>,
    pub(super) skill_loaded: ByArm<Option<Loads>>,
    /// The mean share of a case's dossier that a run drew out.
    pub(super) dossier_drawn: ByArm<Option<f64>>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Counts {
    pub done: usize,
    /// At their last attempt. The same command tries them again.
    pub failed: usize,
    /// Not yet attempted, or interrupted.
    pub remaining: usize,
}

#[derive(Serialize)]
pub struct CaseResult<'a> {
    pub case: &'a str,
    pub pass_rate: ByArm<Option<f64>>,
    pub too_easy: bool,
    pub identical: bool,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Loads {
    pub loaded: usize,
    pub runs: usize,
}

#[derive(Serialize)]
pub struct SectionResult<'a> {
    pub heading: &'a str,
    pub words: usize,
    /// The whole skill's pass rate less that of the skill without the section.
    pub lift: Option<Rate>,
    pub worse: Vec<&'a str>,
    pub arm: &'a str,
    #[serde(skip)]
    pub lean: Option<Lean>,
    /// For each of `worse`, with the section and without it.
    #[serde(skip)]
    pub tallies: Vec<ByArm<Tally>>,
}

impl<'a> Summary<'a> {
    pub fn new(plan: &'a Plan, runs: &'a [Run<'a>], cost: Spent) -> Self {
        let all = Runs(runs.iter().collect());
        let design = &plan.design;
        let arms = all.by_arm(plan);
        let case_result = |case: &'a Case| {
            let arms = ByArm::from_fn(|arm| arms[arm].of_case(case));
            let pass_rate = ByArm::from_fn(|arm| arms[arm].mean(pass_rate));
            let outputs = ByArm::from_fn(|arm| arms[arm].distinct_outputs());
            CaseResult {
                case: &case.name,
                pass_rate,
                too_easy: pass_rate.baseline.is_some_and(|rate| rate > TOO_EASY + 1e-9),
                identical: !outputs.treatment.is_empty() && outputs.treatment == outputs.baseline,
            }
        };
        let section_result = |variant: &'a Variant| {
            let arms = ByArm { treatment: arms.treatment.clone(), baseline: all.of(Some(variant)) };
            SectionResult::new(plan, variant, &arms)
        };
        let sections = design.baselines.iter().filter_map(section_result).collect_vec();
        Self {
            plan,
            workspace: plan.iteration.folder.clone(),
            runs: all.counts(),
            pass_rate: ByArm::from_fn(|arm| arms[arm].mean(pass_rate)),
            cost,
            sections: (!sections.is_empty()).then_some(sections),
            lift: lean(plan, &arms).map(|lean| lean.rate.signed()),
            cases: design.cases.chosen.iter().map(case_result).collect(),
            skill_loaded: ByArm::from_fn(|arm| arms[arm].loads()),
            dossier_drawn: ByArm::from_fn(|arm| arms[arm].mean(dossier_drawn)),
            warnings: Vec::new(),
            all,
        }
    }

    pub(super) fn difference(&self, figure: Figure) -> Option<Difference> {
        Difference::of(&by_case(self.plan, &self.all.by_arm(self.plan), figure))
    }
}

impl<'a> SectionResult<'a> {
    fn new(plan: &'a Plan, variant: &'a Variant, arms: &ByArm<Runs<'a>>) -> Option<Self> {
        let section = variant.left_out.as_ref()?;
        let cases = &plan.design.cases.chosen;
        let assertions = cases.iter().flat_map(|case| &case.assertions);
        let (worse, tallies) = assertions
            .map(|assertion| assertion.text.as_str())
            .unique()
            .map(|text| (text, tally(cases, arms, text)))
            .filter(|(_, tallies)| tallies.baseline.is_below(tallies.treatment))
            .unzip();
        let lean = lean(plan, arms);
        Some(Self {
            heading: &section.heading,
            words: section.words,
            lift: lean.map(|lean| lean.rate.signed()),
            worse,
            arm: &variant.name,
            lean,
            tallies,
        })
    }
}

/// Over the cases in which both arms have a grade for it, so that like is compared with like.
fn tally(cases: &[Case], arms: &ByArm<Runs>, assertion: &str) -> ByArm<Tally> {
    let mut tallies = ByArm::<Tally>::default();
    for case in cases {
        let grades = ByArm::from_fn(|arm| {
            let runs = arms[arm].of_case(case).0.into_iter();
            runs.filter_map(|run| run.grading.get(assertion)?.passed).collect_vec()
        });
        for (&with, &without) in grades.treatment.iter().zip(&grades.baseline) {
            tallies.treatment.add(with);
            tallies.baseline.add(without);
        }
    }
    tallies
}

fn lean(plan: &Plan, arms: &ByArm<Runs>) -> Option<Lean> {
    Lean::of_pass_rates(&by_case(plan, arms, pass_rate))
}

/// Each arm's mean in each case where both have the figure.
fn by_case(plan: &Plan, arms: &ByArm<Runs>, figure: Figure) -> Vec<ByArm<f64>> {
    let means = |case| ByArm::try_from_fn(|arm| arms[arm].of_case(case).mean(figure).ok_or(()));
    plan.design.cases.chosen.iter().flat_map(means).collect()
}

/// A figure of a finished run.
pub type Figure = fn(&Run, &Record) -> Option<f64>;

fn pass_rate(run: &Run, _: &Record) -> Option<f64> {
    run.grading.pass_rate()
}

fn dossier_drawn(run: &Run, record: &Record) -> Option<f64> {
    let topics = &record.done()?.interview.as_ref()?.topics;
    Some(topics.len() as f64 / run.case.dossier.len() as f64)
}

#[derive(Clone)]
pub struct Runs<'a>(pub Vec<&'a Run<'a>>);

impl<'a> Runs<'a> {
    pub fn of(&self, variant: Option<&Variant>) -> Self {
        self.with(|run| variant.is_some_and(|variant| variant.name == run.variant.name))
    }

    pub fn by_arm(&self, plan: &Plan) -> ByArm<Self> {
        ByArm {
            treatment: self.of(plan.design.treatment.as_ref()),
            baseline: self.of(plan.design.only_baseline()),
        }
    }

    fn of_case(&self, case: &Case) -> Self {
        self.with(|run| run.case.name == case.name)
    }

    pub fn with(&self, is_kept: impl Fn(&Run) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|run| is_kept(run)).collect())
    }

    pub fn done(&self) -> impl Iterator<Item = &'a Done> {
        self.0.iter().filter_map(|run| run.done())
    }

    pub fn counts(&self) -> Counts {
        let done = self.done().count();
        let failed = self.0.iter().filter(|run| run.error().is_some()).count();
        Counts { done, failed, remaining: self.0.len() - done - failed }
    }

    /// A failed run is in no mean.
    pub fn mean(&self, figure: Figure) -> Option<f64> {
        let done = self.0.iter().filter(|run| run.done().is_some());
        mean(done.filter_map(|run| figure(run, run.record.as_ref()?)))
    }

    fn distinct_outputs(&self) -> BTreeSet<&'a str> {
        self.done().map(|done| done.digest.as_str()).collect()
    }

    /// `None` unless it is known of every finished run.
    fn loads(&self) -> Option<Loads> {
        let uses = self.done().map(|done| done.skill_use).collect_vec();
        let has_it = |used: &&SkillUse| matches!(used, SkillUse::Loaded | SkillUse::InPrompt);
        let loads = Loads { loaded: uses.iter().filter(has_it).count(), runs: uses.len() };
        (!uses.is_empty() && !uses.contains(&SkillUse::Unknown)).then_some(loads)
    }
}
