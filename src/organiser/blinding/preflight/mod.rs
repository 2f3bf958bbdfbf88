//! What the organiser should know before anyone spends hours reviewing.

mod signals;
mod tells;

use std::collections::{BTreeMap, BTreeSet};

pub use signals::Signals;
use tells::Tells;

use crate::base::words::count;
use crate::organiser::study::{Arm, BlindCase, ByArm, LeftOut, Warning};

/// With fewer cases the sign-flip test cannot reach p = 0.05, however they fall.
const CASES_FOR_A_WINNER: usize = 6;
/// With fewer, even a judge that is always right cannot pass the gate at 85%.
const CASES_FOR_THE_GATE: usize = 22;
/// Pass rates are added up as whole numbers, whose sum does not depend on their order.
const WHOLE: f64 = 1e9;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Code {
    TooFewCases,
    TooFewForGate,
    BaselineTooEasy,
    FailedRuns,
    BaselineReadSkill,
    TreatmentMissedSkill,
    SawAssertions,
    CutOff,
    TaskRepeatsSkill,
    CopiesSkill,
    SideFileShown,
    HeavilyScrubbed,
    TellHeading,
    TellFileName,
    TellLanguage,
    TellLength,
}

/// Takes cases in any order, and keeps little of each.
#[derive(Debug, Default)]
pub struct Preflight {
    cases: usize,
    graded_baselines: u32,
    baseline_passes: f64,
    failures: ByArm<usize>,
    problems: BTreeMap<Code, Tally>,
    tells: Tells,
}

#[derive(Debug, Default)]
struct Tally {
    count: usize,
    details: BTreeSet<String>,
}

impl Preflight {
    pub fn observe(&mut self, case: &BlindCase, signals: Signals) {
        let id = &case.facts.id;
        let detail = |index: usize, why: &str| {
            let run = &case.runs[index].facts;
            format!("{id}, {} run {}: {why}", run.arm, run.label)
        };
        for (index, (run, problems)) in case.runs.iter().zip(&signals.runs).enumerate() {
            if let (Arm::Baseline, Some(rate)) = (run.facts.arm, run.facts.pass_rate()) {
                self.graded_baselines += 1;
                self.baseline_passes += (rate * WHOLE).round();
            }
            if let Some((code, why)) = problems.iter().find(|(code, _)| *code == Code::FailedRuns) {
                self.failures[run.facts.arm] += 1;
                self.note(*code, detail(index, why));
            }
            // A run that was cut off before its answer began is in no pair.
            if run.left_out == Some(LeftOut::NothingToRead)
                && let Some((code, why)) = problems.iter().find(|(code, _)| *code == Code::CutOff)
            {
                self.note(*code, detail(index, why));
            }
        }
        if case.pairs.is_empty() {
            return;
        }
        for pair in &case.pairs {
            let mut flagged = Vec::new();
            for index in [pair.treatment, pair.baseline] {
                for (code, why) in &signals.runs[index] {
                    let is_of_pair = matches!(code, Code::SideFileShown | Code::HeavilyScrubbed);
                    if !(is_of_pair && flagged.contains(code)) {
                        flagged.push(*code);
                        self.note(*code, detail(index, why));
                    }
                }
            }
        }
        if signals.task_repeats_skill {
            self.note(Code::TaskRepeatsSkill, id.clone());
        }
        self.cases += 1;
        self.tells.observe(case, &signals.lengths);
    }

    fn note(&mut self, code: Code, detail: String) {
        let tally = self.problems.entry(code).or_default();
        tally.count += 1;
        tally.details.insert(detail);
        if tally.details.len() > Warning::MOST_DETAILS {
            tally.details.pop_last();
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let problems = self.problems.iter().filter_map(|(&code, tally)| {
            let details = tally.details.iter().cloned().collect();
            Some(Warning::new(code, self.message(code, tally.count)?).with_details(details))
        });
        let study = self.too_few().into_iter().chain(self.too_easy());
        study.chain(problems).chain(self.tells.warnings()).collect()
    }

    fn too_few(&self) -> Vec<Warning> {
        let needs = [
            (Code::TooFewCases, CASES_FOR_A_WINNER, "Naming a winner"),
            (Code::TooFewForGate, CASES_FOR_THE_GATE, "Passing an LLM judge at the gate"),
        ];
        let unmet = needs.into_iter().filter(|(_, least, _)| self.cases < *least);
        let warnings = unmet.map(|(code, least, aim)| {
            let message = format!(
                "{aim} takes at least {least} cases, and this review has {}. \
                 If you need that, add cases: more runs of the same ones do not help.",
                self.cases
            );
            Warning::new(code, message)
        });
        warnings.collect()
    }

    fn too_easy(&self) -> Option<Warning> {
        let percent = self.baseline_passes * 100.0 / WHOLE / f64::from(self.graded_baselines);
        let message = format!(
            "The baseline passes {percent:.0}% of its assertions, which leaves little to gain. \
             Add harder cases or assertions: 40 to 70% tells the arms apart best."
        );
        // The margin keeps rounding from tipping an exact 80% over.
        (percent > 80.001).then(|| Warning::new(Code::BaselineTooEasy, message))
    }

    /// For the problems that are counted case by case.
    fn message(&self, code: Code, number: usize) -> Option<String> {
        let [runs, pairs, outputs, tasks] =
            ["run", "pair", "output", "task"].map(|noun| count(number, noun));
        Some(match code {
            Code::FailedRuns => format!(
                "Left out {runs} that ended in an error: {} of the treatment, {} of the baseline. \
                 Run them again, or weigh the failures beside the result.",
                self.failures.treatment, self.failures.baseline
            ),
            Code::BaselineReadSkill => format!(
                "The baseline read the skill in {runs}, which makes the arms alike. \
                 Run it again where the skill is out of reach."
            ),
            Code::TreatmentMissedSkill => format!(
                "The treatment could not read the skill in {runs}, which makes it a second \
                 baseline. \
                 Check the skill's path and permissions, and run it again."
            ),
            Code::SawAssertions => format!(
                "The assertions were in view in {runs}, whose grades therefore mean little. \
                 Keep evals.json out of the files that a run can read, and run again."
            ),
            Code::CutOff => format!(
                "Found {outputs} cut off before the end. \
                 Raise the length limit and run again, or reviewers will judge half an answer."
            ),
            Code::TaskRepeatsSkill => format!(
                "The skill's wording or method is repeated in {tasks}, which makes the arms alike. \
                 Ask as a user would, without saying how."
            ),
            Code::CopiesSkill => format!(
                "Long passages of the skill are copied in {outputs}. \
                 Choose reviewers who have not read the skill."
            ),
            Code::SideFileShown => format!(
                "In {pairs} a side left only a summary or transcript, so that file is shown on \
                 both \
                 sides and may give the arm away. Have each run save its answer as a file of \
                 its own."
            ),
            Code::HeavilyScrubbed => format!(
                "Scrubbing took over a quarter of a side in {pairs}. \
                 Have someone who will not review read the cuts, with --dry-run."
            ),
            _ => return None,
        })
    }
}
