//! Which scorers are a pass or a fail, which are a scale, and which way each runs.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::attempt::Attempt;
use super::request::Request;
use super::warning::Code;
use crate::base::input::fold;
use crate::base::words::list;
use crate::organiser::stats::mean;
use crate::organiser::study::{Grade, Warning};

/// What a source's score for a whole run is called, unless its column has another name.
const OVERALL: &str = "score";

#[derive(Debug, Default)]
pub struct Scorers {
    by_name: BTreeMap<String, Scorer>,
    overall: Scorer,
    pub overall_name: Option<String>,
    /// The platform's rule is that every score is better when higher, whatever its name.
    pub are_all_upright: bool,
}

#[derive(Debug, Clone, Copy, Default)]
struct Scorer {
    /// Its lowest and highest values, if it gave any number.
    range: Option<(f64, f64)>,
    /// It gave something other than 0 or 1, and so is no pass or fail.
    is_scale: bool,
    is_turned: bool,
}

impl Scorer {
    fn note(&mut self, value: f64) {
        let (lowest, highest) = self.range.unwrap_or((value, value));
        self.range = Some((lowest.min(value), highest.max(value)));
        self.is_scale |= value != 0.0 && value != 1.0;
    }

    fn absorb(&mut self, other: Self) {
        other.range.into_iter().flat_map(<[f64; 2]>::from).for_each(|value| self.note(value));
        self.is_scale |= other.is_scale;
    }

    fn is_share(self) -> bool {
        self.range.is_some_and(|(lowest, highest)| lowest >= 0.0 && highest <= 1.0)
    }

    /// The value where higher is better. A scale that is turned round keeps its range.
    fn upright(self, value: f64) -> f64 {
        match self.range {
            _ if !self.is_turned => value,
            Some((lowest, highest)) if !self.is_share() => lowest + highest - value,
            _ => 1.0 - value,
        }
    }
}

impl Scorers {
    pub fn note(&mut self, attempt: &Attempt) {
        if attempt.output.is_failed() {
            return;
        }
        for (name, value) in &attempt.scores {
            let scorer = self.by_name.entry(name.clone()).or_default();
            value.iter().for_each(|&value| scorer.note(value));
        }
        attempt.score.iter().for_each(|&value| self.overall.note(value));
    }

    pub fn absorb(&mut self, other: Self) {
        for (name, scorer) in other.by_name {
            self.by_name.entry(name).or_default().absorb(scorer);
        }
        self.overall.absorb(other.overall);
        self.overall_name = self.overall_name.take().or(other.overall_name);
        self.are_all_upright |= other.are_all_upright;
    }

    /// Decides which way each scorer runs, and says what was guessed or is not read.
    pub fn settle(&mut self, request: &Request) -> Result<Vec<Warning>> {
        let overall_name = self.overall_name.as_deref().unwrap_or(OVERALL);
        let overall = self.overall.range.is_some().then_some((overall_name, &mut self.overall));
        let named = self.by_name.iter_mut().map(|(name, scorer)| (name.as_str(), scorer));
        let mut scorers = named.chain(overall).collect_vec();
        let is_called = |name: &str, flag: &String| {
            // A flag may give a column's whole name, such as `feedback.toxicity`.
            let (name, flag) = (fold(name), fold(flag));
            flag == name || flag.ends_with(&format!(".{name}"))
        };
        for flag in request.lower_is_better.iter().chain(&request.higher_is_better) {
            if !scorers.iter().any(|(name, _)| is_called(name, flag)) {
                let names = list(scorers.iter().map(|(name, _)| name));
                let known = if names.is_empty() { "no named scores" } else { &names };
                bail!("there is no score {flag}; the results have {known}");
            }
        }
        let mut warnings = Vec::new();
        for (name, scorer) in &mut scorers {
            let is_in = |flags: &[String]| flags.iter().any(|flag| is_called(name, flag));
            if scorer.range.is_none() {
                warnings.push(
                    Code::IgnoredField.warn(format!("the score {name}, which has no number")),
                );
            } else if is_in(&request.lower_is_better) {
                scorer.is_turned = true;
            } else if measures_a_fault(name)
                && !self.are_all_upright
                && !is_in(&request.higher_is_better)
            {
                scorer.is_turned = true;
                warnings.push(Code::ScoreTurned.warn(name));
            }
        }
        let unused =
            self.by_name.iter().filter(|(name, it)| it.is_scale && !self.is_in_score(name));
        warnings.extend(unused.map(|(name, _)| {
            Code::IgnoredField.warn(format!("the score {name}, which is on a scale of its own"))
        }));
        Ok(warnings)
    }

    /// A run has one score: the mean of the scales from 0 to 1 or, with none, the first other scale.
    fn is_in_score(&self, name: &str) -> bool {
        let mut scales = self.by_name.iter().filter(|(_, scorer)| scorer.is_scale);
        if scales.clone().any(|(_, scorer)| scorer.is_share()) {
            scales.any(|(known, scorer)| known == name && scorer.is_share())
        } else {
            scales.next().is_some_and(|(first, _)| first == name)
        }
    }

    /// A run's grades, with those of its pass-or-fail scorers added, and its score.
    pub fn grade(&self, attempt: &Attempt) -> (Vec<Grade>, Option<f64>) {
        if attempt.output.is_failed() {
            // A harness scores an error as 0, which is no grade of an answer.
            return (Vec::new(), None);
        }
        let (mut grades, mut scaled) = (attempt.grades.clone(), Vec::new());
        for (name, value) in &attempt.scores {
            let Some(scorer) = self.by_name.get(name).filter(|it| it.range.is_some()) else {
                continue;
            };
            let value = value.map(|value| scorer.upright(value));
            if !scorer.is_scale {
                let text = if scorer.is_turned { format!("no {name}") } else { name.clone() };
                grades.push(Grade { text, passed: value.map(|value| value == 1.0) });
            } else if self.is_in_score(name) {
                scaled.extend(value);
            }
        }
        (grades, attempt.score.map(|score| self.overall.upright(score)).or(mean(scaled)))
    }
}

/// Whether the name is that of something bad, as `toxicity` is and `no_toxicity` is not.
fn measures_a_fault(name: &str) -> bool {
    const FAULTS: [&str; 12] = [
        "hallucination",
        "hallucinations",
        "hallucinated",
        "toxicity",
        "toxic",
        "harmfulness",
        "harmful",
        "maliciousness",
        "moderation",
        "bias",
        "distance",
        "perplexity",
    ];
    const NEUTRAL: [&str; 9] =
        ["is", "has", "metric", "score", "rate", "edit", "string", "embedding", "levenshtein"];
    let name = fold(name.rsplit('.').next().unwrap_or(name));
    let mut telling = name.split('_').filter(|word| !NEUTRAL.contains(word));
    telling.next().is_some_and(|word| FAULTS.contains(&word)) && telling.next().is_none()
}
