//! What is kept of a run beside its output: `run.json`, `timing.json` and `grading.json`.

use std::ops::Add;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::organiser::stats::mean;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub seconds: f64,
    pub spent: Spent,
    /// Attempts at this run that failed before this one.
    pub earlier_failures: usize,
    pub spent_earlier: Spent,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Outcome {
    Done(Done),
    Failed { error: String },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Done {
    /// Equal for equal outputs.
    pub digest: String,
    pub skill_use: SkillUse,
    pub interview: Option<Interview>,
    /// The file of the output that holds what the agent said.
    pub answer_file: Option<String>,
    /// Input files that the agent removed.
    pub deleted: Vec<String>,
    /// Links, and files that could not be read, which are not in the output.
    pub not_copied: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillUse {
    Loaded,
    /// The agent asked for it, and got an error.
    FailedToLoad,
    NotLoaded,
    InPrompt,
    /// The run had no copy, yet the agent was offered a skill of the same name.
    Namesake,
    /// The agent printed no record of its tool calls.
    #[default]
    Unknown,
}

/// How an agent did at asking the simulated user.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Interview {
    /// The agent's own messages, one for each turn.
    pub said: Vec<String>,
    /// The dossier's topics that it asked about, counting from 1.
    pub topics: Vec<usize>,
    /// Its last message was at the limit of turns, and still asked something.
    pub was_cut_short: bool,
}

impl Record {
    pub fn done(&self) -> Option<&Done> {
        match &self.outcome {
            Outcome::Done(done) => Some(done),
            Outcome::Failed { .. } => None,
        }
    }

    pub fn error(&self) -> Option<&str> {
        match &self.outcome {
            Outcome::Done(_) => None,
            Outcome::Failed { error } => Some(error),
        }
    }

    pub fn spent_in_all(&self) -> Spent {
        self.spent + self.spent_earlier
    }

    /// skill-creator's `timing.json`.
    pub fn timing(&self) -> Value {
        let mut timing = json!({
            "total_tokens": self.spent.tokens,
            "duration_ms": (self.seconds * 1000.0).round() as u64,
            "total_duration_seconds": self.seconds,
            "total_cost_usd": self.spent.usd,
            "error": self.error(),
        });
        if let Some(fields) = timing.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        timing
    }
}

/// A figure that the agent did not report is missing, and never 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub tokens: Option<u64>,
    pub usd: Option<f64>,
}

impl Add for Spent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.into_iter().chain(other.tokens).reduce(u64::saturating_add),
            usd: self.usd.into_iter().chain(other.usd).reduce(f64::add),
        }
    }
}

/// skill-creator's `grading.json`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Grading {
    pub expectations: Vec<Graded>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Graded {
    pub text: String,
    /// `None` is ungraded.
    pub passed: Option<bool>,
    #[serde(default)]
    pub evidence: String,
    /// "pattern", "check" or the grader's command. Without it, grading is still to be tried.
    pub graded_by: Option<String>,
}

impl Grading {
    /// The share of its graded assertions that the run passed.
    pub fn pass_rate(&self) -> Option<f64> {
        mean(self.expectations.iter().filter_map(|graded| graded.passed.map(f64::from)))
    }

    pub fn count(&self, passed: Option<bool>) -> usize {
        self.expectations.iter().filter(|graded| graded.passed == passed).count()
    }

    pub fn get(&self, assertion: &str) -> Option<&Graded> {
        self.expectations.iter().find(|graded| graded.text == assertion)
    }

    pub fn set(&mut self, graded: Graded) {
        match self.expectations.iter_mut().find(|earlier| earlier.text == graded.text) {
            Some(earlier) => *earlier = graded,
            None => self.expectations.push(graded),
        }
    }

    pub fn to_json(&self) -> Value {
        let (passed, failed) = (self.count(Some(true)), self.count(Some(false)));
        json!({
            "expectations": self.expectations,
            "summary": {
                "passed": passed,
                "failed": failed,
                "total": passed + failed,
                "ungraded": self.count(None),
                "pass_rate": self.pass_rate(),
            },
        })
    }
}
