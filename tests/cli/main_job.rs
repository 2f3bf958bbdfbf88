//! From results to a report, with scripted reviewers.

use serde_json::json;

use crate::support::{Project, for_the_treatment, study, verdict};

#[test]
fn reviewers_who_both_pick_the_treatment_agree_and_name_a_winner() {
    let project = Project::with_session(40);
    project.review_and_unblind(for_the_treatment);
    let report = project.json("report s --format json");
    assert_eq!(report["agreement"]["percent"]["value"], 1.0);
    assert_eq!(report["preference"]["treatment"], 80);
    assert_eq!(report["preference"]["winner"], "with_skill");
    assert_eq!(report["position"]["flagged"], false);
    assert_eq!(report["graders"]["pass_rate"], json!({"treatment": 1.0, "baseline": 0.625}));
    assert_eq!(report["cost"]["tokens"]["treatment"], 1119.5);
    assert_eq!(report["cost"]["usd"], json!(null));
    assert!(project.ok("report s --all").lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn reviewers_who_always_pick_the_left_get_no_winner_and_a_warning() {
    let project = Project::with_session(40);
    project.review_and_unblind(|pair| verdict(pair, "left"));
    let report = project.json("report s --format json");
    assert_eq!(report["agreement"]["percent"]["value"], 0.0);
    assert_eq!(report["preference"]["winner"], json!(null));
    assert_eq!(report["position"]["flagged"], true);
}

#[test]
fn a_refused_line_is_named_and_nothing_is_stored() {
    let project = Project::with_session(2);
    let pairs = project.lines("pairs s --as ana");
    for (field, value, cause) in [
        ("/flaws", json!([]), "needs 2 cited flaws"),
        ("/flaws/0/note", json!("bad"), "at least 8 characters"),
        ("/flaws/0/quote", json!("never said"), "quote"),
        ("/pair", json!("nowhere"), "no pair"),
    ] {
        let mut lines = [for_the_treatment(&pairs[0]), for_the_treatment(&pairs[1])];
        *lines[1].pointer_mut(field).unwrap() = value;
        project.write_lines("v.jsonl", &lines);
        project.refuses("submit s --as ana v.jsonl", "line 2");
        project.refuses("submit s --as ana v.jsonl", cause);
    }
    assert_eq!(project.json("status s --json")["reviewers"][0]["done"], 0);
}

#[test]
fn a_revision_counts_a_skip_is_no_tie_and_late_work_is_only_listed() {
    let project = Project::with_session(6);
    project.review("s", "ana", |pair| verdict(pair, "tie"));
    project.review("s", "ana", for_the_treatment);
    project.review("s", "ben", |pair| json!({"pair": pair["pair"], "skip": "No flaws found"}));
    project.ok("unblind s");
    project.write_lines("late.jsonl", &[verdict(&project.lines("pairs s --as ana")[0], "tie")]);
    project.refuses("submit s --as ana late.jsonl", "after the freeze");
    let preference = &project.json("report s --format json")["preference"];
    assert_eq!([&preference["treatment"], &preference["tie"]], [6, 0]);
    assert!(project.ok("report s").contains("Kept, but in no figure (late)"));
}

#[test]
fn a_session_is_never_overwritten_and_no_pair_is_an_error() {
    let project = Project::with_session(2);
    project.refuses("new runs.jsonl --name s", "never overwritten");
    let mut rows = study(1);
    rows[1]["output"] = rows[0]["output"].clone();
    project.write_lines("same.jsonl", &rows);
    project.refuses("new same.jsonl --name t", "identical");
    assert!(!project.path("sessions/t").exists());
}

#[test]
fn a_team_shares_the_pairs_and_a_tie_breaker_gets_only_the_splits() {
    let project = Project::new();
    project.write_lines("runs.jsonl", &study(6));
    project.ok("new runs.jsonl --name s --reviewers ana,ben,cy");
    for reviewer in ["ana", "ben"] {
        project.review("s", reviewer, for_the_treatment);
    }
    project.review("s", "cy", |pair| verdict(pair, "tie"));
    project.ok("invite s di --splits");
    let ids = |name| {
        let pairs = project.lines(&format!("pairs s --as {name}"));
        pairs.iter().map(|pair| pair["pair"].to_string()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(ids("di").len(), 4);
    assert_eq!(ids("di"), ids("cy"));
}

#[test]
fn the_demo_ends_with_an_assertion_written_and_runs_twice() {
    let project = Project::new();
    for name in ["demo", "demo-2"] {
        assert!(project.ok("demo --auto").contains("model-labelled"));
        let cases = project.read(&format!("sessions/{name}-study/careful-code/evals/evals.json"));
        let cases = String::from_utf8(cases).unwrap();
        // Four cases get its wording, and each gets it again beside the pattern.
        assert_eq!(cases.matches("has no fault of this kind").count(), 8);
        assert_eq!(cases.matches("not-regex").count(), 4);
    }
    assert!(project.ok("demo").contains("blindpair review demo-3 --as you"));
}
