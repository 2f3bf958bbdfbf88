//! The screens in a real pseudo-terminal.

use rustix::process::Signal;

use crate::discussion::with_splits;
use crate::support::Project;
use crate::support::terminal::Terminal;

pub const SIZE: (u16, u16) = (120, 30);

#[test]
fn a_flaw_outlives_a_kill_and_a_verdict_needs_two() {
    let project = Project::with_session(2);
    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal
        .wait_for("Welcome")
        .press("\rfThe first flaw\r1")
        .wait_for("a verdict needs 2 cited flaws");
    assert!(!terminal.signal(Signal::KILL).wait_for_exit());
    assert_eq!(project.json("status s --json")["reviewers"][0]["done"], 0);

    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal
        .wait_for("The first flaw")
        .press("\tfThe second flaw\r1\r")
        .wait_for("Your verdict is saved");
    assert!(terminal.press("q").wait_for_exit());
    project.ok("unblind s --force");
    let flaws = project.lines("export s flaws --format jsonl");
    assert_eq!(
        flaws.iter().map(|flaw| &flaw["note"]).collect::<Vec<_>>(),
        ["The first flaw", "The second flaw"]
    );
}

#[test]
fn a_signal_restores_the_terminal_and_keeps_a_half_typed_note() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        let project = Project::with_session(1);
        let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
        terminal.wait_for("Welcome").press("\rfHalf a tho").wait_for("Half a tho");
        assert!(terminal.signal(signal).wait_for_exit());
        let screen = terminal.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        Terminal::open(&project, "review s --as ana", SIZE).wait_for("Half a tho");
    }
}

#[test]
fn a_paste_without_bracketing_is_text_and_the_cursor_follows_it() {
    let project = Project::with_session(2);
    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal.wait_for("Welcome").press("\rf").wait_for("What is wrong");
    terminal.press("The first line\rsecond\rthird").wait_until("the caret", |screen| {
        let (row, column) = screen.cursor_position();
        let before_caret = screen.contents_between(row, 0, row, column);
        !screen.hide_cursor() && before_caret.ends_with("third")
    });
    assert!(terminal.press("\r").wait_for("1 cited").press("q").wait_for_exit());
    assert_eq!(project.json("status s --json")["reviewers"][0]["skipped"], 0);
}

#[test]
fn a_packet_is_reviewed_with_the_session_out_of_reach() {
    let (project, elsewhere) = (Project::with_session(2), Project::new());
    project.ok("pack s --for ana --out older");
    elsewhere.copy(project.path("older"), "mine");
    let mut terminal = Terminal::open(&elsewhere, "review mine", SIZE);
    terminal
        .wait_for("Welcome, ana")
        .press("\r")
        .press(&"fOne flaw here\r\tfAnother flaw\r2\r0".repeat(2));
    assert!(terminal.wait_for("send this file back").press("q").wait_for_exit());
    project.copy(elsewhere.path("mine"), "returned");
    for packet in ["returned", "returned", "older"] {
        project.ok(&format!("collect s {packet}"));
    }
    assert_eq!(project.json("status s --json")["reviewers"][0]["done"], 2);
}

#[test]
fn splits_are_settled_on_the_screen_and_browsed_afterwards() {
    let project = with_splits();
    project.refuses("browse s", "still blind");
    project.ok("discuss s");
    for name in ["ana", "ben"] {
        let mut terminal = Terminal::open(&project, &format!("review s --as {name}"), SIZE);
        terminal.wait_for("The discussion").press("\r");
        for split in ["split 1 of 2", "split 2 of 2"] {
            terminal.wait_for(split).wait_for("A sound answer").wait_for("Ben doubts this");
            // Ana stands, and ben comes round to the side that she chose.
            let answer = if name == "ana" { "s" } else { key_of_the_other_s_choice(&mut terminal) };
            terminal.press(answer).wait_for("Verdict: ").press("\r");
        }
        assert!(terminal.wait_for("You answered 2 splits").press("q").wait_for_exit());
    }
    project.ok("unblind s");
    let report = project.json("report s --format json");
    assert_eq!([&report["preference"]["baseline"], &report["settled"]["baseline"]], [2, 0]);

    project.refuses("browse s", "needs a terminal");
    let mut terminal = Terminal::open(&project, "browse s", SIZE);
    terminal
        .wait_for("pair 1 of 6")
        .press("s")
        .wait_for("pair 1 of 2")
        .wait_for("ana: with_skill, and stood")
        .wait_for("ben: without_skill, then with_skill");
    assert!(terminal.press("q").wait_for_exit());
}

fn key_of_the_other_s_choice(terminal: &mut Terminal) -> &'static str {
    // The help page comes and goes only once the frame before it is whole.
    terminal.press("?").wait_for("In a discussion").press("?").wait_for("s stand");
    if terminal.screen().contents().contains("reviewer chose left") { "1" } else { "2" }
}

#[test]
fn a_change_to_a_finished_pair_is_asked_about_and_named_on_the_way_out() {
    let project = Project::with_session(1);
    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal
        .wait_for("Welcome")
        .press("\rfOne flaw here\r\tfAnother flaw\r2\r0p\rjfA third flaw\rq")
        .wait_for("You changed this finished pair")
        .press("q")
        .wait_for("unconfirmed");
    assert!(terminal.wait_for_exit());
    assert!(!terminal.screen().contents().contains("Tell the organiser"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_of_15_mb_of_short_lines_takes_under_400_mib() {
    let lines = format!("The start\n{}The end\n", "x\n".repeat(7_500_000));
    let run = |arm, output| serde_json::json!({"case": "a", "arm": arm, "prompt": "Count.", "output": output});
    let project = Project::with_rows(&[run("new", lines.as_str()), run("baseline", "Short")]);
    let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
    terminal
        .wait_for("Welcome")
        .press("\r")
        .wait_for("The start")
        .press("G\tG")
        .wait_for("The end");
    terminal.press("d").wait_for("These two files");
    let status = format!("/proc/{}/status", terminal.pid().as_raw_nonzero());
    let status = std::fs::read_to_string(status).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kibibytes: usize = peak.trim_end_matches("kB").trim().parse().unwrap();
    assert!(kibibytes < 400 * 1024, "{kibibytes} KiB");
}

#[test]
fn one_person_walks_the_demo() {
    let project = Project::new();
    let mut terminal = Terminal::open(&project, "demo", SIZE);
    terminal
        .wait_for("model-labelled")
        .wait_for("Welcome")
        .press("\rfOne flaw here\r\tfAnother flaw\r2\r0q");
    terminal
        .wait_for("Unblind now")
        .press("\r")
        .wait_for("whoever edits the skill?")
        .press("\r")
        .wait_for("Cited by")
        .wait_for("Turn the flaws into assertions?")
        .press("\r");
    terminal
        .wait_for("A bare except")
        .press("a")
        .wait_for("separates the arms")
        .press("\r")
        .wait_for("Saved as assertion 1");
    assert!(terminal.press("q").wait_for("That is the loop").wait_for_exit());
}
