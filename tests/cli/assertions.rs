//! Assertions from a script: added, back-tested, written and checked on newer results.

use serde_json::{Value, json};

use crate::support::{Project, for_the_treatment, study};

fn unblinded() -> Project {
    let project = Project::with_session(4);
    project.review_and_unblind(for_the_treatment);
    project
}

#[test]
fn an_assertion_is_back_tested_previewed_and_written_once() {
    let project = unblinded();
    let added = project.json("assertions add s --text 'Is not shaky' --not-contains shaky --case case-1 --case case-2 --json");
    assert_eq!(
        [&added["treatment"], &added["baseline"]],
        [&json!({"passed": 2, "total": 2}), &json!({"passed": 0, "total": 2})]
    );
    let cases =
        (0..4).map(|case| json!({"id": case, "prompt": format!("Answer question {case}.")}));
    project.write("evals.json", format!("{:#}\n", json!({"evals": cases.collect::<Vec<_>>()})));
    let before = project.read("evals.json");
    assert!(project.ok("assertions write s --to evals.json").contains("Is not shaky"));
    assert_eq!(project.read("evals.json"), before);
    project.ok("assertions write s --to evals.json --yes");
    assert!(project.ok("assertions write s --to evals.json --yes").contains("Nothing to write"));
    let written: Value = serde_json::from_slice(&project.read("evals.json")).unwrap();
    let lists =
        written["evals"].as_array().unwrap().iter().map(|case| case["expectations"].clone());
    assert_eq!(Value::from_iter(lists), json!([null, ["Is not shaky"], ["Is not shaky"], null]));
}

#[test]
fn a_check_exits_3_when_the_treatment_has_got_worse() {
    let project = unblinded();
    project.ok("assertions add s --text 'Is sound' --regex '(?i)SOUND'");
    assert_eq!(project.run("assertions check s runs.jsonl").code, Some(0));
    let mut newer = study(4);
    newer[0]["output"] = "A worse answer.".into();
    project.write_lines("newer.jsonl", &newer);
    let ran = project.run("assertions check s newer.jsonl");
    assert!(ran.code == Some(3) && ran.out.contains("treatment 3/4"), "{}", ran.out);
    project.ok("assertions remove s 1");
    project.refuses("assertions write s", "no assertions");
}

#[cfg(unix)]
#[test]
fn a_command_grades_wording_alone() {
    let project = unblinded();
    project.ok("assertions add s --text 'Can be relied on'");
    project.write(
        "grader.sh",
        r#"case $(cat) in *"A sound"*) p=true;; *) p=false;; esac; echo "{\"passed\": $p}""#,
    );
    assert!(
        project
            .ok("assertions test s --command 'sh grader.sh'")
            .contains("treatment 4/4, baseline 0/4")
    );
}

/// Newer results of the treatment alone, in which `case-1` has another name and prompt.
fn renamed(project: &Project, output: &str) {
    let mut newer: Vec<_> = study(4).into_iter().filter(|run| run["arm"] == "with_skill").collect();
    newer[1]["case"] = "case-1-v2".into();
    newer[1]["prompt"] = "Answer it again.".into();
    newer[1]["output"] = output.into();
    project.write_lines("newer.jsonl", &newer);
}

#[test]
fn a_check_that_could_not_be_made_has_not_passed() {
    let project = unblinded();
    project.ok("assertions add s --text 'Is sound' --contains sound --case case-0");
    project.ok("assertions add s --text 'Is not shaky' --not-contains shaky --case case-1");
    renamed(&project, "A shaky answer.");
    let ran = project.run("assertions check s newer.jsonl");
    assert_eq!(ran.code, Some(3));
    assert!(ran.out.contains("not checked: the results have none of its cases"), "{}", ran.out);
    let quote = if cfg!(windows) { '"' } else { '\'' };
    assert!(ran.err.contains(&format!("--map {quote}case-1=case-1-v2{quote}")), "{}", ran.err);
    project.ok("assertions check s newer.jsonl --allow-unchecked");

    let ran =
        project.run("assertions check s newer.jsonl --map case-1=case-1-v2 --allow-unchecked");
    assert!(ran.code == Some(3) && ran.out.contains("WORSE"), "{}", ran.out);
    renamed(&project, "A sound answer.");
    project.ok("assertions check s newer.jsonl --map case-1=case-1-v2");
    project.refuses("assertions check s newer.jsonl --map case-1=other", "case-1-v2");

    project.ok("assertions add s --text 'Can be relied on'");
    let ran = project.run("assertions check s runs.jsonl");
    assert!(ran.code == Some(3) && ran.out.contains("needs --command"), "{}", ran.out);
}

#[test]
fn a_renamed_case_is_followed_by_its_prompt() {
    let project = unblinded();
    project.ok("assertions add s --text 'Is not shaky' --not-contains shaky --case case-1");
    let mut newer = study(4);
    for run in &mut newer[2..4] {
        run["case"] = "renamed".into();
        run["output"] = "A shaky answer.".into();
    }
    project.write_lines("newer.jsonl", &newer);
    let ran = project.run("assertions check s newer.jsonl");
    assert!(ran.code == Some(3) && ran.out.contains("WORSE"), "{}", ran.out);
}

#[cfg(unix)]
#[test]
fn a_script_is_back_tested_when_added_and_later_runs_only_by_leave() {
    let project = unblinded();
    let script = format!("echo >>{}; grep -q sound answer.md", project.path("calls").display());
    let added = project.json(&format!("assertions add s --text Sound --script '{script}' --json"));
    assert_eq!(
        (&added["treatment"]["passed"], &added["baseline"]["passed"]),
        (&json!(4), &json!(0))
    );
    assert_eq!(project.read("calls").len(), 8);

    assert!(project.ok("assertions list s").contains("treatment 4/4, baseline 0/4"));
    project.ok("report s");
    assert!(project.ok("assertions test s --command false").contains("--run-scripts"));
    let ran = project.run("assertions check s runs.jsonl");
    assert!(ran.code == Some(3) && ran.out.contains("needs --run-scripts"), "{}", ran.out);
    assert_eq!(project.read("calls").len(), 8);

    project.ok("assertions test s --run-scripts");
    assert_eq!(project.read("calls").len(), 16);
    project.ok("assertions check s runs.jsonl --run-scripts");
    let mut newer = study(4);
    newer[0]["output"] = "A worse answer.".into();
    project.write_lines("newer.jsonl", &newer);
    let ran = project.run("assertions check s newer.jsonl --run-scripts");
    assert!(ran.code == Some(3) && ran.out.contains("WORSE"), "{}", ran.out);
}

#[cfg(unix)]
#[test]
fn a_script_that_cannot_start_neither_passes_nor_fails() {
    let project = unblinded();
    let added = project.ok("assertions add s --text Sound --script no-such-program-anywhere");
    assert!(added.contains("in no count: 8 runs"), "{added}");
    assert_eq!(project.run("assertions check s runs.jsonl --run-scripts").code, Some(3));
}

/// A workspace of two skills with a case each, whose folders are `git-1` and `sql-1`.
fn two_skills(add_cases: impl Fn(&Project, &str)) -> Project {
    let project = Project::new();
    for skill in ["git", "sql"] {
        for (arm, word) in [("with_skill", "sound"), ("without_skill", "shaky")] {
            let answer = format!("ws/iteration-1/{skill}-1/{arm}/outputs/answer.md");
            project.write(&answer, format!("A {word} answer.\n"));
        }
        add_cases(&project, skill);
    }
    project.ok("new ws/iteration-1 --name s --reviewers ana,ben");
    project.review_and_unblind(for_the_treatment);
    project.ok("assertions add s --text 'Is not shaky' --not-contains shaky");
    project
}

#[test]
fn each_skills_cases_file_is_written_with_no_flags() {
    let file = |skill: &str| format!("skills/{skill}/evals/evals.json");
    let project = two_skills(|project, skill| {
        let cases = json!([{"id": 1, "prompt": format!("On {skill}")}]);
        project.write(&file(skill), json!({"skill_name": skill, "evals": cases}).to_string());
    });
    project.ok("assertions write s --yes");
    for skill in ["git", "sql"] {
        let written: Value = serde_json::from_slice(&project.read(&file(skill))).unwrap();
        assert_eq!(written["evals"][0]["expectations"], json!(["Is not shaky"]));
        assert_eq!(written["evals"][0]["patterns"][0]["value"], "shaky");
    }
}

#[test]
fn with_no_cases_file_each_cases_own_file_is_written() {
    let file = |skill: &str| format!("ws/iteration-1/{skill}-1/eval_metadata.json");
    let project = two_skills(|project, skill| {
        project.write(
            &file(skill),
            json!({"prompt": format!("On {skill}"), "assertions": null}).to_string(),
        );
    });
    project.ok("assertions write s --yes");
    for skill in ["git", "sql"] {
        let written: Value = serde_json::from_slice(&project.read(&file(skill))).unwrap();
        assert_eq!(written["assertions"], json!(["Is not shaky"]));
    }
    assert!(!project.path("sessions/s/assertions.jsonl").exists());
}

#[test]
fn with_nothing_to_edit_the_preview_says_that_no_eval_reads_the_list() {
    let project = unblinded();
    project.ok("assertions add s --text 'Is not shaky'");
    assert!(project.ok("assertions write s").contains("no eval reads this list"));
}

#[test]
fn a_pattern_that_matched_only_extracted_text_is_pointed_out() {
    let project = Project::new();
    project.write("ws/eval-1/eval_metadata.json", r#"{"prompt": "Make a page"}"#);
    for (arm, word) in [("with_skill", "sound"), ("without_skill", "shaky")] {
        let page =
            format!("<!doctype html><html><body><p>Fish &amp; chips are {word}.</p></body></html>");
        project.write(&format!("ws/eval-1/{arm}/outputs/menu.html"), page);
    }
    project.ok("new ws --name s --reviewers ana,ben");
    project.review_and_unblind(for_the_treatment);
    project.ok("assertions add s --text 'Is sound' --contains sound");
    assert!(!project.ok("assertions write s").contains("extracted"));
    project.ok("assertions add s --text 'Names the dish' --contains 'Fish & chips'");
    assert!(
        project
            .ok("assertions write s")
            .contains("Assertion 2 matches only text that was extracted")
    );
}
