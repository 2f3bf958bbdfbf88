//! What the organiser can ask of `new`, and what it warns of.

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Project, study};

const METHOD: &str = "first list every party to the sale and then check each name against the register before you read \
                      the lease itself and only after that compare the plan with the boundaries on the ground";

fn codes(project: &Project, arguments: &str) -> Vec<String> {
    let made = project.json(&format!("new {arguments} --json"));
    made["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning["code"].as_str().unwrap().to_owned())
        .collect()
}

/// The warnings on a study that is clean but for `change`, which gets each treatment run and its baseline run.
fn warnings(change: impl Fn(&mut Value, &mut Value)) -> Vec<String> {
    let (project, mut rows) = (Project::new(), study(24));
    rows.iter_mut().tuples().for_each(|(treatment, baseline)| change(treatment, baseline));
    project.write_lines("runs.jsonl", &rows);
    project.write("skill/SKILL.md", format!("---\nname: title-check\n---\nAlways {METHOD}.\n"));
    codes(&project, "runs.jsonl --skill skill")
}

fn add(run: &mut Value, field: &str, text: &str) {
    run[field] = format!("{}{text}", run[field].as_str().unwrap()).into();
}

#[test]
fn a_clean_study_of_enough_cases_gets_no_warning() {
    assert_eq!(warnings(|_, _| {}), [""; 0]);
}

#[test]
fn each_fault_gets_its_warning() {
    type Change = fn(&mut Value, &mut Value);
    let faults: [(&str, Change); 9] = [
        ("baseline_too_easy", |treatment, baseline| {
            baseline["grades"] = treatment["grades"].clone()
        }),
        ("baseline_read_skill", |_, baseline| add(baseline, "output", "I read SKILL.md first.")),
        ("treatment_missed_skill", |treatment, _| {
            add(treatment, "output", "I could not read the skill file.")
        }),
        ("task_repeats_skill", |treatment, baseline| {
            [treatment, baseline]
                .into_iter()
                .for_each(|run| add(run, "prompt", &format!(" {METHOD}")))
        }),
        ("copies_skill", |treatment, _| add(treatment, "output", METHOD)),
        ("heavily_scrubbed", |treatment, _| {
            add(treatment, "output", "<tool_use>\nls -l notes\n</tool_use>\n")
        }),
        ("tell_heading", |treatment, _| add(treatment, "output", "\n## Risk band\n")),
        ("tell_file_name", |treatment, _| {
            treatment["output"] = serde_json::json!({"advice.txt": treatment["output"]})
        }),
        ("tell_length", |treatment, _| add(treatment, "output", &"More words here. ".repeat(20))),
    ];
    for (code, change) in faults {
        assert!(warnings(change).contains(&code.to_owned()), "{code}");
    }
}

#[test]
fn a_side_with_only_a_summary_shows_it_on_both_sides() {
    let project = Project::new();
    project.write("results/c/with_skill/outputs/summary.md", "All that one side left");
    project.write("results/c/without_skill/outputs/summary.md", "The other side's account");
    project.write("results/c/without_skill/outputs/answer.md", "An answer");
    project.write("results/c/without_skill/outputs/metrics.json", "{\"tool_calls\": 3}");
    project.write("results/c/without_skill/outputs/chart.png", b"\x89PNG\r\n\x1a\n\0\0\0\0\0\0");
    assert!(codes(&project, "results --name s").contains(&"side_file_shown".to_owned()));
    let shown = project.ok("pairs s --as reviewer1");
    assert!(
        ["one side left", "side's account", "image/png"].iter().all(|text| shown.contains(text))
    );
    assert!(!shown.contains("tool_calls"));
}

#[test]
fn the_brief_attachments_and_expected_output_reach_reviewers_scrubbed() {
    let (project, mut rows) = (Project::new(), study(8));
    rows.iter_mut().for_each(|row| row["expected"] = "The expected words".into());
    project.write_lines("runs.jsonl", &rows);
    project.write("brief.md", "Use the law of March (Nightjar).");
    project.write("rates.txt", "Nightjar rates: 5%");
    project.ok("new runs.jsonl --name plain");
    project.ok("new runs.jsonl --name s --brief brief.md --attach rates.txt --show-expected --hide nightjar --sample 3");
    let shown = project.ok("pairs s --as reviewer1");
    assert_eq!(shown.lines().count(), 3);
    assert!(
        ["law of March", "rates: 5%", "expected words"].iter().all(|text| shown.contains(text))
    );
    assert!(
        !shown.contains("Nightjar")
            && !project.ok("pairs plain --as reviewer1").contains("expected words")
    );
}

#[test]
fn a_dry_run_shows_the_cuts_and_a_flaw_at_a_cut_is_marked() {
    let (project, mut rows) = (Project::new(), study(1));
    rows[0]["output"] = "According to the skill, a sound rate is 5%.".into();
    project.write_lines("runs.jsonl", &rows);
    let ran = project.run("new runs.jsonl --dry-run");
    assert!(ran.out.contains("According to the skill") && ran.err.contains("no longer blind"));
    assert!(!project.path("sessions").exists());
    project.ok("new runs.jsonl --name s --reviewers ana,ben");
    project.review_and_unblind(crate::support::for_the_treatment);
    let flaws = project.lines("export s flaws --format jsonl");
    assert!(flaws.iter().all(|flaw| flaw["touches_cut"] == (flaw["arm"] == "with_skill")));
}
