//! A migration that is cut short leaves the file that the first release wrote.

use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rusqlite::Connection;

use crate::checkout;
use crate::kills::moments;
use crate::migration::{format_1, format_of};
use crate::support::Project;
use crate::team_faults::fill_the_disk;

/// A command, and the file that it is the first to write to.
const MIGRATIONS: [(&str, &str); 3] = [
    ("collect mid-review sessions/second.blindpair", "mid-review/review.db"),
    ("assertions add unblinded --text Polite --contains please", "unblinded/key.db"),
    ("submit sessions/second.blindpair leak.jsonl", "second.blindpair"),
];

fn project() -> Project {
    let project = format_1();
    project.write("leak.jsonl", r#"{"pair": "vq73gh", "skip": "Names its skill", "leak": true}"#);
    project
}

/// First opens every file with a command that only reads, which undoes what a crash left.
fn is_as_released(project: &Project, file: &str) -> bool {
    for line in ["status mid-review", "report unblinded", "status sessions/second.blindpair"] {
        project.ok(line);
    }
    let released = std::fs::read(checkout("tests/fixtures/format-1").join(file)).unwrap();
    project.read(&format!("sessions/{file}")) == released
}

/// Returns once the command has begun to change the file, or has ended.
fn start_writing(project: &Project, line: &str, file: &str) -> Child {
    let mut child =
        project.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let journal = project.path(&format!("sessions/{file}-journal"));
    while !journal.exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_micros(100));
    }
    child
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn killed_before_it_can_commit() {
    for (line, file) in MIGRATIONS {
        let (project, path) = (project(), format!("sessions/{file}"));
        // A reader's lock lets the migration begin, and holds it back from its commit.
        let reader = Connection::open(project.path(&path)).unwrap();
        reader.execute_batch("BEGIN; SELECT count(*) FROM sqlite_schema").unwrap();
        let mut child = start_writing(&project, line, file);
        assert!(child.try_wait().unwrap().is_none(), "{line}");
        kill(child);
        drop(reader);
        assert!(is_as_released(&project, file), "{line}");
        project.ok(line);
        assert_eq!(format_of(&project, &path), 2);
    }
}

#[test]
fn killed_at_any_moment() {
    for (line, file) in MIGRATIONS {
        for moment in moments(8, Duration::from_millis(30)) {
            let (project, path) = (project(), format!("sessions/{file}"));
            let child = start_writing(&project, line, file);
            sleep(moment);
            kill(child);
            assert!(is_as_released(&project, file) || format_of(&project, &path) == 2, "{line}");
            let db = Connection::open(project.path(&path)).unwrap();
            let integrity = db.query_row("PRAGMA integrity_check", [], |row| row.get(0));
            assert_eq!(integrity, Ok("ok".to_owned()));
        }
    }
}

#[test]
fn on_a_full_disk() {
    for (line, file) in MIGRATIONS {
        let project = project();
        fill_the_disk(&project, line, || assert!(is_as_released(&project, file), "{line}"));
        assert_eq!(format_of(&project, &format!("sessions/{file}")), 2);
    }
}
