//! Splits, talked over through `pairs`, `submit` and packets.

use serde_json::{Value, json};

use crate::support::{Project, for_the_treatment, side_with, verdict};

/// Six pairs. Ana prefers the treatment in all, and ben the baseline in the first two cases.
pub fn with_splits() -> Project {
    let project = Project::with_session(6);
    project.review("s", "ana", for_the_treatment);
    assert_eq!(project.json("status s --json")["splits"], Value::Null);
    project.review("s", "ben", |pair| {
        let task = pair["task"].as_str().unwrap();
        if !task.contains(['0', '1']) {
            return for_the_treatment(pair);
        }
        let flaw =
            |quote, note| json!({"side": side_with("sound", pair), "quote": quote, "note": note});
        json!({
            "pair": pair["pair"], "choice": side_with("shaky", pair), "guess": "left",
            "flaws": [flaw("sound", "Ben doubts this"), flaw("second", "Ben finds it idle")],
        })
    });
    project
}

pub fn stand(pair: &Value) -> Value {
    json!({"pair": pair["pair"], "stand": true})
}

fn counts(preference: &Value) -> [&Value; 2] {
    [&preference["treatment"], &preference["baseline"]]
}

#[test]
fn each_sees_the_other_s_verdict_in_their_own_sides() {
    let project = with_splits();
    assert!(project.ok("status s").contains("blindpair discuss s"));
    assert!(!project.ok("pairs s --as ana").contains("Ben"));
    project.ok("discuss s");
    let status = project.json("status s --json");
    assert_eq!([&status["phase"], &status["splits"]], [&json!("discussion"), &json!(2)]);
    let pairs = project.lines("pairs s --as ana");
    assert_eq!(pairs.len(), 2);
    for pair in &pairs {
        let (other, sound) = (&pair["others"][0], side_with("sound", pair));
        assert_eq!([&other["choice"], &pair["own"]["choice"]], [side_with("shaky", pair), sound]);
        let flaw = &other["flaws"][0];
        assert_eq!([&flaw["side"], &flaw["in"], &flaw["quote"]], [sound, sound, "sound"]);
        assert!(other.get("guess").is_none());
    }
}

#[test]
fn a_discussion_by_packet_settles_and_leaves_the_independent_result_alone() {
    let project = with_splits();
    project.copy("sessions/s", "sessions/undiscussed");
    assert!(project.ok("unblind undiscussed").contains("blindpair discuss"));
    let independent = project.json("report undiscussed --format json");
    assert_eq!(independent["settled"], Value::Null);

    project.ok("discuss s");
    project.refuses("unblind s", "freezes the discussion");
    project.ok("pack s --out out/");
    let packet =
        String::from_utf8_lossy(&project.read("out/s-ana-discussion.blindpair")).into_owned();
    assert!(packet.contains("Ben doubts") && !packet.contains("with_skill"));
    project.review("out/s-ana-discussion.blindpair", "ana", stand);
    project.review("out/s-ben-discussion.blindpair", "ben", for_the_treatment);
    project.ok("collect s out");
    project.ok("unblind s");
    let report = project.json("report s --format json");
    for field in ["preference", "agreement"] {
        assert!(report[field] == independent[field] && !report[field].is_null(), "{field}");
    }
    assert_eq!(counts(&report["preference"]), [10, 2]);
    assert_eq!(counts(&report["settled"]), [12, 0]);
    assert!(!project.ok("report s").contains("not blind"));
    // Ana's flaws are not counted again for standing, and those that ben added are kept.
    assert_eq!(project.lines("export s flaws --format jsonl").len(), 24 + 4);
}

#[test]
fn only_a_split_takes_an_answer_and_it_cannot_be_skipped() {
    let project = with_splits();
    let all = project.lines("pairs s --as ana");
    let submit = |line: Value, cause: &str| {
        project.write_lines("line.jsonl", &[line]);
        project.refuses("submit s --as ana line.jsonl", cause);
    };
    submit(stand(&all[0]), "`stand` is for a split");
    project.ok("discuss s");
    let split = &project.lines("pairs s --as ana")[0];
    let agreed = all.iter().find(|pair| pair["task"] == "Answer question 5.").unwrap();
    submit(json!({"pair": split["pair"], "skip": "Tired"}), "cannot be skipped");
    submit(json!({"pair": split["pair"], "stand": true, "choice": "tie"}), "not both");
    submit(verdict(agreed, "tie"), "after the freeze");
}

#[test]
fn it_comes_before_or_after_the_checklist_and_needs_force_while_reviews_remain() {
    Project::with_session(1).refuses("discuss s", "add --force");
    for [first, second] in [["discuss", "checklist"], ["checklist", "discuss"]] {
        let project = with_splits();
        project.ok(&format!("{first} s"));
        project.refuses(&format!("{second} s"), "reviews remain");
        project.ok(&format!("{second} s --force"));
        let phase = if second == "discuss" { "discussion" } else { "checklist" };
        assert_eq!(project.json("status s --json")["phase"], phase);
        project.refuses("checklist s --force", "the checklist pass");
        project.ok("unblind s --force");
    }
}

#[test]
fn after_unblinding_it_reopens_only_what_was_not_answered_and_is_not_blind() {
    let project = with_splits();
    project.ok("discuss s");
    let first = project.lines("pairs s --as ana")[0].clone();
    project.write_lines("line.jsonl", &[stand(&first)]);
    project.ok("submit s --as ana line.jsonl");
    project.ok("submit s --as ben line.jsonl");
    project.ok("unblind s --force");

    assert!(project.ok("discuss s").contains("not blind"));
    let status = project.json("status s --json");
    assert_eq!([&status["phase"], &status["unblinded"]], [&json!("discussion"), &json!(true)]);
    assert_eq!(project.lines("pairs s --as ben").len(), 1);
    project.ok("pack s --for ben --out packet");
    project.review("packet", "ben", for_the_treatment);
    project.ok("collect s packet");
    project.review("s", "ana", stand);
    assert_eq!(project.json("status s --json")["phase"], "unblinded");
    assert_eq!(counts(&project.json("report s --format json")["settled"]), [11, 1]);
    assert!(project.ok("report s").contains("not blind"));
}
