//! Files of format 1 in this release: read as they are, and migrated only when they must be.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::checkout;
use crate::discussion::stand;
use crate::support::{Project, verdict};

pub fn format_1() -> Project {
    let project = Project::new();
    project.copy(checkout("tests/fixtures/format-1"), "sessions");
    project
}

pub fn format_of(project: &Project, file: &str) -> u8 {
    let db = Connection::open(project.path(file)).unwrap();
    db.query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap()
}

fn texts(project: &Project, file: &str, sql: &str) -> Vec<String> {
    let db = Connection::open(project.path(file)).unwrap();
    let mut statement = db.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn commands_that_only_read_change_no_byte() {
    let project = format_1();
    for line in [
        "status mid-review",
        "status sessions/second.blindpair",
        "pairs mid-review --as first",
        "pairs sessions/second.blindpair",
        "pack mid-review --out packets/",
        "report unblinded --all",
        "export unblinded flaws",
        "findings unblinded --json",
        "assertions list unblinded",
    ] {
        project.ok(line);
    }
    for file in [
        "second.blindpair",
        "mid-review/review.db",
        "mid-review/key.db",
        "unblinded/review.db",
        "unblinded/key.db",
    ] {
        let released = std::fs::read(checkout("tests/fixtures/format-1").join(file)).unwrap();
        assert!(project.read(&format!("sessions/{file}")) == released, "{file}");
    }
}

#[test]
fn a_packet_stays_in_format_1_until_it_must_hold_something_new() {
    let project = format_1();
    project.ok("pack mid-review --for first --out packet");
    for packet in ["packet", "sessions/second.blindpair"] {
        let reviewer = if packet == "packet" { "first" } else { "second" };
        project.review(packet, reviewer, |pair| verdict(pair, "tie"));
        project.review(
            packet,
            reviewer,
            |pair| json!({"pair": pair["pair"], "skip": "no flaws found"}),
        );
        let reasons = "SELECT DISTINCT comment FROM revision WHERE comment LIKE 'no%'";
        assert_eq!(texts(&project, packet, reasons), ["No flaws found"]);
        project.ok(&format!("collect mid-review {packet}"));
        assert_eq!(texts(&project, "sessions/mid-review/review.db", reasons), ["no_flaws_found"]);
        assert_eq!(format_of(&project, packet), 1);

        project.review(
            packet,
            reviewer,
            |pair| json!({"pair": pair["pair"], "skip": "Told", "leak": true}),
        );
        project.ok(&format!("collect mid-review {packet}"));
        assert_eq!(format_of(&project, packet), 2);
    }
    let marked = "SELECT comment FROM revision JOIN leak ON revision = number";
    assert_eq!(texts(&project, "sessions/mid-review/review.db", marked), ["Told"; 6]);
}

#[test]
fn a_key_s_sentences_become_codes_and_the_report_stays_the_same() {
    let project = format_1();
    let key = "sessions/unblinded/key.db";
    let as_the_first_release_wrote = r#"
        INSERT INTO run SELECT 99, eval_case, arm, 'spare', origin, '[]', NULL, NULL, NULL, NULL, 0,
            '[{"path":"notes.md","reason":"the run''s account of itself"}]', NULL,
            'no partner in the other arm' FROM run LIMIT 1;
        INSERT INTO log (event) VALUES ('invite a as b as tie_breaker'), ('invite cy as reviewer')"#;
    Connection::open(project.path(key)).unwrap().execute_batch(as_the_first_release_wrote).unwrap();
    let before = project.ok("report unblinded --format json");
    assert!(before.contains("no partner in the other arm"));

    let added = project.json("assertions add unblinded --text Polite --contains please --json");
    project.ok(&format!("assertions remove unblinded {}", added["id"]));
    assert_eq!(format_of(&project, key), 2);
    assert_eq!(project.ok("report unblinded --format json"), before);
    assert_eq!(
        texts(&project, key, "SELECT left_out || withheld FROM run WHERE number = 99"),
        [r#"no_partner[{"path":"notes.md","reason":"account"}]"#]
    );
    assert_eq!(
        texts(&project, key, "SELECT concat_ws(':', event, reviewer, remaining) FROM log"),
        ["new", "checklist", "unblind:0", "invite_tie_breaker:a as b", "invite:cy"]
    );
}

#[test]
fn whoever_needs_the_newer_release_for_a_packet_is_named() {
    let project = format_1();
    let submit = |leak: bool| {
        let line = json!({"pair": "vq73gh", "skip": "Not my field", "leak": leak});
        project.write_lines("line.jsonl", &[line]);
        project.run("submit sessions/second.blindpair line.jsonl").err
    };
    assert_eq!(submit(false), "");
    assert!(submit(true).contains("Tell the organiser that they need blindpair 0.2"));

    project.ok("collect mid-review sessions/second.blindpair");
    let said = project.run("pack mid-review --out packets/").err;
    assert!(said.contains("second needs blindpair 0.2") && !said.contains("first needs"), "{said}");
}

fn every_mark(pair: &Value) -> Value {
    let assertions = pair["assertions"].as_array().unwrap().iter();
    let marks = assertions.flat_map(|assertion| {
        ["left", "right"]
            .map(|side| json!({"assertion": assertion["id"], "side": side, "passed": true}))
    });
    json!({"pair": pair["pair"], "marks": marks.collect::<Vec<_>>()})
}

#[test]
fn a_session_under_review_is_carried_on_to_its_report() {
    let project = format_1();
    project.ok("collect mid-review sessions/second.blindpair");
    project.ok("invite mid-review third --replaces first");
    project.review("mid-review", "third", |pair| verdict(pair, "tie"));
    project.ok("discuss mid-review");
    for reviewer in ["second", "third"] {
        project.review("mid-review", reviewer, stand);
    }
    project.ok("checklist mid-review");
    for reviewer in ["first", "second", "third"] {
        project.review("mid-review", reviewer, every_mark);
    }
    project.ok("unblind mid-review");
    assert_eq!(project.lines("export mid-review verdicts --format jsonl").len(), 6);
    let drafted = project.ok("export mid-review uncounted");
    assert!(drafted.contains("A drafted flaw") && drafted.contains("A half-typed no"), "{drafted}");
}

#[test]
fn a_session_in_its_checklist_is_carried_on_to_its_report() {
    let project = format_1();
    let verdicts = project.ok("export unblinded verdicts");
    // Unblinding changed nothing else in this file.
    let db = Connection::open(project.path("sessions/unblinded/review.db")).unwrap();
    db.execute_batch("UPDATE session SET phase = 'checklist'").unwrap();
    project.refuses("report unblinded", "still blind");

    project.ok("pack unblinded --for first --out packet");
    project.review("packet", "first", every_mark);
    assert_eq!(format_of(&project, "packet"), 1);
    project.ok("collect unblinded packet");
    project.review("unblinded", "second", every_mark);
    project.ok("discuss unblinded");
    project.ok("unblind unblinded");
    assert_eq!(project.ok("export unblinded verdicts"), verdicts);
    let failed = "SELECT marks FROM revision WHERE standing = 'current' AND marks LIKE '%false%'";
    assert_eq!(texts(&project, "sessions/unblinded/review.db", failed), [""; 0]);
}

#[test]
fn an_unblinded_session_keeps_its_judges_findings_and_assertions_through_the_migration() {
    let project = format_1();
    let db = Connection::open(project.path("sessions/unblinded/review.db")).unwrap();
    db.execute_batch("UPDATE session SET phase = 'checklist'").unwrap();
    project.ok("pack unblinded --for first --out packet");
    db.execute_batch("UPDATE session SET phase = 'unblinded'").unwrap();
    let read = || {
        [
            "report unblinded --format json",
            "findings unblinded --json",
            "assertions list unblinded --json",
            "export unblinded flaws",
        ]
        .map(|line| project.ok(line))
    };
    let before = read();
    // The one writes to the key, and the other to the blind half.
    project.ok("discuss unblinded");
    project.ok("collect unblinded packet");
    assert_eq!(format_of(&project, "sessions/unblinded/key.db"), 2);
    assert_eq!(format_of(&project, "sessions/unblinded/review.db"), 2);
    assert_eq!(read(), before);
}
