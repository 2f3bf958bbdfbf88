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
