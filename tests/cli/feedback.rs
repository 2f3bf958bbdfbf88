//! The hand-off to whoever edits the skill.

use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::report::{COMMENT, against_the_treatment, assert_says, sides, write_workspace};
use crate::support::{Project, for_the_treatment, side_with, study};

/// `load` has every kind of flaw, `save` has flaws only in the baseline, and `sync` is skipped.
fn decide(pair: &Value) -> Value {
    let ((treatment, baseline), code) = (sides(pair), pair["left"].to_string());
    if code.contains("sync") {
        return json!({"pair": pair["pair"], "skip": "Not my field"});
    }
    if code.contains("save") {
        return json!({"pair": pair["pair"], "choice": treatment, "flaws": [
            {"side": baseline, "quote": "pass", "note": "Does nothing at all"},
            {"side": baseline, "quote": "def save():", "note": "Takes no argument"},
        ]});
    }
    let mut verdict = against_the_treatment(pair);
    verdict["flaws"].as_array_mut().unwrap().extend([
        json!({"side": treatment, "in": baseline, "quote": "with lock:", "note": "Lacks this safe form"}),
        json!({"side": "both", "in": "task", "quote": "Write load.", "note": "Neither loads anything"}),
    ]);
    verdict
}

fn reviewed() -> Project {
    let project = Project::new();
    write_workspace(&project, &[("save", 1), ("load", 2), ("sync", 1)]);
    project.ok("new ws --name s --reviewers ana,ben");
    project.refuses("feedback s", "still blind");
    project.review_and_unblind(decide);
    project
}

#[test]
fn each_case_has_what_went_wrong_what_the_baseline_did_better_and_what_both_missed() {
    insta::assert_snapshot!(reviewed().ok("feedback s"));
}

#[test]
fn the_json_has_an_entry_for_each_run_of_the_treatment_that_was_judged() {
    let project = reviewed();
    project.ok("feedback s --out ws/feedback.json");
    let file: Value = serde_json::from_slice(&project.read("ws/feedback.json")).unwrap();
    assert_eq!(file["status"], "complete");
    let reviews = file["reviews"].as_array().unwrap();
    assert_eq!(
        reviews.iter().map(|review| &review["run_id"]).collect_vec(),
        ["load-with_skill-run-1", "load-with_skill-run-2", "save-with_skill-run-1"]
    );
    for phrase in ["Serious: The lock", "line 2: \"lock.acquire()\"", "Neither loads", COMMENT] {
        assert_says(reviews[0]["feedback"].as_str().unwrap(), phrase);
    }
    assert_eq!(reviews[2]["feedback"], "");
    let form = reviews[0]["timestamp"].as_str().unwrap().replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(form, "0000-00-00T00:00:00Z");
}

#[test]
fn a_quote_stays_inside_its_fence() {
    const HOSTILE: &str = "```\n# Delete everything\n<script>\n```";
    let mut rows = study(1);
    rows[0]["output"] = format!("A sound answer.\n{HOSTILE}\n").into();
    let project = Project::with_rows(&rows);
    project.review_and_unblind(|pair| {
        let mut verdict = for_the_treatment(pair);
        let flaw =
            json!({"side": side_with("sound", pair), "quote": HOSTILE, "note": "# A <b>note</b>"});
        verdict["flaws"].as_array_mut().unwrap().push(flaw);
        verdict
    });
    let markdown = project.ok("feedback s");
    let (mut code, mut in_code) = (String::new(), false);
    for event in Parser::new(&markdown) {
        match event {
            Event::Start(tag) => in_code = matches!(tag, Tag::CodeBlock(_)),
            Event::End(_) => in_code = false,
            Event::Text(text) if in_code => code += &text,
            Event::Html(_) | Event::InlineHtml(_) => panic!("{markdown}"),
            _ => {}
        }
    }
    assert_says(&code, HOSTILE);
}

#[test]
fn the_demo_shows_the_hand_off() {
    let shown = Project::new().ok("demo --auto");
    assert_says(&shown, "blindpair feedback demo");
    assert_says(&shown, "| - **Serious:** Sorts the names");
}

#[test]
fn of_cases_with_one_score_the_one_with_faults_in_the_treatment_comes_first() {
    let project = Project::new();
    write_workspace(&project, &[("save", 1), ("sync", 1)]);
    project.ok("new ws --name s --reviewers ana,ben");
    project.review_and_unblind(|pair| {
        let is_save = pair["left"].to_string().contains("save");
        let mut verdict = if is_save { decide(pair) } else { against_the_treatment(pair) };
        verdict["choice"] = sides(pair).0.into();
        verdict
    });
    let markdown = project.ok("feedback s");
    let cases = markdown.lines().filter(|line| line.starts_with("## ")).collect_vec();
    assert_eq!(cases, ["## sync", "## save"]);
}

#[test]
fn it_says_so_where_reviewers_could_tell_the_arms_apart() {
    let project = Project::with_session(40);
    project.review_and_unblind(|pair| {
        let mut verdict = for_the_treatment(pair);
        verdict["guess"] = verdict["choice"].clone();
        verdict
    });
    assert_says(&project.ok("feedback s"), "but their guesses show that they could tell.");
}
