//! The history of a skill, and judges measured on several sessions together.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::report::{assert_says, words};
use crate::support::{Project, for_the_treatment, side_with, study, verdict};

fn review(project: &Project, name: &str, rows: &[Value], decide: fn(&Value) -> Value) {
    project.write_lines("runs.jsonl", rows);
    project.ok(&format!("new runs.jsonl --name {name} --reviewers ana"));
    project.review(name, "ana", decide);
    project.ok(&format!("unblind {name}"));
}

/// A session in which the reviewer and the judge `j` both always choose the treatment.
fn judged(project: &Project, name: &str, rows: &[Value]) {
    review(project, name, rows, for_the_treatment);
    let cases = rows.iter().map(|row| row["case"].as_str().unwrap()).unique();
    let verdicts = cases.map(|case| format!("{case},with_skill\n")).join("");
    project.write("j.csv", format!("case,winner\n{verdicts}"));
    project.ok(&format!("judge {name} --name j --from j.csv"));
}

/// The same prompts under other ids, with new outputs.
fn run_again(rows: &[Value]) -> Vec<Value> {
    let mut rows = rows.to_vec();
    for row in &mut rows {
        row["case"] = format!("{}-v2", row["case"].as_str().unwrap()).into();
        row["output"] = format!("{}Once more.\n", row["output"].as_str().unwrap()).into();
    }
    rows
}

fn pooled(project: &Project, sessions: &str) -> Value {
    let history = project.json(&format!("report {sessions} --format json"));
    history["judges"].as_array().unwrap().iter().find(|it| it["name"] == "j").unwrap().clone()
}

#[test]
fn two_small_studies_add_up_to_the_cases_that_a_judge_needs() {
    let (project, rows) = (Project::new(), study(22));
    judged(&project, "a", &rows[..22]);
    judged(&project, "b", &rows[22..]);
    assert_eq!(project.run("report a --gate j").code, Some(3));
    assert_eq!(project.run("report a b --gate j").code, Some(0));
    assert_eq!(project.run("report a a --gate j").code, Some(2));
}

#[test]
fn a_case_that_is_run_again_is_one_case_and_an_unchanged_pair_counts_once() {
    let (project, rows) = (Project::new(), study(11));
    judged(&project, "a", &rows);
    judged(&project, "again", &run_again(&rows));
    judged(&project, "unchanged", &rows);
    let judge = pooled(&project, "a again");
    assert_eq!(json!([judge["eligible"], judge["gate"]]), json!([22, "not_enough_data"]));
    assert_eq!(pooled(&project, "a unchanged")["eligible"], 11);
}

#[test]
fn a_history_follows_each_case_by_its_prompt() {
    let (project, rows) = (Project::new(), study(3));
    review(&project, "first", &rows, |pair| verdict(pair, side_with("shaky", pair)));
    review(&project, "second", &run_again(&rows[..4]), for_the_treatment);
    let text = words(&project, "report first second");
    assert!(text.starts_with("second: You preferred the treatment in both cases."), "{text}");
    assert_says(&text, "case-0-v2 0% 100% case-1-v2 0% 100% case-2 0% -");
    assert_says(&project.ok("report first second --format html"), "The pairs of second");
    let history = project.json("report first second --format json");
    assert_eq!(history["sessions"][0], project.json("report first --format json"));
}

#[cfg(unix)]
#[test]
fn one_command_judges_several_sessions_and_only_one_prompt_is_pooled() {
    let (project, rows) = (Project::new(), study(6));
    for (name, rows) in ["a", "b", "c"].into_iter().zip(rows.chunks(4)) {
        review(&project, name, rows, for_the_treatment);
    }
    project.write("judge.sh", r#"cat >/dev/null; echo '{"choice": "tie"}'"#);
    project.write("old.txt", "Choose the shorter.");
    project.ok("judge a --name j --command 'sh judge.sh' --prompt old.txt");
    assert_says(&project.ok("judge b c --name j --command 'sh judge.sh'"), "blindpair report b c");
    let judge = pooled(&project, "a b c");
    assert_eq!(json!([judge["judged"], judge["other_prompt_in"]]), json!([4, ["a"]]));
    assert_eq!(project.run("judge b c --name k --from old.txt").code, Some(2));
}
