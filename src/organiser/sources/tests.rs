use std::fs;
use std::path::Path;

use proptest::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::base::testing::{seeded, shared};
use crate::organiser::study::Arm;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn cases_of(request: &Request) -> Result<Vec<Case>> {
    read(request)?.cases.into_iter().map(|case| case.read()).collect()
}

fn cases(root: &Path, paths: &[&str]) -> Result<Vec<Case>> {
    cases_of(&Request {
        paths: paths.iter().map(|path| root.join(path)).collect(),
        ..Request::default()
    })
}

/// A line a run: its arm, answer, passes and tokens.
fn runs(cases: &[Case]) -> Vec<String> {
    let line = |run: &Run| {
        let answer = match &run.output {
            Output::Files(files) => files.iter().map(|file| file.readable()).join("+"),
            Output::Failed(_) => "failed".to_owned(),
        };
        format!(
            "{} {answer:?} {:?} {:?}",
            run.facts.arm,
            run.facts.pass_rate(),
            run.facts.cost.tokens
        )
    };
    cases
        .iter()
        .flat_map(|case| case.runs.iter().sorted_by_key(|run| run.facts.arm != Arm::Treatment))
        .map(line)
        .collect()
}

const GRADES: &str =
    r#"{"expectations": [{"text": "a", "passed": true}, {"text": "b", "passed": false}]}"#;
const CASES: &str = r#"{"evals": [{"id": 1, "prompt": "Do it", "expectations": ["a", "b"]}]}"#;

#[test]
fn every_workspace_layout_gives_the_same_runs() {
    for (output, grades, timing) in [
        ("eval-1/ARM/outputs/a.md", "eval-1/ARM/grading.json", "eval-1/ARM/timing.json"),
        (
            "eval-1/ARM/run-1/outputs/a.md",
            "eval-1/ARM/run-1/grading.json",
            "eval-1/ARM/run-1/timing.json",
        ),
        ("eval-1/ARM/outputs/a.md", "eval-1/ARM/run-1/grading.json", "eval-1/ARM/timing.json"),
        (
            "runs/eval-1/ARM/run-1/outputs/a.md",
            "runs/eval-1/ARM/run-1/grading.json",
            "runs/eval-1/ARM/run-1/timing.json",
        ),
        (
            "eval-1/ARM/outputs/a.md",
            "eval-1/ARM/outputs/grading.json",
            "eval-1/ARM/outputs/timing.json",
        ),
        ("ARM/eval-1-output.md", "ARM/eval-1-grading.json", "ARM/eval-1-config.json"),
        (
            "models/one/eval-1/ARM/outputs/a.md",
            "models/one/eval-1/ARM/grading.json",
            "models/one/eval-1/ARM/timing.json",
        ),
    ] {
        let files = ["with_skill", "old_skill"].map(|arm| {
            [(output, arm), (grades, GRADES), (timing, r#"{"total_tokens": 9}"#)]
                .map(|(name, text)| (format!("results/{}", name.replace("ARM", arm)), text))
        });
        let files = files
            .iter()
            .flatten()
            .map(|(name, text)| (name.as_str(), *text))
            .chain([("evals/evals.json", CASES)]);
        let cases = cases(folder(&files.collect_vec()).path(), &["results"]).unwrap();
        assert_eq!(cases[0].facts.prompt, "Do it", "{output}");
        for (line, arm) in
            runs(&cases).iter().zip_eq([r#"treatment "with_skill"#, r#"baseline "old_skill"#])
        {
            assert!(
                line.starts_with(arm) && line.ends_with("Some(0.5) Some(9)"),
                "{grades}: {line}"
            );
        }
    }
}

#[test]
fn broken_grades_cost_one_run_its_grades() {
    let folder = folder(&[
        ("c/with_skill/outputs/a.md", "x"),
        ("c/with_skill/grading.json", "{"),
        ("c/baseline/outputs/a.md", "y"),
        ("c/baseline/grading.json", GRADES),
    ]);
    let cases = cases(folder.path(), &[""]).unwrap();
    assert_eq!(runs(&cases), [r#"treatment "x" None None"#, r#"baseline "y" Some(0.5) None"#]);
    assert!(cases[0].warnings.iter().any(|warning| warning.code == "broken_side_file"));
}

#[test]
fn iterations_are_listed_or_compared() {
    let folder = folder(&[
        ("iteration-1/eval-1/with_skill/outputs/a.md", "before"),
        ("iteration-1/eval-1/without_skill/outputs/a.md", "none"),
        ("iteration-2/with_skill/eval-1-output.md", "after"),
        ("iteration-2/without_skill/eval-1-output.md", "none"),
    ]);
    assert!(
        cases(folder.path(), &[""]).unwrap_err().to_string().contains("holds 2 sets of results")
    );
    let compared = cases(folder.path(), &["iteration-2", "iteration-1"]).unwrap();
    assert_eq!(
        runs(&compared),
        [r#"treatment "after" None None"#, r#"baseline "before" None None"#]
    );
}

#[cfg(unix)]
#[test]
fn two_folders_are_matched_by_path_and_a_link_out_is_not_followed() {
    let folder = folder(&[
        ("new/q1.md", "a"),
        ("new/q2/x.md", "b"),
        ("baseline/q1.txt", "c"),
        ("baseline/q2/x.md", "d"),
        ("secret", "hush"),
    ]);
    std::os::unix::fs::symlink(folder.path().join("secret"), folder.path().join("new/q2/link.md"))
        .unwrap();
    let runs = runs(&cases(folder.path(), &["new", "baseline"]).unwrap());
    assert_eq!(runs[..2], [r#"treatment "a" None None"#, r#"baseline "c" None None"#]);
    assert!(runs[2].contains("not text") && !runs[2].contains("hush"), "{}", runs[2]);
}

fn plugin_result() -> String {
    let run = |answer, passed| json!([{"score": 1, "costUsd": 0.1, "graders": [{"name": "tone", "passed": passed, "evidence": answer}]}]);
    let case = json!({"name": "greet", "promptMarkdown": "Say hello", "graders": [{"name": "tone", "type": "llm", "config": {}}],
        "arms": {"with": run("Good morning", true), "without": run("Yo", false)}});
    json!({"schemaVersion": 1, "cases": [case]}).to_string()
}

#[test]
fn a_plugin_eval_gives_the_answers_that_its_llm_graders_kept() {
    let cases =
        cases(folder(&[("aggregate-result.json", &plugin_result())]).path(), &[""]).unwrap();
    assert_eq!(cases[0].facts.prompt, "Say hello");
    assert_eq!(
        runs(&cases),
        [r#"treatment "Good morning" Some(1.0) None"#, r#"baseline "Yo" Some(0.0) None"#]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn each_platforms_samples_give_their_values() {
    const GOOD: &str = "You can get a refund within 30 days.";
    for (paths, count, failed, first) in [
        (&["promptfoo/results.json"][..], 20, 4, "Some(1.0) Some(110)"),
        (&["promptfoo/results.jsonl"], 20, 4, "Some(1.0) Some(110)"),
        (&["promptfoo/results.csv"], 20, 4, "Some(1.0) None"),
        (&["inspect/with_guide.eval", "inspect/baseline.eval"], 8, 2, "Some(1.0) Some(350)"),
        (&["inspect/with_guide.json", "inspect/baseline.json"], 8, 2, "Some(1.0) Some(350)"),
        (&["braintrust"], 8, 2, "Some(1.0) Some(40)"),
        (
            &["langsmith/with-guide.to_pandas.csv", "langsmith/baseline.to_pandas.csv"],
            8,
            2,
            "Some(1.0) None",
        ),
        (
            &["langsmith/with-guide.to_pandas.jsonl", "langsmith/baseline.to_pandas.jsonl"],
            8,
            2,
            "Some(1.0) None",
        ),
        (&["langfuse/experiment-items.constructed.json"], 4, 1, "Some(1.0) None"),
        (&["langfuse/traces-export.constructed.csv"], 4, 0, "Some(1.0) None"),
        (&["langfuse/traces-export.constructed.jsonl"], 4, 0, "Some(1.0) None"),
        (&["opik/compare-2.constructed.csv"], 4, 0, "Some(1.0) None"),
        (&["opik/compare-2.constructed.json"], 4, 0, "Some(1.0) None"),
    ] {
        let runs = runs(&cases(&shared("platforms"), paths).unwrap());
        assert_eq!(
            (runs.len(), runs.iter().filter(|run| run.contains("\"failed\"")).count()),
            (count, failed),
            "{paths:?}"
        );
        let good = runs.iter().find(|run| run.contains(&GOOD[1..])).unwrap();
        assert!(good.starts_with("treatment") && good.ends_with(first), "{paths:?}: {good}");
        assert!(
            runs.iter().any(|run| run.starts_with("baseline") && run.contains("60 days")),
            "{paths:?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_sample_of_one_arm_gives_its_final_answer_and_asks_for_the_other() {
    for (name, answer, tokens) in ONE_ARM {
        let folder = folder(&[]);
        let copies =
            ["new", "baseline"].map(|arm| format!("{arm}.{}", name.rsplit('.').next().unwrap()));
        copies.iter().for_each(|copy| {
            _ = fs::copy(shared("platforms").join(name), folder.path().join(copy)).unwrap()
        });
        let run = runs(&cases(folder.path(), &[&copies[0], &copies[1]]).unwrap()).remove(0);
        assert!(
            run.starts_with(&format!("treatment \"{answer}"))
                && run.ends_with(&format!("{tokens:?}")),
            "{name}: {run}"
        );
        assert!(
            cases(&shared("platforms"), &[name]).unwrap_err().to_string().contains("only one arm")
        );
    }
}

const ONE_ARM: [(&str, &str, Option<u64>); 20] = [
    ("chat-messages/anthropic.parallel-tools.json", "Based on the retrieved", Some(848)),
    ("chat-messages/anthropic.redacted-thinking.json", "That message appeared", Some(400)),
    ("chat-messages/anthropic.thinking-and-tool.json", "Based on the information", Some(692)),
    ("chat-messages/openai-chat.answer-in-tool-call.json", "{", Some(125)),
    ("chat-messages/openai-chat.tool-calls.json", "The temperature", Some(90)),
    ("chat-messages/openai-responses.tool-call.json", "The capital", Some(78)),
    ("claude-code/result.json", "The README", Some(148597)),
    ("claude-code/result.older.json", "Here are the files", Some(60737)),
    ("claude-code/session.compact-command.jsonl", "3 + 3 = 6", Some(36186)),
    ("claude-code/session.context-usage.jsonl", "failed", None),
    ("claude-code/session.edit-permission-dialog.jsonl", "failed", Some(73473)),
    ("claude-code/stream-json.interrupt.jsonl", "failed", None),
    ("claude-code/stream-json.permission-denied.jsonl", "I don't have", Some(95744)),
    ("claude-code/stream-json.tool-use.jsonl", "The README", Some(148597)),
    ("codex/exec.handwritten-all-items.jsonl", "failed", Some(2572)),
    ("codex/exec.real-2.jsonl", "Files here", Some(6169)),
    ("codex/exec.real-4.jsonl", "`test.js` simply", Some(6291)),
    ("codex/exec.real-5.jsonl", "Found 1 text", Some(6309)),
    ("inspect/older-deflate.eval", "1 + 1 = 2", Some(620)),
    ("opik/cli-export.constructed.json", "As an AI", None),
];

/// Cuts the file off, overwrites a byte, or copies a stretch over another.
fn mutate(
    mut bytes: Vec<u8>,
    changes: &[(u8, prop::sample::Index, prop::sample::Index)],
) -> Vec<u8> {
    const MARKS: &[u8] = b"\"{}[],;:\n\\0-9e \xff";
    for (kind, one, other) in changes {
        let (at, from) = (one.index(bytes.len()), other.index(bytes.len()));
        match kind % 4 {
            0 => bytes.truncate(at + 1),
            1 => bytes[at] = MARKS[from % MARKS.len()],
            _ => {
                let length = (bytes.len() - at.max(from)).min(usize::from(*kind) / 8);
                bytes.copy_within(from..from + length, at);
            }
        }
    }
    bytes
}

/// Whatever is read from a damaged file, it is runs or a message that says something.
fn check_mutated(
    name: &str,
    bytes: Vec<u8>,
    changes: &[(u8, prop::sample::Index, prop::sample::Index)],
) {
    let folder = folder(&[]);
    let path = folder.path().join(name);
    fs::write(&path, mutate(bytes, changes)).unwrap();
    let known_arms = Some(crate::organiser::study::ByArm {
        treatment: "with_guide".to_owned(),
        baseline: "baseline".to_owned(),
    });
    match cases_of(&Request { paths: vec![path], known_arms, ..Request::default() }) {
        Ok(cases) => assert!(cases.iter().all(|case| !case.facts.id.is_empty())),
        Err(error) => assert!(format!("{error:#}").len() > 20),
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_damage_to_our_own_forms_panics(changes in prop::collection::vec(any::<(u8, prop::sample::Index, prop::sample::Index)>(), 1..4)) {
        for name in ["runs.jsonl", "runs.csv", "pairs.csv"] {
            check_mutated(name, fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)).unwrap(), &changes);
        }
        check_mutated("aggregate-result.json", plugin_result().into(), &changes);
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn no_damage_to_a_platforms_sample_panics(changes in prop::collection::vec(any::<(u8, prop::sample::Index, prop::sample::Index)>(), 1..4)) {
        let samples = fs::read_dir(shared("platforms")).unwrap().flatten().flat_map(|platform| fs::read_dir(platform.path())).flatten();
        for path in samples.flatten().map(|sample| sample.path()).filter(|path| formats::may_hold_results(path)) {
            check_mutated(&path.file_name().unwrap().to_string_lossy(), fs::read(&path).unwrap(), &changes);
        }
    }
}
