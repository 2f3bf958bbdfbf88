//! Work from several copies, and a team that changes.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Project, for_the_treatment, side_with, study, verdict};

fn skip(pair: &Value) -> Value {
    json!({"pair": pair["pair"], "skip": "Not my field"})
}

/// The side on which a reviewer has the treatment, for each of their pairs that is still to do.
fn sides(project: &Project, name: &str) -> HashMap<String, &'static str> {
    let pairs = project.lines(&format!("pairs s --as {name}"));
    let remaining = pairs.iter().filter(|pair| pair["state"] == "remaining");
    remaining.map(|pair| (pair["pair"].to_string(), side_with("sound", pair))).collect()
}

fn judge_first(project: &Project, name: &str, pairs: usize) {
    let lines = project.lines(&format!("pairs s --as {name}"));
    project.write_lines("some.jsonl", &lines[..pairs].iter().map(for_the_treatment).collect_vec());
    project.ok(&format!("submit s --as {name} some.jsonl"));
}

fn team(project: &Project) -> Vec<String> {
    let status = project.json("status s --json");
    let line = |one: &Value| {
        format!("{} {} {}", one["name"].as_str().unwrap(), one["done"], one["remaining"])
    };
    status["reviewers"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_verdict_beats_a_skip_in_either_order_and_later_revisions_count() {
    for order in ["a b", "b a"] {
        let project = Project::with_session(2);
        project.ok("pack s --for ana --out a");
        project.ok("pack s --for ana --out b");
        project.review("a", "ana", skip);
        project.review("b", "ana", |pair| verdict(pair, "tie"));
        let said = project.ok(&format!("collect s {order}"));
        assert!(said.contains("ana has superseded work on 2 pairs"), "{said}");
        assert_eq!(team(&project)[0], "ana 2 0");
        project.review("b", "ana", for_the_treatment);
        project.ok("collect s b a");
        project.ok("unblind s --force");
        assert_eq!(project.json("report s --format json")["preference"]["treatment"], 2);
    }
}

#[test]
fn a_conflict_reopens_the_pair_until_its_reviewer_decides() {
    let project = Project::with_session(1);
    project.ok("pack s --for ana --out packet");
    project.review("s", "ana", for_the_treatment);
    project.review("packet", "ana", |pair| verdict(pair, "tie"));
    assert!(project.ok("collect s packet").contains("reopened 1 pair for ana"));
    let pair = &project.lines("pairs s --as ana")[0];
    assert_eq!(
        (&pair["state"], pair["conflict"].as_array().unwrap().len()),
        (&json!("remaining"), 2)
    );
    project.refuses("unblind s", "ana has 1 pair left");

    // Either verdict can be sent back as it is printed.
    project.review("s", "ana", |pair| {
        let rival = &pair["conflict"][0];
        json!({"pair": pair["pair"], "choice": rival["choice"], "flaws": rival["flaws"]})
    });
    project.ok("collect s packet");
    assert_eq!(team(&project)[0], "ana 1 0");
}

#[test]
fn copies_of_a_checklist_merge_and_a_mark_made_both_ways_is_asked_again() {
    let project = Project::with_session(1);
    project.ok("checklist s --force");
    project.ok("pack s --for ana --out packet");
    let marks = |marks: &'static [(u8, &str, bool)]| {
        move |pair: &Value| {
            let marks = marks
                .iter()
                .map(|(id, side, passed)| json!({"assertion": id, "side": side, "passed": passed}));
            json!({"pair": pair["pair"], "marks": marks.collect_vec()})
        }
    };
    project.review("s", "ana", marks(&[(1, "left", true), (1, "right", true), (2, "left", true)]));
    project.review("packet", "ana", marks(&[(2, "left", false), (2, "right", true)]));
    project.ok("collect s packet");
    assert_eq!(team(&project)[0], "ana 0 1");
    project.review("s", "ana", marks(&[(2, "left", false)]));
    assert_eq!(team(&project)[0], "ana 1 0");
}

#[test]
fn late_work_is_named_and_can_be_read() {
    let project = Project::with_session(1);
    project.ok("pack s --for ana --out packet");
    project.review("packet", "ana", for_the_treatment);
    project.ok("unblind s --force");
    for line in ["collect s packet", "status s", "unblind s"] {
        assert!(project.ok(line).contains("ana has late work on 1 pair"), "{line}");
    }
    assert_eq!(project.json("status s --json")["uncounted"][0]["standing"], "late");
    assert!(project.ok("report s").contains("Opens weakly"));
    let rows = project.lines("export s uncounted --format jsonl");
    let read =
        rows.iter().map(|row| format!("{} {} {}", row["standing"], row["winner"], row["arm"]));
    assert_eq!(
        read.sorted().collect_vec(),
        [r#""late" "with_skill" "with_skill""#, r#""late" "with_skill" "without_skill""#]
    );
    assert_eq!(project.lines("export s verdicts --format jsonl").len(), 0);
}

#[test]
fn unconfirmed_work_is_named_and_can_be_read() {
    let project = crate::migration::format_1();
    for line in [
        "status mid-review",
        "collect mid-review sessions/second.blindpair",
        "unblind mid-review --force",
    ] {
        let said = project.ok(line);
        assert!(said.contains("first has unconfirmed work on 1 pair"), "{line}: {said}");
    }
    assert!(project.ok("report mid-review").contains("A drafted flaw"));
}

#[test]
fn no_out_overwrites_a_session_s_file_or_a_packet() {
    let project = Project::with_session(1);
    project.ok("pack s --for ana --out packet");
    project.review_and_unblind(for_the_treatment);
    for file in ["packet", "sessions/s/key.db", "sessions/s/review.db"] {
        let before = project.read(file);
        for command in ["report s", "feedback s"] {
            project.refuses(&format!("{command} --out {file}"), "never overwritten");
        }
        assert!(project.read(file) == before);
    }
}

#[test]
fn a_folder_s_packets_are_collected() {
    let project = Project::with_session(2);
    project.ok("pack s --out back/");
    project.copy("back/s-ben.blindpair", "back/renamed by mail");
    project.write("back/letter.txt", "Here they are.");
    project.review("back/s-ana.blindpair", "ana", for_the_treatment);
    project.review("'back/renamed by mail'", "ben", for_the_treatment);
    project.ok("collect s back");
    assert_eq!(team(&project), ["ana 2 0", "ben 2 0"]);
    project.refuses("collect s sessions/s", "no packet in it");
}

#[test]
fn a_replacement_gets_the_unfinished_pairs_with_the_same_sides() {
    let project = Project::with_session(10);
    judge_first(&project, "ana", 4);
    project.ok("pack s --for ana --out packet");
    let unfinished = sides(&project, "ana");
    project.refuses("invite s ben --replaces ana", "cannot be both");
    project.refuses("invite s cy --replaces anna", "the team is ana and ben");
    project.ok("invite s cy --replaces ANA");
    assert_eq!(sides(&project, "cy"), unfinished);
    assert_eq!(team(&project), ["ana 4 0", "ben 0 10", "cy 0 6"]);

    project.review("packet", "ana", for_the_treatment);
    assert!(project.ok("collect s packet").contains("ana has late work on 6 pairs"));
    project.ok("invite s ana --replaces cy");
    assert_eq!(team(&project), ["ana 10 0", "ben 0 10"]);
}

#[test]
fn a_mistyped_name_is_withdrawn_and_leaves_no_trace_in_the_result() {
    let project = Project::with_session(3);
    project.ok("invite s cyy");
    project.ok("invite s cyy --withdraw");
    assert_eq!(team(&project), ["ana 0 3", "ben 0 3"]);
    judge_first(&project, "ben", 1);
    project.ok("invite s ben --withdraw");
    project.review("s", "ana", for_the_treatment);
    project.ok("unblind s");
    let report = project.json("report s --format json");
    assert_eq!(
        [&report["preference"]["treatment"], &report["left_out"]["reviews_not_made"]],
        [4, 0]
    );
    assert!(!report.to_string().contains("cyy"));
    project.refuses("invite s ana --withdraw", "frozen");
}

#[test]
fn a_reviewer_invited_later_is_mirrored_on_every_pair() {
    let project = Project::new();
    project.write_lines("runs.jsonl", &study(30));
    project.ok("new runs.jsonl --name s --reviewers ana");
    project.refuses("invite s ana --withdraw", "no reviewer");
    project.ok("invite s ben");
    let (ana, ben) = (sides(&project, "ana"), sides(&project, "ben"));
    assert_eq!(ana.iter().filter(|(pair, side)| ben[*pair] != **side).count(), 30);
}

#[test]
fn names_and_notes_in_any_script_travel_in_packets() {
    let project = Project::new();
    project.write_lines("runs.jsonl", &study(4));
    project.ok("new runs.jsonl --name s --reviewers प्रिया,สมศักดิ์,Jose\u{301},O’Brien");
    project.refuses("invite s JOSÉ", "already");
    project.ok("pack s --for \"o'brien\" --out packet");
    project.review("packet", "O’Brien", |pair| {
        let mut line = for_the_treatment(pair);
        line["flaws"][0]["note"] = "答案错误".into();
        line
    });
    assert!(project.ok("collect s packet").contains("O’Brien on 2 pairs"));
}

#[test]
fn a_leak_is_marked_on_a_verdict_or_a_skip() {
    let project = Project::with_session(2);
    let marked = |mut line: Value| {
        line["leak"] = true.into();
        line
    };
    project.review("s", "ana", |pair| marked(for_the_treatment(pair)));
    project.review("s", "ben", |pair| marked(skip(pair)));
    let db = rusqlite::Connection::open(project.path("sessions/s/review.db")).unwrap();
    let sql =
        "SELECT count(*) FROM revision JOIN leak ON revision = number WHERE standing = 'current'";
    assert_eq!(db.query_row(sql, [], |row| row.get(0)), Ok(4));
    project.review("s", "ana", for_the_treatment);
    assert_eq!(db.query_row(sql, [], |row| row.get(0)), Ok(2));
}

#[test]
fn the_order_of_collecting_changes_no_word_of_the_results() {
    let project = Project::with_session(6);
    project.ok("pack s --for ana --out a");
    project.ok("pack s --for ana --out b");
    project.ok("pack s --for ben --out c");
    for (packet, reviewer) in [("a", "ana"), ("b", "ana"), ("c", "ben")] {
        project.review(packet, reviewer, |pair| {
            let mut line = for_the_treatment(pair);
            line["flaws"][0]["note"] = format!("As written in {packet}").into();
            line
        });
    }
    project.copy("sessions", "before");
    let results = |order: &str| {
        project.copy("before", "sessions");
        project.ok(&format!("collect s {order}"));
        project.ok("unblind s");
        ["report s --format json", "findings s --json", "export s flaws", "export s verdicts"]
            .map(|line| project.ok(line))
    };
    assert_eq!(results("a b c"), results("c b a"));
}

#[test]
fn inviting_someone_again_undoes_their_withdrawal() {
    let project = Project::with_session(4);
    judge_first(&project, "ben", 1);
    let unfinished = sides(&project, "ben");
    project.ok("invite s ben --withdraw");
    assert!(project.ok("invite s ben").contains("Gave ben 3 pairs"));
    assert_eq!(sides(&project, "ben"), unfinished);
    project.refuses("invite s ben", "already");
}

#[test]
fn unblind_offers_to_withdraw_a_reviewer_who_has_not_started() {
    let project = Project::with_session(1);
    assert!(!project.run("unblind s").err.contains("--withdraw"));
    project.review("s", "ana", for_the_treatment);
    project.refuses("unblind s", "ben --withdraw");
    project.ok("invite s ben --withdraw");
    project.ok("unblind s");
}
