//! Reviewers who work elsewhere.

use rusqlite::Connection;
use serde_json::json;

use crate::support::{Project, for_the_treatment, verdict};

#[test]
fn a_packet_holds_nothing_of_another_reviewer() {
    let project = Project::with_session(3);
    project.review("s", "ben", |pair| json!({"pair": pair["pair"], "skip": "Ben's own words"}));
    project.ok("pack s --for ana --out packet");
    assert!(!String::from_utf8_lossy(&project.read("packet")).contains("own words"));
    project.refuses("pairs packet --as ben", "not a reviewer");
    project.refuses("pack s --for ana --out packet", "not overwritten");
}

#[test]
fn an_older_copy_never_undoes_newer_work() {
    let project = Project::with_session(4);
    project.ok("pack s --for ana --out packet");
    project.review("packet", "ana", |pair| verdict(pair, "tie"));
    project.copy("packet", "older");
    project.review("packet", "ana", for_the_treatment);
    project.ok("collect s packet packet older");
    project.ok("unblind s --force");
    let preference = &project.json("report s --format json")["preference"];
    assert_eq!([&preference["treatment"], &preference["tie"]], [4, 0]);
}

#[test]
fn work_that_diverges_is_kept_and_counts_for_nothing() {
    let project = Project::with_session(2);
    project.ok("pack s --for ana --out packet");
    project.review("s", "ana", for_the_treatment);
    project.review("packet", "ana", |pair| verdict(pair, "tie"));
    assert!(project.ok("collect s packet").contains("kept and listed"));
    project.ok("unblind s --force");
    assert_eq!(project.json("report s --format json")["preference"]["tie"], 0);
}

#[test]
fn a_foreign_or_altered_packet_is_refused_and_changes_nothing() {
    let project = Project::with_session(2);
    project.ok("new runs.jsonl --name other --reviewers ana,ben");
    project.ok("pack other --for ana --out foreign");
    project.ok("pack s --for ana --out good");
    project.review("good", "ana", for_the_treatment);
    let before = project.read("sessions/s/review.db");
    project.refuses("collect s foreign", "another session");
    for (change, cause) in [
        ("UPDATE file SET text = text || 'more'", "altered"),
        ("DROP TRIGGER flaw_is_kept; DELETE FROM flaw", "altered"),
        (
            "UPDATE assignment SET left_bundle = (SELECT first + second - left_bundle FROM pair WHERE id = pair)",
            "altered",
        ),
        (
            "INSERT INTO flaw VALUES (1, 9, 'left', 'left', 'answer.md', 0, 'invented', 'A long enough note', 0)",
            "quote",
        ),
    ] {
        project.copy("good", "bad");
        Connection::open(project.path("bad")).unwrap().execute_batch(change).unwrap();
        project.refuses("collect s bad", cause);
    }
    assert!(project.read("sessions/s/review.db") == before);
}

#[test]
fn the_database_itself_refuses_a_verdict_without_flaws() {
    let project = Project::with_session(1);
    let db = Connection::open(project.path("sessions/s/review.db")).unwrap();
    let sql = "INSERT INTO revision SELECT 1, 'x', NULL, reviewer, pair, 'verdicts', 'current', 'left', '', 0, 0, NULL, NULL
               FROM assignment LIMIT 1";
    assert!(db.execute(sql, []).unwrap_err().to_string().contains("needs its cited flaws"));
}
