//! The real binary in a folder of its own, for the command-line tests and the benchmark.

#[cfg_attr(not(unix), allow(dead_code, reason = "only the benchmark uses it there"))]
pub mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_blindpair");

/// The binary under test. `BLINDPAIR_BINARY` names another, such as an earlier release.
pub fn binary() -> PathBuf {
    match std::env::var_os("BLINDPAIR_BINARY") {
        Some(path) => std::path::absolute(path).unwrap(),
        None => BINARY.into(),
    }
}

pub struct Project(TempDir);

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The session `s`, for ana and ben, of [`study`]'s cases.
    pub fn with_session(cases: usize) -> Self {
        Self::with_rows(&study(cases))
    }

    pub fn with_rows(rows: &[Value]) -> Self {
        let project = Self::new();
        project.write_lines("runs.jsonl", rows);
        project.ok("new runs.jsonl --name s --reviewers ana,ben");
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_lines(&self, name: &str, lines: &[Value]) {
        self.write(name, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Replaces `name` with a copy of a file or folder.
    pub fn copy(&self, from: impl AsRef<Path>, name: &str) {
        let from = self.0.path().join(from);
        if from.is_file() {
            return self.write(name, fs::read(from).unwrap());
        }
        let _ = fs::remove_dir_all(self.path(name));
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            self.copy(entry.path(), &format!("{name}/{}", entry.file_name().display()));
        }
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, Some(0), "{line}\n{}", ran.err);
        ran.out
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let ran = self.run(line);
        assert!(
            ran.code == Some(1) && ran.err.contains(cause),
            "{line}: {:?}\n{}",
            ran.code,
            ran.err
        );
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).unwrap()
    }

    #[track_caller]
    pub fn lines(&self, line: &str) -> Vec<Value> {
        self.ok(line).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Gives every pair of a reviewer the line that `decide` makes of it.
    #[track_caller]
    pub fn review(&self, place: &str, reviewer: &str, decide: impl FnMut(&Value) -> Value) {
        let pairs = self.lines(&format!("pairs {place} --as {reviewer}"));
        self.write_lines("verdicts.jsonl", &pairs.iter().map(decide).collect::<Vec<_>>());
        self.ok(&format!("submit {place} --as {reviewer} verdicts.jsonl"));
    }

    /// Both reviewers of `s` decide alike.
    #[track_caller]
    pub fn review_and_unblind(&self, decide: impl Fn(&Value) -> Value) {
        self.review("s", "ana", &decide);
        self.review("s", "ben", &decide);
        self.ok("unblind s");
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }
}

/// The treatment's answer says "sound", the baseline's "shaky". Each is the longer in half the cases.
pub fn study(cases: usize) -> Vec<Value> {
    let run = |case: usize, is_treated: bool| {
        let (arm, word) =
            if is_treated { ("with_skill", "sound") } else { ("without_skill", "shaky") };
        let padding =
            if case.is_multiple_of(2) == is_treated { " There is more to say." } else { "" };
        json!({
            "case": format!("case-{case}"), "arm": arm, "prompt": format!("Answer question {case}."),
            "output": format!("A {word} answer to {case}.{padding}\nA second line.\n"),
            "grades": [{"text": "Answers", "passed": true}, {"text": "Is right", "passed": is_treated || case % 4 == 1}],
            "tokens": 1000 + 100 * usize::from(is_treated) + case,
        })
    };
    (0..cases).flat_map(|case| [run(case, true), run(case, false)]).collect()
}

pub fn side_with(word: &str, pair: &Value) -> &'static str {
    if pair["left"].to_string().contains(word) { "left" } else { "right" }
}

/// With a flaw on the first line of each side.
pub fn verdict(pair: &Value, choice: &str) -> Value {
    let flaw = |side: &str| {
        let quote =
            pair[side][0]["text"].as_str().unwrap().lines().find(|line| !line.trim().is_empty());
        json!({"side": side, "path": pair[side][0]["path"], "quote": quote, "note": "Opens weakly"})
    };
    json!({"pair": pair["pair"], "choice": choice, "flaws": [flaw("left"), flaw("right")]})
}

pub fn for_the_treatment(pair: &Value) -> Value {
    verdict(pair, side_with("sound", pair))
}
