//! Which of a run's grades belongs to which of its case's assertions.

use std::collections::HashSet;

use itertools::Itertools;
use unicode_segmentation::UnicodeSegmentation;

use crate::organiser::study::{CaseFacts, RunFacts};

/// The source's own grade of a run on `assertion`.
///
/// Graders are models, and often shorten the wording or put its id in front. Such a grade counts
/// when it fits this assertion and no other of the case's, and no other grade fits as well.
pub fn source_grade(case: &CaseFacts, run: &RunFacts, assertion: &str) -> Option<bool> {
    if let Some(exact) = run.grades.iter().find(|grade| grade.text == assertion) {
        return exact.passed;
    }
    let is_graded = |wording: &str| run.grades.iter().any(|grade| grade.text == wording);
    let rivals = case.assertions.iter().filter(|other| *other != assertion && !is_graded(other));
    let fitting = run.grades.iter().filter(|grade| {
        !case.assertions.contains(&grade.text)
            && shortens(&grade.text, assertion)
            && !rivals.clone().any(|rival| shortens(&grade.text, rival))
    });
    fitting.exactly_one().ok()?.passed
}

/// Whether all of a grade's words are the assertion's, apart from a label such as `frees-lock:`.
fn shortens(grade: &str, assertion: &str) -> bool {
    let unlabelled = match grade.split_once(": ") {
        Some((label, rest)) if !label.contains(' ') => rest,
        _ => grade,
    };
    let words =
        |text: &str| -> HashSet<_> { text.unicode_words().map(str::to_lowercase).collect() };
    let graded = words(unlabelled);
    graded.len() >= 2 && graded.is_subset(&words(assertion))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::organiser::study::{Arm, Cost, Grade};

    fn grades<const N: usize>(assertions: [&str; N], graded: &[(&str, bool)]) -> [Option<bool>; N] {
        let case =
            CaseFacts { assertions: assertions.map(str::to_owned).into(), ..CaseFacts::default() };
        let grade = |&(text, passed): &(&str, _)| Grade { text: text.into(), passed: Some(passed) };
        let run = RunFacts {
            arm: Arm::Treatment,
            label: String::new(),
            origin: String::new(),
            grades: graded.iter().map(grade).collect(),
            score: None,
            cost: Cost::default(),
        };
        assertions.map(|assertion| source_grade(&case, &run, assertion))
    }

    #[test]
    fn a_shortened_or_labelled_wording_keeps_its_grade() {
        let assertions =
            ["Releases the lock on every path", "Passes a timeout to the call", "设置了超时时间"];
        let graded = [
            ("timeout: Passes a timeout", true),
            ("frees-lock: Releases the lock…", false),
            ("设置了超时", true),
        ];
        assert_eq!(grades(assertions, &graded), [Some(false), Some(true), Some(true)]);
    }

    #[test]
    fn a_grade_that_could_be_another_assertions_is_nobodys() {
        let both = ["Uses a lock for reads", "Uses a lock for writes"];
        assert_eq!(grades(both, &[("Uses a lock", true)]), [None, None]);
        assert_eq!(grades(["Uses a lock"], &[("Uses a timeout", true)]), [None]);
        let nested = ["Uses a lock", "Uses a lock twice"];
        assert_eq!(grades(nested, &[("Uses a lock", true)]), [Some(true), None]);
    }
}
