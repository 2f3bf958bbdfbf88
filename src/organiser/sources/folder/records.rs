//! The files that a harness keeps about a run: its grades, its settings and its transcript.

use serde_json::Value;

use crate::base::document::Document;
use crate::base::input::fold;
use crate::organiser::sources::attempt::Attempt;
use crate::organiser::sources::fields::{self, first, items};
use crate::organiser::sources::task::Task;
use crate::organiser::sources::transcript::{self, Transcript};
use crate::organiser::sources::warning::unread_grades;
use crate::organiser::study::{Cost, Grade};

pub const METADATA: &str = "eval_metadata.json";
pub const GRADING: &str = "grading.json";
pub const TIMING: &str = "timing.json";
pub const CONFIG: &str = "config.json";
pub const ERROR: &str = "error.txt";
pub const PROMPTS: [&str; 4] = ["prompt.md", "prompt.txt", "task.md", "task.txt"];

const GRADE_WORDS: [&str; 3] = ["grading", "grades", "grade"];

pub fn is_grades_file(name: &str) -> bool {
    let stem = name.strip_suffix(".json").unwrap_or_default();
    stem.split(['_', '-', '.']).any(|word| GRADE_WORDS.contains(&word))
}

/// From the run's own file or, with none, from those in its case's folder.
pub fn add_grades(attempt: &mut Attempt, own: Option<&Value>, arm: &str, task: &mut Task) {
    if let Some(file) = own {
        attempt.grades = fields::grades(file);
        if attempt.grades.is_empty() {
            attempt.score = fields::number(&file["summary"]["pass_rate"]);
        }
        if attempt.grades.is_empty() && attempt.score.is_none() {
            task.warnings.push(unread_grades(GRADING));
        }
        return;
    }
    for (name, file) in &task.grades_files {
        attempt.grades = grades_of_arm(name, file, arm);
        if !attempt.grades.is_empty() {
            task.grades_files_used.push(name.clone());
            return;
        }
    }
}

/// A file beside the arms is named for one of them, or has a list or an entry for each.
fn grades_of_arm(file_name: &str, file: &Value, arm: &str) -> Vec<Grade> {
    let stem = fold(&file_name.trim_end_matches(".json").replace('.', "_"));
    if stem.split('_').filter(|word| !GRADE_WORDS.contains(word)).eq(fold(arm).split('_')) {
        return fields::grades(file);
    }
    let is_own = |run: &&Value| {
        let name =
            first(run, &["configuration", "config", "arm", "variant", "run_id", "name"]).as_str();
        name.is_some_and(|name| name == arm || name.ends_with(&format!("-{arm}")))
    };
    let own = file.get(arm).or(items(&file["runs"]).iter().find(is_own));
    own.map(fields::grades).unwrap_or_default()
}

/// A `config.json` may as well be something that the run delivered.
pub fn is_about_run(config: &Value) -> bool {
    !first(config, &["prompt", "eval_id", "output_tokens", "total_tokens"]).is_null()
}

/// Limits are powers of two, and an answer of just that length has almost surely met one.
pub fn reached_limit(config: &Value) -> bool {
    let written = config["output_tokens"].as_u64();
    fields::stopped_early(config)
        || written.is_some_and(|written| {
            written >= 1024 && written.is_power_of_two() || config["max_tokens"] == written
        })
}

pub fn may_be_log(name: &str) -> bool {
    is_json(name) || is_named_as_log(name)
}

fn is_named_as_log(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["transcript", "trace", "trajectory", "log", "tool"].iter().any(|word| name.contains(word))
}

fn is_json(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".json", ".jsonl", ".ndjson"].iter().any(|extension| name.ends_with(extension))
}

fn read_transcript(file: &Document) -> Option<Transcript> {
    let text = file.text()?;
    if is_json(&file.path) {
        return transcript::of_text(text);
    }
    // What an agent printed is often kept as plain text.
    let is_capture = [".txt", ".log", ".out"].iter().any(|end| file.path.ends_with(end));
    if is_capture && text.contains("{\"type\":") { transcript::of_agent_text(text) } else { None }
}

/// Reads a run's transcript, and moves it from its files to its logs. Of the JSON beside
/// the outputs only transcripts stay logs: the rest is the harness's or the grader's.
pub fn take_transcript(files: &mut Vec<Document>, logs: &mut Vec<Document>) -> Option<Transcript> {
    let mut found = None;
    for log in std::mem::take(logs) {
        let transcript = read_transcript(&log);
        if transcript.is_some() || is_named_as_log(&log.path) {
            logs.push(log);
        }
        found = found.or(transcript);
    }
    let is_alone = files.len() == 1;
    for file in std::mem::take(files) {
        let transcript = if is_alone { read_transcript(&file) } else { record_among_work(&file) };
        if transcript.is_some() {
            found = transcript;
            logs.push(file);
        } else {
            files.push(file);
        }
    }
    found
}

/// Among other files, a list of chat messages may well be the work. A record has its usage.
fn record_among_work(file: &Document) -> Option<Transcript> {
    if file.path.contains('/') || file.path.contains("messages") {
        return None;
    }
    let transcript = read_transcript(file)?;
    let is_record = transcript.cost != Cost::default() || transcript.session_id.is_some();
    is_record.then_some(transcript)
}

/// skill-creator's `transcript.md` has the prompt under a heading.
pub fn prompt_in_transcript(file: &Document) -> Option<String> {
    if file.path != "transcript.md" {
        return None;
    }
    let (_, section) = file.text()?.split_once("## Eval Prompt")?;
    let prompt = section.split("\n##").next()?.trim();
    (!prompt.is_empty()).then(|| prompt.to_owned())
}
