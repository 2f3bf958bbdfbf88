//! From a key to the finished frame, with the real binary in a pseudo-terminal of 200 by 50.
//!
//! `cargo bench -- browse vet` measures only those screens.
//! `BLINDPAIR_BINARY=PATH cargo bench` measures another build, such as an earlier release.
#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports by printing")]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use support::terminal::Terminal;
use support::{Project, verdict};

const SIZE: (u16, u16) = (200, 50);
const KEYS: usize = 300;
const OUTPUT_SIZES: [(&str, usize); 2] = [("4 KB", 4096), ("1 MB", 1 << 20)];
const SCROLLING: [&str; 8] = ["j", "\x1b[6~", "j", "\x1b[6~", "\x1b[5~", "G", "k", "g"];
const SEARCHING: [&str; 10] = ["/", "d", "a", "y", "z", "\x7f", "\r", "n", "n", "N"];
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";
/// About the rate at which a held key repeats.
const BETWEEN_KEYS: Duration = Duration::from_millis(30);

/// Markdown with lists, tables and code. The two arms of a case share most of their lines.
fn output(case: usize, arm: u64, bytes: usize) -> String {
    const WORDS: [&str; 12] = [
        "rate",
        "the",
        "**due**",
        "return",
        "within",
        "days",
        "of",
        "a",
        "completion",
        "`tax`",
        "band",
        "is",
    ];
    let (mut draw, mut own) =
        (ChaCha8Rng::seed_from_u64(case as u64), ChaCha8Rng::seed_from_u64(arm));
    let mut text = format!("# Answer {arm}\n\n");
    while text.len() < bytes {
        let mut words = |count| {
            (0..count).map(|_| *WORDS.choose(&mut draw).unwrap()).collect::<Vec<_>>().join(" ")
        };
        let figure = own.random_range(0..3);
        text += &format!(
            "## {}\n\n{}.\n\n- {} {figure}\n- {}\n\n| Band | Note |\n|---|---|\n| {} | {} |\n\n```ts\nconst due = price * {figure}; // {}\n```\n\n",
            words(3),
            words(50),
            words(9),
            words(9),
            words(2),
            words(20),
            words(4)
        );
    }
    text
}

fn rows(cases: usize, output: impl Fn(usize, u64) -> String) -> Vec<Value> {
    let arms = |case| {
        [(1, "with_skill"), (2, "without_skill")].map(|(number, arm)| json!({"case": case, "arm": arm, "prompt": "What is due?", "output": output(case, number)}))
    };
    (0..cases).flat_map(arms).collect()
}

fn session(cases: usize, output: impl Fn(usize, u64) -> String) -> Project {
    Project::with_rows(&rows(cases, output))
}

/// Both reviewers choose the left. Their sides are mirrored, so every pair is a split.
fn session_of_splits(output: impl Fn(usize, u64) -> String) -> Project {
    let project = session(4, output);
    project.ok("vet s --cut-all");
    for reviewer in ["ana", "ben"] {
        project.review("s", reviewer, |pair| verdict(pair, "left"));
    }
    project
}

/// The treatment's output has this sentence up to 20 times, evenly spread and each with its number.
fn with_sentence(sentence: &str, case: usize, arm: u64, bytes: usize) -> String {
    let text = output(case, arm, bytes);
    if arm != 1 {
        return text;
    }
    let sections: Vec<_> = text.split_inclusive("```\n\n").collect();
    let mut marked = String::new();
    for (number, group) in sections.chunks(sections.len().div_ceil(20)).enumerate() {
        marked += &format!("{}{sentence} {number} of case {case}.\n\n", group.concat());
    }
    marked
}

fn wait_for_frame(terminal: &mut Terminal) {
    let mut shown = Vec::new();
    while memchr::memmem::find(&shown, END_OF_FRAME).is_none() {
        shown.extend(terminal.take_output(Duration::from_secs(60)).unwrap());
    }
}

/// Frames also come when highlighting arrives. A key is sent just after one, so the next is its own.
fn time(terminal: &mut Terminal, key: &str) -> Duration {
    std::thread::sleep(BETWEEN_KEYS);
    if terminal.take_output(Duration::ZERO).is_some() {
        while terminal.take_output(Duration::from_millis(3)).is_some() {}
    }
    let started = Instant::now();
    wait_for_frame(terminal.press(key));
    started.elapsed()
}

fn cycle(terminal: &mut Terminal, keys: &[&str]) -> Vec<Duration> {
    keys.iter().cycle().take(KEYS).map(|key| time(terminal, key)).collect()
}

/// The median and the 99th percentile.
fn summary(mut times: Vec<Duration>) -> String {
    times.sort();
    let at =
        |percent: usize| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    format!("{:.1} / {:.1}", at(50), at(99))
}

fn print_heading(columns: &[&str]) {
    println!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn print_row<const N: usize>(name: &str, columns: [Vec<Duration>; N]) {
    println!("| {name} | {} |", columns.map(summary).join(" | "));
}

/// Times the Enter that commits a verdict on a finished pair and opens the next.
fn commits(terminal: &mut Terminal) -> Vec<Duration> {
    let commit = |turn: usize| {
        time(terminal, ["1", "2"][turn % 2]);
        let took = time(terminal, "\r");
        time(terminal, "<");
        took
    };
    (0..KEYS / 3).map(commit).collect()
}

fn review_row(name: &str, project: &Project) {
    let mut terminal = Terminal::open(project, "review s --as ana", SIZE);
    terminal.wait_for("Welcome").press("\r").wait_for("Flaws:");
    let scroll = cycle(&mut terminal, &SCROLLING);
    let search = cycle(&mut terminal, &SEARCHING);
    let diff = cycle(&mut terminal, &["d"]);
    let next = cycle(&mut terminal, &[">"]);
    terminal
        .press("fOne flaw here\r\tfAnother flaw\r1\r")
        .wait_for("Your verdict is saved")
        .press("0<")
        .wait_for("Verdict:");
    print_row(name, [scroll, search, diff, next, commits(&mut terminal)]);
}

fn review() {
    print_heading(&["Review", "Scroll", "Search", "Diff", "Next pair", "Commit, then next pair"]);
    for (name, bytes) in OUTPUT_SIZES {
        review_row(name, &session(4, |case, arm| output(case, arm, bytes)));
    }
    let one_line = |case, arm| output(case, arm, 1 << 20).replace(['\n', '#'], " ").trim().into();
    review_row("one line of 1 MB", &session(4, one_line));
}

/// The input file is as long as the outputs.
fn input() {
    print_heading(&["Input beside an output", "Scroll", "Search", "Open, change side, close"]);
    for (name, bytes) in OUTPUT_SIZES {
        let project = Project::new();
        project.write_lines("runs.jsonl", &rows(2, |case, arm| output(case, arm, bytes)));
        project.write("input.md", output(9, 3, bytes));
        project.ok("new runs.jsonl --name s --reviewers ana,ben --attach input.md");
        let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
        terminal
            .wait_for("Welcome")
            .press("\r")
            .wait_for("Flaws:")
            .press("t.")
            .wait_for("Answer 3");
        let scroll = cycle(&mut terminal, &SCROLLING);
        let search = cycle(&mut terminal, &SEARCHING);
        let arrange = cycle(&mut terminal, &[".", ".", "\t", "\t", "t", "t", "t"]);
        print_row(name, [scroll, search, arrange]);
    }
}

fn discussion() {
    print_heading(&[
        "Discussion",
        "Scroll",
        "Their flaws",
        "Next split",
        "Commit, then next split",
    ]);
    for (name, bytes) in OUTPUT_SIZES {
        let project = session_of_splits(|case, arm| output(case, arm, bytes));
        project.ok("discuss s");
        let mut terminal = Terminal::open(&project, "review s --as ana", SIZE);
        terminal.wait_for("The discussion").press("\r").wait_for("The other reviewer chose");
        let scroll = cycle(&mut terminal, &SCROLLING);
        let flaws = cycle(&mut terminal, &["G", "e", "j", "k", "k", "\r", "c", "\r", "\t", "G"]);
        let next = cycle(&mut terminal, &[">"]);
        terminal.press("s\r<").wait_for("Your answer is");
        print_row(name, [scroll, flaws, next, commits(&mut terminal)]);
    }
}

fn browse() {
    print_heading(&[
        "Browse",
        "Scroll",
        "Search",
        "Flaws and cuts",
        "Next pair",
        "Filter, details",
    ]);
    for (name, bytes) in OUTPUT_SIZES {
        let sentence = "According to the skill, the band is number";
        let project = session_of_splits(|case, arm| with_sentence(sentence, case, arm, bytes));
        project.ok("unblind s");
        let mut terminal = Terminal::open(&project, "browse s", SIZE);
        terminal.wait_for("pair 1 of 4").press("eG").wait_for("Cut (").press("\r");
        let scroll = cycle(&mut terminal, &SCROLLING);
        let search = cycle(&mut terminal, &SEARCHING);
        let passages = cycle(&mut terminal, &["e", "j", "j", "j", "j", "j", "G", "k", "k", "\r"]);
        let next = cycle(&mut terminal, &[">"]);
        let filter = cycle(&mut terminal, &["s", "w", "c", "j", "\r", "x", "i", "\r", "p", "\r"]);
        print_row(name, [scroll, search, passages, next, filter]);
    }
}

fn vet() {
    print_heading(&["Vet", "Next suspect", "Decide and undo", "Select"]);
    for (name, bytes) in OUTPUT_SIZES {
        let sentence = "The skill wants a zebra in part";
        let project = session(4, |case, arm| with_sentence(sentence, case, arm, bytes));
        let mut terminal = Terminal::open(&project, "vet s", SIZE);
        terminal.wait_for("zebra");
        let (left, right) = ("\x1b[D", "\x1b[C");
        let next = cycle(&mut terminal, &[right, right, right, left, left, left]);
        let decide = cycle(&mut terminal, &["x", "\r", "L", "u", "u", "u"]);
        let select = cycle(&mut terminal, &["s", right, "\t", left, "x", "u"]);
        print_row(name, [next, decide, select]);
    }
}

fn first_frame() {
    let project = session(10_000, |case, arm| output(case, arm, 4096));
    let open = |_| {
        let started = Instant::now();
        wait_for_frame(&mut Terminal::open(&project, "review s --as ana", SIZE));
        started.elapsed()
    };
    println!("\nFirst frame, 10,000 pairs: {} ms", summary((0..100).map(open).collect()));
}

fn back_test() {
    let project = session(500, |case, arm| output(case, arm, 4096));
    project.review_and_unblind(|pair| verdict(pair, "tie"));
    let mut terminal = Terminal::open(&project, "findings s", SIZE);
    terminal
        .wait_for("Finding 1")
        .press("ap")
        .wait_for("not-contains")
        .press("\x15(?i)\\bprice \\* [4-9]\rt")
        .wait_for("regex")
        .press("p");
    let times = cycle(&mut terminal, &["\\", "d", "+", "\x7f", "\x7f", "\x7f"]);
    terminal.wait_for("treatment 0/500, baseline 0/500");
    println!("\nBack-test of a regex on 1,000 runs of 4 KB: {} ms", summary(times));
}

fn main() {
    let benchmarks: [(&str, fn()); 7] = [
        ("review", review),
        ("input", input),
        ("discussion", discussion),
        ("browse", browse),
        ("vet", vet),
        ("first_frame", first_frame),
        ("back_test", back_test),
    ];
    // Cargo adds `--bench` to the arguments.
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("Milliseconds, median / 99th percentile");
    for (name, run) in benchmarks {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            run();
        }
    }
}
