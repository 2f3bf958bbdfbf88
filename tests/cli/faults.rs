//! Disks, locks, terminals and files that let us down.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use rusqlite::Connection;

use crate::screen::SIZE;
use crate::support::terminal::Terminal;
use crate::support::{BINARY, Project, Ran, for_the_treatment};
use crate::vet;

pub fn with_limit(project: &Project, limit: &str, line: &str) -> Ran {
    let script = format!("ulimit {limit}; exec \"$0\" {line}");
    Command::new("sh")
        .args(["-c", &script, BINARY])
        .current_dir(project.path(""))
        .output()
        .unwrap()
        .into()
}

/// A flaw is typed while saving fails; `mend` then takes the fault away.
fn check_the_screen_under_a_fault<T>(
    cause: &str,
    break_it: impl FnOnce(&Project, &Terminal) -> T,
    mend: impl FnOnce(T),
) {
    let project = Project::with_session(2);
    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal.wait_for("Welcome");
    let fault = break_it(&project, &terminal);
    terminal
        .press("\rfWritten under a fault\r")
        .wait_for("1 cited")
        .wait_for("NOT SAVED")
        .wait_for(cause);
    assert!(!terminal.screen().contents().contains("· saved"));
    terminal.press("q").wait_for("Quit with unsaved work?");
    mend(fault);
    assert!(terminal.press("\r").wait_for_exit());
    Terminal::open(&project, "review s --as ana", SIZE).wait_for("Written under a fault");
}

#[test]
fn the_screen_keeps_work_while_the_database_is_locked() {
    let lock = |project: &Project, _: &Terminal| {
        let db = Connection::open(project.path("sessions/s/review.db")).unwrap();
        db.execute_batch("BEGIN EXCLUSIVE").unwrap();
        db
    };
    check_the_screen_under_a_fault("locked", lock, drop);
}

#[test]
fn notes_that_cannot_be_saved_are_printed_on_leaving() {
    let project = Project::with_session(1);
    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal.wait_for("Welcome");
    let db = Connection::open(project.path("sessions/s/review.db")).unwrap();
    db.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(!terminal.press("\rfWorth keeping\rqQ").wait_for_exit());
    assert!(
        !terminal.screen().alternate_screen()
            && terminal.screen().contents().contains("Worth keeping")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_screen_keeps_work_while_the_disk_is_full() {
    use rustix::process::{Resource, Rlimit, prlimit};
    let limit = |pid, bytes| {
        _ = prlimit(Some(pid), Resource::Fsize, Rlimit { current: bytes, maximum: None }).unwrap()
    };
    let fill = |_: &Project, terminal: &Terminal| {
        limit(terminal.pid(), Some(0));
        terminal.pid()
    };
    check_the_screen_under_a_fault("full", fill, |pid| limit(pid, None));
}

#[test]
fn a_full_disk_leaves_no_half_of_anything() {
    let project = Project::with_session(2);
    project.write_lines("v.jsonl", &[for_the_treatment(&project.lines("pairs s --as ana")[0])]);
    let before = project.read("sessions/s/review.db");
    for line in
        ["new runs.jsonl --name t", "submit s --as ana v.jsonl", "pack s --for ana --out packet"]
    {
        let ran = with_limit(&project, "-f 1", line);
        assert!(ran.code == Some(1) && ran.err.contains("full"), "{line}: {}", ran.err);
        assert!(project.read("sessions/s/review.db") == before);
    }
    assert_eq!(fs::read_dir(project.path("sessions")).unwrap().count(), 1);
    assert!(!project.path("packet").exists());
}

#[test]
fn vetting_on_a_full_disk_changes_neither_file() {
    let project = vet::with_suspects(2);
    let files = || ["review.db", "key.db"].map(|file| project.read(&format!("sessions/s/{file}")));
    let before = files();
    let ran = with_limit(&project, "-f 1", "vet s --cut-all");
    assert!(ran.code == Some(1) && ran.err.contains("full"), "{}", ran.err);
    assert!(files() == before);
    assert_eq!(project.json("vet s --cut-all --json")["cut"], 2);
}

#[cfg(target_os = "linux")]
#[test]
fn the_vet_screen_keeps_its_decisions_while_the_disk_is_full() {
    use rustix::process::{Resource, Rlimit, prlimit};
    let project = vet::with_suspects(2);
    let mut terminal = Terminal::open(&project, "vet s", SIZE);
    let pid = terminal.wait_for("0 of 1 settled").pid();
    let limit =
        |bytes| prlimit(Some(pid), Resource::Fsize, Rlimit { current: bytes, maximum: None });
    limit(Some(0)).unwrap();
    terminal.press("x").wait_for("1 of 1 settled").press("q").wait_for("NOT SAVED");
    limit(None).unwrap();
    assert!(terminal.press("q").wait_for("made 2 cuts").wait_for_exit());
    assert_eq!(vet::times_in_the_bytes(&project, "zebra"), 0);
}

#[test]
fn vetting_yields_to_a_verdict_and_to_another_vet_that_came_meanwhile() {
    let project = vet::with_suspects(3);
    let [mut first, mut second] = [(); 2].map(|()| Terminal::open(&project, "vet s", SIZE));
    first.wait_for("0 of 1 settled").press("x").wait_for("1 of 1 settled");
    second.wait_for("0 of 1 settled").press("L").wait_for("1 of 1 settled");
    project.write_lines("v.jsonl", &[for_the_treatment(&project.lines("pairs s --as ana")[0])]);
    project.ok("submit s --as ana v.jsonl");
    assert!(first.press("q").wait_for_exit() && second.press("q").wait_for_exit());
    assert_eq!(vet::times_in_the_bytes(&project, vet::SUSPECT), 1);
    let status = project.json("status s --json");
    assert!(status["pairs"] == 3 && status["reviewers"][0]["done"] == 1);
}

#[test]
fn a_round_is_made_whole_or_not_at_all_wherever_the_disk_fills() {
    let project = Project::with_session(40);
    project.review_and_unblind(for_the_treatment);
    let earlier = project.read("sessions/s/review.db");
    let line = "new runs.jsonl --name t --since s";
    // The limit is in blocks of 512 bytes. The carried verdicts are the last thing written.
    let is_refused = |blocks: &usize| {
        let ran = with_limit(&project, &format!("-f {blocks}"), line);
        assert!(ran.code == Some(0) || ran.err.contains("full"), "{}", ran.err);
        assert_eq!(project.path("sessions/t").exists(), ran.code == Some(0));
        ran.code != Some(0)
    };
    assert!((1..10_000).step_by(24).take_while(is_refused).count() > 1);
    assert_eq!(fs::read_dir(project.path("sessions")).unwrap().count(), 2);
    assert!(project.read("sessions/s/review.db") == earlier);
    project.ok("unblind t");
    assert_eq!(project.json("report t --format json")["preference"]["treatment"], 80);
}

#[test]
fn two_rounds_of_one_name_are_made_at_once_while_the_earlier_is_written() {
    let project = Project::with_session(12);
    project.review_and_unblind(for_the_treatment);
    let mut codes = thread::scope(|scope| {
        scope.spawn(|| {
            project
                .ok(r#"judge s --name j --command "cat >/dev/null; echo '{\"choice\": \"tie\"}'""#)
        });
        let make = || project.run("new runs.jsonl --name t --since s").code;
        [scope.spawn(make), scope.spawn(make)].map(|maker| maker.join().unwrap())
    });
    codes.sort();
    assert_eq!(codes, [Some(0), Some(1)]);
    project.ok("unblind t");
    assert_eq!(project.json("report t --format json")["preference"]["treatment"], 24);
    assert_eq!(
        project.json("report s --format json")["judges"]
            .to_string()
            .matches(r#""judged":12"#)
            .count(),
        2
    );
}

#[test]
fn a_review_that_was_open_during_vetting_stores_no_place_in_the_old_text() {
    let project = vet::with_suspects(1);
    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal.wait_for("Welcome");
    let outcome = project.json("vet s --cut-all --json");
    terminal.press("\rfA flaw in stale text\r");
    // The screen may have saved its place first, and then the pair was left alone.
    terminal.wait_for(if outcome["cut"] == 1 { "has just changed" } else { "1 cited" });
}

#[test]
fn a_read_only_folder_can_be_read_and_says_why_it_cannot_be_written() {
    const NOBODY: u32 = 65534;
    let project = Project::with_session(1);
    project.write_lines("v.jsonl", &[for_the_treatment(&project.lines("pairs s --as ana")[0])]);
    let set_mode =
        |name, mode| fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
    assert!(
        Command::new("cp").arg(BINARY).arg(project.path("blindpair")).status().unwrap().success()
    );
    set_mode("", 0o755);
    set_mode("sessions/s", 0o555);
    let run = |arguments: &[&str]| {
        let mut command = Command::new(project.path("blindpair"));
        // No folder is read-only to root.
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY);
        }
        Ran::from(command.args(arguments).current_dir(project.path("")).output().unwrap())
    };
    assert_eq!(run(&["status", "s"]).code, Some(0));
    assert!(run(&["submit", "s", "--as", "ana", "v.jsonl"]).err.contains("read-only"));
    set_mode("sessions/s", 0o755);
}

#[test]
fn a_terminal_that_closes_ends_the_screen_with_its_note_saved() {
    let project = Project::with_session(1);
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command =
        CommandBuilder::from_argv([BINARY, "review", "s", "--as", "ana"].map(Into::into).into());
    command.cwd(project.path(""));
    let mut child = pty.slave.spawn_command(command).unwrap();
    let (mut output, mut keys) =
        (pty.master.try_clone_reader().unwrap(), pty.master.take_writer().unwrap());
    let mut parser = vt100::Parser::default();
    for (shown, typed) in [("Welcome", "\rfHalf a tho"), ("Half a tho", "")] {
        while !parser.screen().contents().contains(shown) {
            let mut chunk = [0; 4096];
            let length = output.read(&mut chunk).unwrap();
            parser.process(&chunk[..length]);
        }
        keys.write_all(typed.as_bytes()).unwrap();
    }
    drop((output, keys, pty));
    assert!(child.wait().unwrap().success());
    Terminal::open(&project, "review s --as ana", SIZE).wait_for("Half a tho");
}

#[test]
fn two_reviewers_and_a_judge_write_at_once() {
    let project = Project::with_session(12);
    thread::scope(|scope| {
        scope.spawn(|| {
            project
                .ok(r#"judge s --name j --command "cat >/dev/null; echo '{\"choice\": \"tie\"}'""#)
        });
        for name in ["ana", "ben"] {
            let mut terminal = Terminal::open(&project, &format!("review s --as {name}"), SIZE);
            scope.spawn(move || {
                terminal.wait_for("Welcome").press("\r");
                for pair in 1..=12 {
                    terminal
                        .wait_for(&format!("pair {pair} of 12"))
                        .press("fOne flaw here\r\tfAnother flaw\r0\r0");
                }
                assert!(terminal.wait_for("All done").press("q").wait_for_exit());
            });
        }
    });
    project.ok("unblind s");
    assert_eq!(project.json("report s --format json")["preference"]["tie"], 24);
    let key = Connection::open(project.path("sessions/s/key.db")).unwrap();
    assert_eq!(key.query_row("SELECT count(*) FROM judge_answer", [], |row| row.get(0)), Ok(24));
}

#[test]
fn a_file_that_cannot_be_used_gets_advice_and_is_left_unchanged() {
    let project = Project::with_session(2);
    project.copy("sessions/s", "whole");
    for file in ["review.db", "key.db"] {
        let (name, whole) = (format!("sessions/s/{file}"), project.read(&format!("whole/{file}")));
        let mut newer = whole.clone();
        newer[63] = 99;
        Connection::open(project.path("foreign"))
            .unwrap()
            .execute_batch("CREATE TABLE IF NOT EXISTS t (x)")
            .unwrap();
        for (bytes, advice) in [
            (whole[..whole.len() / 2].to_vec(), "whole copy"),
            (whole[..whole.len() - 100].to_vec(), "whole copy"),
            (project.read("foreign"), "not a blindpair"),
            (b"a letter, not a database".repeat(99), "not a blindpair"),
            (newer, "upgrade blindpair"),
        ] {
            project.write(&name, &bytes);
            project.refuses("unblind s --force", advice);
            assert!(project.read(&name) == bytes);
        }
        project.copy("whole", "sessions/s");
    }
    fs::remove_file(project.path("sessions/s/key.db")).unwrap();
    project.refuses("unblind s --force", "put it back");
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_by_name_under_a_memory_cap() {
    let project = Project::new();
    fs::File::create(project.path("huge.jsonl")).unwrap().set_len(600 << 20).unwrap();
    project.write(
        "deep.json",
        format!(r#"[{{"case": 1, "arm": "a", "output": {}{}}}]"#, "[".repeat(999), "]".repeat(999)),
    );
    project.write(
        "long.csv",
        format!("case,arm,output\n1,new,{}\n1,baseline,b\n", "a".repeat(17 << 20)),
    );
    project.write(
        "many.csv",
        (0..100_001)
            .fold("case,new,baseline\n".to_owned(), |text, case| text + &format!("{case},a,b\n")),
    );
    for arm in ["with_skill", "without_skill"] {
        project.write(&format!("nested/eval-1/{arm}/outputs/{}a.md", "d/".repeat(40)), arm);
        (0..2001).for_each(|file| {
            project.write(&format!("crowded/eval-1/{arm}/outputs/{file}.md"), "a")
        });
    }
    let mut archive = zip::ZipWriter::new(fs::File::create(project.path("bomb.eval")).unwrap());
    archive.start_file("header.json", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(b"{}").unwrap();
    archive.finish().unwrap();
    // The directory at the end of the archive now claims an entry of 2 GiB.
    let mut bomb = project.read("bomb.eval");
    let entry = bomb.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bomb[entry + 27] = 0x7f;
    project.write("bomb.eval", bomb);
    for (source, limit) in [
        ("huge.jsonl", "512 MiB"),
        ("deep.json", "128"),
        ("long.csv", "16 MiB"),
        ("many.csv --treatment new --baseline baseline", "100000 pairs"),
        ("nested", "32 levels"),
        ("crowded", "2000 files"),
        ("bomb.eval", "1024 MiB"),
    ] {
        let ran = with_limit(&project, "-d 400000", &format!("new {source}"));
        assert!(
            ran.code == Some(1) && ran.err.contains(limit),
            "{source}: {:?} {}",
            ran.code,
            ran.err
        );
    }
}
