//! What the source says about a case and its runs, apart from their files.

use serde::{Deserialize, Serialize};

use super::Arm;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseFacts {
    /// Unique in the study: a workspace's folder name, a table's `case` cell.
    pub id: String,
    /// The id in the eval cases file, for writing assertions back.
    pub source_id: Option<String>,
    /// The bare prompt, without the case's context.
    pub prompt: String,
    /// The skill that this case tests, where cases name one.
    pub skill: Option<String>,
    /// The wording of the assertions that the case has now.
    pub assertions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RunFacts {
    pub arm: Arm,
    /// Unique within its case and arm: "1", "2". Equal labels pair first.
    pub label: String,
    /// Where it was read, for messages: a path below the source, or a file and line.
    pub origin: String,
    pub grades: Vec<Grade>,
    pub score: Option<f64>,
    pub cost: Cost,
}

impl RunFacts {
    /// The share of its graded assertions that the run passed.
    pub fn pass_rate(&self) -> Option<f64> {
        let graded = self.grades.iter().filter_map(|grade| grade.passed);
        let (passed, total) = graded
            .fold((0u32, 0u32), |(passed, total), grade| (passed + u32::from(grade), total + 1));
        (total > 0).then(|| f64::from(passed) / f64::from(total))
    }

    /// Whether it passed every graded assertion or, with none, got a full score.
    pub fn succeeded(&self) -> Option<bool> {
        self.pass_rate().or(self.score).map(|rate| rate >= 1.0)
    }

    pub fn grade(&self, assertion: &str) -> Option<bool> {
        self.grades.iter().find(|grade| grade.text == assertion)?.passed
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grade {
    pub text: String,
    /// `None` is ungraded: counted, and in no rate.
    pub passed: Option<bool>,
}

/// A figure that the source lacks stays missing; it is never 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cost {
    pub tokens: Option<u64>,
    pub seconds: Option<f64>,
    pub usd: Option<f64>,
}

impl Cost {
    /// Each figure of this one, or else the other's.
    pub fn or(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.or(other.tokens),
            seconds: self.seconds.or(other.seconds),
            usd: self.usd.or(other.usd),
        }
    }
}
