//! Files of format 1 in this release: read as they are, and migrated only when they must be.

use rusqlite::Connection;
use serde_json::json;

use crate::checkout;
use crate::support::{Project, verdict};

fn format_1() -> Project {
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
