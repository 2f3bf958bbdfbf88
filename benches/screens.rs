//! From a key to the finished frame, with the real binary in a pseudo-terminal of 200 by 50.
//!
//! `BLINDPAIR_BINARY=PATH cargo bench` measures another build, such as an earlier release.
#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports by printing")]

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use support::terminal::Terminal;
use support::{Project, verdict};

const SIZE: (u16, u16) = (200, 50);
const KEYS: usize = 300;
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

fn session(cases: usize, output: impl Fn(usize, u64) -> String) -> Project {
    let arms = |case| {
        [(1, "new"), (2, "baseline")].map(|(number, arm)| json!({"case": case, "arm": arm, "prompt": "What is due?", "output": output(case, number)}))
    };
    Project::with_rows(&(0..cases).flat_map(arms).collect::<Vec<_>>())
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

fn review(name: &str, project: &Project) {
    let mut terminal = Terminal::open(project, "review s --as ana", SIZE);
    terminal.wait_for("Welcome").press("\r").wait_for("Flaws:");
    let scroll = cycle(&mut terminal, &["j", "\x1b[6~", "j", "\x1b[6~", "\x1b[5~", "G", "k", "g"]);
    let search = cycle(&mut terminal, &["/", "d", "a", "y", "z", "\x7f", "\r", "n", "n", "N"]);
    let diff = cycle(&mut terminal, &["d"]);
    let next = cycle(&mut terminal, &[">"]);
    terminal
        .press("fOne flaw here\r\tfAnother flaw\r1\r")
        .wait_for("Your verdict is saved")
        .press("0<")
        .wait_for("Verdict:");
    let mut commit = |turn: usize| {
        time(&mut terminal, ["1", "2"][turn % 2]);
        let took = time(&mut terminal, "\r");
        time(&mut terminal, "<");
        took
    };
    let verdict = (0..KEYS / 3).map(&mut commit).collect();
    println!("| {name} | {} |", [scroll, search, diff, next, verdict].map(summary).join(" | "));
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
    println!("Back-test of a regex on 1,000 runs of 4 KB: {} ms", summary(times));
}

fn main() {
    println!("Milliseconds, median / 99th percentile\n");
    println!(
        "| Outputs | Scroll | Search | Diff | Next pair | Commit a verdict, then next pair |\n|---|--:|--:|--:|--:|--:|"
    );
    review("4 KB", &session(4, |case, arm| output(case, arm, 4096)));
    review("1 MB", &session(4, |case, arm| output(case, arm, 1 << 20)));
    review(
        "one line of 1 MB",
        &session(4, |case, arm| {
            output(case, arm, 1 << 20).replace(['\n', '#'], " ").trim().to_owned()
        }),
    );
    first_frame();
    back_test();
}
