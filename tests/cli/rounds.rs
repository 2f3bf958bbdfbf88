//! A second round with `new --since`, and reviews that are cut to fit the time there is.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::checkout;
use crate::report::{against_the_treatment, assert_says, sides, words, write_workspace};
#[cfg(unix)]
use crate::screen::SIZE;
#[cfg(unix)]
use crate::support::terminal::Terminal;
use crate::support::{Project, for_the_treatment, side_with, study, verdict};

const LOCK: &str = "The lock is never released";

/// `one` is unblinded, and both its reviewers went against the treatment in all three cases.
fn first_round() -> Project {
    let project = Project::new();
    write_workspace(&project, &[("load", 1), ("save", 1), ("sync", 1)]);
    project.ok("new ws --name one --reviewers ana,ben --seed 1");
    for reviewer in ["ana", "ben"] {
        project.review("one", reviewer, against_the_treatment);
    }
    project.ok("unblind one");
    project
}

fn mend(project: &Project, case: &str) {
    let code = format!("def {case}():\n    with guard:\n        raise Failed\n");
    project.write(&format!("ws/{case}/with_skill/run-1/outputs/main.py"), code);
}

fn remaining(project: &Project, session: &str, reviewer: &str) -> Vec<Value> {
    let mut pairs = project.lines(&format!("pairs {session} --as {reviewer}"));
    pairs.retain(|pair| pair["state"] == "remaining");
    pairs
}

fn review_the_rest(project: &Project, session: &str, reviewer: &str, decide: fn(&Value) -> Value) {
    let lines = remaining(project, session, reviewer).iter().map(decide).collect_vec();
    project.write_lines("rest.jsonl", &lines);
    project.ok(&format!("submit {session} --as {reviewer} rest.jsonl"));
}

fn for_the_mended(pair: &Value) -> Value {
    let mut line = verdict(pair, side_with("guard", pair));
    line["guess"] = line["choice"].clone();
    line
}

fn finish(project: &Project, session: &str) -> Value {
    for reviewer in ["ana", "ben"] {
        review_the_rest(project, session, reviewer, for_the_mended);
    }
    project.ok(&format!("unblind {session}"));
    project.json(&format!("report {session} --format json"))
}

fn state_of<'a>(note: &str, report: &'a Value) -> &'a str {
    let findings = report["since"]["findings"].as_array().unwrap();
    findings.iter().find(|it| it["note"] == note).unwrap()["state"].as_str().unwrap()
}

fn codes(made: &Value) -> Vec<&str> {
    made["warnings"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn only_what_changed_is_read_again_and_the_report_covers_it_all() {
    let project = first_round();
    let before = ["review.db", "key.db"].map(|file| project.read(&format!("sessions/one/{file}")));
    mend(&project, "load");
    let made = project.json("new ws --name two --since one --json");
    assert_eq!(json!([made["pairs"], made["carried"], made["reading_minutes"]]), json!([3, 2, 2]));
    assert!(codes(&made).contains(&"one_side_new"));
    assert_eq!(remaining(&project, "two", "ana").len(), 1);

    let report = finish(&project, "two");
    assert_eq!(report["preference"]["cases"], json!({"treatment": 1, "baseline": 2, "tie": 0}));
    assert_eq!(json!([report["since"]["session"], report["since"]["carried"]]), json!(["one", 2]));
    assert_eq!(state_of(LOCK, &report), "still_there");
    let text = words(&project, "report two");
    assert_says(&text, "Unchanged since one, and not read again: 2 of 3 pairs.");
    assert_says(&text, "Still there: The lock is never released (serious)");
    assert_says(
        &text,
        "in 1 pair a returning reviewer may have known one side from one. There, every guess",
    );
    assert_says(&words(&project, "report one two"), "load 0% 100%");
    let after = ["review.db", "key.db"].map(|file| project.read(&format!("sessions/one/{file}")));
    assert!(before == after);
}

#[test]
fn a_finding_is_gone_only_where_an_assertion_shows_it() {
    let project = first_round();
    project.ok(
        "assertions add one --finding 1 --text 'Releases its lock' --not-contains 'lock.acquire()'",
    );
    for case in ["load", "save", "sync"] {
        mend(&project, case);
    }
    let ran = project.run("new ws --name two --since one");
    assert!(!(ran.out + &ran.err).to_lowercase().contains("lock is"));
    let report = finish(&project, "two");
    assert_eq!(state_of(LOCK, &report), "gone");
    assert_eq!(state_of("The caller never hears of errors", &report), "unknown");
}

#[test]
fn a_note_that_is_given_again_shows_that_its_finding_is_still_there() {
    let project = first_round();
    for case in ["load", "save", "sync"] {
        project.write(
            &format!("ws/{case}/with_skill/run-1/outputs/main.py"),
            "lock.acquire()\nprint(error)\n",
        );
    }
    project.ok("new ws --name two --since one --reviewers ana");
    review_the_rest(&project, "two", "ana", against_the_treatment);
    project.ok("unblind two");
    assert_eq!(state_of(LOCK, &project.json("report two --format json")), "still_there");
}

#[test]
fn a_carried_pair_follows_a_renamed_case_but_not_a_changed_task() {
    let project = first_round();
    std::fs::rename(project.path("ws/load"), project.path("ws/load-v2")).unwrap();
    project.write("ws/save/eval_metadata.json", r#"{"prompt": "Write save, quickly."}"#);
    assert_eq!(project.json("new ws --name two --since one --json")["carried"], 2);
    assert_eq!(remaining(&project, "two", "ben")[0]["task"], "Write save, quickly.");
}

#[test]
fn reviewed_cases_that_are_missing_now_are_named_but_a_renamed_one_is_not() {
    let project = first_round();
    std::fs::rename(project.path("ws/load"), project.path("ws/load-v2")).unwrap();
    std::fs::remove_dir_all(project.path("ws/save")).unwrap();
    mend(&project, "sync");
    let made = project.json("new ws --name two --since one --json");
    assert!(codes(&made).contains(&"cases_missing"));
    assert_says(&made["warnings"].to_string(), "what became of the faults there: save.");
}

#[test]
fn a_new_team_reads_what_changed_and_carried_verdicts_keep_their_names() {
    let project = first_round();
    mend(&project, "load");
    let made = project.json("new ws --name two --since one --reviewers cleo --json");
    assert!(!codes(&made).contains(&"one_side_new"));
    assert!(!project.ok("pack two").contains("ana"));
    project.ok("invite two dev");
    for reviewer in ["cleo", "dev"] {
        assert_eq!(project.lines(&format!("pairs two --as {reviewer}")).len(), 1);
        project.review("two", reviewer, for_the_mended);
    }
    project.ok("unblind two");
    let report = project.json("report two --format json");
    let team = report["preference"]["by_reviewer"].as_array().unwrap().iter();
    let wins = team.map(|it| json!([it["name"], it["treatment"], it["baseline"]])).collect_vec();
    assert_eq!(json!(wins), json!([["cleo", 1, 0], ["ana", 0, 2], ["ben", 0, 2], ["dev", 1, 0]]));
    assert_eq!(report["since"]["familiar"], Value::Null);
}

#[test]
fn a_carried_verdict_cannot_be_changed_now_that_its_arms_are_known() {
    let project = first_round();
    project.ok("new ws --name two --since one");
    project.ok("pack two --for ana --out packet");
    for place in ["two", "packet"] {
        let pair = &project.lines(&format!("pairs {place} --as ana"))[0];
        project.write_lines("again.jsonl", &[verdict(pair, sides(pair).0)]);
        project.refuses(&format!("submit {place} --as ana again.jsonl"), "carried");
    }
    project.ok("collect two packet");
    project.ok("unblind two");
    assert_eq!(project.json("report two --format json")["preference"]["baseline"], 6);
}

#[test]
fn nothing_in_the_new_round_can_be_matched_to_an_arm_by_the_old_one() {
    let project = Project::new();
    let mut rows = study(24);
    project.write_lines("runs.jsonl", &rows);
    project.ok("new runs.jsonl --name s --reviewers ana,ben --seed 1");
    project.review_and_unblind(for_the_treatment);
    for row in &mut rows {
        row["output"] = format!("{}Again.\n", row["output"].as_str().unwrap()).into();
    }
    project.write_lines("runs.jsonl", &rows);
    project.ok("new runs.jsonl --name two --since s --seed 1");
    let seen = |session: &str| {
        let pairs = project.lines(&format!("pairs {session} --as ana")).into_iter();
        let pairs = pairs.sorted_by_key(|pair| pair["task"].to_string());
        pairs.map(|pair| (pair["pair"].to_string(), side_with("sound", &pair))).unzip()
    };
    let ((old_ids, old_sides), (ids, sides)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
        (seen("s"), seen("two"));
    assert!(ids.iter().all(|id| !old_ids.contains(id)));
    assert_ne!(old_sides, sides);
    let bytes = String::from_utf8_lossy(&project.read("sessions/two/review.db")).into_owned();
    assert!(
        ["with_skill", "without_skill", "treatment", "still_there"]
            .iter()
            .all(|word| !bytes.contains(word))
    );
}

#[test]
fn a_pair_that_cannot_be_carried_is_read_again_and_the_reason_is_given() {
    let project = first_round();
    project.write("style.md", "Locks are released.");
    for (flags, carried, reason) in [
        ("--min-flaws 3", 0, "fewer flaws"),
        ("--attach style.md", 0, "attached files"),
        ("--hide load", 2, "--hide now takes out"),
    ] {
        let made = project.json(&format!("new ws --since one {flags} --json"));
        assert_eq!(made["carried"], carried, "{flags}");
        assert_says(&made["warnings"].to_string(), reason);
    }
}

#[test]
fn a_carried_pair_keeps_its_vetting() {
    let (project, mut rows) = (Project::new(), study(2));
    rows[0]["output"] = "A sound answer. It is better with_skill than not. That is all.\nFollowing the skill, I add more.\n".into();
    project.write_lines("runs.jsonl", &rows);
    assert_ne!(project.json("new runs.jsonl --name s --reviewers ana,ben --json")["suspects"], 0);
    project.ok("vet s --cut-all");
    project.review_and_unblind(for_the_treatment);
    let made = project.json("new runs.jsonl --name two --since s --json");
    assert_eq!(json!([made["carried"], made["suspects"]]), json!([2, 0]));
    let shown = |session: &str| {
        let pairs = project.lines(&format!("pairs {session} --as ana"));
        pairs
            .iter()
            .map(|pair| json!([pair["left"], pair["right"]]).to_string())
            .sorted()
            .collect_vec()
    };
    assert_eq!(shown("s"), shown("two"));
}

#[test]
fn settled_splits_stay_settled_and_a_carried_verdict_is_pooled_once() {
    let project = Project::with_session(4);
    project.review("s", "ana", for_the_treatment);
    project.review("s", "ben", |pair| verdict(pair, side_with("shaky", pair)));
    project.ok("discuss s");
    project.review("s", "ana", |pair| json!({"pair": pair["pair"], "stand": true}));
    project.review("s", "ben", for_the_treatment);
    project.ok("unblind s");
    project.ok("new runs.jsonl --name two --since s");
    assert_eq!(project.json("status two --json")["splits"], 0);
    project.ok("unblind two");
    let history = project.json("report s two --format json");
    let [first, second] = [&history["sessions"][0], &history["sessions"][1]];
    assert_eq!(second["settled"]["cases"]["treatment"], 4);
    assert_eq!(
        [&first["preference"], &first["settled"]],
        [&second["preference"], &second["settled"]]
    );
    assert_eq!(history["judges"][0]["eligible"], 4);
}

#[test]
fn a_session_that_is_still_blind_is_not_carried_from() {
    let project = Project::with_session(1);
    project.refuses("new runs.jsonl --name two --since s", "blindpair unblind s");
    assert!(!project.path("sessions/two").exists());
}

#[test]
fn verdicts_are_carried_from_a_session_of_format_1() {
    let project = Project::new();
    project.copy(checkout("tests/fixtures/format-1"), "sessions");
    project.copy(checkout("examples/runs.jsonl"), "runs.jsonl");
    let before = project.read("sessions/unblinded/review.db");
    let made = project.json("new runs.jsonl --name two --since unblinded --json");
    assert_eq!(made["carried"], made["pairs"]);
    project.ok("unblind two");
    let [first, second] =
        ["unblinded", "two"].map(|name| project.json(&format!("report {name} --format json")));
    assert_eq!(first["preference"], second["preference"]);
    assert!(project.read("sessions/unblinded/review.db") == before);
}

#[test]
fn two_iterations_are_set_against_each_other_or_refused_with_the_reason() {
    let project = Project::new();
    write_workspace(&project, &[("load", 1)]);
    project.copy("ws", "iteration-1");
    mend(&project, "load");
    project.copy("ws", "iteration-2");
    let made = project.json("new iteration-1 iteration-2 --json");
    assert_eq!([&made["treatment"], &made["baseline"]], ["iteration-2", "iteration-1"]);
    std::fs::rename(project.path("iteration-2/load"), project.path("iteration-2/read")).unwrap();
    project.refuses("new iteration-1 iteration-2", "no case has a run of both arms");
}

#[cfg(unix)]
#[test]
fn a_reviewer_is_offered_their_own_earlier_notes_in_a_packet_too() {
    let project = first_round();
    for case in ["load", "save", "sync"] {
        mend(&project, case);
    }
    project.ok("new ws --name two --since one --reviewers ana,cleo");
    project.ok("pack two --for ana --out ana.packet");
    project.ok("pack two --for cleo --out cleo.packet");
    let mut terminal = Terminal::open(&project, "review ana.packet", SIZE);
    terminal.wait_for("Welcome").press("\rf\x1b[A").wait_for("Your earlier notes").wait_for(LOCK);
    assert!(!String::from_utf8_lossy(&project.read("cleo.packet")).contains(LOCK));
}

#[cfg(unix)]
#[test]
fn a_dismissed_finding_stays_dismissed_until_it_is_cited_in_a_new_output() {
    let project = first_round();
    let mut terminal = Terminal::open(&project, "findings one", SIZE);
    assert!(terminal.wait_for(LOCK).press("xq").wait_for_exit());
    project.ok("new ws --name two --since one");
    project.ok("unblind two");
    assert!(!project.ok("feedback two").contains(LOCK));

    project.write("ws/load/with_skill/run-1/outputs/main.py", "lock.acquire()\nprint(error)\n");
    project.ok("new ws --name three --since two --reviewers ana");
    Terminal::open(&project, "review three --as ana", SIZE).wait_for("You have 1 pair to review");
    review_the_rest(&project, "three", "ana", against_the_treatment);
    project.ok("unblind three");
    let fault = &project.json("report three --format json")["treatment_faults"][0];
    assert_eq!(json!([fault["note"], fault["cases"]]), json!([LOCK, ["load"]]));
}

#[test]
fn cases_and_runs_can_be_chosen_and_the_rest_is_counted() {
    let project = Project::new();
    write_workspace(&project, &[("load", 3), ("save", 1), ("sync", 3)]);
    let made = project.json("new ws --name s --case load --case save --max-runs 2 --json");
    assert_eq!(json!([made["pairs"], made["cases"]]), json!([3, 2]));
    let reasons =
        made["left_out"].as_array().unwrap().iter().counts_by(|it| it["reason"].as_str().unwrap());
    assert_eq!([reasons["not named by --case"], reasons["beyond --max-runs"]], [6, 2]);
    project.refuses(
        "new ws --name t --case lode",
        "lode; the cases not chosen are load, save and sync",
    );
    assert!(!project.path("sessions/t").exists());
    assert_eq!(project.run("new ws --max-runs 0").code, Some(2));
}

#[test]
fn the_flags_that_are_suggested_for_a_long_review_bring_it_to_about_an_hour() {
    let project = Project::new();
    write_workspace(&project, &[("load", 60), ("save", 60)]);
    let warnings = project.run("new ws").err.split_whitespace().join(" ");
    let flags =
        warnings.split_once("again with: ").unwrap().1.split_once(" [long_review]").unwrap().0;
    let made = project.json(&format!("new ws {flags} --json"));
    assert!((45..=75).contains(&made["reading_minutes"].as_u64().unwrap()), "{made}");
    assert!(!codes(&made).contains(&"long_review"));
}
