//! Feedback as skill-creator's `feedback.json`, which has a text for each run.

use std::slice;

use serde::Serialize;

use super::{AT_A_CUT, Feedback, Kind, MergedFlaw, RunFeedback};
use crate::base::words::count;
use crate::organiser::report::wording::chose;
use crate::organiser::study::RunFacts;

#[derive(Serialize)]
struct File<'a> {
    reviews: Vec<Review<'a>>,
    status: &'static str,
}

#[derive(Serialize)]
struct Review<'a> {
    run_id: &'a str,
    /// An empty text means that there is no complaint.
    feedback: String,
    timestamp: &'a str,
}

impl Feedback {
    pub fn json(&self) -> impl Serialize {
        let runs = self.cases.iter().flat_map(|case| &case.runs);
        let reviews = runs.map(|run| Review {
            run_id: &run.id,
            feedback: complaints(run),
            timestamp: &self.timestamp,
        });
        // Feedback exists only after unblinding, when no verdict can be added.
        File { reviews: reviews.collect(), status: "complete" }
    }
}

fn complaints(run: &RunFeedback) -> String {
    let mut lines = Vec::new();
    if run.verdicts.baseline > 0 {
        lines.push(format!(
            "In a blind review, the baseline's output was preferred to this one in {} of {}.",
            run.verdicts.baseline,
            count(run.verdicts.total(), "verdict")
        ));
    }
    if run.unacceptable {
        lines.push("This output was marked as unacceptable.".to_owned());
    }
    for kind in Kind::TO_MEND {
        let cited = MergedFlaw::among(slice::from_ref(run), kind);
        if !cited.is_empty() {
            lines.push(format!("{kind}:"));
        }
        for MergedFlaw { first: flaw, serious, .. } in cited {
            let mark = if serious { "Serious: " } else { "" };
            lines.push(format!("- {mark}{}", flaw.note));
            // As a JSON string, a quote cannot pass for words of the reviewer's.
            let quote = serde_json::Value::from(flaw.quote.as_str());
            if flaw.quote.is_empty() {
                lines.push(format!("  See {}.", flaw.source));
            } else {
                lines.push(format!("  Quoted from {}: {quote}", flaw.source));
            }
            if flaw.touches_cut {
                lines.push(format!("  {AT_A_CUT}"));
            }
        }
    }
    for comment in &run.comments {
        let (reviewer, side) = (&comment.reviewer, chose(comment.vote));
        lines.push(format!("Comment by {reviewer}, {side}: {}", comment.comment));
    }
    lines.join("\n")
}

/// The run's path below its iteration's folder, with `-` for `/`. A run that was not read from a
/// workspace gets the path that it would have in one.
pub fn run_id(case: &str, arm: &str, run: &RunFacts) -> String {
    let path: Vec<_> = run.origin.split('/').skip_while(|&folder| folder != case).collect();
    if path.len() > 1 { path.join("-") } else { format!("{case}-{arm}-run-{}", run.label) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::organiser::study::{Arm, Cost};

    #[test]
    fn a_run_goes_by_its_path_below_the_iteration() {
        let id = |origin: &str| {
            let run = RunFacts {
                arm: Arm::Treatment,
                label: "2".to_owned(),
                origin: origin.to_owned(),
                grades: Vec::new(),
                score: None,
                cost: Cost::default(),
            };
            run_id("eval-0", "new", &run)
        };
        assert_eq!(id("eval-0/with_skill"), "eval-0-with_skill");
        assert_eq!(id("iteration-2/eval-0/with_skill/run-2"), "eval-0-with_skill-run-2");
        assert_eq!(id("results/runs.csv, line 4"), "eval-0-new-run-2");
    }
}
