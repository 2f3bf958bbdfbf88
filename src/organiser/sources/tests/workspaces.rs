use super::*;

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
        let study = Study::at(folder(&files.collect_vec()), &["results"]);
        assert_eq!(study.prompts(), ["Do it"], "{output}");
        for (line, arm) in
            study.lines().iter().zip_eq([r#"treatment "with_skill"#, r#"baseline "old_skill"#])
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
    let study = Study::at(&folder, &[""]);
    assert_eq!(study.lines(), [r#"treatment "x" None None"#, r#"baseline "y" Some(0.5) None"#]);
    assert!(study.warning("broken_side_file").contains("could not be read"));
}

#[test]
fn iterations_are_listed_or_compared() {
    let folder = folder(&[
        ("iteration-1/eval-1/with_skill/outputs/a.md", "before"),
        ("iteration-1/eval-1/without_skill/outputs/a.md", "none"),
        ("iteration-2/with_skill/eval-1-output.md", "after"),
        ("iteration-2/without_skill/eval-1-output.md", "none"),
    ]);
    assert!(refusal(&request(&folder, &[""])).contains("holds 2 sets of results"));
    let compared = Study::at(&folder, &["iteration-2", "iteration-1"]);
    assert_eq!(
        compared.lines(),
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
    let runs = Study::at(&folder, &["new", "baseline"]).lines();
    assert_eq!(runs[..2], [r#"treatment "a" None None"#, r#"baseline "c" None None"#]);
    assert!(runs[2].contains("not text") && !runs[2].contains("hush"), "{}", runs[2]);
}

fn workspace(files: &[(&str, &str)]) -> TempDir {
    let runs = [("c/with_skill/outputs/a.md", "x"), ("c/without_skill/outputs/a.md", "y")];
    folder(&[&runs, files].concat())
}

#[test]
fn grades_beside_the_arms_are_read_and_any_others_are_named() {
    let passed = r#"{"expectations": [{"text": "a", "passed": true}]}"#;
    let folder = workspace(&[
        ("c/grading_with_skill.json", passed),
        ("c/grading_without_skill.json", GRADES),
        ("c/grading_old.json", GRADES),
        ("grading_summary.json", "{}"),
    ]);
    let study = Study::at(&folder, &[""]);
    assert_eq!(
        study.lines(),
        [r#"treatment "x" Some(1.0) None"#, r#"baseline "y" Some(0.5) None"#]
    );
    let ignored = study.warning("ignored_file");
    assert!(ignored.contains("grading_old.json") && ignored.contains("grading_summary.json"));
    assert!(!ignored.contains("with_skill"), "{ignored}");
}

#[test]
fn the_graders_time_is_not_the_runs() {
    for timing in [
        json!({"executor_duration_seconds": 165, "total_duration_seconds": 191}),
        json!({"grader_duration_seconds": 26, "total_duration_seconds": 191}),
    ] {
        let grading = json!({"expectations": [{"text": "a", "passed": true}], "timing": timing});
        let folder = workspace(&[("c/with_skill/grading.json", &grading.to_string())]);
        assert_eq!(Study::at(&folder, &[""]).cases[0].run(Treatment).cost(), "- 165 -");
    }
}

#[test]
fn the_graders_own_input_is_not_taken_for_the_runs_log() {
    let folder = workspace(&[("c/with_skill/expectations.json", r#"["Names a month"]"#)]);
    assert_eq!(Study::at(&folder, &[""]).cases[0].run(Treatment).trace.logs, []);
}

#[test]
fn of_three_arms_no_baseline_is_offered_as_the_treatment_and_the_third_is_counted() {
    let folder = workspace(&[
        ("c/without_skill_isolated/run-1/outputs/a.md", "z"),
        ("c/without_skill_isolated/run-2/outputs/a.md", "z"),
    ]);
    let request = request(&folder, &[""]);
    assert_eq!(
        refusal(&request).lines().skip(1).map(str::trim).collect_vec(),
        [
            "blindpair new --treatment with_skill --baseline without_skill",
            "blindpair new --treatment with_skill --baseline without_skill_isolated"
        ]
    );
    let named = Request { treatment: Some("with_skill".to_owned()), ..request };
    let study = Study::read(&with_baseline(named, "without_skill"));
    assert!(study.warning("ignored_arm").contains("2 runs of without_skill_isolated"));
}

#[cfg(unix)]
#[test]
fn a_linked_case_is_counted() {
    let (folder, other) = (workspace(&[]), workspace(&[]));
    std::os::unix::fs::symlink(other.path().join("c"), folder.path().join("d")).unwrap();
    let study = Study::at(&folder, &[""]);
    assert_eq!(study.cases.len(), 1);
    assert!(study.warning("ignored_file").contains("1 linked folder (d)"));
}

#[test]
fn an_id_with_its_accent_stored_apart_is_the_same_case() {
    let folder = folder(&[("new/caf\u{e9}.md", "a"), ("baseline/cafe\u{301}.md", "b")]);
    assert_eq!(Study::at(&folder, &["new", "baseline"]).case("caf\u{e9}").texts(), ["a", "b"]);
}
