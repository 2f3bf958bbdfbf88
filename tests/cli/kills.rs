//! `kill -9` at 200 seeded moments. After each, every file is whole, all that was
//! acknowledged is there, and the same command finishes the job.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rusqlite::Connection;
use rustix::process::Signal;
use serde_json::json;

use crate::screen::SIZE;
use crate::support::terminal::Terminal;
use crate::support::{Project, for_the_treatment, study};
use crate::vet;

const PAIRS: usize = 30;

pub fn moments(count: usize, span: Duration) -> impl Iterator<Item = Duration> {
    let mut draw = ChaCha8Rng::seed_from_u64(1);
    (0..count).map(move |_| span.mul_f64(draw.random_range(0.0..1.1)))
}

/// Also checks that the file is whole.
pub fn count(project: &Project, file: &str, rows: &str) -> usize {
    let db = Connection::open(project.path(&format!("sessions/s/{file}"))).unwrap();
    assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
    db.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0)).unwrap()
}

/// `is_done` also checks that what it finds is whole.
pub fn kill_often(project: &Project, kills: usize, line: &str, is_done: impl Fn() -> bool) {
    project.write("sessions/note", "");
    project.copy("sessions", "before");
    let started = Instant::now();
    project.ok(line);
    for moment in moments(kills, started.elapsed()) {
        project.copy("before", "sessions");
        let mut child =
            project.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(moment);
        child.kill().unwrap();
        let (was_acknowledged, was_done) = (child.wait().unwrap().success(), is_done());
        assert!(was_done || !was_acknowledged);
        if !(was_done && line.starts_with("new")) {
            project.ok(line);
        }
        assert!(is_done());
    }
}

fn has_all_verdicts_or_none(project: &Project) -> bool {
    let verdicts = count(project, "review.db", "revision");
    assert!([0, PAIRS].contains(&verdicts));
    assert_eq!(count(project, "review.db", "flaw"), 2 * verdicts);
    verdicts == PAIRS
}

#[test]
fn during_new() {
    let project = Project::new();
    project.write_lines("runs.jsonl", &study(PAIRS));
    kill_often(&project, 30, "new runs.jsonl --name s", || {
        let is_made = project.path("sessions/s").exists();
        assert!(
            !is_made
                || ["review.db", "key.db"]
                    .iter()
                    .all(|file| count(&project, file, "pair") == PAIRS)
        );
        is_made
    });
    assert_eq!(
        fs::read_dir(project.path("sessions")).unwrap().count(),
        2,
        "scraps were left behind"
    );
}

#[test]
fn during_vet() {
    let project = vet::with_suspects(PAIRS);
    kill_often(&project, 30, "vet s --cut-all", || {
        let suspects = count(&project, "key.db", "suspect");
        assert!([0, PAIRS].contains(&suspects));
        assert_eq!(count(&project, "review.db", "file WHERE text LIKE '%zebra%'"), suspects);
        assert_eq!(count(&project, "key.db", "vetting"), PAIRS - suspects);
        suspects == 0
    });
    assert_eq!(vet::times_in_the_bytes(&project, "zebra"), 0);
}

#[test]
fn during_new_since() {
    let project = Project::with_session(PAIRS);
    project.review_and_unblind(for_the_treatment);
    let read_earlier =
        || ["review.db", "key.db"].map(|file| project.read(&format!("sessions/s/{file}")));
    let earlier = read_earlier();
    kill_often(&project, 20, "new runs.jsonl --name t --since s", || {
        assert!(read_earlier() == earlier);
        let is_made = project.path("sessions/t").exists();
        if is_made {
            let rows = [("review.db", "carried"), ("review.db", "revision"), ("key.db", "since")];
            let counts = rows.map(|(file, rows)| count(&project, &format!("../t/{file}"), rows));
            assert_eq!(counts, [PAIRS, 2 * PAIRS, 1]);
        }
        is_made
    });
}

#[test]
fn during_submit() {
    let project = Project::with_session(PAIRS);
    project.write_lines(
        "v.jsonl",
        &project.lines("pairs s --as ana").iter().map(for_the_treatment).collect::<Vec<_>>(),
    );
    kill_often(&project, 30, "submit s --as ana v.jsonl", || has_all_verdicts_or_none(&project));
}

#[test]
fn during_collect() {
    let project = Project::with_session(PAIRS);
    project.ok("pack s --for ana --out packet");
    project.review("packet", "ana", for_the_treatment);
    kill_often(&project, 30, "collect s packet", || has_all_verdicts_or_none(&project));
}

#[test]
fn during_judge() {
    let project = Project::with_session(4);
    project.write("judge.sh", r#"cat >/dev/null; echo '{"choice": "tie"}'"#);
    kill_often(&project, 30, "judge s --name j --command 'sh judge.sh'", || {
        count(&project, "key.db", "judge_answer") == 8
    });
}

#[test]
fn during_unblind() {
    let project = Project::with_session(PAIRS);
    project.review("s", "ana", for_the_treatment);
    kill_often(&project, 25, "unblind s --force", || {
        let is_unblinded = count(&project, "review.db", "session WHERE phase = 'unblinded'") == 1;
        assert!(has_all_verdicts_or_none(&project));
        assert!(!is_unblinded || count(&project, "key.db", "log WHERE event LIKE 'unblind%'") > 0);
        is_unblinded
    });
}

#[test]
fn during_assertions_write() {
    let project = Project::with_session(PAIRS);
    project.review_and_unblind(for_the_treatment);
    project.ok("assertions add s --text 'Is not shaky'");
    let cases = (0..PAIRS).map(|case| json!({"prompt": format!("Answer question {case}.")}));
    project.write("sessions/evals.json", format!("{:#}", json!(cases.collect::<Vec<_>>())));
    kill_often(&project, 25, "assertions write s --to sessions/evals.json --yes", || {
        let cases: serde_json::Value =
            serde_json::from_slice(&project.read("sessions/evals.json")).unwrap();
        let written = cases.to_string().matches("Is not shaky").count();
        assert!([0, PAIRS].contains(&written));
        written == PAIRS
    });
}

#[test]
fn during_the_screen() {
    let project = Project::with_session(2);
    project.copy("sessions", "before");
    for moment in moments(30, Duration::from_millis(120)) {
        project.copy("before", "sessions");
        let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
        terminal.wait_for("Welcome").press("\r");
        for keys in ["fThe first flaw\r", "\tfThe second flaw\r", "1\r"] {
            terminal.press(keys);
            sleep(moment / 3);
        }
        terminal.signal(Signal::KILL).wait_for_exit();
        let shown = terminal.screen().contents();
        let cited = [2, 1]
            .into_iter()
            .find(|flaws| shown.contains(&format!("Flaws: {flaws} cited")))
            .unwrap_or(0);
        let verdicts = count(&project, "review.db", "revision");
        let drafted = count(
            &project,
            "review.db",
            "draft, json_each(content, '$.flaws') WHERE type = 'object'",
        );
        assert!(verdicts == 1 || drafted >= cited && !shown.contains("Your verdict is saved"));
        if verdicts == 0 {
            let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
            terminal
                .wait_for("pair 1 of 2")
                .press("\r\rjfA third flaw\r\tjfA fourth flaw\r1\r")
                .wait_for("Your verdict is saved");
        }
    }
}
