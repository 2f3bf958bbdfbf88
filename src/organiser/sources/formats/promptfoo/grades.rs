//! promptfoo's own verdicts on an output.

use itertools::Itertools;
use serde_json::Value;

use crate::base::input::cell_text;
use crate::organiser::sources::fields::{self, items};
use crate::organiser::study::Grade;

/// The reason of a test that checks nothing, which promptfoo passes with a score of 1.
pub const NO_ASSERTIONS: &str = "No assertions";

/// What an entry of an `assert` list is called in reports: a rubric's own words, or `type: value`.
pub fn assertion_wording(assertion: &Value) -> Option<String> {
    Some(match (assertion["type"].as_str()?, cell_text(&assertion["value"])) {
        ("llm-rubric", Some(value)) => value,
        (kind, Some(value)) => format!("{kind}: {value}"),
        (kind, None) => kind.to_owned(),
    })
}

/// A result's grades and its score. A set of assertions is one grade, and so is a test
/// that is decided by a threshold.
pub fn of_result(row: &Value) -> (Vec<Grade>, Option<f64>) {
    let result = &row["gradingResult"];
    let mut grades = Vec::new();
    let mut components = items(&result["componentResults"]).iter();
    while let Some(component) = components.next() {
        let members = items(&component["componentResults"]);
        if component["assertion"].is_null() || component["assertion"]["type"] == "assert-set" {
            let threshold = &component["metadata"]["assertionSet"]["threshold"];
            let own = members.iter().filter_map(single).collect_vec();
            grades.push(together(&own, component, threshold));
        } else {
            grades.extend(single(component));
        }
        // The members are listed once more, after their set.
        components.by_ref().take(members.len()).for_each(drop);
    }
    if grades.is_empty() {
        return (grades, None);
    }
    let score = if grades.iter().all(|it| it.passed.is_some()) {
        fields::number(&row["score"])
    } else {
        None
    };
    let test = &row["testCase"];
    if test["threshold"].is_number() || !test["assertScoringFunction"].is_null() {
        grades = vec![together(&grades, result, &test["threshold"])];
    }
    (grades, score)
}

fn single(component: &Value) -> Option<Grade> {
    let is_error = component["metadata"]["graderError"] == true
        || component["reason"].as_str().is_some_and(is_error_in_grading);
    let passed = if is_error { None } else { component["pass"].as_bool() };
    Some(Grade { text: assertion_wording(&component["assertion"])?, passed })
}

/// A group that failed while one of its members could not be graded might have passed.
fn together(members: &[Grade], result: &Value, threshold: &Value) -> Grade {
    let listed = members.iter().map(|member| &member.text).join("; ");
    let text = match fields::number(threshold) {
        Some(threshold) => format!("Scores at least {threshold} on: {listed}"),
        None => format!("Passes as a set: {listed}"),
    };
    let has_error = members.iter().any(|member| member.passed.is_none());
    Grade { text, passed: result["pass"].as_bool().filter(|&passed| passed || !has_error) }
}

/// Older versions, scripts and the CSV mark an error only by how its reason begins.
pub fn is_error_in_grading(reason: &str) -> bool {
    const OPENINGS: [&str; 8] = [
        "API error",
        "API call error",
        "Could not extract JSON",
        "llm-rubric produced malformed response",
        "Invalid select-best verdict",
        "Invalid regex pattern",
        "Custom function threw error",
        "Python code execution failed",
    ];
    OPENINGS.iter().any(|opening| reason.starts_with(opening))
}
