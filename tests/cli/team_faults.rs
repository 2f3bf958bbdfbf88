//! `discuss`, `invite` and merging under kills, a full disk and a second writer.

use std::thread;

use serde_json::{Value, json};

use crate::discussion::with_splits;
use crate::faults::with_limit;
use crate::kills::{count, kill_often};
use crate::support::{Project, for_the_treatment, verdict};

const PAIRS: usize = 12;
const REVIEW: &str = "sessions/s/review.db";

/// Ana has judged every pair in the session, and again in the packets `a` and `b`, each time with
/// a note of its own. In `b` she calls one pair a tie.
fn with_three_copies() -> Project {
    let project = Project::with_session(PAIRS);
    for packet in ["a", "b"] {
        project.ok(&format!("pack s --for ana --out {packet}"));
    }
    for copy in ["s", "a", "b"] {
        project.review(copy, "ana", |pair| {
            let is_tie = copy == "b" && pair["task"] == "Answer question 0.";
            let mut line = if is_tie { verdict(pair, "tie") } else { for_the_treatment(pair) };
            line["flaws"][0]["note"] = format!("As written in {copy}").into();
            line
        });
    }
    project
}

fn notes_that_count(project: &Project, copy: &str) -> usize {
    let rows = "revision JOIN flaw ON revision = number WHERE standing = 'current'";
    count(project, "review.db", &format!("{rows} AND note = 'As written in {copy}'"))
}

/// Fails a command under ever higher limits on a file's size, until it has room.
pub fn fill_the_disk(project: &Project, line: &str, check: impl Fn()) {
    const BLOCKS_IN_32_KIB: usize = 64;
    for blocks in (0..).step_by(BLOCKS_IN_32_KIB) {
        let ran = with_limit(project, &format!("-f {blocks}"), line);
        if ran.code == Some(0) {
            assert!(blocks > 0, "{line} wrote nothing");
            return;
        }
        assert!(ran.code == Some(1) && ran.err.contains("full"), "{line}: {}", ran.err);
        check();
    }
}

#[test]
fn a_killed_collect_has_merged_all_of_a_packet_or_none() {
    let project = with_three_copies();
    kill_often(&project, 20, "collect s b", || {
        let counted = ["s", "b"].map(|copy| notes_that_count(&project, copy));
        let rivals = count(&project, "review.db", "revision WHERE standing = 'diverged'");
        let is_merged = (counted, rivals) == ([PAIRS - 1; 2], 2);
        assert!(is_merged || (counted, rivals) == ([PAIRS, 0], 0), "{counted:?} {rivals}");
        is_merged
    });
}

#[test]
fn a_killed_discuss_has_reopened_every_split_or_frozen_nothing() {
    let project = with_splits();
    kill_often(&project, 20, "discuss s", || {
        let is_frozen = count(&project, "review.db", "session WHERE phase = 'discussion'") == 1;
        assert_eq!(count(&project, "review.db", "discussion"), if is_frozen { 4 } else { 0 });
        assert!(!is_frozen || count(&project, "key.db", "log WHERE event = 'discuss'") > 0);
        is_frozen
    });
}

#[test]
fn a_full_disk_leaves_the_session_as_it_was() {
    for (project, line) in [
        (with_three_copies(), "collect s b"),
        (with_splits(), "discuss s"),
        (Project::with_session(PAIRS), "invite s cy --replaces ana"),
    ] {
        let (status, bytes) = (project.ok("status s --json"), project.read(REVIEW));
        fill_the_disk(&project, line, || {
            assert_eq!(project.ok("status s --json"), status, "{line}");
            assert!(project.read(REVIEW) == bytes, "{line}");
        });
        assert_ne!(project.ok("status s --json"), status, "{line}");
    }
}

#[test]
fn collects_at_once_come_to_the_same_as_one_after_another() {
    let project = with_three_copies();
    project.copy("sessions/s", "sessions/in-turn");
    project.ok("collect in-turn a b");
    thread::scope(|scope| {
        for line in ["collect s a", "collect s b", "collect s b a"] {
            scope.spawn(|| project.ok(line));
        }
    });
    assert_eq!(["s", "a", "b"].map(|copy| notes_that_count(&project, copy)), [PAIRS - 1; 3]);
    let read = |session| {
        project.ok(&format!("unblind {session} --force"));
        ["verdicts", "flaws", "uncounted"]
            .map(|rows| project.ok(&format!("export {session} {rows}")))
    };
    assert_eq!(read("s"), read("in-turn"));
}

#[test]
fn a_verdict_that_races_with_discuss_is_either_discussed_or_late() {
    let project = with_splits();
    let pairs = project.lines("pairs s --as ana");
    let agreed = pairs.iter().find(|pair| pair["task"] == "Answer question 5.").unwrap();
    project.write_lines("change.jsonl", &[verdict(agreed, "tie")]);
    project.copy("sessions", "before");
    for _ in 0..6 {
        project.copy("before", "sessions");
        let submitted = thread::scope(|scope| {
            scope.spawn(|| project.ok("discuss s"));
            scope.spawn(|| project.ok("discuss s"));
            project.run("submit s --as ana change.jsonl")
        });
        let status = project.json("status s --json");
        let reopened = Value::from(project.lines("pairs s --as ben").len());
        let expected = match submitted.code {
            Some(0) => [json!(3), json!(3), json!("superseded")],
            _ => [json!(2), json!(2), json!("late")],
        };
        let found = [&status["splits"], &reopened, &status["uncounted"][0]["standing"]];
        assert_eq!(found, expected.each_ref(), "{}", submitted.err);
        assert_eq!(count(&project, "key.db", "log WHERE event = 'discuss'"), 1);
    }
}
